"""Pairs a workbook's cells, formats and layout with the expected ones."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from spiderdesk.checks import Unreadable
from spiderdesk.checks.values import TOLERANCE, same_value
from spiderdesk.checks.workbooks.book import Sheet, read_workbook
from spiderdesk.checks.workbooks.layout import Layout, read_layout
from spiderdesk.checks.workbooks.ranges import Position, address, column_letters, find_range, parse_range
from spiderdesk.checks.workbooks.styles import first_unlike
from spiderdesk.report.viewer.differences.sides import MOST_COLUMNS, MOST_ROWS, Half, Pair, as_text, sides

_MOST_CELLS = 100_000
_MOST_SHEETS = 10


def in_workbook(
    path: Path, expected: dict[str, Any], options: Mapping[str, Any], formulas: bool
) -> list[dict[str, Any]]:
    """Nothing where something else is expected, such as a chart. With `formulas`, each cell must have one."""
    is_layout = expected.keys() <= Layout.__annotations__.keys()
    if not (is_layout or all(map(find_range, expected))):
        return []
    if not is_layout and sum(parse_range(each).size for each in expected) > _MOST_CELLS:
        raise Unreadable(f"over {_MOST_CELLS:,} cells are expected")

    def compared(sheet: Sheet) -> dict[str, Any]:
        title = f"{path.name}, sheet {sheet.name}"
        if is_layout:
            return sides(title, [""], list(_layout(sheet, expected)), "setting")
        if all(isinstance(each, dict) for each in expected.values()):
            return sides(title, [""], list(_formats(sheet, expected)), "format")
        pairs = list(_values(sheet, expected, options.get("tolerance", TOLERANCE), formulas))
        return sides(title, ["value", "formula"], pairs, "cell")

    book = read_workbook(path)
    # Where the check's own options are not known, the sheet that fits best is taken for its one.
    names = [options["sheet"]] if "sheet" in options else book.names[:_MOST_SHEETS]
    return [min((compared(book.sheet(name)) for name in names), key=lambda each: each["differing"])]


def against_original(path: Path, original: Path) -> list[dict[str, Any]]:
    """The values of the first sheets of two workbooks."""
    ours, theirs = read_workbook(original), read_workbook(path)
    compared = []
    for name in filter(theirs.has, ours.names[:_MOST_SHEETS]):
        sheets = ours.sheet(name), theirs.sheet(name)
        pairs = []
        for position in sorted({at for sheet in sheets for at, cell in sheet.cells.items() if cell.filled}):
            one, other = (Half(address(position), [sheet.value(position)]) for sheet in sheets)
            pairs.append(Pair(one, other, [0] * (not same_value(other.cells[0], one.cells[0], TOLERANCE))))
        compared.append(sides(f"{path.name}, sheet {name}", [""], pairs, "cell"))
    return compared


def first_cells(path: Path, name: str | None) -> dict[str, Any]:
    """The corner of a sheet, for a check that has no cells to mark."""
    sheet = read_workbook(path).sheet(name)
    columns, rows = range(1, min(sheet.used.right, MOST_COLUMNS) + 1), range(1, min(sheet.used.bottom, MOST_ROWS) + 1)
    return {
        "columns": [sheet.name, *map(column_letters, columns)],
        "rows": [[str(row), *(as_text(sheet.value((row, column)))[:200] for column in columns)] for row in rows],
        "more": sheet.used.bottom - len(rows),
    }


def _values(sheet: Sheet, expected: dict[str, Any], tolerance: float, formulas: bool) -> Iterator[Pair]:
    for position, wanted in _by_position(expected):
        found, formula = sheet.value(position), sheet.cell(position).formula
        bare = [each.strip() or None if isinstance(each, str) else each for each in (found, wanted)]
        marked = [0] * (not same_value(bare[0], bare[1], tolerance)) + [1] * (formulas and not formula)
        written = formula and f"={formula.text}" + f" (as in {address(formula.origin)})" * (formula.origin != position)
        place = address(position)
        yield Pair(Half(place, [wanted, "a formula" * formulas]), Half(place, [found, written]), marked)


def _by_position(expected: dict[str, Any]) -> Iterator[tuple[Position, Any]]:
    for text, given in expected.items():
        cells = parse_range(text)
        rows = given if isinstance(given, list) else [given] * cells.size
        flat = [value for row in rows for value in (row if isinstance(row, list) else [row])]
        yield from zip(cells.positions(), flat, strict=True)


def _formats(sheet: Sheet, expected: dict[str, Any]) -> Iterator[Pair]:
    for cells, look in expected.items():
        for position in parse_range(cells).positions():
            found = sheet.cell(position).look
            for key, value in islice(look.items(), 20):
                place, differs = f"{address(position)} {key}", bool(first_unlike(found, {key: value}))
                yield Pair(Half(place, [value]), Half(place, [found.get(key)]), [0] * differs)


def _layout(sheet: Sheet, expected: dict[str, Any]) -> Iterator[Pair]:
    layout = read_layout(sheet) | {"sheets": sheet.book.names}
    for key, wanted in expected.items():
        both = [
            ", ".join(map(str, each if key == "sheets" else sorted(each))) if isinstance(each, list) else each
            for each in (wanted, layout[key])
        ]
        yield Pair(Half(key, both[:1]), Half(key, both[1:]), [0] * (both[0] != both[1]))
