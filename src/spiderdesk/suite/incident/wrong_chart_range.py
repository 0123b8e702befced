from collections.abc import Iterable, Iterator

from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._workbook_charts import chart_checks, enter_chart, leave_chart
from spiderdesk.suite.incident._workbooks import REPORTS, WorkbookFault
from spiderdesk.tasks import Check, Finding, Solution, Step, alternative, click, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks.contents import Contents
from spiderdesk.world.workbooks.formulas import Calculation
from spiderdesk.world.workbooks.layout import DOLLARS, FIRST_ROW

DIALOG = "Data Ranges"


class WrongChartRange(WorkbookFault):
    """A workbook's chart takes its bars from another column than its title names, or from one row too low."""

    needs_the_screen = "what is wrong shows only in a chart"

    def choose(self) -> None:
        self.book, self.report = self.random.choice([each for each in REPORTS if each[1].charted])
        column, rows = self.report.column(self.report.charted), self.report.rows
        self.choose_figure(self.report.name, [column])
        others = [at for at, each in enumerate(self.report.columns, 2) if each.format == DOLLARS and at != column]
        self.column, self.shift = self.random.choice([(column, 1), *((at, 0) for at in others)])
        self.rows = range(rows.start + self.shift, rows.stop + self.shift)

    def spoil(self, held: Contents) -> None:
        sheet = held.sheets[self.report.name]
        sheet.charted = sheet.span(self.column, self.rows)

    def shown(self, held: Contents) -> float:
        return float(Calculation(held).value(self.report.name, self.place.row + self.shift, self.column))

    def seen_in(self) -> str:
        return f"the chart in {self.book.called}"

    def may_change(self) -> Iterable[str]:
        return [f"{self.book.path}/{self.report.name}/charts"]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield from chart_checks(self.book, self.report)

    def repair(self) -> Solution:
        def titled(seen: Observation) -> str | None:
            title, total = seen.find("text", "Main Title"), seen.find("table-cell", "A*", text="Total")
            heading = title and seen.find("table-cell", "?4", text=title.text.partition(" by ")[0])
            if not (heading and total):
                return None
            return f"${self.place.sheet}.${heading.name[0]}${FIRST_ROW}:${heading.name[0]}${int(total.name[1:]) - 1}"

        cells = Finding("the cells that its title names", titled)
        return {
            "Find the cause": [
                *self.go_to_figure(),
                Step("Double-click the chart, and find the column that its title names.", enter_chart, cells),
                *calc.menu("Format", "Data Ranges..."),
                Step("Click Data Series.", click("page-tab", "Data Series")),
                Step("Click Y-Values, and compare their range with that column.", click("table-cell", "Y-Values")),
            ],
            "Fix the chart": [
                Step(
                    "Give it that column's lines, without the total.",
                    click("text", "Range for Y-Values"),
                    calc.overwrite(lambda: cells.value),
                ),
                calc.confirm(DIALOG),
                *leave_chart(),
            ],
            **self.finish(),
        }

    @near_miss
    def deletes_the_chart(self, estate: Estate) -> None:
        held = self.sound()
        held.sheets[self.report.name].charted = ""
        self.save(estate, held)

    @near_miss
    def charts_a_typed_copy(self, estate: Estate) -> None:
        held, calculation = self.sound(), Calculation(self.sound())
        sheet = held.sheets[self.report.name]
        sheet.cells |= {(row, 12): calculation.value(self.report.name, row, self.place.column) for row in sheet.rows}
        sheet.charted = sheet.span(12)
        self.save(estate, held)

    @near_miss
    def takes_in_the_total(self, estate: Estate) -> None:
        held = self.sound()
        sheet = held.sheets[self.report.name]
        sheet.charted = sheet.span(self.place.column, range(FIRST_ROW, sheet.rows.stop + 1))
        self.save(estate, held)

    @alternative
    def writes_the_range_without_anchors(self, estate: Estate) -> None:
        held = self.sound()
        held.sheets[self.report.name].charted = held.sheets[self.report.name].charted.replace("$", "")
        self.save(estate, held)


class WrongChartRangeIncident(Incident):
    fault_type = WrongChartRange
