"""A workbook's sheets and cells."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from spiderdesk.checks.answer_file import Unreadable, open_zip
from spiderdesk.checks.values import Scalar, shown
from spiderdesk.checks.workbooks.package import Package, flag, link_id, reads_xml
from spiderdesk.checks.workbooks.ranges import LAST_COLUMN, Position, Range, find_range, parse_range, split_sheet
from spiderdesk.checks.workbooks.styles import Look, Styles

_ESCAPE = re.compile(r"_x(00[0-9A-F]{2})_")
_THINNEST = 0.5
"""Of a row in points or a column in characters. A thinner one is as good as hidden."""
_CONSTANTS: dict[str, bool | str] = {"TRUE": True, "TRUE()": True, "FALSE": False, "FALSE()": False, "#N/A": "#N/A"}


class Formula(NamedTuple):
    """A formula as written for the cell `origin`. Other cells that share it read it shifted."""

    text: str
    origin: Position


@dataclass(slots=True)
class Cell:
    stored: bool | float | str | None
    look: Look
    formula: Formula | None = None

    @property
    def filled(self) -> bool:
        return self.formula is not None or self.stored not in (None, "")


class Sheet:
    """One sheet. `xml` contains everything but the cells."""

    @reads_xml
    def __init__(self, book: "Workbook", name: str, part: str) -> None:
        self.book, self.name, self.part = book, name, part
        self.xml = book.package.xml(part)
        self.cells: dict[Position, Cell] = {}
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.widths: dict[int, float] = {}
        """In characters, of the columns that have one of their own."""
        self._row_looks: dict[int, Look] = {}
        self._column_looks: dict[int, Look] = {}
        self._read_columns()
        if (rows := self.xml.find("sheetData")) is not None:
            self._read_rows(rows)
            self.xml.remove(rows)
        filled = [position for position, cell in self.cells.items() if cell.filled] or [(1, 1)]
        self.used = Range(1, 1, max(row for row, _ in filled), max(column for _, column in filled))

    def cell(self, position: Position) -> Cell:
        if position in self.cells:
            return self.cells[position]
        look = self._row_looks.get(position[0]) or self._column_looks.get(position[1])
        return Cell(None, look or self.book.styles.cells[0])

    def value(self, position: Position) -> Scalar:
        """What the cell shows: None if blank, and a datetime if it is a number formatted as a date."""
        cell = self.cells.get(position)
        if cell is None or cell.stored == "":
            return None
        if isinstance(cell.stored, float):
            if cell.look["number"] == "date" and 0 <= cell.stored < 2_900_000:
                return self.book.epoch + timedelta(seconds=round(cell.stored * 86_400))
            if cell.stored.is_integer() and abs(cell.stored) < 1e15:
                return int(cell.stored)
        return cell.stored

    def walk(self, cells: Range) -> Iterator[Position]:
        """The positions of a range that the file itself names, counted against the workbook's limit."""
        self.book.package.spend("cells visited by charts, pivot tables and rules", cells.size + 1)
        return cells.positions()

    @functools.cached_property
    @reads_xml
    def tables(self) -> list[Element]:
        return [self.book.package.xml(part) for part in self.book.package.related(self.part, "table").values()]

    def _read_columns(self) -> None:
        done = 0
        for columns in self.xml.findall("cols/col"):
            first, last = int(columns.attrib["min"]), min(int(columns.attrib["max"]), LAST_COLUMN)
            done += max(last - first + 1, 0)
            if done > 4 * LAST_COLUMN:
                raise ValueError("ranges of columns overlap")
            span = range(first, last + 1)
            self._column_looks |= dict.fromkeys(span, self.book.styles.cells[int(columns.get("style", 0))])
            if width := columns.get("width"):
                self.widths |= dict.fromkeys(span, float(width))
            if flag(columns, "hidden") or float(columns.get("width", _THINNEST)) < _THINNEST:
                self.hidden_columns.update(span)
        self.book.package.spend("tags and attributes", done)

    def _read_rows(self, rows: Element) -> None:
        looks = self.book.styles.cells
        shared: dict[str | None, Formula] = {}
        arrays: list[tuple[Range, Formula]] = []
        number = characters = 0
        for row in rows:
            number, column = int(row.get("r", number + 1)), 0
            if flag(row, "hidden") or float(row.get("ht", _THINNEST)) < _THINNEST:
                self.hidden_rows.add(number)
            if flag(row, "customFormat"):
                self._row_looks[number] = looks[int(row.get("s", 0))]
            for element in row.findall("c"):
                position = _position(element.attrib["r"]) if "r" in element.attrib else (number, column + 1)
                column = position[1]
                cell = self.cells[position] = Cell(self._stored(element), looks[int(element.get("s", 0))])
                characters += len(cell.stored) if isinstance(cell.stored, str) else 0
                if (formula := element.find("f")) is None:
                    continue
                # Calc writes a typed TRUE, FALSE or #N/A as a formula.
                if formula.text in _CONSTANTS:
                    cell.stored = _CONSTANTS[formula.text]
                    continue
                cell.formula = Formula(formula.text or "", position)
                if formula.get("t") == "shared":
                    cell.formula = shared.setdefault(formula.get("si"), cell.formula)
                elif formula.get("t") == "array":
                    arrays.append((parse_range(formula.attrib["ref"]), cell.formula))
        self.book.package.spend("characters of text", characters)
        for cells, array in arrays:
            for position in self.walk(cells):
                self.cells.setdefault(position, self.cell(position)).formula = Formula(array.text, position)

    def _stored(self, cell: Element) -> bool | float | str | None:
        kind, text = cell.get("t", "n"), cell.findtext("v")
        if kind == "inlineStr":
            return "".join(_rich_text(inline) for inline in cell.findall("is"))
        if kind in ("str", "e"):
            return text
        if not text:
            return None
        if kind == "s":
            return self.book.strings[int(text)]
        if kind == "d":
            return (datetime.fromisoformat(text).replace(tzinfo=None) - self.book.epoch) / timedelta(days=1)
        return text in ("1", "true") if kind == "b" else float(text)


class Workbook:
    """A workbook whose sheets are read when they are first asked for."""

    @reads_xml
    def __init__(self, data: bytes) -> None:
        self.package = package = Package(data)
        self.part = main = next(iter(package.related("", "officeDocument").values()), "xl/workbook.xml")
        xml = package.xml(main)

        def only(kind: str) -> Element:
            return next((package.xml(part) for part in package.related(main, kind).values()), Element(kind))

        self.styles = Styles(only("styles"), only("theme"))
        self.strings = [_rich_text(item) for item in only("sharedStrings")]
        self.epoch = datetime(1904, 1, 1) if flag(xml.find("workbookPr"), "date1904") else datetime(1899, 12, 30)
        self.defined = {name.attrib["name"].casefold(): name.text or "" for name in xml.iterfind("definedNames/*")}
        parts = package.related(main, "worksheet", "chartsheet")
        entries = xml.findall("sheets/sheet")
        if not entries:
            raise ValueError("it has no sheets")
        self.names = [entry.attrib["name"] for entry in entries]
        if len({name.casefold() for name in self.names}) < len(entries) or max(map(len, self.names)) > 255:
            raise ValueError("a sheet's name is repeated or too long")
        self.hidden = {entry.attrib["name"] for entry in entries if entry.get("state", "visible") != "visible"}
        self._parts = {
            entry.attrib["name"].casefold(): (entry.attrib["name"], parts[link_id(entry)]) for entry in entries
        }
        self._sheets: dict[str, Sheet] = {}

    def has(self, name: str) -> bool:
        return name.casefold() in self._parts

    def sheet(self, name: str | None) -> Sheet:
        """The sheet of that name in any case, or the first one."""
        key = (self.names[0] if name is None else name).casefold()
        if key not in self._parts:
            raise Unreadable(f"expected the sheet {shown(name)}, found {shown(self.names)}")
        if key not in self._sheets:
            self._sheets[key] = Sheet(self, *self._parts[key])
        return self._sheets[key]

    def searched(self, name: str | None) -> list[Sheet]:
        """The sheet of that name, or every sheet that is not hidden."""
        return (
            [self.sheet(each) for each in self.names if each not in self.hidden] if name is None else [self.sheet(name)]
        )

    def resolve(self, reference: str, home: Sheet) -> tuple[Sheet, Range] | None:
        """The cells that a reference or a defined name stands for, if they are in this workbook."""
        reference = self.defined.get(split_sheet(reference)[1].casefold(), reference)
        self.package.spend("characters of formulas compared", len(reference))
        name, rest = split_sheet(reference)
        cells = find_range(rest)
        if cells is None or (name is not None and not self.has(name)):
            return None
        return (home if name is None else self.sheet(name)), cells


def read_workbook(path: str | Path) -> Workbook:
    open_zip(path).close()
    return Workbook(Path(path).read_bytes())


def _position(text: str) -> Position:
    letters = text.rstrip("0123456789")
    return int(text[len(letters) :]), _column(letters)


@functools.lru_cache(maxsize=LAST_COLUMN)
def _column(letters: str) -> int:
    return parse_range(f"{letters}1").left


def _rich_text(item: Element) -> str:
    text = item.findtext("t") or "".join(run.findtext("t") or "" for run in item.findall("r"))
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text).replace("\r\n", "\n")
