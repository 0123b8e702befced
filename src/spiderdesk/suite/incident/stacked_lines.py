from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import ChartFault, values_of
from spiderdesk.suite.superset import explore
from spiderdesk.tasks import Finding, Solution, alternative, near_miss
from spiderdesk.world.dashboards.panels import Form
from spiderdesk.world.estate import Estate


class StackedLines(ChartFault):
    """A chart's lines are stacked, so each is drawn at the sum of itself and all below it."""

    needs_the_screen = "every figure is right, and only the height at which a line is drawn misleads"

    def draw(self) -> None:
        self.choose(lambda spot: spot.panel.form is Form.LINES and spot.panel.by)
        # The largest lies at the bottom of a stack, where it is drawn as it is.
        self.value = self.random.choice(values_of(self.panel.dataset, self.panel.by)[2:])

    def complaint(self) -> Complaint:
        return self.about(
            self.figure(None, **{self.panel.by: self.value}),
            "I read it off the axis of {spot}, on the wall screen.",
            "I only have a printout of {spot}, so I used a ruler.",
            "I am going by where the line is, in a slide that has {spot}.",
        )

    def plant(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.set(stack="Stack"))

    def fix(self, title: Finding[str]) -> Solution:
        return {
            "Fix the chart": [
                pages.open_chart(title),
                ui.tab("Customize"),
                pages.set_control("Stacked Style", "None", "Switch off what lifts the lines above their own values."),
                *explore.overwrite(),
            ]
        }

    @near_miss
    def makes_it_a_stream(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.set(stack="Stream"))

    @near_miss
    def keeps_only_the_line_that_was_named(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.where(self.panel.by, "IN", self.value))

    @alternative
    def unstacks_them_and_marks_the_points(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.set(stack=False, markerEnabled=True))


class StackedLinesIncident(Incident):
    fault_type = StackedLines
