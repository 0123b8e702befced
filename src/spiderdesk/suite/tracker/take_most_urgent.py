from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.company import REGIONS
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import after, level_with
from spiderdesk.suite.tracker._desk import ACTIVE, NOBODY, QUEUES, Desk, Ticket, change, message
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Boundary, Solution, Step, Target, alternative, near_miss


def most_urgent(tickets: Iterable[Ticket]) -> Ticket:
    return min(tickets, key=lambda each: (-each.priority, each.due))


class TakeMostUrgent(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk, self.queue = Desk(self.company, 10), self.random.choice(QUEUES)
        self.site, other_site = self.random.sample(REGIONS, 2)
        self.wanted: dict[str, object] = {"queue": self.queue, "owner": NOBODY, "fields": {"Site": self.site}}

        def add(**facts: object) -> Ticket:
            return self.desk.add(**self.wanted | {"priority": 100, "status": "open"} | facts)

        for priority in (0, 0, 50, 50, 100, 100, 100, 100, 100):
            add(priority=priority, status=self.random.choice(ACTIVE))
        self.closed = add(status="rejected", due="2024-12-29")
        self.minor = add(priority=50, status="new", due="2024-12-30")
        add(fields={"Site": other_site}, due="2024-12-26")
        add(queue=next(queue for queue in QUEUES if queue != self.queue), due="2024-12-27")
        add(owner=self.desk.staff[0].name, due="2024-12-28")
        self.desk.shuffle()
        self.urgent = most_urgent(self.desk.active(**self.wanted))

    def request(self) -> str:
        return f"""
            In Request Tracker, make yourself (analyst) the owner of the most urgent ticket in the queue {self.queue}
            that is of the site {self.site}, is still active (new, open or stalled) and has no owner. The higher
            priority is more urgent, and of equal priorities the earlier due date. Change nothing else.
        """

    def solution(self) -> Solution:
        first, found = after("Order by:", "combo-box"), ui.listed()
        direction = level_with(Target("static", "Order by:"), "combo-box", nth=-1)
        return {
            "List the candidates": [
                ui.search(f"queue:{self.queue} owner:Nobody cf.Site:{self.site}"),
                ui.link("Edit Search", "Query Builder"),
            ],
            "Sort them": [
                Step("Choose Priority as the first Order by.", ui.pick(first, "Priority")),
                Step("Choose Desc beside it.", ui.pick(direction, "Desc")),
                Step("Choose Due as the second.", ui.pick(after(direction, "combo-box"), "Due")),
                ui.button("Add these terms and Search", [ui.shows("Found *"), found]),
            ],
            "Take the first": [
                ui.open_ticket(found, sentence="Open the first ticket."),
                *ui.menu("Actions", "Take", title="#*"),
                Step("See that you own it.", ui.says("Owner changed*")),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        desk.ticket(self.urgent.id).owner = tracker.AGENT

    def scratch(self) -> Iterable[str]:
        """The request rules out even a comment."""
        return ()

    def boundaries(self) -> Iterable[Boundary]:
        waiting = self.desk.active(**self.wanted)
        yield Boundary("equal priorities", self.urgent, max(waiting, key=lambda each: (each.priority, each.due)))
        yield Boundary("an earlier date of a lower priority", self.urgent, min(waiting, key=lambda each: str(each.due)))
        yield Boundary("a closed ticket", self.urgent, most_urgent([*waiting, self.closed]))
        for name, fact in (("a ticket with an owner", "owner"), ("another queue", "queue"), ("another site", "fields")):
            rest = {key: value for key, value in self.wanted.items() if key != fact}
            yield Boundary(name, self.urgent, most_urgent(self.desk.active(**rest)))

    def take(self, desktop: Desktop, ticket: Ticket) -> None:
        tracker.apply(desktop, [change(ticket, "Take")])

    @near_miss
    def goes_by_the_date_alone(self, desktop: Desktop) -> None:
        self.take(desktop, self.minor)

    @near_miss
    def takes_a_rejected_one(self, desktop: Desktop) -> None:
        self.take(desktop, self.closed)

    @near_miss
    def replies_on_three_other_tickets(self, desktop: Desktop) -> None:
        others = [each for each in self.desk.active(status="open") if each is not self.urgent]
        tracker.apply(desktop, [message(each, "Correspond", "We are on it.") for each in others[:3]])
        self.take(desktop, self.urgent)

    @alternative
    def takes_a_wrong_one_and_gives_it_back(self, desktop: Desktop) -> None:
        calls = [change(self.minor, "Take"), change(self.minor, "Untake"), change(self.urgent, "Take")]
        tracker.apply(desktop, calls)
