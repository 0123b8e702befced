"""What xlsx and ods share: XML that is streamed under limits, and rows gathered into a grid.

Workbook libraries build every style, drawing and empty cell that a file declares, with no way to bound the work.
python-calamine also reads an error, or a formula with no saved value, as an empty cell, which would pass for NULL.
"""

import contextlib
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.parsers import expat

from spiderdesk.checks.answer_file import MIB, Unreadable, open_zip
from spiderdesk.checks.tables.table import CHARACTERS_PER_CELL, Budget, Grid, is_blank
from spiderdesk.checks.tables.wording import shorten, show, show_all

Attributes = dict[str, str]

_ELEMENTS_PER_CELL = 3
_MAX_TAG_BYTES = 2 * MIB


class NoSuchSheet(Unreadable):
    def __init__(self, sheet: str, sheets: Sequence[str]) -> None:
        super().__init__(f"expected a sheet named {show(sheet)}, found {show_all(sheets)}")
        self.sheets = sheets


def is_named(name: str, sheet: str) -> bool:
    return name.strip().casefold() == sheet.strip().casefold()


class Parts:
    """The XML parts of one workbook."""

    def __init__(self, archive: zipfile.ZipFile, budget: Budget) -> None:
        self.archive = archive
        self.limit = self.elements_left = _ELEMENTS_PER_CELL * budget.limit
        self.parsed: set[str] = set()

    def parse(
        self,
        name: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None] | None = None,
        text: Callable[[str], None] | None = None,
    ) -> None:
        if name in self.parsed:
            raise ValueError("one part is used twice")
        self.parsed.add(name)
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
        fed = 0
        with self.archive.open(name) as part:
            while chunk := part.read(MIB):
                # An xlsx escape, such as _x000D_, takes as long as an element.
                self.elements_left -= chunk.count(b"<") - chunk.count(b"</") + chunk.count(b"_x")
                if self.elements_left < 0:
                    raise Unreadable(f"expected a workbook within the limit of {self.limit:,} XML elements, found more")
                # expat scans an unfinished tag again with each chunk.
                if fed - parser.CurrentByteIndex > _MAX_TAG_BYTES:
                    raise ValueError("an XML tag is too long")
                parser.Parse(chunk, False)
                fed += len(chunk)
        parser.Parse(b"", True)


def _refuse_doctype(*_: object) -> None:
    raise ValueError("its XML declares a document type, which could define entities")


@contextlib.contextmanager
def workbook_parts(path: Path, form: str, budget: Budget) -> Iterator[Parts]:
    with open_zip(path) as archive:
        try:
            yield Parts(archive, budget)
        except (expat.ExpatError, LookupError, ValueError, OverflowError) as fault:
            cause = shorten(str(fault), 160)
            raise Unreadable(f"expected {path.name} to be an {form} workbook, found it corrupt: {cause}") from None


class SheetBuilder:
    """Gathers cells row by row. Empty cells and rows cost nothing until something follows them."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.rows: list[Sequence[Any]] = []
        self.numbers: list[int] = []
        self.row: list[Any] = []
        self.row_cost = 0
        self.area = 0

    def put(self, column: int, value: object, repeat: int = 1) -> None:
        if value is None or value == "":
            return
        if column < len(self.row):
            raise ValueError("its cells are out of order")
        self.budget.spend_on(0, column + repeat)
        cost = column - len(self.row) + repeat
        if isinstance(value, str):
            cost += repeat * (len(value) // CHARACTERS_PER_CELL)
        self.budget.spend(cost)
        self.row_cost += cost
        self.row += [None] * (column - len(self.row)) + [value] * repeat

    def end_row(self, number: int, repeat: int = 1) -> None:
        if not all(map(is_blank, self.row)):
            if self.numbers and number <= self.numbers[-1]:
                raise ValueError("its rows are out of order")
            self.budget.spend(self.row_cost * (repeat - 1))
            self.area += len(self.row) * repeat
            self.rows += [tuple(self.row)] * repeat
            self.numbers += range(number, number + repeat)
        self.row, self.row_cost = [], 0

    def grid(self) -> Grid:
        # Short rows are filled out later, to the width of the longest.
        self.budget.spend(len(self.rows) * max(map(len, self.rows), default=0) - self.area)
        return Grid(self.rows, self.numbers, last_number=self.numbers[-1] if self.numbers else 0)
