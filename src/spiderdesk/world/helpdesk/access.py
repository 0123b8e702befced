"""Who has an account, which queues there are, and who may work on or read each."""

import datetime
import functools
from dataclasses import dataclass
from typing import NamedTuple

from spiderdesk.apps.tracker import AGENT
from spiderdesk.world import people
from spiderdesk.world.ledger import LEDGER

OPENED = datetime.date(2025, 6, 9)
"""When the company began to use it."""
ADMINS, STAFF, MANAGERS = "Tracker admins", "Desk staff", "Store managers"
TO_READ = ("ShowTicket", "Watch")
TO_WORK = (*TO_READ, "ShowTicketComments", "CommentOnTicket", "ModifyTicket", "OwnTicket", "ModifyCustomField")
FOR_EVERYONE = """
    SeeQueue CreateTicket ReplyToTicket SeeCustomField ModifySelf ShowArticlesMenu SeeClass ShowArticle
""".split()
FOR_STAFF = """
    CreateSavedSearch LoadSavedSearch ShowSavedSearches EditSavedSearches SeeGroupDashboard ModifyGroupDashboard
    ShowAssetsMenu ShowCatalog ShowAsset
""".split()
FOR_ADMINS = """
    ShowConfigTab AdminUsers ShowUserHistory SeeGroup AdminGroupMembership ShowACL ModifyACL AdminQueue ModifyAsset
    ReassignTicket
""".split()


class Queue(NamedTuple):
    name: str
    description: str
    team: str
    """The group that works on it, and the default of its tickets' field Team."""
    workers: tuple[people.Person, ...]


DATA = Queue("Data", "Reports, feeds, and this tracker", "Data desk", (people.DATA_LEAD, people.ANALYST))
STORES = Queue("Store systems", "Tills and card readers", "Store support", (people.STORE_SYSTEMS, people.SHOP_ENGINEER))
IT = Queue("IT", "Laptops, networks and accounts", "Service desk", (people.SYSTEMS, people.SHOP_ENGINEER))
FINANCE = Queue(
    "Finance systems", "Invoices, refunds and banking", "Finance apps", (people.ACCOUNTANT, people.TREASURER)
)
QUEUES = (DATA, STORES, IT, FINANCE)
CLOSED_TEAMS = ("Northstar", "Night desk")

READERS: dict[str, tuple[tuple[people.Person, ...], tuple[Queue, ...]]] = {
    "Management": ((people.CHIEF,), QUEUES),
    "Finance": ((people.CONTROLLER, people.ACCOUNTANT, people.TREASURER), (DATA, STORES, FINANCE)),
    "Retail office": ((people.RETAIL,), (STORES, IT)),
    "Trading": ((people.MERCHANDISER, people.BUYER, people.LOGISTICS), (DATA, FINANCE)),
    "Online": ((people.ONLINE, people.MARKETING, people.SUPPORT), (DATA, STORES, FINANCE)),
    "People": ((people.PERSONNEL,), (IT,)),
}
"""Each group's members, and the queues that it may read."""


@dataclass(frozen=True)
class StoreUser:
    name: str
    email: str
    store: str
    hired_on: datetime.date
    left_on: datetime.date | None

    @property
    def login(self) -> str:
        return self.email.partition("@")[0]


_STORE_STAFF = """
    SELECT staff.name, email, stores.name AS store, hired_on, left_on FROM staff JOIN stores USING (store_code)
    WHERE {} ORDER BY staff_id
"""


@functools.cache
def managers() -> list[StoreUser]:
    """With those who have left since it opened."""
    since = f"title = 'Store Manager' AND coalesce(left_on, 'infinity') > '{OPENED}'"
    return [StoreUser(**row) for row in LEDGER.rows(_STORE_STAFF.format(since))]


def manager_of(store: str, day: datetime.date) -> StoreUser:
    return [each for each in managers() if each.store == store and each.hired_on <= day][-1]


def deputy() -> StoreUser:
    """An associate who has a manager's access for the holidays."""
    taken = {each.name for each in managers()} | {each.name for each in (*people.OFFICE, *people.CONTACTS.values())}
    rows = LEDGER.rows(
        _STORE_STAFF.format(f"title = 'Sales Associate' AND store_code = 'SEA' AND hired_on < '{OPENED}'")
    )
    return next(StoreUser(**row) for row in rows if row["name"].isascii() and row["name"] not in taken)


def groups() -> dict[str, list[str]]:
    """Other than that of the managers, which changes."""
    teams = {queue.team: [each.login for each in queue.workers] for queue in QUEUES}
    teams[DATA.team].append(AGENT)
    staff = sorted({login for members in teams.values() for login in members})
    readers = {name: [each.login for each in members] for name, (members, _) in READERS.items()}
    return {ADMINS: [AGENT, people.SYSTEMS.login], STAFF: staff, **teams, **readers}
