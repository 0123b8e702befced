"""A table, as callers state it and as readers find it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spiderdesk.checks.answer_file import Unreadable
from spiderdesk.wording import counted

MAX_CELLS = 30_000_000
MAX_COLUMNS = 16_384
CHARACTERS_PER_CELL = 64


@dataclass(frozen=True)
class Table:
    """Named columns, and rows of values in the columns' order. `Table(["id"])` has a column and no rows."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]] = ()

    def records(self) -> list[dict[str, Any]]:
        """The rows, each as a mapping from column name to value."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


Rows = Table | Iterable[Mapping[str, Any]]


@dataclass(frozen=True)
class Unusable:
    """A cell that no expected value equals, such as an error or a nested list."""

    description: str


@dataclass(frozen=True)
class Grid:
    """The cells of one sheet or file, before columns are picked or typed. Rows may differ in length."""

    rows: Sequence[Sequence[Any]]
    # Each row's number for the reader of a reason. Gaps are blank rows.
    numbers: Sequence[int]
    # None where the header is one of the rows. Such formats cannot tell empty text from NULL either.
    header: Sequence[Any] | None = None
    last_number: int = 0
    delimiter: str | None = None
    is_json: bool = False


class Budget:
    """How many cells an answer may make us read, so that a small file cannot expand into a long wait."""

    def __init__(self, cells: int = MAX_CELLS) -> None:
        self.limit = self.left = min(cells, MAX_CELLS)

    @classmethod
    def for_expected(cls, rows: int, columns: int) -> "Budget":
        return cls(1_000_000 + rows * max(100, 4 * columns))

    def spend(self, cells: int) -> None:
        self.left -= cells
        if self.left < 0:
            raise Unreadable(f"expected a table within the limit of {self.limit:,} cells, found more")

    def spend_on(self, rows: int, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise Unreadable(f"expected a table within the limit of {MAX_COLUMNS:,} columns, found {columns:,}")
        self.spend(rows * max(columns, 1))


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def grid_of_records(records: Sequence[Any], budget: Budget, *, is_json: bool = False) -> Grid:
    """Mappings as rows. A key that a record lacks is NULL."""
    names: dict[Any, Any] = {}
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise Unreadable(
                f"expected each row to map column names to values, found a {type(record).__name__} in row {number}"
            )
        names.update(record)
    budget.spend_on(len(records), len(names))
    rows = [tuple(map(record.get, names)) for record in records]
    return Grid(rows, range(1, len(rows) + 1), list(names), is_json=is_json)


def grid_of_rows(header: Sequence[Any], rows: Sequence[Any], budget: Budget, *, is_json: bool = False) -> Grid:
    """Rows that each have one value for each name in the header."""
    budget.spend_on(len(rows), len(header))
    for number, row in enumerate(rows, 1):
        is_row = type(row) is tuple or (isinstance(row, Sequence) and not isinstance(row, str))
        if not is_row or len(row) != len(header):
            found = len(row) if is_row else f"a {type(row).__name__}"
            raise Unreadable(f"expected {counted(len(header), 'value')} in each row, found {found} in row {number}")
    return Grid(rows, range(1, len(rows) + 1), header, is_json=is_json)
