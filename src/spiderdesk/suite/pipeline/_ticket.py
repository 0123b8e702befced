"""The ticket that a pipeline's work starts from, and ends with."""

import copy
from collections.abc import Iterator

from spiderdesk.apps import tracker
from spiderdesk.checks import compare_json
from spiderdesk.company import Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.editor import Text
from spiderdesk.suite.tracker import Desk, change, desk_becomes, message, state
from spiderdesk.tasks import Check, Step


class Request:
    def __init__(self, company: Company, subject: str, text: str, articles: dict[str, str]) -> None:
        self._desk = Desk(company, 6)
        self._desk.articles = articles
        self._ticket = self._desk.add(subject=subject, text=text, queue="Data", status="open", owner=tracker.AGENT)
        self._desk.shuffle()
        self.number = self._ticket.id

    def file(self, desktop: Desktop) -> None:
        tracker.apply(desktop, self._desk.calls())
        desktop.open(f"{tracker.ADDRESS}/index.html")

    def close(self, reply: Text, sentence: str) -> list[Step]:
        """From any page whose search field is for tickets."""
        return [ui.open_ticket(self.number), *ui.resolve(reply, sentence)]

    def close_off_screen(self, desktop: Desktop, reply: str) -> None:
        calls = [message(self._ticket, "Correspond", reply), change(self._ticket, "SetStatus", "resolved")]
        tracker.apply(desktop, calls)

    def checks(self, form: str, answer: str) -> Iterator[Check]:
        """It was resolved, and `answer` is among the matches of `form` in the replies, less commas among digits."""
        sent = f'.tickets[] | select(.id == {self.number}) | [.messages[] | select(.kind == "Correspond").text]'
        found = f'{sent} | [.[] | gsub("(?<=[0-9]),(?=[0-9]{{3}})"; "") | scan("{form}")] | unique'
        yield Check("The reply gives the answer", state(found), compare_json, [answer], subset=True, ordered=False)
        after = copy.deepcopy(self._desk)
        after.ticket(self.number).status = "resolved"
        yield from desk_becomes(self._desk, after)
