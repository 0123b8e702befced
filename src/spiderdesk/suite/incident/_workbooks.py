"""What the faults in finance's workbooks share."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from spiderdesk.checks import Comparison, compare_cells
from spiderdesk.checks.workbooks.ranges import address
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc, windows
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.incident._complaint import Complaint, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.neighbours import later
from spiderdesk.tasks import Check, Finding, Solution, Step, click, see
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks import BOOKS
from spiderdesk.world.workbooks.contents import Contents, Place, contents
from spiderdesk.world.workbooks.formulas import Calculation
from spiderdesk.world.workbooks.layout import COVER, Book, Report
from spiderdesk.world.workbooks.xlsx import saved

REPORTS = [(book, report) for book in BOOKS for report in book.reports]
_LEAST_GAP = 0.02


def compare_figures(path: Path, expected: Mapping[str, Mapping[str, float]]) -> Comparison:
    for sheet, cells in expected.items():
        if not (same := compare_cells(path, cells, sheet=sheet, tolerance=1e-4)):
            return same
    return Comparison(True, "the figures are those of the ledger")


def cell_text(seen: Observation, name: str) -> str | None:
    cell = seen.find("table-cell", name, text="?*")
    return cell.text if cell else None


def in_field(what: str, field: str, pattern: str) -> Finding[re.Match[str]]:
    def read(seen: Observation) -> re.Match[str] | None:
        found = seen.find("text", field)
        return re.search(pattern, found.text) if found else None

    return Finding(what, read)


def go_to_sheet(sentence: str, name: Text) -> Step:
    opened = later(lambda: see("page-tab", now(name), state="selected"))
    return Step(sentence, later(lambda: click("page-tab", now(name))), opened)


def to_calc() -> Step:
    return Step("Switch to Calc in the taskbar.", windows.bring_up("* - LibreOffice Calc"))


class WorkbookFault(Fault):
    """The workbook is written afresh with the fault in it, so that it is saved with its faulty values."""

    category, interface, apps = "processing", "gui", ("calc",)
    changes_figures = False
    book: Book
    report: Report
    place: Place
    """The cell that the complaint is about."""

    def choose(self) -> None:
        """Draw a place, and a fault. It is asked again until the fault shows there."""
        raise NotImplementedError

    def spoil(self, held: Contents) -> None:
        raise NotImplementedError

    def shown(self, held: Contents) -> float | None:
        """What a reader takes the figure to be."""
        return float(Calculation(held).value(*self.place))

    def draw(self) -> None:
        self.choose()
        while not self.shows():
            self.choose()

    def shows(self) -> bool:
        truth, shown = Calculation(self.sound()).value(*self.place), self.shown(self.spoiled())
        return bool(truth and (shown is None or abs(shown / truth - 1) > _LEAST_GAP))

    def choose_figure(self, sheet: str, columns: Iterable[int] | None = None) -> None:
        places = [each for each in self.sound().figures if each.sheet == sheet]
        allowed = {each.column for each in places} if columns is None else set(columns)
        self.place = self.random.choice([each for each in places if each.column in allowed])

    def choose_pasted_figure(self) -> None:
        """One that adds up a pasted column."""
        self.book, self.report = self.random.choice([each for each in REPORTS if _summing(each[1])])
        self.choose_figure(self.report.name, _summing(self.report))
        self.paste, self.heading = self.report.columns[self.place.column - 2].formula.rstrip("]").split("[")

    def sound(self) -> Contents:
        return contents(self.book)

    def spoiled(self) -> Contents:
        self.spoil(held := self.sound())
        return held

    def save(self, estate: Estate, held: Contents) -> None:
        estate.write(self.book.path, saved(held))

    def plant(self, estate: Estate) -> None:
        self.save(estate, self.spoiled())

    def show(self, desktop: Desktop) -> None:
        desktop.open(self.book.path)

    def seen_in(self) -> str:
        return self.book.called

    def complaint(self) -> Complaint:
        figure = self.sound().figures[self.place]
        return replace(about(figure, self.random, self.mistaken, place=self.seen_in()), query="")

    def checks(self) -> Iterator[Check]:
        held = self.sound()
        calculation, expected = Calculation(held), {}
        for name in (COVER, *(report.name for report in self.book.reports)):
            formulas = (at for at, content in held.sheets[name].cells.items() if content.startswith("="))
            expected[name] = {address(at): calculation.value(name, *at) for at in formulas}
        role = {"goal" if self.changes_figures else "guard": True}
        yield Check("The workbook is saved with the right figures", self.book.path, compare_figures, expected, **role)

    def go_to_figure(self) -> list[Step]:
        return [to_calc(), go_to_sheet("Go to the sheet that has the figure in question.", self.place.sheet)]

    def read_figure(self) -> list[Step]:
        def read(seen: Observation) -> str | None:
            text = cell_text(seen, address(self.place[1:]))
            return text and f"{calc.shown_number(text):.2f}".removesuffix(".00")

        self.found = Finding("the figure", read)
        return [go_to_sheet("Go to the figure's sheet.", self.place.sheet), Step("Read the figure.", self.found)]

    def read_formula(self) -> tuple[Finding[re.Match[str]], list[Step]]:
        """The groups are the name of the labels, its sheet, and the name of the amounts."""
        formula = in_field("its formula", "Input line", r"SUMIF\((([A-Za-z]+)_\w+),[^,]+,(\w+)\)")
        clicked = click("table-cell", address(self.place[1:]))
        return formula, [*self.go_to_figure(), Step("Click the figure, and read its formula.", clicked, formula)]

    def look_into(self) -> Solution:
        return {"Look at the workbook": [to_calc(), *self.read_figure()]}

    def typed_in(self) -> Contents:
        """The faulty workbook, with the right figure typed over its formula."""
        held = self.spoiled()
        held.sheets[self.place.sheet].cells[self.place[1:]] = Calculation(self.sound()).value(*self.place)
        return held

    def finish(self) -> Solution:
        return {"Read the figure, and save": [*self.read_figure(), calc.save()]}


def _summing(report: Report) -> list[int]:
    return [at for at, each in enumerate(report.columns, 2) if each.measure and "[" in each.formula]
