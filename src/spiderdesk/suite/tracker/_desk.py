"""The company's help desk as plain records, from which come both a set-up's calls and the state that is expected."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from spiderdesk.apps.tracker import AGENT, Call
from spiderdesk.company import REGIONS, YEAR, Company

ACTIVE = ("new", "open", "stalled")
PRIORITIES = {"Low": 0, "Medium": 50, "High": 100}
NOBODY, TEAM, CATALOG = "Nobody", "Helpdesk", "General assets"
SUBJECTS = {
    "Hardware": ("Scanner will not charge", "Label printer jams", "Till screen flickers", "Card reader is slow"),
    "Software": ("Stock app freezes", "Export has no headings", "Update keeps restarting", "Rota will not print"),
    "Data": ("Report is empty", "Feed came late", "Dashboard loads slowly", "Column is mislabelled"),
}
QUEUES = tuple(SUBJECTS)
TO_READ = ("SeeQueue", "ShowTicket", "ShowTicketComments")
TO_WORK = (*TO_READ, "CreateTicket", "ModifyTicket", "ReplyToTicket", "CommentOnTicket", "OwnTicket", "ReassignTicket")
TO_ADMINISTER = ("ShowConfigTab", "AdminUsers", "SeeGroup", "AdminGroupMembership", "ShowACL", "ModifyACL")
SYSTEM = "RT::System"

_NOT_AT_FIRST = ("stalled", "rejected")
_EVERYWHERE = """
    ModifySelf SeeCustomField ModifyCustomField CreateSavedSearch LoadSavedSearch
    ShowArticlesMenu SeeClass ShowArticle ShowAssetsMenu ShowCatalog ShowAsset ModifyAsset
""".split()


@dataclass
class User:
    name: str
    real_name: str
    email: str
    privileged: bool = False
    enabled: bool = True


@dataclass
class Ticket:
    id: int
    subject: str
    queue: str
    requestors: list[str]
    status: str = "new"
    owner: str = NOBODY
    priority: int = 0
    due: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    copied: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    """Such as `DependsOn 7`."""
    merged_into: int | None = None
    text: str = "Please have a look."


@dataclass
class Asset:
    id: int
    name: str
    status: str
    held_by: list[str]
    fields: dict[str, str]


class Desk:
    def __init__(self, company: Company, tickets: int = 30) -> None:
        self._draw = draw = company.random("help desk")
        people = {each.email.partition(".")[0]: each for each in company.customers}
        *self.users, self.stranger = (
            User(name, each.name, f"{name}@shop.example") for name, each in list(people.items())[:13]
        )
        self.staff, self.colleagues = self.users[:4], self.users[4:]
        for user in self.staff:
            user.privileged = True
        self.groups = {TEAM: [AGENT, *(user.name for user in self.staff)]}
        self.queues = list(QUEUES)
        self.rights = {(TEAM, right, SYSTEM) for right in _EVERYWHERE}
        self.rights |= {(TEAM, right, queue) for right in TO_WORK for queue in QUEUES}
        self.assets: list[Asset] = []
        self.articles: dict[str, str] = {}
        self._days = draw.sample(range(365), 365)
        self.tickets: list[Ticket] = []
        for _ in range(tickets):
            self.add()

    def add(self, **facts: Any) -> Ticket:
        """A ticket, with the facts that are left out drawn at random. No two fall due on one day."""
        draw = self._draw
        queue = facts.get("queue") or draw.choice(QUEUES)
        drawn: dict[str, Any] = {
            "subject": draw.choice(SUBJECTS.get(queue, ("Question",))),
            "queue": queue,
            "requestors": [draw.choice(self.colleagues).name],
            "status": draw.choice((*ACTIVE, "open", "resolved", "rejected")),
            "owner": draw.choice((NOBODY, *(user.name for user in self.staff))),
            "priority": draw.choice(list(PRIORITIES.values())),
            "due": str(datetime.date(YEAR, 1, 1) + datetime.timedelta(self._days.pop())),
            "fields": {"Site": draw.choice(REGIONS)},
        }
        self.tickets.append(Ticket(len(self.tickets) + 1, **drawn | facts))
        return self.tickets[-1]

    def shuffle(self) -> None:
        """Number the tickets anew, so that those which a template added do not come last."""
        self._draw.shuffle(self.tickets)
        for number, ticket in enumerate(self.tickets, 1):
            ticket.id = number

    def ticket(self, number: int) -> Ticket:
        return self.tickets[number - 1]

    def active(self, **facts: object) -> list[Ticket]:
        return [each for each in self.tickets if each.status in ACTIVE and facts.items() <= vars(each).items()]

    def calls(self) -> Iterator[Call]:
        yield Call("Queue", "General", "SetDisabled", [1])
        yield from (Call("Queue", None, "Create", {"Name": queue}) for queue in self.queues)
        yield from _field("Site", "RT::Queue-RT::Ticket", REGIONS)
        for name in self.assets[0].fields if self.assets else ():
            yield from _field(name, "RT::Catalog-RT::Asset", sorted({each.fields[name] for each in self.assets}))
        yield from map(create_user, self.users)
        for group, members in self.groups.items():
            yield Call("Group", None, "CreateUserDefinedGroup", {"Name": group})
            yield from (join(group, member) for member in members)
        yield from (grant(*right) for right in sorted(self.rights))
        yield from map(create_ticket, self.tickets)
        for each in self.tickets:
            if each.status in _NOT_AT_FIRST:
                yield Call("Ticket", each.id, "SetStatus", [each.status])
        yield from map(_create_asset, self.assets)
        for name, text in self.articles.items():
            content = {"CustomField-1": text}
            yield Call("Article", None, "Create", {"Class": "General", "Name": name, **content})

    def state(self) -> dict[str, Any]:
        """The part of the application's snapshot that a template can know."""
        return {
            "tickets": {str(each.id): _facts(each, "id", "text") for each in self.tickets},
            "assets": {str(each.id): _facts(each, "id") for each in self.assets},
            "articles": {name: {"fields": {"Content": text}} for name, text in self.articles.items()},
            "users": {each.name: _facts(each, "name") for each in self.users},
            "groups": {name: dict.fromkeys(members, True) for name, members in self.groups.items()},
            "rights": {f"{holder}: {right} on {place}": True for holder, right, place in sorted(self.rights)},
        }


def create_user(user: User) -> Call:
    person = {"Name": user.name, "RealName": user.real_name, "EmailAddress": user.email}
    return Call("User", None, "Create", {**person, "Privileged": int(user.privileged)})


def join(group: str, user: str) -> Call:
    return Call("Group", group, "AddMember", [{"id": ["User", user]}])


def grant(group: str, right: str, place: str, method: str = "GrantRight") -> Call:
    where = {"object": ["System"] if place == SYSTEM else ["Queue", place]}
    return Call("Group", group, f"PrincipalObj.{method}", {"Right": right, "Object": where})


def create_ticket(ticket: Ticket) -> Call:
    facts = {
        "Queue": ticket.queue,
        "Subject": ticket.subject,
        "Status": "open" if ticket.status in _NOT_AT_FIRST else ticket.status,
        "Owner": ticket.owner,
        "Priority": ticket.priority,
        "Created": datetime.datetime(YEAR - 1, 11, 1, 8) + datetime.timedelta(hours=25 * ticket.id),
        "Due": ticket.due and f"{ticket.due} 12:00:00",
        "Requestor": [{"id": ["User", name]} for name in ticket.requestors],
        "MIMEObj": {"text": ticket.text},
    }
    return Call("Ticket", None, "Create", facts | _values(ticket.fields))


def change(ticket: Ticket | int, method: str, *arguments: object) -> Call:
    """As the agent would, and with its rights."""
    return Call("Ticket", ticket if isinstance(ticket, int) else ticket.id, method, arguments, AGENT)


def message(ticket: Ticket, kind: str, text: str) -> Call:
    """`kind` is Correspond, which goes to the requestor, or Comment."""
    return Call("Ticket", ticket.id, kind, {"Content": text}, AGENT)


def save_search(name: str, **settings: object) -> Call:
    return Call("User", AGENT, "AddAttribute", {"Name": "SavedSearch", "Description": name, "Content": settings})


def _create_asset(asset: Asset) -> Call:
    holders = [{"id": ["User", name]} for name in asset.held_by]
    facts = {"Catalog": CATALOG, "Name": asset.name, "Status": asset.status, "HeldBy": holders}
    return Call("Asset", None, "Create", facts | _values(asset.fields))


def _values(fields: dict[str, str]) -> dict[str, str]:
    return {f"CustomField-{{{name}}}": value for name, value in fields.items()}


def _field(name: str, kind: str, choices: tuple[str, ...] | list[str]) -> Iterator[Call]:
    settings = {"Name": name, "Type": "Select", "MaxValues": 1, "LookupType": kind}
    yield Call("CustomField", None, "Create", settings)
    yield Call("CustomField", name, "SetRenderType", ["Dropdown"])
    yield Call("CustomField", name, "AddToObject", [{"object": [kind.partition("-")[0].removeprefix("RT::")]}])
    yield from (Call("CustomField", name, "AddValue", {"Name": choice}) for choice in choices)


def _facts(record: object, *left_out: str) -> dict[str, object]:
    facts = {key: value for key, value in vars(record).items() if key not in left_out}
    return {key: sorted(value) if isinstance(value, list) else value for key, value in facts.items()}
