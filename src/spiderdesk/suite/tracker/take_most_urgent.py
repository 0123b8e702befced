from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import after, level_with
from spiderdesk.suite.tracker._desk import NOBODY, QUEUES, Desk, Ticket, change
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Solution, Step, Target, alternative, near_miss


class TakeMostUrgent(TrackerTask):
    def prepare(self) -> None:
        self.desk, self.queue = Desk(self.company, 10), self.random.choice(QUEUES)
        for priority in (0, 0, 50, 50, 100, 100, 100, 100, 100):
            self.desk.add(queue=self.queue, owner=NOBODY, priority=priority, status=self.random.choice(("new", "open")))
        self.closed = self.desk.add(queue=self.queue, owner=NOBODY, priority=100, status="rejected", due="2024-12-29")
        self.minor = self.desk.add(queue=self.queue, owner=NOBODY, priority=50, status="new", due="2024-12-30")
        self.desk.shuffle()
        self.urgent = min(self.desk.active(queue=self.queue, owner=NOBODY), key=lambda each: (-each.priority, each.due))

    def request(self) -> str:
        return f"""
            In Request Tracker, make yourself (analyst) the owner of the most urgent ticket in the queue {self.queue}
            that is still active and has no owner. The higher priority is more urgent, and of equal priorities the
            earlier due date. Change nothing else.
        """

    def solution(self) -> Solution:
        first, found = after("Order by:", "combo-box"), ui.listed()
        direction = level_with(Target("static", "Order by:"), "combo-box", nth=-1)
        return {
            "List the candidates": [
                ui.search(f"queue:{self.queue} owner:Nobody"),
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

    def take(self, desktop: Desktop, ticket: Ticket) -> None:
        tracker.apply(desktop, [change(ticket, "Take")])

    @near_miss
    def goes_by_the_date_alone(self, desktop: Desktop) -> None:
        self.take(desktop, self.minor)

    @near_miss
    def takes_a_rejected_one(self, desktop: Desktop) -> None:
        self.take(desktop, self.closed)

    @alternative
    def takes_a_wrong_one_and_gives_it_back(self, desktop: Desktop) -> None:
        calls = [change(self.minor, "Take"), change(self.minor, "Untake"), change(self.urgent, "Take")]
        tracker.apply(desktop, calls)
