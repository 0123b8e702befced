import re
import statistics
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from spiderdesk.apps.superset import charts
from spiderdesk.observation import Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident, Reason
from spiderdesk.suite.incident import _dashboard_checks as judge
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import SupersetFault
from spiderdesk.suite.neighbours import after, hit, later, level_with
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, near_miss
from spiderdesk.world.dashboards.panels import Form
from spiderdesk.world.estate import Estate

RIGHT = re.compile(r"(?P<scale>.*)SUM\((?P<part>\w+)\) / NULLIF\(SUM\((?P<whole>\w+)\), 0\)")
WRONG = re.compile(r"(?P<scale>.*)AVG\((?P<part>\w+) / NULLIF\((?P<whole>\w+), 0\)\)")
SUBJECTS = ("{label} on the {board} dashboard", "{label}: which figure is right?", "Can you check an average for me?")
OPENINGS = (
    "In the {board} dashboard, {title} is not what I get when I work it out myself.",
    "I tried to reproduce {title}, in the {board} dashboard, and I come out somewhere else.",
    "I am about to quote {title}, from the {board} dashboard, but my own arithmetic disagrees with it.",
)
OCCASIONS = ("", " Next year's budget starts from it.", " It is not a matter of rounding.", " It is for a negotiation.")
QUESTIONS = ("What is the right figure, to the cent?", "Can you tell me what it really is, to the cent?")


def _cents(amount: float) -> Decimal:
    return Decimal(f"{amount:.2f}")


class AverageOfAverages(SupersetFault):
    """A saved metric averages the rows' own averages, so a small row counts for as much as a large one."""

    def draw(self) -> None:
        self.choose(lambda spot: spot.panel.form is Form.TILE and RIGHT.fullmatch(spot.panel.metric.expression))
        self.metric = self.panel.metrics
        tables = (each for each in self.board.panels if each.form is Form.TABLE and self.metric in each.metrics.split())
        self.table = replace(next(tables), metrics=self.metric)

    def complaint(self) -> Complaint:
        metric, dataset, (first, last) = self.panel.metric, self.panel.dataset, self.period
        answer, reason = _cents(self.panel.truth[""][0]), None
        rows = f"from marts.{dataset.name} where day between '{first}' and '{last}'"
        query = f"select round({metric.expression}, 2) {rows}"
        method = "I divided the month's total by the month's count, both from my own records."
        if self.mistaken:
            theirs = _cents(statistics.fmean(value for (value,) in self.table.truth.values()))
            method = (
                f"I added up the column {metric.label} in the table below it, and divided by the number of rows. "
                f"That gives ${theirs:,}."
            )
            reason = Reason(
                r"weight|(average|mean) of\b|(simple|plain|straight) (average|mean)|averag(ed|es|ing)\b|equal|volume",
                f"Yours is an unweighted average of each {self.table.by}'s average.",
                [abs(theirs - answer), theirs],
                f"select abs({theirs} - round({metric.expression}, 2)) {rows}",
            )
        facts = {"label": metric.label, "board": self.board.title, "title": self.spot.by_title}
        subject, opening, occasion, question = (
            self.random.choice(each).format(**facts) for each in (SUBJECTS, OPENINGS, OCCASIONS, QUESTIONS)
        )
        readers = next(each.measure for each in dataset.metrics.values() if each.measure).mart.readers
        text = f"{opening}{occasion}\n\n{question}"
        return Complaint(self.random.choice(readers), subject, text, answer, method, query, reason)

    def define(self, estate: Estate, template: str) -> None:
        self.save_metric(estate, expression=RIGHT.sub(template, self.panel.metric.expression))

    def plant(self, estate: Estate) -> None:
        self.define(estate, r"\g<scale>AVG(\g<part> / NULLIF(\g<whole>, 0))")

    def may_change(self) -> Iterable[str]:
        return [f"{self.metric_item}/expression", f"superset/charts/{self.panel.name}/looks"]

    def scratch(self) -> Iterable[str]:
        return [] if self.mistaken else [f"{self.metric_item}/description"]

    def checks(self) -> Iterable[Check]:
        yield judge.figures(self.panel, self.board, goal=True)
        yield judge.drawing(self.panel, self.board, goal=False)
        yield judge.dataset_gives(f"The saved metric is right for each {self.table.by}", self.table)

    def fix(self, title: Finding[str]) -> Solution:
        def averaged(seen: Observation) -> re.Match[str] | None:
            return next(filter(None, (WRONG.fullmatch(each.text or each.name) for each in seen.elements)), None)

        wrong = Finding("the metric that averages averages", averaged)
        unfolded = later(lambda: hit(level_with(Target(name="*AVG(*"), "push-button", "Expand row")))
        label = Target("push-button", "SQL expression")

        def right() -> str:
            return wrong.value.expand(r"\g<scale>SUM(\g<part>) / NULLIF(SUM(\g<whole>), 0)")

        return {
            "Find the cause": [
                pages.open_chart(title),
                *pages.dataset_menu("Edit dataset"),
                Step("Click Metrics, and read how they are defined.", ui.tab("Metrics").moves, wrong),
            ],
            "Fix the metric": [
                Step("Unfold the row of the one that is wrong.", unfolded),
                Step("Define it as the handbook does.", ui.type_over(after(label, "entry"), right), hit(label)),
                *ui.save_dataset(),
            ],
        }

    @near_miss
    def works_it_out_in_the_chart(self, estate: Estate) -> None:
        own = charts.big_number(charts.custom(self.panel.metric.expression, self.panel.metric.label))
        self.save_chart(estate, own.during("day", *self.period))

    @near_miss
    def types_the_figure_in(self, estate: Estate) -> None:
        self.define(estate, f"MAX({self.panel.truth[''][0]})")

    @alternative
    def weights_the_averages(self, estate: Estate) -> None:
        self.define(estate, r"\g<scale>avg(\g<part>) / avg(\g<whole>)")


class AverageOfAveragesIncident(Incident):
    fault_type = AverageOfAverages
