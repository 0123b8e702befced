"""All that a workbook holds, in a form that is quick to copy, to change and to calculate."""

import copy
import datetime
import functools
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from spiderdesk.checks.workbooks.ranges import Position, column_letters
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.people import COMPANY
from spiderdesk.world.workbooks.layout import (
    AMOUNT,
    ASSUMPTIONS,
    COUNT,
    COVER,
    DOLLARS,
    FIRST_ROW,
    HEADINGS_ROW,
    PERCENT,
    TOTALS_ROW,
    Book,
    Paste,
    Report,
)

_PASTED_COLUMN = re.compile(r"(\w+)\[([^\]]+)\]")
_FORMATS = {datetime.date: "mm/dd/yyyy", Decimal: AMOUNT, int: COUNT}


class Place(NamedTuple):
    sheet: str
    row: int
    column: int


@dataclass
class Sheet:
    cells: dict[Position, Any] = field(default_factory=dict)
    """A formula is a text that starts with `=`."""
    formats: dict[Position, str] = field(default_factory=dict)
    rows: range = range(0)
    """Those of its lines."""
    headings: list[str] = field(default_factory=list)
    filtered_out: tuple[int, str] | None = None
    """A column, and the value in it that the filter hides."""
    charted: str = ""
    """The range of the chart's values."""
    axis_top: float | None = None
    rule: str = ""
    """The condition on which a line is shaded, as written for the first."""

    def put(self, row: int, column: int, value: Any, number_format: str = "") -> None:
        self.cells[row, column] = float(value) if isinstance(value, Decimal) else value
        if number_format:
            self.formats[row, column] = number_format

    def column(self, heading: str) -> int:
        return 1 + self.headings.index(heading)

    def span(self, column: int, rows: range | None = None) -> str:
        letter, rows = column_letters(column), rows or self.rows
        return f"${letter}${rows[0]}:${letter}${rows[-1]}"

    def hidden_rows(self) -> set[int]:
        column, value = self.filtered_out or (0, "")
        return {row for row in self.rows if self.cells[row, column] == value} if column else set()


@dataclass
class Contents:
    book: Book
    sheets: dict[str, Sheet] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    figures: dict[Place, Figure] = field(default_factory=dict)
    """What the ledger has for a cell."""


def contents(book: Book) -> Contents:
    """A copy of the sound workbook's, to change."""
    sound = _filled(book)
    sheets = {name: copy.copy(sheet) for name, sheet in sound.sheets.items()}
    for sheet in sheets.values():
        sheet.cells, sheet.formats = dict(sheet.cells), dict(sheet.formats)
    return Contents(book, sheets, dict(sound.names), sound.figures)


@functools.cache
def _filled(book: Book) -> Contents:
    pastes = {paste.name: _pasted(paste) for paste in book.pastes}
    made = Contents(book)
    _add_cover(made, pastes)
    for report in book.reports:
        _add_report(made, report, pastes)
    if book.assumptions:
        note = f"These change only on {book.owner.first_name}'s word."
        sheet = made.sheets[ASSUMPTIONS] = _headed(ASSUMPTIONS, note, ["Assumption", "Value"], len(book.assumptions))
        for row, each in zip(sheet.rows, book.assumptions, strict=True):
            sheet.put(row, 1, each.label)
            sheet.put(row, 2, each.value, PERCENT)
            made.names[each.name] = f"{ASSUMPTIONS}!$B${row}"
    made.sheets |= pastes
    return made


def _headed(title: str, note: str, headings: list[str], lines: int) -> Sheet:
    cells = {(1, 1): title, (2, 1): note} | {(HEADINGS_ROW, at): each for at, each in enumerate(headings, 1)}
    return Sheet(cells, rows=range(FIRST_ROW, FIRST_ROW + lines), headings=headings)


def _pasted(paste: Paste) -> Sheet:
    records = LEDGER.rows(paste.query)
    sheet = _headed(paste.name, paste.note, list(records[0]), len(records))
    for row, record in zip(sheet.rows, records, strict=True):
        for column, value in enumerate(record.values(), 1):
            sheet.put(row, column, value, _FORMATS.get(type(value), ""))
    for column, (heading, value) in enumerate(records[0].items(), 1):
        # Amounts in several currencies have no total.
        if isinstance(value, Decimal | int) and not (heading == "Amount" and "Supplier" in records[0]):
            sheet.put(TOTALS_ROW, 1, "Total")
            sheet.put(TOTALS_ROW, column, f"=SUBTOTAL(109,{sheet.span(column)})", _FORMATS[type(value)])
    return sheet


def _add_cover(made: Contents, pastes: dict[str, Sheet]) -> None:
    def total(pasted: re.Match[str]) -> str:
        return f"{pasted[1]}!{column_letters(pastes[pasted[1]].column(pasted[2]))}{TOTALS_ROW}"

    book = made.book
    note = f"{COMPANY}. Kept by {book.owner.name}, {book.owner.title}."
    sheet = made.sheets[COVER] = _headed(book.title, note, ["Key figures", "Dollars"], len(book.headlines))
    for row, headline in zip(sheet.rows, book.headlines, strict=True):
        sheet.put(row, 1, headline.label)
        sheet.put(row, 2, "=" + _PASTED_COLUMN.sub(total, headline.formula), DOLLARS)
        if headline.figure:
            made.figures[Place(COVER, row, 2)] = headline.figure
    for row, text in enumerate(["Notes", *book.notes], sheet.rows.stop + 1):
        sheet.put(row, 1, text)


def _add_report(made: Contents, report: Report, pastes: dict[str, Sheet]) -> None:
    def named(paste: str, heading: str) -> str:
        name = f"{paste}_{heading.title().replace(' ', '')}"
        made.names[name] = f"{paste}!{pastes[paste].span(pastes[paste].column(heading))}"
        return name

    def summed(pasted: re.Match[str]) -> str:
        return f"SUMIF({named(pasted[1], report.key)},$A#,{named(pasted[1], pasted[2])})"

    note, total = f"{made.book.title}.", report.rows.stop
    if flag := report.flag:
        note += f" Shaded where {flag.heading} is {'under' if flag.sign == '<' else 'over'} the limit on Assumptions."
    headings = [report.key, *(each.heading for each in report.columns)]
    sheet = made.sheets[report.name] = _headed(report.title, note, headings, len(report.lines))
    for row, label in enumerate([*(line.label for line in report.lines), "Total"], FIRST_ROW):
        sheet.put(row, 1, label)
    for at, column in enumerate(report.columns, 2):
        formula = "=" + _PASTED_COLUMN.sub(summed, column.formula)
        for row, line in zip(report.rows, report.lines, strict=True):
            sheet.put(row, at, formula.replace("#", str(row)), column.format)
            if column.measure:
                made.figures[Place(report.name, row, at)] = column.measure.of(line.first, line.last, **line.slices)
        if column.format != AMOUNT:
            added = f"=SUM({sheet.span(at).replace('$', '')})"
            sheet.put(total, at, formula.replace("#", str(total)) if "/" in formula else added, column.format)
    if report.charted:
        sheet.charted = sheet.span(report.column(report.charted))
    if flag:
        sheet.rule = f"${column_letters(report.column(flag.heading))}{FIRST_ROW}{flag.sign}{flag.limit.name}"
