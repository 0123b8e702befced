"""A template on the help desk says how the desk should end. That gives both its goals and what may change."""

import copy
import glob
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.apps import tracker
from spiderdesk.apps.tracker.state import snapshot
from spiderdesk.checks import Comparison, compare_json, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.values import shown
from spiderdesk.desktop import Desktop
from spiderdesk.guards import Item, differences
from spiderdesk.suite.tracker._desk import Desk, Ticket
from spiderdesk.tasks import Check, Output, Rerun, Task

_RECORDS = Output(tracker.PRINT_STATE, "records.json", tracker.SERVER_USER)
_SEARCHES = Output(tracker.PRINT_SEARCHES, "searches.json", tracker.SERVER_USER)
_NOTES = {"tickets": ("messages/comments", "details/TimeWorked", "references"), "assets": ("details/Description",)}


class TrackerTask(Task):
    category, interface = "it-service", "gui"
    apps: tuple[str, ...] = ("tracker",)
    page = "index.html"
    """Where the browser starts."""
    desk: Desk

    def outcome(self, desk: Desk) -> None:
        """Change a copy of `self.desk` as the request does."""

    def set_up(self, desktop: Desktop) -> None:
        tracker.apply(desktop, self.desk.calls())
        desktop.open(f"{tracker.ADDRESS}/{self.page}")

    def finished(self) -> Desk:
        after = copy.deepcopy(self.desk)
        self.outcome(after)
        return after

    def checks(self) -> Iterable[Check]:
        return desk_becomes(self.desk, self.finished())

    def may_change(self) -> Iterable[str]:
        return ["/".join(["tracker", *map(glob.escape, item)]) for item in self._changed()]

    def scratch(self) -> Iterable[str]:
        return [note for item in self._changed() for note in notes_on(*item[:2])]

    def _changed(self) -> list[Item]:
        return [each.item for each in differences(self.desk.state(), self.finished().state())]


def notes_on(kind: str, number: object) -> list[str]:
    """What one may note on a ticket or an asset that one works on."""
    return [f"tracker/{kind}/{number}/{part}" for part in _NOTES.get(kind, ())]


def desk_becomes(before: Desk, after: Desk, free: Sequence[str] = ()) -> Iterator[Check]:
    """A goal for each difference. `free` names the facts of a new record that may have any value."""
    state = after.state()
    for change in differences(before.state(), state):
        value = _at(state, change.item)
        if isinstance(value, dict):
            value = {fact: each for fact, each in value.items() if fact not in free}
        expected = {"item": list(change.item), "value": value}
        yield Check(f"{'/'.join(change.item)} is {change.kind} as asked", _RECORDS, _compare_item, expected)


@judged
def _compare_item(path: str | Path, expected: Mapping[str, Any]) -> Comparison:
    found, wanted = _at(snapshot(read_json(path)), expected["item"]), expected["value"]
    if isinstance(found, dict) and isinstance(wanted, dict):
        wrong = [fact for fact in wanted if found.get(fact) != wanted[fact]] or wanted
        found, wanted = ({fact: each.get(fact) for fact in wrong} for each in (found, wanted))
    return Comparison(found == wanted, f"expected {shown(wanted)}, found {shown(found)}")


def _at(state: Any, item: Sequence[str]) -> Any:
    for part in item:
        state = state.get(part) if isinstance(state, dict) else None
    return state


def state(question: str) -> Output:
    """`question` is a jq filter on `PRINT_STATE`."""
    command = f"set -o pipefail; {tracker.PRINT_STATE} | jq {shlex.quote(question)}"
    return Output(command, "state.json", tracker.SERVER_USER)


def replies(ticket: Ticket) -> Output:
    """What the agent sent to the ticket's requestor. A comment is not sent."""
    return state(f'.tickets[] | select(.id == {ticket.id}) | [.messages[] | select(.kind == "Correspond").text // ""]')


def saved(name: str, search: str, question: str, expected: object) -> Check:
    """`question` is a jq filter on the saved search or chart of that name. Several must give the same answer."""
    command = f"set -o pipefail; {tracker.PRINT_SEARCHES} | {_ask(search, question)}"
    return Check(name, Output(command, "search.json", tracker.SERVER_USER), compare_json, expected)


def saved_elsewhere(search: str, question: str, desk: Desk, expected: object) -> Check:
    """As `saved`, on a tracker with other tickets."""

    def fill(desktop: Desktop) -> None:
        tracker.apply(desktop, desk.calls())
        desktop.run(["chmod", "-R", "a+rwX", "/opt/tracker/state"], user=tracker.SERVER_USER)

    command = f"{tracker.PRINT_SEARCHES} /tmp/searches.json | {_ask(search, question)} > /tmp/found.json"
    found = Rerun(command, [_SEARCHES], set_up=fill).file("/tmp/found.json")
    return Check("It is right on other tickets", found, compare_json, expected)


def _ask(search: str, question: str) -> str:
    answers = f"map(select(.name == $name) | {question}) | unique"
    only = 'if length == 1 then .[0] else error("\\(length) different searches are saved as \\($name)") end'
    return shlex.join(["jq", "--arg", "name", search, f"{answers} | {only}"])
