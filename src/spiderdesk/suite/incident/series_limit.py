from spiderdesk.apps.superset.charts import Chart
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import ChartFault, values_of
from spiderdesk.suite.superset import explore
from spiderdesk.tasks import Finding, Solution, alternative, near_miss
from spiderdesk.world.dashboards.panels import Form
from spiderdesk.world.estate import Estate


class SeriesLimit(ChartFault):
    """A chart of stacked bars keeps only its largest series, so every bar falls short of the total."""

    needs_the_screen = "the colleague points to a chart, from whose bars some parts are missing"
    parts = ("query", "looks")

    def draw(self) -> None:
        self.choose(lambda spot: spot.panel.form is Form.STACKS)
        self.series = len(values_of(self.panel.dataset, self.panel.by))
        self.kept = max(2, self.series - self.random.randint(1, 2))

    def complaint(self) -> Complaint:
        return self.about(
            self.figure(),
            "I mean the whole of that week's bar, in {spot}.",
            "I added up the parts of that week's bar in {spot}.",
            "I took the total that comes up when I point at the bar, in {spot}.",
        )

    def limited(self, series: int) -> Chart:
        chart = self.panel.chart
        return Chart(chart.kind, chart.settings | {"limit": series}, chart.query | {"series_limit": series})

    def plant(self, estate: Estate) -> None:
        self.save_chart(estate, self.limited(self.kept))

    def fix(self, title: Finding[str]) -> Solution:
        return {
            "Fix the chart": [
                pages.open_chart(title),
                pages.set_control("Series limit", "100", "Raise the setting that keeps some of its parts out."),
                *explore.overwrite(),
            ]
        }

    @near_miss
    def raises_the_row_limit(self, estate: Estate) -> None:
        self.save_chart(estate, self.limited(self.kept).limit(50000))

    @near_miss
    def lifts_it_but_sets_the_parts_side_by_side(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.set(stack=None))

    @alternative
    def clears_it_and_shows_the_totals(self, estate: Estate) -> None:
        self.save_chart(estate, self.limited(0).set(show_value=True, only_total=True))


class SeriesLimitIncident(Incident):
    fault_type = SeriesLimit
