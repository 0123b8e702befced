"""Typed values: what a cell is, and how an answer's cells are read as the types of an expected column."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from spiderdesk.checks.tables import dates, numbers
from spiderdesk.checks.tables.table import Unusable
from spiderdesk.checks.values import composed


class Truth(Enum):
    """Stands in for `bool`, which Python would take as equal to 0 or 1."""

    FALSE = False
    TRUE = True


Value = Truth | int | float | str | datetime | Unusable | None

NULL_WORDS = frozenset({"NULL", "null", "\\N", "NaN", "nan", "NaT", "NA", "<NA>", "None"})
TRUTH_WORDS = {"true": Truth.TRUE, "false": Truth.FALSE}
_SHORT_TRUTH_WORDS = dict.fromkeys(("t", "yes", "1", "1.0"), Truth.TRUE) | dict.fromkeys(
    ("f", "no", "0", "0.0"), Truth.FALSE
)
_OUT_OF_RANGE = Unusable("a value out of range")
_LARGEST = 10**numbers.MAX_DIGITS


def value_of(cell: Any) -> Value:
    """The one form in which a cell is compared. NaN is NULL, as it is for pandas."""
    if cell is None or type(cell) is str or isinstance(cell, Unusable):
        return cell
    if isinstance(cell, float):
        return None if math.isnan(cell) else float(cell)
    if isinstance(cell, bool):
        return Truth(cell)
    if isinstance(cell, int):
        return int(cell) if abs(cell) < _LARGEST else _OUT_OF_RANGE
    if isinstance(cell, Decimal):
        if cell.is_nan():
            return None
        number = numbers.from_decimal(cell)
        return _OUT_OF_RANGE if number is None else number
    if isinstance(cell, date):
        try:
            return dates.as_moment(cell) if cell == cell else None  # pandas' NaT is a date unequal to itself.
        except OverflowError:
            return _OUT_OF_RANGE
    if isinstance(cell, str | time | UUID):
        return str(cell)
    if type(cell).__module__ == "numpy" and getattr(cell, "ndim", None) == 0 and cell.dtype.kind in "biu":
        return value_of(cell.item())
    return Unusable(f"a {type(cell).__name__}")


def values_of(cells: Sequence[Any]) -> list[Value]:
    """`value_of` for a whole column, with short cuts for the usual ones."""
    types = set(map(type, cells)) - {type(None)}
    if types <= {str, float}:
        return [cell if cell == cell else None for cell in cells]
    if types == {int} and max(map(abs, filter(None, cells)), default=0) < _LARGEST:
        return list(cells)
    if types == {date}:
        return list(map({cell: value_of(cell) for cell in set(cells)}.__getitem__, cells))
    return list(map(value_of, cells))


def as_text(value: Value) -> str | None:
    """The plainest spelling of a value, where it has one."""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value) if isinstance(value, str | int | float) else None


@dataclass(frozen=True)
class Kinds:
    """The types that an expected column contains. A column of NULLs alone has none."""

    text: bool
    number: bool
    moment: bool
    truth: bool

    @classmethod
    def of(cls, values: Iterable[Value]) -> "Kinds":
        types = set(map(type, values))
        return cls(str in types, int in types or float in types, datetime in types, Truth in types)

    @property
    def only_text(self) -> bool:
        return not (self.number or self.moment or self.truth)


_NUMBERS_ALONE = Kinds(text=False, number=True, moment=False, truth=False)


@dataclass(frozen=True)
class Spelling:
    """How one column of an answer is written."""

    decimal_mark: str = "."
    day_first: bool = False
    # Only the plain spelling of each type counts.
    strict: bool = False
    # The format has no types, so text is the only way to write a value.
    untyped: bool = False
    blank_is_null: bool = False
    is_json: bool = False


def cell_text(text: str) -> str | None:
    """Text as CSV and spreadsheets can store it: never empty, and with line breaks that the platform chose."""
    return text.replace("\r\n", "\n") or None


def read_column(cells: Sequence[Any], expected: Sequence[Value], kinds: Kinds, spelling: Spelling) -> list[Value]:
    """An answer's cells as the expected column's types. A cell that is none of them is kept, and matches nothing."""
    if (
        spelling.untyped
        and kinds == _NUMBERS_ALONE
        and (plain := numbers.parse_plain_column(cells, spelling.decimal_mark))
    ):
        return plain
    texts = {value for value in expected if isinstance(value, str)} if kinds.text else set()
    accented = {composed(text): text for text in texts if not text.isascii()}
    parsers = _parsers(kinds, spelling)

    def read_text(text: str) -> Value:
        if spelling.blank_is_null:
            if not text:
                return None
            text = text.replace("\r\n", "\n")
        if text in texts:
            return text
        if accented and (same := accented.get(composed(text))):
            return same
        for parse in parsers:
            if (value := parse(text)) is not None:
                return value
        if parsers and not kinds.text and not spelling.strict:
            bare = text.strip()
            if (not bare and spelling.blank_is_null) or (bare in NULL_WORDS and spelling.untyped):
                return None
        return text

    def read_typed(cell: object) -> Value:
        value = value_of(cell)
        if spelling.strict or value is None:
            return value
        if kinds.text and (text := as_text(value)) is not None and (kinds.only_text or text in texts):
            return text
        if isinstance(value, int | float) and not kinds.number:
            if kinds.truth and value in (0, 1):
                return Truth(bool(value))
            if kinds.moment and spelling.is_json:
                return dates.from_epoch_milliseconds(value) or value
        return value

    read = remembered(read_text) if kinds.moment or kinds.truth else read_text
    return [read(cell) if type(cell) is str else read_typed(cell) for cell in cells]


def remembered(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """Dates are slow to parse and repeat a lot."""
    known: dict[str, Value] = {}
    return lambda text: known[text] if text in known else known.setdefault(text, parse(text))


def _parsers(kinds: Kinds, spelling: Spelling) -> list[Callable[[str], Value]]:
    parsers: list[Callable[[str], Value]] = []
    if spelling.strict:
        if kinds.number and spelling.untyped:
            parsers += [numbers.parse_plain, numbers.parse_infinity]
        if kinds.moment and (spelling.untyped or spelling.is_json):
            parsers.append(dates.parse_iso)
        if kinds.truth and spelling.untyped:
            parsers.append(lambda text: TRUTH_WORDS.get(text.lower()))
        return parsers
    if kinds.number:
        parsers.append(lambda text: numbers.parse_number(text, spelling.decimal_mark))
    if kinds.moment:
        parsers.append(lambda text: dates.parse_moment(text, spelling.day_first))
    if kinds.truth:
        words = TRUTH_WORDS | _SHORT_TRUTH_WORDS
        parsers.append(lambda text: words.get(text.strip().lower()))
    return parsers
