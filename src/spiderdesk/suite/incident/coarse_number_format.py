import re
from collections.abc import Iterable

from spiderdesk.observation import Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_checks as judge
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import Spot, SupersetFault
from spiderdesk.suite.neighbours import after, hit, later, level_with, reach, spot
from spiderdesk.suite.superset import explore
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, near_miss
from spiderdesk.world.dashboards.datasets import DOLLARS
from spiderdesk.world.dashboards.panels import Form
from spiderdesk.world.estate import Estate

LEAST_GAP = 0.02
ROUNDED = re.compile(r"\$[1-9][0,]*[kM]?")


def _is_misstated(place: Spot) -> bool:
    """Whether it is an amount that one significant digit does not give."""
    panel = place.panel
    if not (panel.form is Form.TILE and panel.metric.measure and panel.metric.format == DOLLARS):
        return False
    ((value,),) = panel.truth.values()
    return abs(float(f"{value:.1g}") / value - 1) > LEAST_GAP


class CoarseNumberFormat(SupersetFault):
    """A saved metric's format keeps one significant digit in place of one decimal, and overrules its charts' own."""

    needs_the_screen = "every query gives the right figure, and only the way that it is written is wrong"
    runs_queries = False

    def draw(self) -> None:
        self.choose(_is_misstated)
        self.format = self.random.choice(("$,.1r", "$.1s"))

    def complaint(self) -> Complaint:
        return self.about(self.figure(), "I mean {spot}.", "I copied down {spot}.", "It is {spot} that bothers me.")

    def plant(self, estate: Estate) -> None:
        self.save_metric(estate, d3format=self.format)

    def may_change(self) -> Iterable[str]:
        return [f"{self.metric_item}/d3format", f"superset/charts/{self.panel.name}/looks"]

    def checks(self) -> Iterable[Check]:
        yield judge.written_out(self.panel)
        yield judge.drawing(self.panel, self.board, goal=False)

    def fix(self, title: Finding[str]) -> Solution:
        def metric(seen: Observation) -> str | None:
            rounded = any(ROUNDED.fullmatch(each.name) for each in seen.elements)
            found = explore.control("Metric", "static").find(seen)
            return found.name if found and rounded else None

        label = Finding("the metric whose figure is rounded", metric)
        unfolded = later(lambda: hit(level_with(Target("entry", text=label.value), "push-button", "Expand row")))
        caption = Target("push-button", "D3 format")
        field = after(caption, "entry")
        return {
            "Find the cause": [
                pages.open_chart(title, label),
                *pages.dataset_menu("Edit dataset"),
                ui.tab("Metrics"),
                Step("Unfold the row of the chart's metric.", unfolded),
            ],
            "Fix the metric": [
                Step(
                    "Give it a format that writes it as the handbook asks.",
                    reach(spot(Target("push-button", "Metric currency")), over=Target("push-button", "Collapse row")),
                    ui.type_over(field, DOLLARS),
                    hit(caption),
                ),
                *ui.save_dataset(),
            ],
        }

    @near_miss
    def changes_only_the_charts_own_format(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.set(y_axis_format="$,d"))

    @near_miss
    def abbreviates_it_to_three_digits(self, estate: Estate) -> None:
        self.save_metric(estate, d3format="$.3s")

    @alternative
    def writes_whole_dollars_with_a_currency(self, estate: Estate) -> None:
        self.save_metric(estate, d3format=",d", currency='{"symbol": "USD", "symbolPosition": "prefix"}')


class CoarseNumberFormatIncident(Incident):
    fault_type = CoarseNumberFormat
