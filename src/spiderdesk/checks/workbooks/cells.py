"""Checks of cells: their values, their formulas and their formats."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from spiderdesk.checks.answer_file import judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.values import (
    TOLERANCE,
    Scalar,
    check_tolerance,
    mismatch,
    require,
    same_value,
    shown,
    validated,
    verdict,
)
from spiderdesk.checks.workbooks.book import Sheet, read_workbook
from spiderdesk.checks.workbooks.formulas import depends_on, inputs, tokens
from spiderdesk.checks.workbooks.ranges import Position, Range, address, parse_place, parse_range
from spiderdesk.checks.workbooks.styles import CellFormat, check_format, first_unlike
from spiderdesk.wording import counted

_SHOWS_ANOTHER_NUMBER = ("scaled", "percent", "scientific")

MAX_EXPECTED_CELLS = 500_000

CellValues = Mapping[str, Scalar | Sequence[Scalar] | Sequence[Sequence[Scalar]]]


@judged
def compare_cells(
    actual_path: str | Path, expected: CellValues, *, sheet: str | None = None, tolerance: float = TOLERANCE
) -> Comparison:
    """Cells show these values, typed or calculated: `{"B2": 5, "C2:C3": [1, 2], "E1:F2": [[1, 2], [3, 4]]}`."""
    values = _by_position(expected)
    check_tolerance(tolerance)
    found = read_workbook(actual_path).sheet(sheet)
    differences = (_value_difference(found, position, value, tolerance) for position, value in values.items())
    success = f"found the expected values in {counted(len(values), 'cell')}"
    return verdict(next(filter(None, differences), None), success)


@judged
def compare_formulas(
    actual_path: str | Path,
    expected: CellValues,
    *,
    sheet: str | None = None,
    tolerance: float = TOLERANCE,
    reads: str | None = None,
    functions: Sequence[str] = (),
) -> Comparison:
    """Cells contain formulas that refer to other cells and show these values, given as for `compare_cells`.

    Each formula must depend on `reads` (`"Sales"` or `"Sales!C2:C90"`) and call one of `functions`, where given.
    """
    values = _by_position(expected)
    check_tolerance(tolerance)
    source = None if reads is None else parse_place(reads)
    calls = {f"{name.upper()}(" for name in validated(functions, list[str], "functions")}
    found = read_workbook(actual_path).sheet(sheet)
    differences = (
        _formula_difference(found, position, source, calls) or _value_difference(found, position, value, tolerance)
        for position, value in values.items()
    )
    success = f"found the expected values from {counted(len(values), 'formula')}"
    return verdict(next(filter(None, differences), None), success)


@judged
def compare_formats(
    actual_path: str | Path, expected: Mapping[str, CellFormat], *, sheet: str | None = None
) -> Comparison:
    """Every cell of each range has this format: `{"A1:D1": {"bold": True}, "D2:D9": {"decimals": 2}}`."""
    formats = [(bounded_range(cells), look) for cells, look in validated(expected, dict[str, CellFormat]).items()]
    require(formats, "expected names no cells")
    for _, look in formats:
        check_format(look)
    found = read_workbook(actual_path).sheet(sheet)

    def differences() -> Iterator[str]:
        for cells, look in formats:
            for position in cells.positions():
                actual = found.cell(position).look
                if "thousands" in look and "number" not in look and actual["number"] in _SHOWS_ANOTHER_NUMBER:
                    yield mismatch(f"{place(found, position)} number", "number or currency", actual["number"])
                if key := first_unlike(actual, look):
                    instead = actual.get(key, f"the {actual['number']} format")
                    yield mismatch(f"{place(found, position)} {key}", look[key], instead)

    return verdict(next(differences(), None), "the cells have the expected formats")


def place(sheet: Sheet, position: Position) -> str:
    return f"{sheet.name[:40]}!{address(position)}"


def bounded_range(text: str) -> Range:
    cells = parse_range(text)
    require(cells.size <= MAX_EXPECTED_CELLS, f"{text} in expected has more than {MAX_EXPECTED_CELLS:,} cells")
    return cells


def _by_position(expected: CellValues) -> dict[Position, Scalar]:
    values: dict[Position, Scalar] = {}
    for text, given in validated(expected, dict[str, Scalar | list[Scalar] | list[list[Scalar]]]).items():
        cells = bounded_range(text)
        flat = given if isinstance(given, list) else [given] * cells.size
        if flat and isinstance(flat[0], list):
            require({len(row) for row in flat} == {cells.right - cells.left + 1}, f"the rows do not fit {text}")
            flat = [value for row in flat for value in row]
        require(len(flat) == cells.size, f"{text} has {cells.size} cells, but expected gives {len(flat)} values")
        values |= zip(cells.positions(), flat, strict=True)
    require(values, "expected names no cells")
    return values


def _value_difference(sheet: Sheet, position: Position, expected: Scalar, tolerance: float) -> str | None:
    cell, found = sheet.cell(position), sheet.value(position)
    if cell.formula and cell.stored is None:
        return (
            f"{place(sheet, position)}: expected {shown(expected)}, found a formula with no stored result, "
            "as saved by a program that does not calculate"
        )
    found, expected = (value.strip() or None if isinstance(value, str) else value for value in (found, expected))
    return None if same_value(found, expected, tolerance) else mismatch(place(sheet, position), expected, found)


def _formula_difference(
    sheet: Sheet, position: Position, source: tuple[str, Range] | None, calls: set[str]
) -> str | None:
    formula = sheet.cell(position).formula
    if formula is None:
        return f"{place(sheet, position)}: expected a formula, found {shown(sheet.value(position))}"
    itself = (sheet, Range(*position, *position))
    if not any(read != itself and read[1].overlap(read[0].used).size for read in inputs(sheet, position)):
        wanted = "refers to other cells"
    elif source and not depends_on(sheet, position, *source):
        wanted = f"depends on {source[0]}!{source[1]}"
    elif calls and not calls & {text for _, text in tokens(formula, position, sheet)}:
        wanted = "calls " + " or ".join(sorted(call[:-1] for call in calls))
    else:
        return None
    return f"{place(sheet, position)}: expected a formula that {wanted}, found {shown('=' + formula.text)}"
