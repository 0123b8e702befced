from collections.abc import Iterable, Iterator

from spiderdesk.checks import compare_formulas, compare_layout
from spiderdesk.checks.workbooks.ranges import address
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._workbooks import WorkbookFault, go_to_sheet, to_calc
from spiderdesk.tasks import Check, Finding, Solution, Step, alternative, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks import BOOKS
from spiderdesk.world.workbooks.contents import Contents
from spiderdesk.world.workbooks.formulas import Calculation
from spiderdesk.world.workbooks.layout import COVER, FIRST_ROW

IN_VIEW = 16
"""Rows of data that a small screen shows."""


def skips_rows(seen: Observation) -> bool | None:
    rows = sorted(int(each.name) for each in seen.find_all("row-header"))
    return rows != list(range(rows[0], rows[0] + len(rows))) if rows else None


class ForgottenAutofilter(WorkbookFault):
    """A sheet of data was saved with a filter on, and the cover's figures come from subtotals that follow it."""

    changes_figures = True
    needs_the_screen = "what is wrong shows in a sheet's filter buttons and skipped rows"

    def choose(self) -> None:
        self.book = self.random.choice([BOOKS[0], *BOOKS])
        self.choose_figure(COVER)
        self.paste = self.random.choice(self.book.pastes).name
        sheet = self.sound().sheets[self.paste]
        column = self.random.choice([at for at in (2, 3) if isinstance(sheet.cells[FIRST_ROW, at], str)])
        self.left_out = column, sheet.cells[self.random.choice(sheet.rows[:IN_VIEW]), column]

    def spoil(self, held: Contents) -> None:
        held.sheets[self.paste].filtered_out = self.left_out

    def seen_in(self) -> str:
        return f"the cover of {self.book.called}"

    def links(self) -> dict[tuple[int, int], str]:
        """The cover's cells that take one of that sheet's totals."""
        cells = self.sound().sheets[COVER].cells
        return {at: content for at, content in cells.items() if content.startswith(f"={self.paste}!")}

    def may_change(self) -> Iterable[str]:
        links = (item for at in self.links() for item in calc.items(self.book.path, COVER, address(at)))
        return [f"{self.book.path}/{self.paste}/hidden rows", *links]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        path, calculation = self.book.path, Calculation(self.sound())
        # Calc saves the old condition even after Reset Filter, though it no longer hides anything.
        whole: dict[str, list[int]] = {"hidden_rows": []}
        yield Check("Every row shows", path, compare_layout, whole, sheet=self.paste, goal=True)
        links = {address(at): calculation.value(COVER, *at) for at in self.links()}
        options = {"sheet": COVER, "reads": self.paste, "tolerance": 1e-4}
        yield Check("The cover follows the data", path, compare_formulas, links, goal=True, **options)

    def scratch(self) -> Iterable[str]:
        return [f"{self.book.path}/*/filter"]

    def repair(self) -> Solution:
        skips = {paste.name: Finding("whether rows are skipped", skips_rows) for paste in self.book.pastes}
        return {
            "Find the cause": [
                to_calc(),
                *(
                    Step(f"Click the {name} tab, and look down its row numbers.", calc.show_sheet(name).moves, skipped)
                    for name, skipped in skips.items()
                ),
            ],
            "Show every row": [
                go_to_sheet(
                    "Go to the sheet that does not show all of its rows.",
                    lambda: next(name for name, skipped in skips.items() if skipped.value),
                ),
                calc.selecting("A4"),
                *calc.menu("Data", "More Filters", "Reset Filter"),
            ],
            **self.finish(),
        }

    def summed_whole(self, held: Contents) -> Contents:
        for at, link in self.links().items():
            column = ord(link.partition("!")[2][0]) - ord("A") + 1
            held.sheets[COVER].cells[at] = f"=SUM({self.paste}!{held.sheets[self.paste].span(column)})"
        return held

    @near_miss
    def types_the_figure_in(self, estate: Estate) -> None:
        held = self.typed_in()
        held.sheets[self.paste].filtered_out = None
        self.save(estate, held)

    @near_miss
    def goes_around_the_filter_and_leaves_it_on(self, estate: Estate) -> None:
        self.save(estate, self.summed_whole(self.spoiled()))

    @alternative
    def also_keeps_the_cover_from_following_filters(self, estate: Estate) -> None:
        self.save(estate, self.summed_whole(self.sound()))


class ForgottenAutofilterIncident(Incident):
    fault_type = ForgottenAutofilter
