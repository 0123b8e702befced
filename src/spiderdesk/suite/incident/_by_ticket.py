"""A complaint that comes as a ticket, in the company's Request Tracker."""

import json
import shlex
from collections.abc import Iterable
from functools import partial
from typing import Any

from spiderdesk.apps import tracker
from spiderdesk.apps.tracker import AGENT, Call
from spiderdesk.checks import compare_json
from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.editor import Text
from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._channels import Channel
from spiderdesk.suite.incident._complaint import Complaint
from spiderdesk.tasks import Check, Event, Finding, Notice, Output, Step, click, write
from spiderdesk.world import calendar, people
from spiderdesk.world.colleagues import Post, answers
from spiderdesk.world.colleagues.by_mail import MOST_ANSWERS
from spiderdesk.world.helpdesk import access, filling, tickets

_STORE = "/opt/tracker/state/rt.db"
# Of a message in both plain text and HTML, the first part.
_SENT = """
    SELECT min(Attachments.id), cast(Content AS BLOB), ContentEncoding
    FROM Transactions JOIN Attachments ON TransactionId = Transactions.id JOIN Users ON Users.id = Transactions.Creator
    WHERE ObjectType = 'RT::Ticket' AND ObjectId = {ticket} AND Type = 'Correspond' AND Name = '{agent}'
        AND ContentType LIKE 'text/%' AND Content IS NOT NULL
    GROUP BY Transactions.id ORDER BY 1
"""
# A text that is not all ASCII is stored encoded, with line breaks that may split a number.
_PRINT = """
import base64, json, quopri, sqlite3, sys
decoders = {"quoted-printable": quopri.decodestring, "base64": base64.b64decode}
rows = sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", timeout=30, uri=True).execute(sys.argv[2])
print(json.dumps([decoders.get(encoding, bytes)(data).decode(errors="replace") for _, data, encoding in rows]))
"""


class ByTicket(Channel):
    """The fault's `apps` must have `Helpdesk`. The agent may resolve the ticket, and need not."""

    def __init__(self, complaint: Complaint) -> None:
        super().__init__(complaint)
        self.number = len(tickets.tickets()) + 1
        self._sent = _SENT.format(ticket=self.number, agent=AGENT)
        self._its = f".tickets[] | select(.id == {self.number})"

    def introduction(self) -> str:
        by = self.complaint.by
        return f"{by.name} ({by.title}, {by.address}) has raised ticket {self.number} in Request Tracker:"

    def how_to_answer(self) -> str:
        return "in a reply on the ticket, where you can also ask questions"

    def deliver(self, desktop: Desktop) -> None:
        by, text = self.complaint.by, f"{self.complaint.text}\n\n{self.complaint.by.first_name}"
        raised = calendar.at(calendar.TODAY, 8, 20 + len(text) % 37)
        ticket = tickets.Ticket(
            access.DATA,
            raised,
            by.login,
            tickets.HEAD_OFFICE,
            self.complaint.subject,
            text,
            "new",
            "",
            access.DATA.team,
        )
        taken = [ui.change(self.number, "SetOwner", AGENT), ui.change(self.number, "SetStatus", "open")]
        tracker.apply(desktop, [filling.clock(raised), filling.raising(ticket), *taken])

    def show(self, desktop: Desktop) -> None:
        desktop.open(self._page("Display"))

    def replies(self) -> Output:
        command = shlex.join(["/usr/bin/python3", "-IS", "-c", _PRINT, _STORE, self._sent])
        return Output(command, "replies.json", tracker.SERVER_USER)

    def ask(self, question: str, sentence: str, method: Finding[str]) -> list[Step]:
        read = steps.visit(self._page("History"), "Open the ticket's history, and read the answer.", ui.on_page(method))
        return [*self.answer(question, sentence), read[-1]]

    def answer(self, text: Text, sentence: str) -> list[Step]:
        form = f"{self._page('Update')}&Action=Respond"
        return [
            *steps.visit(form, f"Open ticket {self.number}, and choose Reply.", ui.shows("Update ticket*")),
            Step(sentence, click("entry", "Type your message here"), write(text)),
            ui.button("Update Ticket", ui.says("Correspondence added")),
        ]

    def answer_off_screen(self, desktop: Desktop, text: str) -> None:
        tracker.apply(desktop, [self._reply(AGENT, text), ui.change(self.number, "SetStatus", "resolved")])

    def events(self, post: Post) -> Iterable[Event]:
        return [Event(partial(self._answer, post, []), repeats=True)]

    def checks(self) -> Iterable[Check]:
        kept = ui.state(f'{self._its}.status | if IN("deleted", "rejected") then . else "kept" end')
        yield Check("The ticket is not thrown out", kept, compare_json, "kept", guard=True)

    def may_change(self) -> Iterable[str]:
        return self._parts("status", "messages/replies")

    def scratch(self) -> Iterable[str]:
        return self._parts("messages/comments", "details/TimeWorked", "references", "links")

    def _answer(self, post: Post, read: list[str], desktop: Desktop) -> list[str]:
        """`read` has the agent's replies that the colleague has seen. Counting them is far quicker than reading."""
        count = ["sqlite3", "-readonly", "-cmd", ".timeout 30000", _STORE, f"SELECT count(*) FROM ({self._sent})"]
        if _ask(desktop, count) == len(read):
            return []
        notices, subject = list[str](), f"Re: {self.complaint.subject}"
        for reply in _ask(desktop, self.replies().command)[len(read) :]:
            read.append(reply)
            given = answers(self.complaint.by, subject, reply, post.facts)
            for each in given if len(read) <= MOST_ANSWERS else ():
                post.do(desktop, each)
                text = f"{each.text}\n\n{each.by.first_name}"
                files = {name: data for fact in each.facts for name, data in fact.attachments.items()}
                # Someone outside has no account, and files come by mail.
                if files or each.by not in people.OFFICE:
                    notice: str = post.deliver(desktop, each.by, subject, text, files)
                else:
                    tracker.apply(desktop, [self._reply(each.by.login, text)])
                    notice = f"New reply from {each.by.name} on ticket {self.number}"
                notices.append(Notice(notice, text, reply))
        return notices

    def _reply(self, user: str, text: str) -> Call:
        return Call("Ticket", self.number, "Correspond", {"MIMEObj": {"text": text}}, user)

    def _page(self, name: str) -> str:
        return f"{tracker.ADDRESS}/Ticket/{name}.html?id={self.number}"

    def _parts(self, *parts: str) -> list[str]:
        return [f"tracker/tickets/{self.number}/{part}" for part in parts]


def _ask(desktop: Desktop, command: str | list[str]) -> Any:
    if (result := desktop.run(command, user=tracker.SERVER_USER)).returncode:
        raise GuestError(f"the ticket's replies cannot be read: {result.stderr[-400:]}")
    return json.loads(result.stdout)
