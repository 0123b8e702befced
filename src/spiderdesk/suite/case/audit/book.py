"""The workbook as a file, with its notes and the saved values of its formulas."""

import io
import random
import re
import zipfile
from collections.abc import Mapping
from typing import Any

from spiderdesk.checks.workbooks.ranges import column_letters
from spiderdesk.suite.case.audit.decisions import BANKS, CHOICES
from spiderdesk.suite.case.audit.model import (
    FIRST_ROW,
    RATES,
    YEAR,
    Cell,
    Content,
    Formula,
    Plan,
    Values,
    address,
    text_of,
)
from spiderdesk.world import people
from spiderdesk.world.people import Person

_GREEN = "2F5D50"
_SAVED_AT = (2025, 12, 8, 16, 42, 0)
_FORMULA = re.compile(r'(<c r="(\w+)"[^>]*><f>[^<]*</f>)<v ?(?:/>|></v>)')
_SHARES = {"promotion share", "sales tax", *(name for names in RATES.values() for name in names)}
_DEFINITIONS = {
    "Gross sales": "Units times price.",
    "Net sales": "Gross sales less discounts.",
    "Revenue": "Net sales less returns.",
    "Contribution": "Revenue, less the cost of goods, freight, shrink, card fees, incentives and rent, plus rebates.",
}
_NOTES = {
    "Layout": """
        Each store's sheet has a block for each line, under a block that adds them all up. Year adds up the twelve
        months. The price of a year, or of all lines, is its gross sales over its units. Summary adds up the stores.
    """,
    "Formulas": """
        A formula uses the inputs of its own store, line and month, and reads each from its cell, so that the plan
        follows when one changes. Nothing is rounded. Where a method uses the month before, January uses itself.
    """,
    "History": """
        Base units are the units that the store sold of the line in the latest whole month of that name, so December is
        2024's. They come from core.fct_sales_lines in the warehouse. A line is a category, or else the kind of goods
        with which a product's name ends.
    """,
    "Prices and costs": """
        A line's list price and unit cost are the plain averages, to the cent, of its products' in core.dim_products.
        Any other assumption is as it was entered, unless a decision has set it.
    """,
    "Decisions": """
        The methods below are those of September. Since then, changes and exceptions have been decided by mail, with a
        copy to the data desk, and a decision holds over the notes and over the warehouse. It counts only if the
        Controller, or the person named below, gives it in their own words: for a method the one named for its row, and
        for a figure the one named for that assumption. Whoever decides on Units also decides on base units, and on
        units that are typed in. A change of method takes the place of the row's whole formula, for the whole year
        unless it names a first month.
    """,
    "Changes of mind": """
        Where two decisions reach the same cell, the later holds, however wide or narrow it is. Refusing a proposal
        changes nothing. Either of those who may decide can withdraw a decision, which is then as if never made.
    """,
}


def notes(draw: random.Random, plan: Plan, owners: Mapping[str, Person]) -> dict[Cell, Content]:
    rows: list[tuple[str, ...]] = [("Topic", "Note", "Who decides")]
    rows += [(topic, " ".join(note.split())) for topic, note in _NOTES.items()]
    for row, method in plan.methods.items():
        if row in CHOICES:
            said = BANKS.phrase(draw, "wanted", f"{row} {method}", scope="in general")
            rows.append((row, f"The plan works by {said}.", owners[row].name))
        else:
            rows.append((row, _DEFINITIONS[row]))
    rows += [
        (name.capitalize(), f"On the sheet {sheet}.", owners[name].name) for sheet in RATES for name in RATES[sheet]
    ]
    return {("Notes", r, c): text for r, row in enumerate(rows, FIRST_ROW - 1) for c, text in enumerate(row, 1)}


def titles(plan: Plan) -> dict[Cell, Content]:
    names = ["Notes", "Summary", "Assumptions", "Stores", "Lines", "History", *plan.stores]
    return {(name, 1, 1): f"Store plan 2026: {name}" for name in names}


def stored(cell: Cell, content: Content) -> float | str:
    return text_of(content, cell[0]) if isinstance(content, Formula) else content


def saved(plan: Plan, cells: Mapping[Cell, Content]) -> bytes:
    """A cell's format follows from its place alone, so it does not show what has been planted."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill

    book, written = Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    book.properties.creator, book.properties.title = people.CONTROLLER.name, "Store plan 2026"
    pages: dict[str, Any] = {name: book.create_sheet(name) for name, _, _ in titles(plan)}
    shares = {
        at[:2] if at.sheet == "Assumptions" else at[:3] for (name, _), at in plan.inputs.items() if name in _SHARES
    }
    for cell, content in cells.items():
        sheet, row, column = cell
        made = pages[sheet].cell(row, column, stored(cell, content))
        if row == FIRST_ROW - 1:
            made.font, made.fill = (
                Font(name="Calibri", size=11, bold=True, color="FFFFFF"),
                PatternFill("solid", _GREEN),
            )
            made.alignment = Alignment(horizontal="right" if column > 1 and sheet != "Notes" else "left")
        elif sheet == "Notes" and row > 1:
            made.alignment = Alignment(wrap_text=True, vertical="top")
            # Calc does not fit these rows as it opens the file.
            pages[sheet].row_dimensions[row].height = 16 * (1 + len(str(cells[sheet, row, 2])) // 110)
        elif column == 1 and (sheet, row, 2) not in cells:
            made.font = Font(name="Calibri", size=15 if row == 1 else 11, bold=True, color=_GREEN)
        elif cell in shares or (cell[:2] in shares and column > 1):
            made.number_format = "0.00%"
        elif not isinstance(content, str) and sheet not in ("History", "Assumptions"):
            made.number_format = "#,##0.00"
    for name, page in pages.items():
        page.freeze_panes, page.row_dimensions[1].height = f"B{FIRST_ROW}", 24
        widths = (20, 110, 20) if name == "Notes" else (30, *[17 if name in RATES else 14] * (YEAR - 1))
        for column, width in enumerate(widths, 1):
            page.column_dimensions[column_letters(column)].width = width
    book.save(written)
    return _with_values(written, list(pages), cells)


def _with_values(written: io.BytesIO, sheets: list[str], cells: Mapping[Cell, Content]) -> bytes:
    values, result = Values(cells), io.BytesIO()
    shown = {(cell[0], address(cell)): values[cell] for cell in cells}
    parts = {f"xl/worksheets/sheet{number}.xml": name for number, name in enumerate(sheets, 1)}

    def valued(sheet: str, xml: str) -> str:
        return _FORMULA.sub(lambda cell: f"{cell[1]}<v>{shown[sheet, cell[2]]:.15g}</v>", xml)

    with zipfile.ZipFile(written) as source, zipfile.ZipFile(result, "w") as target:
        for part in source.namelist():
            xml = source.read(part).decode()
            if part in parts:
                xml = valued(parts[part], xml)
            elif part == "docProps/core.xml":
                xml = re.sub(r"\d{4}-[\d\-T:.]+Z", "2025-12-08T23:42:00Z", xml)
            target.writestr(zipfile.ZipInfo(part, _SAVED_AT), xml, zipfile.ZIP_DEFLATED)
    return result.getvalue()
