from collections.abc import Iterable, Iterator

from spiderdesk.checks import compare_formats
from spiderdesk.checks.workbooks.ranges import column_letters
from spiderdesk.suite import calc
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._workbooks import REPORTS, WorkbookFault, in_field
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss, press, see, see_gone, write
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks.contents import Contents
from spiderdesk.world.workbooks.layout import DOLLARS, FIRST_ROW, Report

IN_THOUSANDS = f"{DOLLARS},"


def dollar_columns(report: Report) -> list[int]:
    return [at for at, each in enumerate(report.columns, 2) if each.format == DOLLARS]


class ScaledNumberFormat(WorkbookFault):
    """Two of a report's columns have a number format that shows thousands of dollars as if they were dollars."""

    needs_the_screen = "the values are right, and only look wrong on the sheet"

    def choose(self) -> None:
        fit = [each for each in REPORTS if len(dollar_columns(each[1])) > 2 and any(c.measure for c in each[1].columns)]
        self.book, self.report = self.random.choice(fit)
        self.choose_figure(self.report.name, dollar_columns(self.report))
        others = [at for at in dollar_columns(self.report) if at != self.place.column]
        self.columns = self.place.column, self.random.choice(others)
        self.rows = range(FIRST_ROW, self.report.rows.stop + 1)

    def formatted(self, held: Contents, columns: Iterable[int], code: str) -> Contents:
        held.sheets[self.report.name].formats |= {(row, column): code for column in columns for row in self.rows}
        return held

    def spoil(self, held: Contents) -> None:
        self.formatted(held, self.columns, IN_THOUSANDS)

    def shown(self, held: Contents) -> float:
        return (super().shown(held) or 0) / 1000

    def spans(self) -> list[str]:
        return [self.sound().sheets[self.report.name].span(column, self.rows) for column in self.columns]

    def may_change(self) -> Iterable[str]:
        return [
            item for cells in self.spans() for item in calc.items(self.book.path, self.report.name, cells, "number")
        ]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        looks = {cells: {"number": "currency", "currency": "$", "decimals": 2} for cells in self.spans()}
        name = "The amounts show in dollars, to the cent"
        yield Check(name, self.book.path, compare_formats, looks, sheet=self.report.name, goal=True)

    def repair(self) -> Solution:
        letters = map(column_letters, dollar_columns(self.report))
        codes = {letter: in_field("its format", "Format Code", r"\d(,?)$") for letter in letters}

        def fix(nth: int) -> list[Step]:
            def cells() -> str:
                letter = [letter for letter, code in codes.items() if code.value[1]][nth]
                return f"{letter}{self.rows[0]}:{letter}{self.rows[-1]}\n"

            code = in_field("its format", "Format Code", r".*\d")
            return [
                Step("Select the next such column's lines and total.", press("ctrl+shift+f5"), write(cells)),
                Step("Open Format Cells with Ctrl+1, and read the format's code.", press("ctrl+1"), code),
                Step(
                    "Take out of the code what scales the number.",
                    click("text", "Format Code"),
                    calc.overwrite(lambda: code.value[0]),
                ),
                calc.confirm("Format Cells"),
            ]

        return {
            "Find the cause": [
                *self.go_to_figure(),
                *(
                    Step(
                        f"Click {letter}{FIRST_ROW}, and read its format's code in Format Cells.",
                        click("table-cell", f"{letter}{FIRST_ROW}"),
                        see("text", "Name Box", text=f"{letter}{FIRST_ROW}"),
                        press("ctrl+1"),
                        finding,
                        press("escape"),
                        see_gone(window="Format Cells"),
                    )
                    for letter, finding in codes.items()
                ),
            ],
            "Fix the formats": [*fix(0), *fix(1)],
            **self.finish(),
        }

    @near_miss
    def fixes_only_the_column_that_was_reported(self, estate: Estate) -> None:
        self.save(estate, self.formatted(self.sound(), self.columns[1:], IN_THOUSANDS))

    @near_miss
    def multiplies_the_figure_by_a_thousand(self, estate: Estate) -> None:
        held = self.spoiled()
        cells = held.sheets[self.report.name].cells
        cells[self.place[1:]] = f"=({cells[self.place[1:]][1:]})*1000"
        self.save(estate, held)

    @alternative
    def uses_the_currency_button(self, estate: Estate) -> None:
        self.save(estate, self.formatted(self.sound(), self.columns, "[$$-409]#,##0.00;[RED]-[$$-409]#,##0.00"))


class ScaledNumberFormatIncident(Incident):
    fault_type = ScaledNumberFormat
