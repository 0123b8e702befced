from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.company import YEAR, Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import after
from spiderdesk.suite.tracker._desk import ACTIVE, NOBODY, QUEUES, Desk, save_search
from spiderdesk.suite.tracker._project import TrackerTask, saved, saved_elsewhere
from spiderdesk.tasks import Boundary, Check, Solution, Step, Target, alternative, near_miss, scroll_to, see

NAMES = ("workload", "by owner", "shares", "owners", "load", "split", "caseload", "overview")
# The search that a chart was made from may be saved under the same name.
CHART = 'select(.settings.SearchType == "Chart")'
# A setting is a list or one value. Any of an owner's names tells owners apart.
FACTS = """.settings | def all: [.] | flatten | map(select(. and . != "")); {
    pie: (.ChartStyle | all | any(test("pie"))), of: (.ChartFunction // "COUNT" | all),
    by: (.GroupBy | all | map(sub("[.](Name|RealName|EmailAddress|id)$"; "")))
}"""


class ChartWorkload(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.queue = self.random.choice(QUEUES)
        self.name = f"{self.queue} {self.random.choice(NAMES)}"
        self.desk = self.desk_of(self.company)

    def desk_of(self, company: Company) -> Desk:
        desk, elsewhere = Desk(company, 8), [queue for queue in QUEUES if queue != self.queue]
        for status in (*ACTIVE, "resolved", "rejected"):
            desk.add(queue=self.queue, status=status)
        # A search that lacks its brackets takes in tickets of other queues.
        for queue, status in zip(elsewhere * 2, ACTIVE, strict=False):
            desk.add(queue=queue, status=status)
        desk.add(queue=self.queue, status="new", owner=NOBODY, due=None, priority=0)
        desk.add(queue=self.queue, status="open", owner=tracker.AGENT, due=f"{YEAR + 10}-06-30")
        desk.add(queue=self.queue, status="resolved", owner=NOBODY)
        desk.add(queue=elsewhere[0], status="new", owner=NOBODY)
        desk.shuffle()
        return desk

    def request(self) -> str:
        return f"""
            In Request Tracker, save a pie chart named “{self.name}” among your own. It shows how many active tickets
            (new, open or stalled) of the queue {self.queue} each owner has, with those that nobody owns as one more
            slice. It must stay right as tickets come and go.
        """

    def solution(self) -> Solution:
        update = Target("push-button", "Update Chart")
        return {
            "Find the tickets": [ui.search(f"queue:{self.queue}"), ui.link("Chart", "Grouped search results")],
            "Shape the chart": [
                Step("Choose Owner under Group tickets by.", ui.pick(after("Group tickets by", "combo-box"), "Owner")),
                Step("Scroll down.", scroll_to(update, over=Target("document-web"))),
                ui.choose("Style:", "pie"),
                ui.button("Update Chart", see("column-header", "Owner*")),
            ],
            "Save it": [ui.fill("Description:", self.name), ui.button("Save", ui.says("Chart * saved*"))],
        }

    def counted(self, desk: Desk) -> list[int]:
        return [each.id for each in desk.active(queue=self.queue)]

    def checks(self) -> Iterable[Check]:
        facts = {"pie": True, "of": ["COUNT"], "by": ["Owner"]}
        yield saved("It is a pie of tickets by owner", self.name, f"{CHART} | {FACTS}", facts)
        tickets, other = f"{CHART} | .tickets | sort", self.desk_of(self.unseen)
        yield saved("It counts the right tickets", self.name, tickets, self.counted(self.desk))
        yield saved_elsewhere(self.name, tickets, other, self.counted(other))

    def boundaries(self) -> Iterable[Boundary]:
        counted, queue = self.counted(self.desk), [each for each in self.desk.tickets if each.queue == self.queue]
        yield Boundary(
            "a ticket that nobody owns", counted, [n for n in counted if self.desk.ticket(n).owner != NOBODY]
        )
        for status in (*ACTIVE, "resolved", "rejected"):
            flipped = [each.id for each in queue if (each.id in counted) != (each.status == status)]
            yield Boundary(f"a {status} ticket", counted, flipped)

    def may_change(self) -> Iterable[str]:
        return [f"tracker/searches/{self.name}"]

    def save(self, desktop: Desktop, condition: str, by: str) -> None:
        settings = {"SearchType": "Chart", "ChartStyle": "pie+table", "ChartFunction": ["COUNT"], "GroupBy": [by, ""]}
        tracker.apply(desktop, [save_search(self.name, Query=f"Queue = '{self.queue}' {condition}", **settings)])

    @near_miss
    def counts_closed_tickets_too(self, desktop: Desktop) -> None:
        self.save(desktop, "", "Owner.Name")

    @near_miss
    def leaves_it_grouped_by_status(self, desktop: Desktop) -> None:
        self.save(desktop, "AND Status = '__Active__'", "Status")

    @alternative
    def saves_the_search_too_and_goes_by_real_names(self, desktop: Desktop) -> None:
        tracker.apply(desktop, [save_search(self.name, Query=f"Queue = '{self.queue}' AND Status = '__Active__'")])
        self.save(desktop, "AND Status != '__Inactive__'", "Owner.RealName")
