from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.tracker._desk import ACTIVE, Desk, Ticket, change
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Boundary, Solution, Step, alternative, near_miss

SUBJECTS = ("Order {} is missing from the report", "Cannot find order {}", "Where is order {} in the dashboard?")


class MergeDuplicates(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 10)
        self.order = self.random.randrange(10_000, 80_000)
        alike = {"queue": "Data", "owner": "Nobody", "priority": 50, "fields": {"Site": "North"}}
        reports = [
            self.desk.add(subject=subject.format(self.order), requestors=[user.name], status=status, **alike)
            for subject, status, user in zip(SUBJECTS, ACTIVE, self.random.sample(self.desk.colleagues, 3), strict=True)
        ]
        self.desk.add(subject=SUBJECTS[0].format(self.order + 9), status="open", **alike)
        self.closed = self.desk.add(subject=f"Refund for order {self.order}", queue="Data", status="resolved")
        self.desk.shuffle()
        self.first, *self.later = sorted(reports, key=lambda each: each.id)

    def request(self) -> str:
        return f"""
            Several colleagues have reported the same trouble with order {self.order}, which their subjects name. In
            Request Tracker, merge the active tickets (new, open or stalled) about that order into the one of them with
            the lowest number.
        """

    def solution(self) -> Solution:
        found = ui.listed()

        def merge(nth: int, place: str) -> list[Step]:
            return [
                ui.open_ticket(found, nth, f"Open the {place} of them."),
                ui.link("Links", "Link ticket*"),
                ui.fill("Merge into:", lambda: str(found.value[0]), "Type the lowest number as Merge into."),
                ui.button("Save Changes", ui.says("Merge Successful")),
            ]

        return {
            "Find the reports": [ui.search(f"subject:{self.order}"), Step("Read their numbers.", found)],
            "Merge them": [*merge(1, "second"), *merge(2, "third")],
        }

    def outcome(self, desk: Desk) -> None:
        for each in self.later:
            desk.ticket(each.id).merged_into = self.first.id
            desk.ticket(self.first.id).requestors += each.requestors

    def scratch(self) -> Iterable[str]:
        """A ticket that is merged into another gathers the requestors of those that were merged into it before."""
        return [*super().scratch(), *(f"tracker/tickets/{each.id}/requestors" for each in self.later)]

    def boundaries(self) -> Iterable[Boundary]:
        named = [each for each in self.desk.tickets if str(self.order) in each.subject]
        reports = [self.first, *self.later]
        yield Boundary("a closed ticket about the order", reports, named)
        yield Boundary("a stalled report", reports, [each for each in reports if each.status != "stalled"])

    def merge(self, desktop: Desktop, *pairs: tuple[Ticket, Ticket]) -> None:
        tracker.apply(desktop, [change(ticket, "MergeInto", into.id) for ticket, into in pairs])

    @near_miss
    def merges_into_the_newest(self, desktop: Desktop) -> None:
        self.merge(desktop, (self.first, self.later[1]), (self.later[0], self.later[1]))

    @near_miss
    def merges_the_resolved_refund_too(self, desktop: Desktop) -> None:
        self.merge(desktop, *((each, self.first) for each in (*self.later, self.closed)))

    @alternative
    def merges_one_into_the_next(self, desktop: Desktop) -> None:
        self.merge(desktop, (self.later[1], self.later[0]), (self.later[0], self.first))
