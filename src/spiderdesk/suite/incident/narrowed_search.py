import datetime
from collections.abc import Callable, Iterable

from spiderdesk.apps.reversible import literal
from spiderdesk.observation import Observation
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.incident import Complaint, Incident, Reason
from spiderdesk.suite.incident._helpdesk import HelpdeskFault, home
from spiderdesk.suite.neighbours import after, level_with
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, click, near_miss, press, see, write
from spiderdesk.world import helpdesk, people
from spiderdesk.world.estate import Estate
from spiderdesk.world.helpdesk import access, tickets
from spiderdesk.world.helpdesk.tickets import Ticket


def _since(day: datetime.date) -> Callable[[Ticket], bool]:
    return lambda each: each.created.date() >= day


MONTHS = [datetime.date(2025, month, 1) for month in range(8, 12)]
CLAUSES: dict[str, Callable[[Ticket], bool]] = {
    "Priority > 0": lambda each: each.priority > 0,
    "Priority < 100": lambda each: each.priority < 100,
    "Status = 'resolved'": lambda each: each.status == "resolved",
    "Owner != 'Nobody'": lambda each: bool(each.owner),
    "Status = '__Inactive__'": lambda each: not each.is_active,
    "Status != 'rejected'": lambda each: each.status != "rejected",
    **{f"Created > '{day}'": _since(day) for day in MONTHS[:3]},
    "Priority != 50": lambda each: each.priority != 50,
}
SUBJECTS = ("Service review looks wrong", "Which store is busiest?", "Before the service review")
OPENINGS = (
    "On the {board} dashboard in Request Tracker, the tallest bar of the {place} chart isn't the store that I'd name.",
    "I don't believe the {place} chart on Request Tracker's {board} dashboard. My own tally has another store on top.",
    "I was about to show the {board} dashboard, but going by my tally the chart at the {place} has the wrong winner.",
)
QUESTIONS = ("Which store should be highest there?", "Which store really has the most of those tickets?")
# A list of numbers would leave out tomorrow's tickets.
FACTS = r"""select(.settings.SearchType == "Chart") | {
    tickets: (.tickets | sort), by_number: (.settings.Query | test("\\bid\\s*[=<]"; "i")),
    by: [.settings.GroupBy] | flatten | map(select(. and . != "")), bars: (.settings.ChartStyle | test("bar")),
    of: [.settings.ChartFunction] | flatten | map(select(. and . != ""))
}"""


class NarrowedSearch(HelpdeskFault):
    """A saved chart's search has a clause left over from other work, which silently leaves tickets out."""

    needs_the_screen = "the complaint is about the bars of a chart, which it names by its place on a dashboard"

    def draw(self) -> None:
        self.chart = self.random.choice(tickets.CHARTS)
        (self.leader,) = tickets.leaders(self.chart.tickets())
        self.clause = self.random.choice([each for each, keeps in CLAUSES.items() if self.has_another_leader(keeps)])

    def has_another_leader(self, keeps: Callable[[Ticket], bool]) -> bool:
        return self.leader not in tickets.leaders(filter(keeps, self.chart.tickets()))

    def complaint(self) -> Complaint:
        words = {"board": tickets.DASHBOARD, "place": self.chart.place}
        subject, opening, question = (
            self.random.choice(each).format(**words) for each in (SUBJECTS, OPENINGS, QUESTIONS)
        )
        late = self.random.choice([day for day in MONTHS if self.has_another_leader(_since(day))])
        since = late if self.mistaken else access.OPENED
        method = (
            f"I counted the mail that each of those tickets sends me. My folder goes back to {since:%B} {since.day}."
        )
        reason = Reason(
            rf"\b(since|period|dates?|months?|recent|earlier|older|June|{late:%b}\w*|(go|goes|going) back)\b",
            f"Your tally begins in {late:%B}, and the chart in June.",
        )
        by, text = self.random.choice((people.SYSTEMS, people.DATA_LEAD)), f"{opening}\n\n{question}"
        return Complaint(
            by, subject, text, self.leader, method, reason=reason if self.mistaken else None, rivals=tickets.SITES
        )

    def plant(self, estate: Estate) -> None:
        self.edit(estate, self.chart.query, f"{self.chart.query} AND {self.clause}")

    def edit(self, estate: Estate, old: str, new: str) -> None:
        content = f"edited(Content, {literal(old)}, {literal(new)})"
        helpdesk.change(
            estate.desktop, f"UPDATE Attributes SET Content = {content} WHERE Description = '{self.chart.name}'"
        )

    def may_change(self) -> Iterable[str]:
        return [f"tracker/searches/{self.chart.name}"]

    def checks(self) -> Iterable[Check]:
        counted = [each.id for each in self.chart.tickets()]
        right = {"tickets": counted, "by_number": False, "by": [tickets.BY_SITE], "bars": True, "of": ["COUNT"]}
        check = ui.saved("The chart counts every ticket, by store", self.chart.name, FACTS, right)
        check.goal = True
        yield check

    def open_chart(self) -> list[Step]:
        def placed(seen: Observation) -> str | None:
            titles = seen.find_all("link", "* tickets by store")
            if len(titles) < len(tickets.CHARTS):
                return None
            height, side = self.chart.place.split()
            column = sorted(titles, key=lambda each: each.box.x)[slice(2) if side == "left" else slice(2, 4)]
            return sorted(column, key=lambda each: each.box.y)[height == "bottom"].name

        title = Finding("the chart in that place", placed)
        return [
            *home(),
            ui.link(tickets.DASHBOARD, f"{tickets.DASHBOARD}*"),
            Step(
                "Click the title of the chart in that place.",
                title,
                lambda seen: click("link", title.value)(seen),
                ui.shows("Grouped*"),
            ),
        ]

    def read_the_leader(self) -> list[Step]:
        def tallest(seen: Observation) -> str | None:
            counts = {site: level_with(Target(name=site), "table-cell", "[0-9]*").find(seen) for site in tickets.SITES}
            shown = {site: int(cell.name) for site, cell in counts.items() if cell}
            return max(shown, key=shown.__getitem__) if shown else None

        self.found = Finding("the store with the most", tallest)
        return [
            ui.button("Update Chart", see("column-header", "*Site*")),
            Step("Read which store has the most.", self.found),
        ]

    def look_into(self) -> Solution:
        tabled = Step("Tick Include data table.", ui.on_page(click("check-box", "Include data table")))
        return {"Look at the chart": [*self.open_chart(), tabled, *self.read_the_leader()]}

    def repair(self) -> Solution:
        field, grouping = Target("entry", text="Queue *"), after("Group tickets by", "combo-box")
        query = Finding("its query", lambda seen: found.text if (found := field.find(seen)) else None)
        return {
            "Find the cause": [*self.open_chart(), ui.link("Advanced", "Edit Query"), Step("Read its query.", query)],
            "Fix the chart": [
                Step(
                    "Take out the clause that the chart's title and the handbook do not call for.",
                    click("entry", text="Queue *"),
                    press("ctrl+a"),
                    write(lambda: query.value.rpartition(" AND ")[0]),
                ),
                ui.button("Apply", ui.shows("Query Builder")),
                ui.link("Chart", "Grouped*"),
                Step("The chart has lost its grouping. Choose Custom field for it.", ui.pick(grouping, "Custom field")),
                Step("Choose Site beside that.", ui.pick(after("Group tickets by", "combo-box", nth=1), "Site")),
                *self.read_the_leader(),
                ui.button("Update", ui.says("Chart * updated*")),
            ],
        }

    @near_miss
    def lists_the_tickets_by_number(self, estate: Estate) -> None:
        numbers = " OR ".join(f"id = {each.id}" for each in self.chart.tickets())
        self.edit(estate, self.clause, f"({numbers})")

    @near_miss
    def takes_out_every_clause(self, estate: Estate) -> None:
        self.edit(estate, f"{self.chart.query} AND {self.clause}", "Queue != 'General'")

    @alternative
    def widens_the_clause(self, estate: Estate) -> None:
        self.edit(estate, self.clause, "(Status = '__Active__' OR Status = '__Inactive__')")


class NarrowedSearchIncident(Incident):
    fault_type = NarrowedSearch
