from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.company import YEAR, Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import after, level_with
from spiderdesk.suite.tracker._desk import ACTIVE, NOBODY, QUEUES, Desk, save_search
from spiderdesk.suite.tracker._project import TrackerTask, saved, saved_elsewhere
from spiderdesk.tasks import Boundary, Check, Solution, Step, Target, alternative, near_miss, see

NAMES = ("triage", "backlog", "pick-ups", "waiting", "next up", "unclaimed", "to take", "inbox")


class SaveSearch(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.queue = self.random.choice(QUEUES)
        self.name = f"{self.queue} {self.random.choice(NAMES)}"
        self.desk = self.desk_of(self.company)

    def desk_of(self, company: Company) -> Desk:
        """Each status and priority that counts comes with each reason not to, so that misplaced brackets show."""
        desk, elsewhere = Desk(company, 3), [queue for queue in QUEUES if queue != self.queue]
        wanted: dict[str, object] = {"queue": self.queue, "owner": NOBODY}
        owners = (desk.staff[0].name, tracker.AGENT, desk.staff[1].name)
        for number, (status, priority) in enumerate(zip(ACTIVE, (50, 100, 50), strict=True)):
            alike = wanted | {"status": status, "priority": priority}
            # The first three are in the order of neither priority.
            first = {"due": f"{YEAR - 1}-12-{20 + number}"}
            reasons = ({"priority": 0}, {"owner": owners[number]}, {"queue": elsewhere[number % 2]})
            for other in (first, {"priority": 150 - priority}, *reasons):
                desk.add(**alike | other)
        desk.add(**wanted, status="resolved", priority=50)
        desk.add(**wanted, status="rejected", priority=100)
        desk.add(**wanted, status="open", priority=100, due=f"{YEAR + 10}-06-30")
        desk.add(**wanted, status="new", priority=50, due=None)
        desk.shuffle()
        return desk

    def request(self) -> str:
        return f"""
            In Request Tracker, save a ticket search named “{self.name}” among your own. It lists the tickets of the
            queue {self.queue} that are active (new, open or stalled), have no owner, and have the priority Medium or
            High, with the earliest due date first. It must stay right as tickets come and go.
        """

    def solution(self) -> Solution:
        comparison = level_with(Target("static", "Priority"), "combo-box", nth=-2)
        return {
            "Build the search": [
                *ui.menu("Search", "Tickets", "New Search", title="Query Builder"),
                ui.criterion("Queue", self.queue),
                ui.criterion("Status", "Active"),
                ui.criterion("Owner", "Nobody"),
                Step("Choose greater than as Priority's comparison.", ui.pick(comparison, "greater than")),
                ui.criterion("Priority", "Low"),
                Step("Choose Due as the first Order by.", ui.pick(after("Order by:", "combo-box"), "Due")),
                ui.button("Add these terms", see("list-item", "*Priority*>*")),
            ],
            "Save it": [ui.fill("Description:", self.name), ui.button("Save", see("push-button", "Save as New"))],
        }

    def found_in(self, desk: Desk) -> list[int]:
        waiting = [each for each in desk.active(queue=self.queue, owner=NOBODY) if each.priority]
        # Request Tracker lists a ticket with no due date first.
        return [each.id for each in sorted(waiting, key=lambda each: each.due or "")]

    def checks(self) -> Iterable[Check]:
        tickets, other = 'select(.settings.SearchType != "Chart").tickets', self.desk_of(self.unseen)
        yield saved("It finds the right tickets, in order", self.name, tickets, self.found_in(self.desk))
        yield saved_elsewhere(self.name, tickets, other, self.found_in(other))

    def boundaries(self) -> Iterable[Boundary]:
        found, unowned = self.found_in(self.desk), self.desk.active(queue=self.queue, owner=NOBODY)
        yield Boundary("the priority Medium", found, [n for n in found if self.desk.ticket(n).priority > 50])
        yield Boundary("the priority Low", set(found), {each.id for each in unowned})
        yield Boundary("a stalled ticket", found, [n for n in found if self.desk.ticket(n).status != "stalled"])
        other = self.found_in(self.desk_of(self.unseen))
        yield Boundary("the order by due date", (found, other), (sorted(found), sorted(other)))

    def may_change(self) -> Iterable[str]:
        return [f"tracker/searches/{self.name}"]

    def save(self, desktop: Desktop, query: str, order: str = "Due") -> None:
        tracker.apply(desktop, [save_search(self.name, Query=query, OrderBy=order, Order="ASC")])

    @near_miss
    def leaves_stalled_tickets_out(self, desktop: Desktop) -> None:
        statuses = "(Status = 'new' OR Status = 'open')"
        self.save(desktop, f"Queue = '{self.queue}' AND Owner = 'Nobody' AND Priority > 0 AND {statuses}")

    @near_miss
    def lists_todays_tickets_by_number(self, desktop: Desktop) -> None:
        self.save(desktop, " OR ".join(f"id = {number}" for number in self.found_in(self.desk)))

    @near_miss
    def leaves_a_wrong_one_of_the_same_name(self, desktop: Desktop) -> None:
        self.save(desktop, f"Queue = '{self.queue}'")
        self.names_what_is_left_out(desktop)

    @alternative
    def names_what_is_left_out(self, desktop: Desktop) -> None:
        statuses = "Status != 'resolved' AND Status != 'rejected'"
        query = f"Priority != 'Low' AND {statuses} AND Owner = 'Nobody' AND Queue = '{self.queue}'"
        self.save(desktop, query, "Due|id")
