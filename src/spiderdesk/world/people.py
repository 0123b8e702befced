"""The fictional company's office staff, and those outside it who write to the data desk."""

import unicodedata
from dataclasses import dataclass

COMPANY, DOMAIN = "Larkfell Outdoor", "larkfell.example"


def plain(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", name.lower()) if "a" <= letter <= "z")


@dataclass(frozen=True)
class Person:
    name: str
    title: str
    department: str
    """Or, for someone outside, their firm."""
    domain: str = DOMAIN

    @property
    def first_name(self) -> str:
        return self.name.split()[0]

    @property
    def login(self) -> str:
        return ".".join(map(plain, self.name.split()))

    @property
    def address(self) -> str:
        return f"{self.login}@{self.domain}"

    @property
    def mailbox(self) -> str:
        return f"{self.name} <{self.address}>"


CHIEF = Person("Beatriz Walsh", "Chief Operating Officer", "Management")
CONTROLLER = Person("Priya Castillo", "Controller", "Finance")
ACCOUNTANT = Person("Lars Okafor", "Staff Accountant", "Finance")
TREASURER = Person("Hana Moreau", "Treasury Analyst", "Finance")
RETAIL = Person("Mateo Jensen", "Director of Retail", "Stores")
STORE_SYSTEMS = Person("Thandi Novak", "Store Systems Lead", "Stores")
ONLINE = Person("Elif Baptiste", "Head of E-commerce", "Online")
SHOP_ENGINEER = Person("Dmitri Patel", "Shop Platform Engineer", "Online")
MARKETING = Person("Ximena Kowalski", "Marketing Manager", "Marketing")
MERCHANDISER = Person("Oskar Haddad", "Merchandise Planner", "Buying")
BUYER = Person("Mei Andersson", "Senior Buyer", "Buying")
LOGISTICS = Person("Jamal Fischer", "Logistics Manager", "Logistics")
SUPPORT = Person("Rosa Yilmaz", "Customer Care Lead", "Customer Care")
PERSONNEL = Person("Ibrahim Quinn", "People Operations Partner", "People")
SYSTEMS = Person("Nadia Tanaka", "IT Manager", "IT")
DATA_LEAD = Person("Sanjay Larsen", "Head of Data", "Data")
ANALYST = Person("Kavya Dubois", "BI Analyst", "Data")

OFFICE = (
    *(CHIEF, CONTROLLER, ACCOUNTANT, TREASURER, RETAIL, STORE_SYSTEMS, ONLINE, SHOP_ENGINEER, MARKETING),
    *(MERCHANDISER, BUYER, LOGISTICS, SUPPORT, PERSONNEL, SYSTEMS, DATA_LEAD, ANALYST),
)

CONTACTS = {
    "tallpine": Person("Noor Varga", "Account Manager", "Tallpine Gear Works", "tallpine.example"),
    "redmesa": Person("Rafael Kim", "Order Desk", "Red Mesa Textiles", "redmesa.example"),
    "quarry": Person("Uma Santos", "EDI Coordinator", "Quarry Road Hardware", "quarryroad.example"),
    "bergwerk": Person("Anders Ivanov", "Export Sales", "Bergwerk Ausrüstung", "bergwerk.example"),
    "valdorso": Person("Chloe Rossi", "Customer Service", "Calzature Valdorso", "valdorso.example"),
    "fellside": Person("Tariq Mbeki", "Trade Accounts", "Fellside Weatherproofs", "fellside.example"),
    "laurentide": Person("Leila Eze", "Dealer Support", "Laurentide Paddlecraft", "laurentide.example"),
    "kitayama": Person("Wen Nakamura", "Overseas Sales", "Kitayama Cycle Parts", "kitayama.example"),
    "bluejay": Person("Viktor Abara", "Billing Support", "Bluejay Parcel", "bluejayparcel.example"),
    "overland": Person("Farah Chen", "Shipper Services", "Overland Ground", "overlandground.example"),
    "zipline": Person("Gustavo Gupta", "Integrations", "Zipline Express", "ziplineexpress.example"),
}
"""By the code of the supplier or the carrier."""
