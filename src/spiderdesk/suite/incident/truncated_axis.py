import datetime

from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident, Reason
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import ChartFault
from spiderdesk.suite.neighbours import after, spot
from spiderdesk.suite.superset import explore
from spiderdesk.tasks import Finding, Solution, Step, Target, alternative, near_miss, see
from spiderdesk.world import calendar
from spiderdesk.world.dashboards.panels import Form
from spiderdesk.world.estate import Estate

SUBJECTS = ("Is {small} really that far behind?", "{small} on the {board} dashboard", "This picture worries me")
OPENINGS = (
    "On the {board} dashboard, in {spot}, the bar for {small} is far shorter beside {large}'s than I can believe.",
    "People keep asking me why {small} is so far behind {large} on the {board} dashboard. They mean {spot}.",
    "I have a slide with a picture from the {board} dashboard, {spot}. Next to {large}, {small} looks much too small.",
)
OWN = ("From {source} I have {figure} at about ${rough:,}.", "Going by {source}, I make {figure} roughly ${rough:,}.")
QUESTIONS = ("What is the right figure for {small}, to the cent?", "What did {small} really come to, to the cent?")


class TruncatedAxis(ChartFault):
    """A bar chart's axis begins just below its smallest bar, which therefore looks like next to nothing."""

    needs_the_screen = "every figure is right, and only the lengths of the bars mislead"

    def draw(self) -> None:
        self.choose(lambda spot: spot.panel.form is Form.BARS)
        self.heights = dict(
            sorted(((key, value) for key, (value,) in self.panel.truth.items()), key=lambda bar: bar[1])
        )
        self.small, self.large = self.random.choice(list(self.heights)[:2]), list(self.heights)[-1]
        least = int(min(self.heights.values()) * self.random.uniform(0.8, 0.9))
        self.floor = round(least, 2 - len(str(least)))

    def complaint(self) -> Complaint:
        within = {self.panel.by: self.small}
        figure, (first, last) = self.figure(None, **within), self.period
        theirs, reason = figure.truth, None
        if self.mistaken:
            before = calendar.month_of(first - datetime.timedelta(1))
            first, extra = before[0], self.figure(before, **within)
            theirs += extra.truth
            words = rf"\b(months?|days?|dates?|period|range|window|{first:%b}\w*)\b|{first}|{first:%m}/{first:%d}"
            reason = Reason(words, f"Your figure also takes in {first:%B}.", [extra.truth, theirs], extra.query)
        mart, digits = figure.measure.mart, len(str(int(theirs)))
        facts = {"small": self.small, "large": self.large, "board": self.board.title, "spot": self.spot}
        facts |= {"figure": figure, "source": self.random.choice(mart.sources), "rough": round(int(theirs), 2 - digits)}
        subject, opening, own, question = (
            self.random.choice(each).format(**facts) for each in (SUBJECTS, OPENINGS, OWN, QUESTIONS)
        )
        method = f"I went by the size of the bars. My own export runs from {first:%m/%d/%Y} to {last:%m/%d/%Y}."
        text = f"{opening} {own}\n\n{question}"
        return Complaint(self.random.choice(mart.readers), subject, text, figure.truth, method, figure.query, reason)

    def begin_at(self, estate: Estate, floor: int | None) -> None:
        self.save_chart(estate, self.panel.chart.set(truncateYAxis=True, y_axis_bounds=[floor, None]))

    def plant(self, estate: Estate) -> None:
        self.begin_at(estate, self.floor)

    def fix(self, title: Finding[str]) -> Solution:
        low = after(Target("push-button", "Truncate Y Axis"), "spin-button")
        return {
            "Fix the chart": [
                pages.open_chart(title),
                ui.tab("Customize"),
                Step("Scroll down to the settings of the value axis.", explore.in_controls(spot(low), up=-8)),
                Step("Make it begin where the handbook says.", ui.type_over(low, "0"), see(name="*Altered*")),
                *explore.overwrite(),
            ]
        }

    @near_miss
    def only_clears_the_bound(self, estate: Estate) -> None:
        self.begin_at(estate, None)

    @near_miss
    def only_unticks_it_which_hides_the_bound(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.set(truncateYAxis=False, y_axis_bounds=[self.floor, None]))

    @alternative
    def clears_the_bound_and_unticks_it(self, estate: Estate) -> None:
        self.save_chart(estate, self.panel.chart.set(truncateYAxis=False, y_axis_bounds=[None, None]))


class TruncatedAxisIncident(Incident):
    fault_type = TruncatedAxis
