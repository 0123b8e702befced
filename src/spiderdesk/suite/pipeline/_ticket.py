"""The ticket that a pipeline's work starts from, and ends with."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.apps import tracker
from spiderdesk.checks import Comparison, compare_json, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.prose import CORRECTION, numbers_in
from spiderdesk.company import Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.editor import Text
from spiderdesk.suite.tracker import Desk, change, message, state
from spiderdesk.tasks import Check, Step


class Request:
    def __init__(self, company: Company, subject: str, text: str, articles: dict[str, str]) -> None:
        self._desk = Desk(company, 6)
        self._desk.articles = articles
        self._ticket = self._desk.add(subject=subject, text=text, queue="Data", status="open", owner=tracker.AGENT)
        self._desk.shuffle()
        self.number = self._ticket.id
        self._its = f".tickets[] | select(.id == {self.number})"
        self._sent = f'{self._its} | [.messages[] | select(.kind == "Correspond").text]'

    def file(self, desktop: Desktop) -> None:
        tracker.apply(desktop, self._desk.calls())
        desktop.open(f"{tracker.ADDRESS}/index.html")

    def close(self, reply: Text, sentence: str) -> list[Step]:
        """From any page whose search field is for tickets."""
        return [ui.open_ticket(self.number), *ui.resolve(reply, sentence)]

    def close_off_screen(self, desktop: Desktop, reply: str) -> None:
        calls = [message(self._ticket, "Correspond", reply), change(self._ticket, "SetStatus", "resolved")]
        tracker.apply(desktop, calls)

    def may_change(self) -> list[str]:
        return [f"tracker/tickets/{self.number}/{part}" for part in ("status", "messages/replies")]

    def scratch(self) -> list[str]:
        parts = ("messages/comments", "details/TimeWorked", "references")
        return [f"tracker/tickets/{self.number}/{part}" for part in parts]

    def resolved(self) -> Check:
        return Check("The ticket is resolved", state(f"{self._its}.status"), compare_json, "resolved")

    def names(self, form: str, answer: str) -> Check:
        """`answer` is the only match of the pattern `form` in the replies, read in capitals."""
        found = f'{self._sent} | [.[] | ascii_upcase | scan("{form}")] | unique'
        return Check("The reply gives the answer", state(found), compare_json, [answer])

    def states(self, answer: float, within: float, also: Sequence[float] = ()) -> Check:
        """The last reply with a number `within` that much of the answer has the answer, and no rival to it.

        No later reply corrects it to another figure, however far off.

        `also` are other numbers in that range which a right reply may have reason to give.
        """
        expected = {"answer": answer, "within": within, "also": list(also)}
        return Check("The reply gives the answer", state(self._sent), _compare_replies, expected)


@judged
def _compare_replies(path: Path, expected: Mapping[str, Any]) -> Comparison:
    answer, given = expected["answer"], set[float]()
    for reply in read_json(path):
        numbers = numbers_in(reply or "", whole=isinstance(answer, int))
        near = {each for each in numbers if abs(each - answer) <= expected["within"]}
        given = near - (set(expected["also"]) - {answer}) or given
        if answer not in numbers and CORRECTION.search(reply or ""):
            # A much smaller number is that of the ticket, or of days or causes.
            given = {each for each in numbers if each > answer / 3} or given
    found = ", ".join(f"{each:.10g}" for each in sorted(given)) or "no such number"
    return Comparison(given == {answer}, f"expected a reply that gives {answer:.10g}, found {found}")
