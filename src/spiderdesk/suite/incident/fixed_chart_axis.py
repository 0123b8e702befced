import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spiderdesk.checks.workbooks.ranges import address
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.suite.incident import Complaint, Incident, Reason
from spiderdesk.suite.incident._workbook_charts import chart_checks, enter_chart, leave_chart
from spiderdesk.suite.incident._workbooks import REPORTS, WorkbookFault, cell_text, go_to_sheet, to_calc
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, click, near_miss
from spiderdesk.world import calendar, people
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks.contents import Contents, Place
from spiderdesk.world.workbooks.formulas import Calculation
from spiderdesk.world.workbooks.layout import FIRST_ROW

DIALOG = "Y Axis"
SUBJECTS = ("Are {high} and {low} really level?", "A chart in {book}", "Before I put this chart on a slide")
OPENINGS = (
    "In {book}, the chart of {title} has {high} and {low} at much the same height. I had {high} well ahead.",
    "I was about to copy the chart of {title} out of {book}, but {low} looks level with {high}, which surprises me.",
    "Going by the chart of {title} in {book}, there is little between {high} and {low}. That isn't my impression.",
)
QUESTIONS = ("By how much is {high} really ahead of {low}, to the cent?", "What is the gap between them, to the cent?")
LEVEL, WELL_AHEAD = 1.06, 1.15


class FixedChartAxis(WorkbookFault):
    """A chart's axis still has a top that was fixed for smaller figures, so its tallest bars are cut off level."""

    needs_the_screen = "what is wrong shows only in a chart"

    def choose(self) -> None:
        sliced = [each for each in REPORTS if each[1].charted and each[1].lines[0].slices]
        self.book, self.report = self.random.choice(sliced)
        name, column, calculation = self.report.name, self.report.column(self.report.charted), Calculation(self.sound())
        places = (Place(name, row, column) for row in self.report.rows)
        self.heights = {place: calculation.value(*place) for place in places}
        ranked = sorted(self.heights, key=lambda place: -self.heights[place])
        pairs = itertools.pairwise(ranked) if self.mistaken else itertools.combinations(ranked[:3], 2)
        self.place, self.other = self.random.choice(list(pairs))
        self.top = self.heights[self.other] // 10_000 * 10_000

    def shows(self) -> bool:
        """A mistaken colleague is looking at two bars that really are level."""
        ratio = self.heights[self.place] / self.heights[self.other]
        return bool(ratio < LEVEL if self.mistaken else ratio > WELL_AHEAD)

    def topped(self, held: Contents, top: float) -> Contents:
        held.sheets[self.report.name].axis_top = top
        return held

    def spoil(self, held: Contents) -> None:
        self.topped(held, self.top)

    def complaint(self) -> Complaint:
        high, low = (self.sound().figures[place] for place in (self.place, self.other))
        names = {"book": self.book.called, "title": self.report.chart_title.lower()}
        names["high"], names["low"] = (self.report.lines[at.row - FIRST_ROW].label for at in (self.place, self.other))
        subject, *text = (self.random.choice(each).format(**names) for each in (SUBJECTS, OPENINGS, QUESTIONS))
        by = self.random.choice(
            [each for each in (people.CHIEF, *high.measure.mart.readers) if each != self.book.owner]
        )
        method, reason = "I am going by the flash figures that I saw every day through the month.", None
        if self.mistaken:
            day = next(
                each
                for each in reversed(list(calendar.days(high.first, high.last)))
                if replace(high, first=each, last=each).truth * 4 > replace(low, first=each, last=each).truth * 5
            )
            method = f"I am going by the flash figures for {calendar.spoken(day)}, which are the ones that I kept."
            words = rf"\bdays?\b|daily|flash|period|whole month|{day:%A}|{day:%b}\w* {day.day}\b|\d\d[-/]\d\d"
            reason = Reason(words, "You were going by a single day, and the chart is of the whole month.")
        return Complaint(by, subject, "\n\n".join(text), high.truth - low.truth, method, reason=reason)

    def may_change(self) -> Iterable[str]:
        return [f"{self.book.path}/{self.report.name}/charts"]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield from chart_checks(self.book, self.report)

    def read_figure(self) -> list[Step]:
        def gap(seen: Observation) -> str | None:
            high, low = (cell_text(seen, address(place[1:])) for place in (self.place, self.other))
            return f"{calc.shown_number(high) - calc.shown_number(low):.2f}" if high and low else None

        self.found = Finding("the gap", gap)
        return [go_to_sheet("Go to the chart's sheet.", self.place.sheet), Step("Work out the gap.", self.found)]

    def repair(self) -> Solution:
        maximum = Target("label", "Maximum*", window=DIALOG)

        def fixed_at(seen: Observation) -> str | None:
            field = level_with(maximum, "spin-button").find(seen)
            return field.text if field else None

        return {
            "Find the cause": [
                to_calc(),
                go_to_sheet("Go to the chart's sheet, and compare its bars with the table.", self.place.sheet),
                Step("Double-click the chart.", enter_chart),
                *calc.menu("Format", "Axis", "Y Axis..."),
                Step("Click Scale, and read its limits.", click("page-tab", "Scale"), Finding("its top", fixed_at)),
            ],
            "Fix the chart": [
                Step("Let the limit that is fixed follow the figures.", hit(level_with(maximum, "check-box"))),
                calc.confirm(DIALOG),
                *leave_chart(),
            ],
            **self.finish(),
        }

    @near_miss
    def only_answers(self, estate: Estate) -> None:
        self.save(estate, self.spoiled())

    @near_miss
    def fixes_the_top_higher_up(self, estate: Estate) -> None:
        self.save(estate, self.topped(self.sound(), round(max(self.heights.values()) * 1.1, -3)))

    @alternative
    def draws_the_chart_again(self, estate: Estate) -> None:
        self.save(estate, self.sound())


class FixedChartAxisIncident(Incident):
    fault_type = FixedChartAxis
