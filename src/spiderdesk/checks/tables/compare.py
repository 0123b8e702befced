"""Comparing an answer with an expected table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spiderdesk.checks.answer_file import Unreadable, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.tables import headers, stated
from spiderdesk.checks.tables.differences import difference, share_right
from spiderdesk.checks.tables.expectation import DEFAULT_TOLERANCE, Expectation, expect
from spiderdesk.checks.tables.loading import grid_in_memory
from spiderdesk.checks.tables.readers import FORMATS, read_grids
from spiderdesk.checks.tables.spelling import spellings
from spiderdesk.checks.tables.table import Grid, Rows, is_blank
from spiderdesk.checks.tables.values import cell_text, read_column
from spiderdesk.checks.tables.wording import show_all
from spiderdesk.wording import counted


@judged
def compare_tables(
    actual_path: str | os.PathLike[str],
    expected: str | os.PathLike[str] | Rows,
    *,
    sheet: str | None = None,
    ordered: bool = False,
    sorted_by: str | Sequence[str] = (),
    ordered_columns: bool = False,
    extra_columns: bool = False,
    tolerance: float | Mapping[str, float] = DEFAULT_TOLERANCE,
    strict: bool = False,
    day_first: bool | None = None,
    decimals: int | Mapping[str, int] | None = None,
    currency: str | None = None,
    format: str | None = None,
    header_first: bool = False,
) -> Comparison:
    """Whether a CSV, TSV, xlsx, ods, Parquet, JSON or JSON Lines file contains the expected table.

    Anything wrong with the answer gives a failed comparison. A fault in `expected` or an option raises ValueError.

    Args:
        actual_path: The answer, which is not trusted.
        expected: A file, a list of mappings from column name to value, or a `Table`.
        sheet: The sheet to read. By default, the first visible one that has the expected columns.
        ordered: The rows must be in the expected order.
        sorted_by: These columns must run as they do in the expected rows. Ties may be in any order.
        ordered_columns: The columns must be in the expected order.
        extra_columns: Other columns may be present.
        tolerance: How far a number may be off: one amount, or one for each named column.
        strict: Values must have the expected type or, in text files, its plain spelling.
        day_first: How to read `01/02/2024` where no other date shows it. By default such an answer fails.
        decimals: The most places that a number may have: one count, or one for each named column.
        currency: The only sign that a number may carry, where its column's name gives none.
        format: The file must be just this, as a program would read it: with its header first, and no index column.
        header_first: Nothing may stand above the header.
    """
    expectation = expect(
        expected,
        sheet,
        ordered=ordered,
        sorted_by=sorted_by,
        ordered_columns=ordered_columns,
        extra_columns=extra_columns,
        tolerance=tolerance,
        strict=strict,
        day_first=day_first,
        decimals=decimals,
        currency=currency,
    )
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    grids = read_grids(actual_path, sheet, expectation.keys, expectation.budget(), strict=strict, form=format)
    grid, header_index = _choose(grids, expectation)
    if format:
        stated.require_format(Path(actual_path), grid, format)
    if format or header_first:
        stated.require_header_first(grid, header_index)
    return _compare(grid, header_index, expectation, filler=format not in ("csv", "tsv"))


@judged
def compare_rows(
    actual_rows: Rows,
    expected: str | os.PathLike[str] | Rows,
    *,
    ordered: bool = False,
    sorted_by: str | Sequence[str] = (),
    ordered_columns: bool = False,
    extra_columns: bool = False,
    tolerance: float | Mapping[str, float] = DEFAULT_TOLERANCE,
    strict: bool = False,
    day_first: bool | None = None,
    decimals: int | Mapping[str, int] | None = None,
    currency: str | None = None,
) -> Comparison:
    """`compare_tables` for an answer in memory, such as a query's result: mappings, or `Table(columns, rows)`."""
    expectation = expect(
        expected,
        None,
        ordered=ordered,
        sorted_by=sorted_by,
        ordered_columns=ordered_columns,
        extra_columns=extra_columns,
        tolerance=tolerance,
        strict=strict,
        day_first=day_first,
        decimals=decimals,
        currency=currency,
    )
    return _compare(grid_in_memory(actual_rows, expectation.budget()), 0, expectation)


def _choose(grids: Iterable[Grid], expectation: Expectation) -> tuple[Grid, int]:
    """One grid and its header's row. Names alone decide, so an agent gains nothing by offering several answers."""
    keys = set(expectation.keys)
    best: tuple[Grid, int] | None = None
    most = -1
    for grid in grids:
        if grid.header is not None:
            return grid, 0
        if grid.rows:
            index, count = headers.find_header(grid, keys)
            if count > most:
                best, most = (grid, index), count
            if count == len(keys):
                break
    if best is None:
        raise Unreadable(f"expected a table with the columns {show_all(expectation.names)}, found it empty")
    return best


def _compare(grid: Grid, header_index: int, expectation: Expectation, filler: bool = True) -> Comparison:
    if grid.header is None:
        plain = [
            [cell_text(value) if isinstance(value, str) else value for value in column] if kinds.text else column
            for column, kinds in zip(expectation.columns, expectation.kinds, strict=True)
        ]
        expectation = replace(expectation, columns=plain)
    elif not grid.header and not grid.rows:
        # An empty list of records has nowhere to name its columns.
        grid = replace(grid, header=expectation.names)
    body = _body(grid, header_index, expectation)
    if filler:
        body = headers.without_filler(body, set(expectation.keys))
    cells = headers.pick_columns(
        body, expectation.names, ordered=expectation.ordered_columns, extra=expectation.extra_columns
    )
    if grid.header is None:
        headers.check_titles(grid, header_index, dict(zip(expectation.keys, expectation.kinds, strict=True)))
    spelled, notes = spellings(
        grid, expectation.names, cells, expectation.kinds, strict=expectation.strict, day_first=expectation.day_first
    )
    columns = list(map(read_column, cells, expectation.columns, expectation.kinds, spelled))
    if reason := difference(expectation, columns, body.numbers, notes):
        return Comparison(False, reason, share_right(expectation, columns))
    for position, name in enumerate(expectation.names):
        if expectation.kinds[position].number and not expectation.kinds[position].text:
            stated.require_currency(name, cells[position], expectation.currency)
        if position in expectation.decimals:
            stated.require_decimals(name, columns[position], expectation.decimals[position])
    return Comparison(True, f"found the expected {counted(len(body.numbers), 'row')}")


def _body(grid: Grid, header_index: int, expectation: Expectation) -> headers.Body:
    body = headers.body_of(grid, header_index)
    lacking = len(expectation.columns[0]) - len(body.numbers)
    if grid.header is None and lacking > 0:
        # A row of NULLs is saved as a blank row, so blank rows count where such rows are expected.
        null_rows = sum(all(map(is_blank, row)) for row in zip(*expectation.columns, strict=True))
        if null_rows:
            body = headers.body_of(grid, header_index, null_rows=min(null_rows, lacking))
    return body
