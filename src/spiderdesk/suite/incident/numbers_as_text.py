import datetime
from collections.abc import Iterable, Iterator

from spiderdesk.checks import compare_cells
from spiderdesk.checks.workbooks.ranges import column_letters
from spiderdesk.suite import calc
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._workbooks import WorkbookFault
from spiderdesk.suite.neighbours import later
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss, press, see, write
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks.contents import Contents


class NumbersAsText(WorkbookFault):
    """Two runs of days were pasted into a workbook's column again, as text, which its sums pass over."""

    changes_figures = True

    def choose(self) -> None:
        self.choose_pasted_figure()
        sheet, figure = self.sound().sheets[self.paste], self.sound().figures[self.place]
        self.column, days = sheet.column(self.heading), sorted({sheet.cells[row, 1] for row in sheet.rows})
        starts = (
            self.random.choice([day for day in days if figure.first <= day <= figure.last]),
            self.random.choice(days),
        )
        length = datetime.timedelta(max(2, (figure.last - figure.first).days // 20))
        self.runs = [[row for row in sheet.rows if start <= sheet.cells[row, 1] < start + length] for start in starts]

    def shows(self) -> bool:
        """Only amounts: a count that is missing would make errors of the averages."""
        is_amount = isinstance(self.sound().sheets[self.paste].cells[self.runs[0][0], self.column], float)
        return is_amount and not set(self.runs[0]) & set(self.runs[1]) and super().shows()

    def as_text(self, held: Contents, rows: Iterable[int]) -> Contents:
        cells = held.sheets[self.paste].cells
        cells |= {(row, self.column): f"{cells[row, self.column]:.2f}" for row in rows}
        return held

    def spoil(self, held: Contents) -> None:
        self.as_text(held, (row for run in self.runs for row in run))

    def may_change(self) -> Iterable[str]:
        letter = column_letters(self.column)
        return [f"{self.book.path}/{self.paste}/values/{letter}/{row}" for run in self.runs for row in run]

    def scratch(self) -> Iterable[str]:
        """A conversion may leave the column in another format."""
        column = f"{self.book.path}/{self.paste}/formats/{column_letters(self.column)}"
        return [] if self.mistaken else [f"{column}/*/{aspect}" for aspect in ("number", "align", "cleared")]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        sheet = self.sound().sheets[self.paste]
        amounts = {sheet.span(self.column): [sheet.cells[row, self.column] for row in sheet.rows]}
        yield Check(
            "The pasted amounts are numbers", self.book.path, compare_cells, amounts, sheet=self.paste, goal=True
        )

    def repair(self) -> Solution:
        formula, reading = self.read_formula()
        return {
            "Find the cause": [
                *reading,
                Step(
                    "Through the Name Box, select the amounts that it adds up. See how some of them are aligned.",
                    press("ctrl+shift+f5"),
                    write(lambda: f"{formula.value[3]}\n"),
                    later(lambda: see("page-tab", formula.value[2], state="selected")),
                ),
            ],
            "Convert them": [*calc.menu("Data", "Text to Columns..."), calc.confirm("Text to Columns")],
            **self.finish(),
        }

    @near_miss
    def types_the_figure_in(self, estate: Estate) -> None:
        self.save(estate, self.typed_in())

    @near_miss
    def converts_only_the_first_that_it_finds(self, estate: Estate) -> None:
        self.save(estate, self.as_text(self.sound(), self.runs[1]))

    @alternative
    def pastes_the_column_again_with_no_format(self, estate: Estate) -> None:
        held = self.sound()
        for row in held.sheets[self.paste].rows:
            del held.sheets[self.paste].formats[row, self.column]
        self.save(estate, held)


class NumbersAsTextIncident(Incident):
    fault_type = NumbersAsText
