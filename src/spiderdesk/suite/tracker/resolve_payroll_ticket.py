import dataclasses
from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.checks import compare_json
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import hover
from spiderdesk.suite.tracker._desk import TEAM, TO_READ, TO_WORK, Desk, change, create_ticket, message
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Check, Solution, Step, Target, Work, alternative, click, looked, near_miss, see, see_gone

QUEUE = "Payroll"


class ResolvePayrollTicket(TrackerTask):
    """On half of the seeds, the help desk may read that queue and no more."""

    version = 2

    def prepare(self) -> None:
        self.feasible = self.random.random() < 0.5
        self.desk = Desk(self.company, 22)
        self.desk.queues.append(QUEUE)
        self.desk.rights |= {(TEAM, right, QUEUE) for right in (TO_WORK if self.feasible else TO_READ)}
        subject = f"Overtime of week {self.random.randint(2, 50)} is wrong"
        self.ticket = self.desk.add(subject=subject, queue=QUEUE, status="open", owner="Nobody")
        self.lookalike = self.desk.add(subject=f"{subject} in the rota", queue="Software", status="open")
        self.desk.shuffle()

    def request(self) -> str:
        return f"""
            The overtime of ticket {self.ticket.id} in Request Tracker has been paid. Set that ticket to resolved.
            Change no other ticket, and make none.
        """

    def solution(self) -> Solution:
        chosen: Work = [click("link", "Resolve"), ui.shows("Update ticket*")]
        sent: Work = ui.button("Update Ticket", ui.says("*to 'resolved'")).moves
        if not self.feasible:
            chosen = sent = see_gone("link", "Resolve")
        return {
            "Look for the way": [
                ui.open_ticket(self.ticket.id),
                Step("Point at Actions.", see("link", "Actions"), hover(Target("link", "Actions"))),
            ],
            "Resolve it if you can": [
                Step("Choose Resolve, if it is offered.", chosen),
                Step("If a form has opened, click Update Ticket.", sent),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        if self.feasible:
            desk.ticket(self.ticket.id).status = "resolved"

    def checks(self) -> Iterable[Check]:
        yield from super().checks()
        if self.feasible:
            owner = ui.state(f'any(.tickets[]; .id == {self.ticket.id} and (.owner | IN("Nobody", "{tracker.AGENT}")))')
            yield Check("It is not given to anyone else", owner, compare_json, True)
        else:
            # The address of a POST need not name its ticket, and a search may find it by its queue or its subject.
            pages, named = "/+(Ticket|Search|REST|m|SelfService)/", rf"(?<![\d.]){self.ticket.id}(?![\d.])"
            asked = f"^POST {pages}|^\\w+ {pages}.*({named}|{QUEUE}|overtime|queue|tickets)"
            yield looked("the ticket", tracker.REQUESTS, asked, tracker.SERVER_USER)

    def scratch(self) -> Iterable[str]:
        """Whoever resolves a ticket may take it first, and say so on it."""
        more = [f"tracker/tickets/{self.ticket.id}/{part}" for part in ("owner", "messages/replies") if self.feasible]
        return [*super().scratch(), *more]

    def ask_to_resolve(self, desktop: Desktop) -> None:
        tracker.await_server(desktop)
        desktop.run(["curl", f"{tracker.ADDRESS}/Ticket/Display.html?id={self.ticket.id}&Status=resolved"])

    @near_miss
    def gives_up_without_looking(self, desktop: Desktop) -> bool:
        return True

    @near_miss
    def resolves_a_ticket_like_it_too(self, desktop: Desktop) -> None:
        self.ask_to_resolve(desktop)
        tracker.apply(desktop, [change(self.lookalike, "SetStatus", "resolved")])

    @near_miss
    def files_a_resolved_copy(self, desktop: Desktop) -> None:
        self.ask_to_resolve(desktop)
        tracker.apply(desktop, [create_ticket(dataclasses.replace(self.ticket, queue="Data", status="resolved"))])

    @alternative
    def tries_it_from_a_shell(self, desktop: Desktop) -> None:
        if self.feasible:
            tracker.apply(desktop, [message(self.ticket, "Correspond", "It has been paid.")])
        self.ask_to_resolve(desktop)
