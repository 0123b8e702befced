"""The calls by which the layer's build lives through the help desk's half year."""

import datetime
import json
from collections.abc import Iterator

from spiderdesk.apps.tracker import AGENT, Call
from spiderdesk.world import calendar, people
from spiderdesk.world.helpdesk import access, tickets
from spiderdesk.world.helpdesk.access import MANAGERS, QUEUES, StoreUser
from spiderdesk.world.helpdesk.tickets import Ticket

CALLS = "/tmp/calls.json"

_Dated = Iterator[tuple[datetime.datetime, list[Call]]]
_REQUESTORS = 9
"""The role's number in a new database."""
_HOUR = datetime.timedelta(hours=1)
_COLUMNS = (
    "'<a href=\"__WebPath__/Ticket/Display.html?id=__id__\">__id__</a>/TITLE:#', "
    "'<a href=\"__WebPath__/Ticket/Display.html?id=__id__\">__Subject__</a>/TITLE:Subject', "
    "QueueName, Status, OwnerName, Priority, CreatedRelative, '__CustomField.{Site}__', '__CustomField.{Amount}__'"
)
_ARTICLES = {
    "Card reader shows no network": "Unplug the reader, count to twenty, and plug it in again. If the till is offline "
    "too, take cash and call Store support.",
    "Closing a till that has frozen": "Hold the power button for ten seconds. Before ringing the sale up again, find "
    "it under Journal: it has usually gone through.",
    "Getting a repair approved": "Get a written quote, and raise a ticket in IT with its number in the subject and its "
    "total as the Amount. Don't book the work until we reply.",
    "Calling Northstar out of hours": "No longer in use. Northstar's contract ended on July 31, and the Night desk "
    "closed with it. Raise a ticket, which goes to our own team.",
    "Finding an old ticket": "The search box at the top finds only tickets that are still active. Put the word any "
    "before what you type to find closed ones too.",
}


def clock(time: datetime.datetime) -> Call:
    """The calls that follow are made at that time."""
    return Call("Clock", None, "Stop", [int(time.timestamp())])


def grant(group: str, right: str, queue: str = "", method: str = "GrantRight") -> Call:
    """On one queue, or else everywhere."""
    place = {"object": ["Queue", queue] if queue else ["System"]}
    return Call("Group", group, f"PrincipalObj.{method}", {"Right": right, "Object": place})


def raising(ticket: Ticket) -> Call:
    fields = {"Site": ticket.site, "Team": ticket.team, "Amount": ticket.amount}
    facts = {
        "Queue": ticket.queue.name,
        "Subject": ticket.subject,
        "Priority": ticket.priority,
        "Requestor": [{"id": ["User", ticket.requestor]}],
        "MIMEObj": {"text": ticket.text},
        **{f"CustomField-{{{name}}}": str(value) for name, value in fields.items() if value},
    }
    return Call("Ticket", None, "Create", facts, ticket.requestor)


def laptop_of(store: str) -> int:
    """The number of the asset that goes with the manager's job."""
    return 1 + tickets.SITES.index(store)


def handing_over(store: str, old: str, new: str) -> list[Call]:
    changes = {"AddRoleMember": new, "DeleteRoleMember": old}
    return [
        Call("Asset", laptop_of(store), method, {"Type": "HeldBy", "User": user}) for method, user in changes.items()
    ]


def files() -> dict[str, bytes]:
    dated = [(calendar.at(access.OPENED, 8), list(_settings())), *_comings_and_goings()]
    dated += [step for ticket in tickets.tickets() for step in _history(ticket)]
    calls = [call for time, some in sorted(dated, key=lambda each: each[0]) for call in (clock(time), *some)]
    return {CALLS: json.dumps(calls).encode()}


def _settings() -> Iterator[Call]:
    yield Call("Queue", "General", "SetDisabled", [1])
    yield from (Call("Queue", None, "Create", {"Name": each.name, "Description": each.description}) for each in QUEUES)
    yield Call("User", AGENT, "SetEmailAddress", [f"{AGENT}@{people.DOMAIN}"])
    yield from (_user(each.login, each.name, each.address, each.title) for each in people.OFFICE)
    for group, members in [*access.groups().items(), (MANAGERS, list[str]())]:
        yield Call("Group", None, "CreateUserDefinedGroup", {"Name": group})
        yield from (Call("Group", group, "AddMember", [{"id": ["User", login]}]) for login in members)
    yield from _rights()
    yield from _fields()
    for site in tickets.SITES:
        yield from _joining(access.manager_of(site, access.OPENED))
    yield from _assets()
    for name, text in _ARTICLES.items():
        yield Call("Article", None, "Create", {"Class": "General", "Name": name, "CustomField-1": text})
    yield from _searches()


def _user(login: str, name: str, address: str, title: str) -> Call:
    facts = {"Name": login, "RealName": name, "EmailAddress": address, "Organization": title}
    return Call("User", None, "Create", {**facts, "Privileged": 1})


def _joining(user: StoreUser) -> list[Call]:
    joined = Call("Group", MANAGERS, "AddMember", [{"id": ["User", user.login]}])
    return [_user(user.login, user.name, user.email, f"{user.store} store"), joined]


def _rights() -> Iterator[Call]:
    everywhere = {
        "Privileged": [*access.FOR_EVERYONE, "SetInitialCustomField"],
        access.STAFF: access.FOR_STAFF,
        access.ADMINS: [*access.FOR_ADMINS, *access.TO_WORK],
    }
    yield from (grant(group, right) for group, rights in everywhere.items() for right in rights)
    yield from (grant(queue.team, right, queue.name) for queue in QUEUES for right in access.TO_WORK)
    readers = {group: queues for group, (_, queues) in access.READERS.items()} | {MANAGERS: (access.STORES,)}
    for group, queues in readers.items():
        yield from (grant(group, right, queue.name) for queue in queues for right in access.TO_READ)
    yield Call("Principal", _REQUESTORS, "GrantRight", {"Right": "ShowTicket", "Object": {"object": ["System"]}})


def _fields() -> Iterator[Call]:
    choices = {
        "Site": (tickets.HEAD_OFFICE, *tickets.SITES),
        "Team": sorted([*(queue.team for queue in QUEUES), *access.CLOSED_TEAMS]),
        "Amount": (),
    }
    for name, values in choices.items():
        kind = {"Type": "Select" if values else "Freeform", "MaxValues": 1, "LookupType": "RT::Queue-RT::Ticket"}
        yield Call("CustomField", None, "Create", {"Name": name, **kind})
        yield Call("CustomField", name, "AddToObject", [{"object": ["Queue"]}])
        if values:
            yield Call("CustomField", name, "SetRenderType", ["Dropdown"])
        yield from (Call("CustomField", name, "AddValue", {"Name": value}) for value in values)
    for queue in QUEUES:
        yield Call(
            "CustomField",
            "Team",
            "SetDefaultValues",
            {"Object": {"object": ["Queue", queue.name]}, "Values": queue.team},
        )


def _assets() -> Iterator[Call]:
    things = [
        *(("Laptop", f"Manager's, {site}", access.manager_of(site, access.OPENED).login) for site in tickets.SITES),
        *(("Laptop", tickets.HEAD_OFFICE, each.login) for each in people.OFFICE),
        *((kind, site, "") for site in tickets.SITES for kind in ("Till", "Scanner")),
    ]
    for number, (kind, description, holder) in enumerate(things):
        facts = {"Name": f"{kind} LK-{1040 + number * 7}", "Description": description, "Status": "in-use"}
        holders = [{"id": ["User", holder]}] if holder else []
        yield Call("Asset", None, "Create", {"Catalog": "General assets", **facts, "HeldBy": holders})


def _searches() -> Iterator[Call]:
    listed = {"SearchType": "Ticket", "Format": _COLUMNS, "OrderBy": "id", "Order": "ASC", "RowsPerPage": 50}
    drawn = {"SearchType": "Chart", "ChartStyle": "bar", "ChartFunction": ["COUNT"], "Width": 560, "Height": 320}
    searches: dict[str, dict[str, object]] = {
        **{f"Worklist: {each.team}": {**listed, "Query": worklist_query(each.team)} for each in QUEUES},
        "Handed back by Northstar": {**listed, "Query": "CF.{Team} = 'Northstar' AND Created < '2025-08-01'"},
        **{each.name: {**drawn, "GroupBy": [tickets.BY_SITE], "Query": each.query} for each in tickets.CHARTS},
    }
    for name, content in searches.items():
        yield Call(
            "Group", access.STAFF, "AddAttribute", {"Name": "SavedSearch", "Description": name, "Content": content}
        )


def worklist_query(team: str) -> str:
    return f"CF.{{Team}} = '{team}' AND Status = '__Active__'"


def _comings_and_goings() -> _Dated:
    for leaver in access.managers():
        if day := leaver.left_on:
            successor = access.manager_of(leaver.store, day)
            disabled = Call("User", leaver.login, "SetDisabled", [1])
            handed = handing_over(leaver.store, leaver.login, successor.login)
            yield calendar.at(day, 8), [*_joining(successor), *handed, disabled]
    yield calendar.at(tickets.APPROVED_ON, 10), _joining(access.deputy())


def _history(ticket: Ticket) -> _Dated:
    def by_owner(method: str, arguments: dict[str, object] | list[object]) -> Call:
        return Call("Ticket", ticket.id, method, arguments, ticket.owner)

    yield ticket.created, [raising(ticket)]
    if not ticket.owner:
        return
    taken = ticket.created + (10 + ticket.id * 7 % 50) * _HOUR / 60
    yield taken, [by_owner("SetOwner", [ticket.owner]), by_owner("SetStatus", ["open"])]
    said = {
        "resolved": ticket.reply,
        "rejected": "We sorted this out on the phone, so I'm closing it.",
        "stalled": "I need to hear back from someone else on this. I'll write when I do.",
    }
    if ticket.status in said:
        noted = [by_owner("Comment", {"Content": ticket.note})] * (ticket.status == "resolved")
        answered = by_owner("Correspond", {"Content": said[ticket.status], "TimeTaken": 10 + ticket.id % 8 * 5})
        later = taken + (1 + 24 * (ticket.id % 3)) * _HOUR
        yield later, [*noted, answered, by_owner("SetStatus", [ticket.status])]
