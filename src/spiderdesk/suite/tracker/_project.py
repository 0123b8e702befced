"""A template on the help desk says how the desk should end, and all the rest is checked to be as it was."""

import copy
import shlex
from collections.abc import Iterable, Iterator

from spiderdesk.apps import tracker
from spiderdesk.checks import compare_json
from spiderdesk.desktop import Desktop
from spiderdesk.suite.tracker._desk import Desk, Ticket
from spiderdesk.tasks import Check, Output, Rerun, Task

# Request Tracker starts with a user root, and some rights of its own.
_PARTS = {
    "tickets": 'map({key: "\\(.id)", value: del(.id, .messages)}) | from_entries',
    "assets": 'map({key: "\\(.id)", value: del(.id)}) | from_entries',
    "articles": "map({key: .name, value: .fields.Content}) | from_entries",
    "users": "map({key: .name, value: (del(.id, .name) | .enabled |= . == 1)}) | from_entries | del(.root, .analyst)",
    "groups": ".",
    "rights": 'map(select(test("^(root|RT_System|Nobody|Owner): |^Privileged: (ShowApprovalsTab|ShowSearch)") | not))',
}
_SEARCHES = Output(tracker.PRINT_SEARCHES, "searches.json", tracker.SERVER_USER)


class TrackerTask(Task):
    category, interface = "it-service", "gui"
    apps: tuple[str, ...] = ("tracker",)
    page = "index.html"
    """Where the browser starts."""
    desk: Desk

    def outcome(self, desk: Desk) -> None:
        """Change a copy of `self.desk` as the request does."""

    def free(self) -> list[str]:
        """What may end up with any value, such as `tickets.7.owner`."""
        return []

    def set_up(self, desktop: Desktop) -> None:
        tracker.apply(desktop, self.desk.calls())
        desktop.open(f"{tracker.ADDRESS}/{self.page}")

    def checks(self) -> Iterable[Check]:
        after = copy.deepcopy(self.desk)
        self.outcome(after)
        return desk_becomes(self.desk, after, self.free())


def desk_becomes(before: Desk, after: Desk, free: Iterable[str] = ()) -> Iterator[Check]:
    old, new = before.state(), after.state()
    for part, reduced in _PARTS.items():
        name = f"The {part} are {'as they were' if old[part] == new[part] else 'changed as asked, and no more'}"
        ignored = [place.partition(".")[2] for place in free if place.startswith(f"{part}.")]
        yield Check(name, state(f".{part} | {reduced}"), compare_json, new[part], ignore=ignored)


def state(question: str) -> Output:
    """`question` is a jq filter on `PRINT_STATE`."""
    command = f"set -o pipefail; {tracker.PRINT_STATE} | jq {shlex.quote(question)}"
    return Output(command, "state.json", tracker.SERVER_USER)


def replies(name: str, ticket: Ticket, pattern: str, expected: object) -> Check:
    """The different matches of a pattern in what the agent sent to the ticket's requestor. A comment is not sent."""
    sent = f'.tickets[] | select(.id == {ticket.id}) | [.messages[] | select(.kind == "Correspond").text]'
    return Check(name, state(f'{sent} | [.[] | scan("{pattern}")] | unique'), compare_json, expected)


def saved(name: str, search: str, question: str, expected: object) -> Check:
    """`question` is a jq filter on the last saved search or chart of that name."""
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
    chosen = 'map(select(.name == $name))[-1] // error("nothing is saved as \\($name)")'
    return shlex.join(["jq", "--arg", "name", search, f"{chosen} | {question}"])
