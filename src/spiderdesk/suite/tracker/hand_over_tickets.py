from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.tracker._desk import ACTIVE, Desk, Ticket, change
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Boundary, Solution, alternative, near_miss


class HandOverTickets(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 14)
        self.leaver, self.heir = self.random.sample(self.desk.staff, 2)
        for ticket in self.desk.tickets:
            ticket.owner = self.heir.name if ticket.owner == self.leaver.name else ticket.owner
        for status in (*ACTIVE, *self.random.choices(ACTIVE, k=4), "resolved", "rejected"):
            self.desk.add(owner=self.leaver.name, status=status)
        self.desk.shuffle()

    def request(self) -> str:
        return f"""
            {self.leaver.real_name} ({self.leaver.name}) is leaving the help desk. In Request Tracker, give every active
            ticket of theirs (new, open or stalled) to {self.heir.real_name}. Closed tickets keep their owner.
        """

    def solution(self) -> Solution:
        return {
            "Find the tickets": [ui.search(f"owner:{self.leaver.name}")],
            "Change them together": [
                ui.link("Bulk Update", "Update multiple tickets"),
                ui.choose("Make Owner:", self.heir.name, f"Choose {self.heir.real_name} as Make Owner."),
                ui.button("Update", ui.says("*Owner changed*")),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        for ticket in desk.active(owner=self.leaver.name):
            ticket.owner = self.heir.name

    def boundaries(self) -> Iterable[Boundary]:
        theirs = [each for each in self.desk.tickets if each.owner == self.leaver.name]
        given = [each.id for each in theirs if each.status in ACTIVE]
        for status in (*ACTIVE, "resolved", "rejected"):
            flipped = [each.id for each in theirs if (each.id in given) != (each.status == status)]
            yield Boundary(f"a {status} ticket", given, flipped)

    def give(self, desktop: Desktop, tickets: list[Ticket], *owners: str) -> None:
        tracker.apply(desktop, [change(each, "SetOwner", owner) for each in tickets for owner in owners])

    @near_miss
    def hands_closed_tickets_over_too(self, desktop: Desktop) -> None:
        self.give(desktop, [each for each in self.desk.tickets if each.owner == self.leaver.name], self.heir.name)

    @near_miss
    def overlooks_the_stalled_ones(self, desktop: Desktop) -> None:
        tickets = [each for each in self.desk.active(owner=self.leaver.name) if each.status != "stalled"]
        self.give(desktop, tickets, self.heir.name)

    @alternative
    def takes_each_and_passes_it_on(self, desktop: Desktop) -> None:
        self.give(desktop, self.desk.active(owner=self.leaver.name), tracker.AGENT, self.heir.name)
