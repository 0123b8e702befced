"""Reading a table with no expected one beside it, so that its header and types come from the table itself."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import time
from pathlib import Path
from typing import Any

from spiderdesk.checks.answer_file import Unreadable
from spiderdesk.checks.tables import dates, headers, numbers
from spiderdesk.checks.tables.readers import NoSuchSheet, read_grids
from spiderdesk.checks.tables.spelling import usual_decimal_mark
from spiderdesk.checks.tables.table import Budget, Grid, Rows, Table, Unusable, grid_of_records, grid_of_rows
from spiderdesk.checks.tables.values import NULL_WORDS, TRUTH_WORDS, Value, cell_text, remembered, values_of
from spiderdesk.checks.tables.wording import show, show_all

# Leading zeros, a plus sign and inner spaces mark postcodes, account numbers and telephone numbers.
_IDENTIFIER = re.compile(r"-?0[0-9]|\+|.*[0-9] [0-9]")
_LEADING_ZERO = re.compile(r"\n-?0[0-9]")


def read_table(path: str | os.PathLike[str], sheet: str | None = None) -> Table:
    """The table in a file, or in a workbook's named or first filled sheet. Raises `Unreadable` with the reason."""
    names, columns = _read_columns(path, sheet, day_first=None)
    return Table(names, list(zip(*columns, strict=True)))


def _read_columns(
    path: str | os.PathLike[str], sheet: str | None, day_first: bool | None
) -> tuple[list[str], list[list[Any]]]:
    grid = next((grid for grid in read_grids(path, sheet, (), Budget()) if grid.rows or grid.header is not None), None)
    if grid is None:
        raise Unreadable(f"expected a table in {Path(path).name}, found it empty")
    index = headers.find_header(grid, ())[0] if grid.header is None else 0
    body = headers.without_filler(headers.body_of(grid, index), None)
    if grid.delimiter is not None:
        mark = "." if grid.delimiter == "," else _decimal_mark(body.columns)
        return body.header, [_infer(cells, grid.delimiter, mark, day_first) for cells in body.columns]
    if grid.is_json:
        return body.header, [_infer_dates(cells) for cells in body.columns]
    return body.header, body.columns


def _decimal_mark(columns: Sequence[Sequence[Any]]) -> str | None:
    marks = {numbers.decimal_mark_shown(cells[:1000]) for cells in columns} - {None}
    return marks.pop() if len(marks) == 1 else None


def _infer(cells: Sequence[str | None], delimiter: str, mark: str | None, day_first: bool | None) -> list[Any]:
    """A column of text as numbers, truth values or dates, if all its cells are of that one type."""

    def number(text: str) -> Any:
        if _IDENTIFIER.match(text):
            return None
        value = numbers.parse_bare(text, mark or ".")
        return numbers.parse_infinity(text) if value is None else value

    def truth(text: str) -> Any:
        return text.lower() == "true" if text.lower() in TRUTH_WORDS else None

    if delimiter != ",":
        mark = numbers.decimal_mark_shown(cells) or mark
        mark = mark or usual_decimal_mark(numbers.first_ambiguous_number(cells) or "", delimiter)
    plain = numbers.parse_plain_column(cells, mark or ".")
    if plain and not _LEADING_ZERO.search("\n".join(["", *filter(None, cells)])):
        return plain
    if (values := _parse_all(cells, number) or _parse_all(cells, truth)) is not None:
        return values
    first = next((cell for cell in cells if cell and cell.strip() not in NULL_WORDS), "")
    if not first.isdigit() and (dates.parse_moment(first, True) or dates.parse_moment(first, False)):
        order, ambiguous = dates.day_order(cells)
        order = day_first if order is None else order
        if order is not None or not ambiguous:
            values = _parse_all(cells, lambda text: dates.parse_moment(text, bool(order)))
    return _as_dates(values) if values else [cell_text(cell or "") for cell in cells]


def _parse_all(cells: Sequence[str | None], parse: Callable[[str], Any]) -> list[Any] | None:
    known: dict[str | None, Any] = {}
    for cell in cells:
        if cell not in known:
            text = cell.strip() if cell else ""
            if not text or text in NULL_WORDS:
                known[cell] = None
            elif (value := parse(text)) is None:
                return None
            else:
                known[cell] = value
    return list(map(known.__getitem__, cells)) if any(value is not None for value in known.values()) else None


def _infer_dates(cells: list[Any]) -> list[Any]:
    """JSON has no dates, so a column of ISO dates is taken as one."""
    parse = remembered(dates.parse_iso)
    if all(cell is None or (isinstance(cell, str) and parse(cell)) for cell in cells):
        return _as_dates([cell and parse(cell) for cell in cells])
    return cells


def _as_dates(moments: list[Any]) -> list[Any]:
    midnight = time()
    if all(moment is None or moment.time() == midnight for moment in moments):
        return [moment and moment.date() for moment in moments]
    return moments


def grid_in_memory(rows: Rows, budget: Budget) -> Grid:
    if isinstance(rows, Table):
        return grid_of_rows(rows.columns, rows.rows, budget)
    try:
        records = iter(rows)
    except TypeError:
        raise Unreadable(f"expected rows, found a {type(rows).__name__}") from None
    return grid_of_records(list(records), budget)


def load_expected(
    expected: str | os.PathLike[str] | Rows, sheet: str | None, day_first: bool | None
) -> tuple[list[str], list[list[Value]]]:
    """The expected names and columns. A fault here is the task's, so it is a ValueError and never a verdict."""
    try:
        if isinstance(expected, str | os.PathLike):
            names, cells = _read_expected_file(expected, sheet, day_first)
        else:
            names, cells = _read_expected_rows(expected)
    except Unreadable as fault:
        raise ValueError(f"the expected table cannot be read: {fault}") from None
    if not names:
        raise ValueError("the expected table has no columns; state one that has no rows as Table(columns)")
    keys = set(map(headers.key_of, names))
    if len(keys) < len(names):
        raise ValueError(f"the expected columns need names that differ beyond case and padding: {show_all(names)}")
    columns = list(map(values_of, cells))
    for name, column in zip(names, columns, strict=True):
        if Unusable in set(map(type, column)):
            unusable = next(value for value in column if isinstance(value, Unusable))
            raise ValueError(f"the expected column {show(name)} contains {show(unusable)}, which cannot be compared")
    return names, columns


def _read_expected_file(
    path: str | os.PathLike[str], sheet: str | None, day_first: bool | None
) -> tuple[list[str], list[list[Any]]]:
    # The task's own file may be a link, as it is in many package stores.
    path = os.path.realpath(path) if os.path.islink(path) else path
    try:
        return _read_columns(path, sheet, day_first)
    except NoSuchSheet as fault:
        if len(fault.sheets) != 1:
            raise
        return _read_columns(path, None, day_first)


def _read_expected_rows(rows: Rows) -> tuple[list[str], list[list[Any]]]:
    if isinstance(rows, Table) and isinstance(rows.columns, str):
        raise ValueError("the expected table's columns must be a list of names, not one string")
    if not isinstance(rows, Table) and hasattr(rows, "__iter__"):
        rows = list(rows)
        for number, row in enumerate(rows, 1):
            if isinstance(row, Mapping) and isinstance(rows[0], Mapping) and row.keys() != rows[0].keys():
                raise ValueError(f"expected row {number} has the columns {show_all(row)}, not {show_all(rows[0])}")
    body = headers.body_of(grid_in_memory(rows, Budget()), 0)
    return body.header, body.columns
