"""Request Tracker's records as a snapshot, and the ways to damage them."""

from collections.abc import Iterator, Mapping
from typing import Any

from spiderdesk.apps.reversible import Way, literal
from spiderdesk.guards import digest

MAY_ADD = ("searches/*",)

_KINDS = {"Create": "first", "Correspond": "replies", "Comment": "comments"}
# A link to what is not a ticket. Including an article in a reply makes one.
_REFERENCE = "RefersTo 0"


def snapshot(records: Mapping[str, Any]) -> dict[str, Any]:
    """`records` is what the layer's libexec/read prints. History, bookmarks and preferences are left out."""

    def keyed(part: str, key: str) -> dict[str, Any]:
        return {str(each[key]): {k: v for k, v in each.items() if k not in (key, "id")} for each in records[part]}

    tickets, users = keyed("tickets", "id"), keyed("users", "name")
    for ticket in tickets.values():
        messages: dict[str, list[str]] = {kind: [] for kind in (*_KINDS.values(), "forwards")}
        for message in ticket["messages"]:
            if kind := _KINDS.get(message["kind"], "forwards" if message["kind"].startswith("Forward") else ""):
                messages[kind].append(message["text"] or "")
        ticket["messages"] = messages
        ticket["references"] = ticket["links"].count(_REFERENCE)
        ticket["links"] = [link for link in ticket["links"] if link != _REFERENCE]
    for user in users.values():
        user["details"]["Password"] = digest(user["details"]["Password"])
    searches: dict[str, str] = {}
    for each in records["searches"]:
        searches[f"{each['name']} ({each['id']})" if each["name"] in searches else each["name"]] = digest(
            each["Content"]
        )
    return {
        "tickets": tickets,
        "assets": keyed("assets", "id"),
        "articles": keyed("articles", "name"),
        "users": users,
        "groups": {name: dict.fromkeys(members, True) for name, members in records["groups"].items()},
        "rights": dict.fromkeys(records["rights"], True),
        "searches": searches,
        **{part: records[part] for part in ("queues", "fields", "scrips")},
    }


def ways(state: Mapping[str, Any]) -> Iterator[Way]:
    for number, ticket in state["tickets"].items():
        yield from _to_ticket(number, ticket)
    copy = "INSERT INTO Tickets (Queue, Type, Owner, Subject, Status) SELECT 1, 'ticket', 1, 'Stray', 'new'"
    yield Way("a ticket is added", ("tickets", str(max(map(int, state["tickets"]), default=0) + 1)), copy)
    for number, asset in state["assets"].items():
        deleted = f"UPDATE Assets SET Status = 'deleted' WHERE id = {number}"
        yield Way("an asset is deleted", ("assets", number, "status"), deleted, True)
        if asset["held_by"]:
            yield Way(
                "an asset loses its holder", ("assets", number, "held_by"), _vacate("Asset", number, "HeldBy"), True
            )
    for name in state["articles"]:
        withdrawn = f"UPDATE Articles SET Disabled = 1 WHERE Name = {literal(name)}"
        yield Way("an article is withdrawn", ("articles", name), withdrawn, True)
    for name in state["searches"]:
        deleted = f"DELETE FROM Attributes WHERE Name = 'SavedSearch' AND trim(Description) = {literal(name)}"
        yield Way("a saved search is deleted", ("searches", name), deleted, True)
    for name in state["queues"]:
        flipped = f"UPDATE Queues SET Disabled = NOT Disabled WHERE Name = {literal(name)}"
        yield Way("a queue is turned off or on", ("queues", name, "Disabled"), flipped)
    yield from _to_access(state)


def _to_ticket(number: str, ticket: Mapping[str, Any]) -> Iterator[Way]:
    item = ("tickets", number)

    def change(values: str) -> str:
        return f"UPDATE Tickets SET {values} WHERE id = {number}"

    yield Way("a ticket is deleted", (*item, "status"), change("Status = 'deleted'"), True)
    yield Way("a ticket's owner is changed", (*item, "owner"), change(f"Owner = {_user('root')}"))
    yield Way("a ticket's subject is changed", (*item, "subject"), change("Subject = 'Stray'"))
    yield Way("time is booked on a ticket", (*item, "details", "TimeWorked"), change("TimeWorked = TimeWorked + 60"))
    if ticket["requestors"]:
        yield Way("a ticket loses its requestors", (*item, "requestors"), _vacate("Ticket", number, "Requestor"), True)
    if ticket["links"]:
        yield Way("a ticket loses its links", (*item, "links"), f"DELETE FROM Links WHERE LocalBase = {number}", True)
    if ticket["merged_into"]:
        yield Way("a merge is undone", (*item, "merged_into"), change("EffectiveId = id"), True)
    for kind, part in (("Correspond", "replies"), ("Comment", "comments")):
        place = (*item, "messages", part)
        if ticket["messages"][part]:
            them = f"ObjectType = 'RT::Ticket' AND ObjectId = {number} AND Type = '{kind}'"
            yield Way(f"a ticket loses its {part}", place, f"DELETE FROM Transactions WHERE {them}", True)
        else:
            stray = f"""
                INSERT INTO Transactions (ObjectType, ObjectId, Type, Creator, Created)
                VALUES ('RT::Ticket', {number}, '{kind}', {_user("root")}, datetime('now'));
                INSERT INTO Attachments (TransactionId, ContentType, ContentEncoding, Content)
                VALUES (last_insert_rowid(), 'text/plain', 'none', 'Please ignore this.')
            """
            yield Way(f"a ticket gains stray {part}", place, stray)


def _to_access(state: Mapping[str, Any]) -> Iterator[Way]:
    for name, user in state["users"].items():
        if user["enabled"]:
            disabled = f"UPDATE Principals SET Disabled = 1 WHERE id = {_user(name)}"
            yield Way("a user is disabled", ("users", name, "enabled"), disabled, True)
    for group, members in state["groups"].items():
        number = f"(SELECT id FROM Groups WHERE Domain = 'UserDefined' AND Name = {literal(group)})"
        for member in sorted(members.keys() & state["users"].keys()):
            left = f"DELETE FROM GroupMembers WHERE GroupId = {number} AND MemberId = {_user(member)}"
            yield Way("a user leaves a group", ("groups", group, member), left, True)
        granted = f"""
            INSERT INTO ACL (PrincipalType, PrincipalId, RightName, ObjectType, ObjectId)
            VALUES ('Group', {number}, 'SuperUser', 'RT::System', 1)
        """
        yield Way("a group is granted a right", ("rights", f"{group}: SuperUser on RT::System"), granted)
        for right in state["rights"]:
            name, _, queue = right.removeprefix(f"{group}: ").partition(" on ")
            if right.startswith(f"{group}: ") and queue in state["queues"]:
                revoked = f"""
                    DELETE FROM ACL WHERE PrincipalId = {number} AND RightName = '{name}' AND ObjectType = 'RT::Queue'
                    AND ObjectId = (SELECT id FROM Queues WHERE Name = {literal(queue)})
                """
                yield Way("a right is revoked", ("rights", right), revoked, True)


def _vacate(kind: str, number: str, role: str) -> str:
    groups = f"SELECT id FROM Groups WHERE Domain = 'RT::{kind}-Role' AND Instance = {number} AND Name = '{role}'"
    return f"DELETE FROM GroupMembers WHERE GroupId IN ({groups})"


def _user(name: str) -> str:
    return f"(SELECT id FROM Users WHERE Name = {literal(name)})"
