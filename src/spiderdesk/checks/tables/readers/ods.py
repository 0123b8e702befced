"""The saved values of an OpenDocument spreadsheet. No formula is evaluated."""

import re
from pathlib import Path

from spiderdesk.checks.tables import dates, numbers
from spiderdesk.checks.tables.readers.sheets import Attributes, NoSuchSheet, SheetBuilder, is_named, workbook_parts
from spiderdesk.checks.tables.table import CHARACTERS_PER_CELL, Budget, Grid, Unusable

_CELLS = ("table:table-cell", "table:covered-table-cell")
_BREAKS = {"text:tab": "\t", "text:line-break": "\n"}
_CLOCK = re.compile(r"PT(\d\d)H(\d\d)M(\d\d)S")


def read_ods(path: Path, sheet: str | None, budget: Budget) -> list[Grid]:
    content = _Content(sheet, budget)
    with workbook_parts(path, "ods", budget) as parts:
        parts.parse("content.xml", content.start, content.end, content.text)
    if sheet is not None and not content.grids:
        raise NoSuchSheet(sheet, content.names)
    return content.grids


def _count(attributes: Attributes, name: str) -> int:
    if not 0 < (count := int(attributes.get(name, 1))) < 10**18:
        raise ValueError("a repeat count is out of range")
    return count


class _Content:
    def __init__(self, wanted: str | None, budget: Budget) -> None:
        self.wanted, self.budget = wanted, budget
        self.names: list[str] = []
        self.grids: list[Grid] = []
        self.style = ""
        self.hidden_styles: set[str] = set()
        self.sheet: SheetBuilder | None = None
        self.row, self.row_repeat, self.column = 1, 1, 0
        self.cell: Attributes | None = None
        self.pieces: list[str] = []
        self.paragraphs = 0
        self.in_paragraph = False
        # How deep we are inside something that contains no cell values: another sheet, a comment, a drawing.
        self.skipping = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if self.skipping:
            self.skipping += 1
        elif self.cell is not None:
            self._start_in_cell(tag, attributes)
        elif self.sheet is None:
            self._start_outside_sheets(tag, attributes)
        elif tag in _CELLS:
            self.cell, self.pieces, self.paragraphs = attributes, [], 0
        elif tag == "table:table-row":
            self.row_repeat, self.column = _count(attributes, "table:number-rows-repeated"), 0
        elif tag in ("table:shapes", "table:table"):
            self.skipping = 1

    def _start_outside_sheets(self, tag: str, attributes: Attributes) -> None:
        if tag == "style:style":
            self.style = attributes.get("style:name", "")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self.hidden_styles.add(self.style)
        elif tag == "table:table":
            self.names.append(attributes.get("table:name", ""))
            if self.wanted is None:
                chosen = attributes.get("table:style-name") not in self.hidden_styles
            else:
                chosen = is_named(self.names[-1], self.wanted) and not self.grids
            if chosen:
                self.budget.spend(100)  # Even an empty sheet takes work.
                self.sheet, self.row = SheetBuilder(self.budget), 1
            else:
                self.skipping = 1

    def _start_in_cell(self, tag: str, attributes: Attributes) -> None:
        if tag == "text:p":
            self.pieces.append("\n" if self.paragraphs else "")
            self.paragraphs += 1
            self.in_paragraph = True
        elif tag == "text:s":
            spaces = _count(attributes, "text:c")
            self.budget.spend(spaces // CHARACTERS_PER_CELL)
            self.pieces.append(" " * spaces)
        elif tag in _BREAKS:
            self.pieces.append(_BREAKS[tag])
        elif not tag.startswith("text:"):
            self.skipping = 1

    def text(self, piece: str) -> None:
        if self.in_paragraph and not self.skipping:
            self.pieces.append(piece)

    def end(self, tag: str) -> None:
        if self.skipping:
            self.skipping -= 1
        elif self.sheet is None:
            return
        elif tag == "text:p":
            self.in_paragraph = False
        elif tag in _CELLS and self.cell is not None:
            repeat = _count(self.cell, "table:number-columns-repeated")
            self.sheet.put(self.column, _value(self.cell, "".join(self.pieces)), repeat)
            self.cell, self.column = None, self.column + repeat
        elif tag == "table:table-row":
            self.sheet.end_row(self.row, self.row_repeat)
            self.row += self.row_repeat
        elif tag == "table:table":
            self.grids.append(self.sheet.grid())
            self.sheet = None


def _value(cell: Attributes, shown: str) -> object:
    kind = cell.get("office:value-type")
    if cell.get("calcext:value-type") == "error":
        return Unusable(f"the error {shown[:20]}")
    if kind == "float" and shown in ("TRUE", "FALSE"):
        return shown == "TRUE"  # Calc saves a truth value that came from xlsx as a number in a format.
    if kind in ("float", "percentage", "currency"):
        number = numbers.parse_plain(cell.get("office:value", ""))
        return Unusable("a malformed number") if number is None else number
    if kind == "date":
        return dates.parse_iso(cell.get("office:date-value", "")) or Unusable("a malformed date")
    if kind == "boolean":
        return cell.get("office:boolean-value", "").lower() in ("true", "1")
    if kind == "time" and (clock := _CLOCK.fullmatch(cell.get("office:time-value", ""))):
        return ":".join(clock.groups())
    return cell.get("office:string-value") or shown
