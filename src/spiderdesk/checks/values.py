"""Single values: whether two are the same, how to show one in a reason, and whether `expected` is well formed."""

import functools
import math
import re
import reprlib
import unicodedata
from collections.abc import Callable
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Any

from spiderdesk.checks.comparison import Comparison

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Scalar = bool | int | float | str | datetime | date | None

TOLERANCE = 1e-6
_PIECE = re.compile(r".?[^\0-\x7f]{1,64}", re.DOTALL)
MAX_REASON = 1000


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxtuple, self.maxdict = 3, 12, 12, 8
        self.maxstring = self.maxother = 160

    def repr_int(self, x: int, level: int) -> str:
        return repr(x) if x.bit_length() < 200 else "a huge number"

    def repr_date(self, x: date, level: int) -> str:
        return str(x)

    repr_datetime = repr_date


def shown(value: object) -> str:
    """A value as a reason quotes it: short, and with control characters escaped."""
    if value is None:
        return "nothing"
    text = _Brief().repr(value)
    return text if len(text) <= 300 else text[:297] + "..."


def mismatch(subject: str, expected: object, found: object) -> str:
    return f"{subject}: expected {shown(expected)}, found {shown(found)}"


def verdict(difference: str | None, success: str) -> Comparison:
    """A pass where there is no difference, and otherwise a failure that gives it."""
    return Comparison(difference is None, (success if difference is None else difference)[:MAX_REASON])


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def same_value(found: Any, expected: Any, tolerance: float = 0) -> bool:
    """Equal in type and value. 1 is 1.0 and a date is its midnight, but 1 is neither True nor "1"."""
    if is_number(expected) and is_number(found):
        if isinstance(expected, int) and isinstance(found, int) and tolerance < 1:
            return expected == found
        try:
            # Spreadsheets keep 15 digits.
            return math.isclose(found, expected, rel_tol=1e-14, abs_tol=tolerance)
        except OverflowError:
            return False
    if isinstance(expected, date) and isinstance(found, date):
        return _moment(found) == _moment(expected)
    if isinstance(expected, str) and isinstance(found, str):
        return found == expected or composed(found) == composed(expected)
    return type(found) is type(expected) and bool(found == expected)


def _moment(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime.combine(day, time())


def composed(text: str) -> str:
    """With each accent joined to its letter (NFC). A long run of accents takes quadratic time, so it goes by pieces."""
    return text if text.isascii() else _PIECE.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)


def folded(text: str) -> str:
    return composed(" ".join(text.split()).casefold())


def label_key(label: object) -> str:
    """What a title or category says to a reader: 2024, 2024.0 and "2024" are one label, whatever the case."""
    if isinstance(label, date):
        return str(_moment(label)).removesuffix(" 00:00:00")
    if isinstance(label, float):
        return f"{label:.12g}"
    return "" if label is None else folded(str(label)).removesuffix(" 00:00:00")


def unpaired(wanted: int, found: int, fits: Callable[[int, int], bool]) -> int | None:
    """The first wanted index left without a found index of its own in the best pairing, or None.

    It is quick where both sides are in much the same order.
    """
    free = dict.fromkeys(range(found))
    owners: dict[int, int] = {}
    for item in range(wanted):
        # Search for a chain of items that can each give way to the one before, ending at a free index.
        gives_way: dict[int, tuple[int, int] | None] = {item: None}
        queue = [item]
        for mover in queue:
            if (index := next((index for index in free if fits(mover, index)), None)) is not None:
                break
            for held, owner in owners.items():
                if owner not in gives_way and fits(mover, held):
                    gives_way[owner] = mover, held
                    queue.append(owner)
        if index is None:
            return item
        del free[index]
        step: tuple[int, int] | None = (mover, index)
        while step is not None:
            owners[step[1]] = step[0]
            step = gives_way[step[0]]
    return None


def validated(value: Any, shape: Any, name: str = "expected") -> Any:
    """`value`, with tuples as lists, if it has the type `shape`. A misspelt key must not become a check of nothing."""
    from pydantic import ValidationError

    value = _listed(value)
    try:
        _adapter(shape).validate_python([value])
    except ValidationError as fault:
        faults = [".".join([name, *map(str, error["loc"][1:])]) + ": " + error["msg"] for error in fault.errors()]
        raise ValueError("; ".join(faults[:4])) from None
    return value


def require(condition: object, message: str) -> None:
    """Refuse a fault in `expected` or in the options."""
    if not condition:
        raise ValueError(message)


def check_tolerance(tolerance: float) -> None:
    require(is_number(tolerance) and 0 <= tolerance < math.inf, f"tolerance must be 0 or more, not {tolerance!r}")


@functools.cache
def _adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    # The list is there because a TypedDict takes its settings only from a type around it.
    return TypeAdapter(list[shape], config={"strict": True, "extra": "forbid"})


def _listed(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_listed(item) for item in value]
    if isinstance(value, dict):
        return {key: _listed(item) for key, item in value.items()}
    return value
