"""Who may read what. The office reads every dataset, and a store's manager two of them, for one region."""

from dataclasses import dataclass

from spiderdesk.world import people
from spiderdesk.world.dashboards import datasets
from spiderdesk.world.ledger import LEDGER

OFFICE_ROLE, MANAGERS_ROLE = "Office readers", "Store managers"
REGIONAL = (datasets.SALES, datasets.STORES)


@dataclass(frozen=True)
class Manager(people.Person):
    region: str = ""
    email: str = ""

    @property
    def login(self) -> str:
        return self.email.partition("@")[0]


def managers() -> list[Manager]:
    """Those who run the stores today."""
    rows = LEDGER.rows("""
        SELECT staff.name, email, stores.name AS store, region FROM staff JOIN stores USING (store_code)
        WHERE title = 'Store Manager' AND left_on IS NULL ORDER BY stores.n
    """)
    return [
        Manager(row["name"], f"Store Manager, {row['store']}", "Stores", region=row["region"], email=row["email"])
        for row in rows
    ]


def role_of(region: str) -> str:
    return f"Region {region}"


def rule_of(region: str) -> str:
    return f"{region} rows"


def clause_of(region: str) -> str:
    return f"region = '{region}'"


def roles_of(person: people.Person) -> list[str]:
    if isinstance(person, Manager):
        return ["Gamma", MANAGERS_ROLE, role_of(person.region)]
    return ["Alpha", "sql_lab"] if person.department == "Data" else ["Gamma", OFFICE_ROLE]
