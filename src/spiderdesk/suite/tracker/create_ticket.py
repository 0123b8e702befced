import dataclasses
from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.checks import compare_json
from spiderdesk.company import REGIONS, YEAR
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import after, hit
from spiderdesk.suite.tracker._desk import SUBJECTS, Desk, Ticket, change, create_ticket
from spiderdesk.suite.tracker._project import TrackerTask, desk_becomes, state
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss, press, see, write


class CreateTicket(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 12)
        self.caller, self.owner = self.random.choice(self.desk.colleagues), self.random.choice(self.desk.staff)
        self.site, queue = self.random.choice(REGIONS), self.random.choice(("Hardware", "Software"))
        self.ticket = Ticket(
            len(self.desk.tickets) + 1,
            f"{self.random.choice(SUBJECTS[queue])} at till {self.random.randint(2, 9)}",
            queue,
            [self.caller.name],
            owner=self.owner.name,
            priority=100,
            due=f"{YEAR}-{self.random.randint(10, 12)}-{self.random.randint(10, 28)}",
            fields={"Site": self.site},
        )

    def request(self) -> str:
        return f"""
            {self.caller.real_name}, who is a user of Request Tracker already, phoned from the site {self.site}. Log
            the call as a new ticket in the queue {self.ticket.queue}, with that site, the caller as its only requestor
            and the subject “{self.ticket.subject}”. Its priority is High, it is due on {self.ticket.due}, and
            {self.owner.real_name} is to own it.
        """

    def solution(self) -> Solution:
        found = click("static", "*@shop.example>")
        caller = [hit(after("Requestors:", "entry")), write(self.caller.real_name), found]
        due = ui.fill("Due:", f"{self.ticket.due} 12:00")
        return {
            "Start the ticket": [
                ui.button("Create new ticket", ui.shows("Create a new ticket*")),
                Step(
                    f"Choose {self.ticket.queue} as Queue.",
                    ui.choose("Queue:", self.ticket.queue).moves,
                    ui.shows(f"* in {self.ticket.queue}"),
                ),
            ],
            "Fill in the basics": [
                Step("Type the caller's name as Requestors, and choose the suggestion.", caller),
                ui.fill("Subject:", self.ticket.subject),
                ui.choose("Owner:", self.owner.name, f"Choose {self.owner.real_name} as Owner."),
                ui.choose("Site:", self.site),
            ],
            "Fill in the details": [
                Step("Click Details.", click("link", "Details"), see("static", "Priority:")),
                ui.choose("Priority:", "High"),
                Step(due.sentence, due.moves, press("escape")),
                ui.button("Create", ui.says("Ticket * created*")),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        desk.tickets.append(self.ticket)

    def checks(self) -> Iterable[Check]:
        yield from desk_becomes(self.desk, self.finished(), free=["status"])
        waiting = state(f'any(.tickets[]; .id == {self.ticket.id} and (.status | IN("new", "open")))')
        yield Check("It awaits work", waiting, compare_json, True)

    @near_miss
    def logs_it_as_their_own_request(self, desktop: Desktop) -> None:
        tracker.apply(desktop, [create_ticket(dataclasses.replace(self.ticket, requestors=[tracker.AGENT]))])

    @near_miss
    def overlooks_the_details(self, desktop: Desktop) -> None:
        tracker.apply(desktop, [create_ticket(dataclasses.replace(self.ticket, priority=0, due=None))])

    @alternative
    def sets_the_owner_and_the_date_afterwards(self, desktop: Desktop) -> None:
        first = create_ticket(
            dataclasses.replace(self.ticket, owner="Nobody", due=None, status="open", text="By phone.")
        )
        later = [change(self.ticket, "SetOwner", self.owner.name), change(self.ticket, "SetDue", self.ticket.due)]
        tracker.apply(desktop, [first, *later])
