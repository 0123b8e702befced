import datetime
from dataclasses import replace

from spiderdesk.apps.superset.charts import Chart
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import ChartFault
from spiderdesk.suite.superset import explore
from spiderdesk.tasks import Finding, Solution, alternative, near_miss
from spiderdesk.world.estate import Estate

LEAST_GAP = 0.08


class RollingWindow(ChartFault):
    """A daily chart was saved with a rolling average switched on, which flattens each day into its neighbours."""

    needs_the_screen = "the colleague points to a chart, whose line is smoother than the days were"
    parts = ("query", "looks")

    def draw(self) -> None:
        self.choose(lambda spot: spot.panel.name.startswith("Daily"))
        self.days = self.random.choice((3, 4, 5, 7))
        values = [(day, value) for day, (value,) in self.panel.truth.items()]
        unlike = [
            day
            for end, (day, value) in enumerate(values[self.days - 1 :], self.days)
            if abs(sum(each for _, each in values[end - self.days : end]) / self.days / value - 1) > LEAST_GAP
        ]
        self.day = datetime.date.fromisoformat(self.random.choice(unlike))

    def complaint(self) -> Complaint:
        return self.about(
            self.figure((self.day, self.day)),
            "I pointed at that day in {spot}.",
            "I mean that day's point on the line, in {spot}.",
            "I took it from {spot}.",
        )

    def smoothed(self, days: int) -> Chart:
        return replace(self.panel, rolling=("mean", days, 1)).chart

    def plant(self, estate: Estate) -> None:
        self.save_chart(estate, self.smoothed(self.days))

    def fix(self, title: Finding[str]) -> Solution:
        return {
            "Find the cause": [
                pages.open_chart(title),
                explore.section("Query", "Fold the section Query, which is in order."),
                explore.section("Advanced analytics", "Unfold Advanced analytics."),
            ],
            "Fix the chart": [
                pages.set_control("Rolling function", "None", "Switch off what changes the days' figures."),
                *explore.overwrite(),
            ],
        }

    @near_miss
    def shortens_the_window(self, estate: Estate) -> None:
        self.save_chart(estate, self.smoothed(2))

    @near_miss
    def changes_only_the_saved_query(self, estate: Estate) -> None:
        self.save_chart(estate, replace(self.smoothed(self.days), query=self.panel.chart.query))

    @alternative
    def makes_the_window_one_day(self, estate: Estate) -> None:
        self.save_chart(estate, self.smoothed(1))


class RollingWindowIncident(Incident):
    fault_type = RollingWindow
