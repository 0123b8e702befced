"""An expected table with its options, checked before any answer is looked at."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from spiderdesk.checks.tables.headers import key_of
from spiderdesk.checks.tables.loading import load_expected
from spiderdesk.checks.tables.matching import Tolerance
from spiderdesk.checks.tables.stated import SIGNS
from spiderdesk.checks.tables.table import Budget, Rows
from spiderdesk.checks.tables.values import Kinds, Value
from spiderdesk.checks.tables.wording import show, show_all

DEFAULT_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Expectation:
    names: list[str]
    columns: list[list[Value]]
    kinds: list[Kinds]
    tolerances: list[Tolerance]
    ordered: bool
    sorted_by: list[int]
    ordered_columns: bool
    extra_columns: bool
    strict: bool
    day_first: bool | None
    decimals: dict[int, int]
    """By the column's position."""
    currency: str | None

    @property
    def keys(self) -> list[str]:
        return [key_of(name) for name in self.names]

    def budget(self) -> Budget:
        return Budget.for_expected(len(self.columns[0]), len(self.columns))


def expect(
    expected: str | os.PathLike[str] | Rows,
    sheet: str | None,
    *,
    ordered: bool,
    sorted_by: str | Sequence[str],
    ordered_columns: bool,
    extra_columns: bool,
    tolerance: float | Mapping[str, float],
    strict: bool,
    day_first: bool | None,
    decimals: int | Mapping[str, int] | None,
    currency: str | None,
) -> Expectation:
    if sheet is not None and not isinstance(sheet, str):
        raise ValueError(f"sheet must be a name, not {sheet!r}")
    if ordered and sorted_by:
        raise ValueError("give either ordered, which fixes every row's place, or sorted_by, which leaves ties free")
    if currency not in (None, "", *SIGNS):
        raise ValueError(f"currency must be one of {' '.join(SIGNS)}, or empty for none, not {currency!r}")
    names, columns = load_expected(expected, sheet, day_first)
    sort_keys = [
        _position(name, names, "sorted_by") for name in ([sorted_by] if isinstance(sorted_by, str) else sorted_by or ())
    ]
    runs = [key for key, _ in groupby(zip(*(columns[position] for position in sort_keys), strict=True))]
    if len(set(runs)) < len(runs):
        raise ValueError(f"the expected rows must themselves be sorted by {show_all(names[i] for i in sort_keys)}")
    return Expectation(
        names,
        columns,
        [Kinds.of(column) for column in columns],
        _tolerances(tolerance, names, columns),
        ordered,
        sort_keys,
        ordered_columns,
        extra_columns,
        strict,
        day_first,
        _decimals(decimals, names),
        currency,
    )


def _position(name: str, names: Sequence[str], option: str) -> int:
    keys = [key_of(known) for known in names]
    if key_of(name) not in keys:
        raise ValueError(f"{option} names {show(name)}, which is not among the expected columns {show_all(names)}")
    return keys.index(key_of(name))


def _decimals(decimals: int | Mapping[str, int] | None, names: Sequence[str]) -> dict[int, int]:
    if decimals is None:
        return {}
    by_name = decimals if isinstance(decimals, Mapping) else dict.fromkeys(names, decimals)
    if not all(type(places) is int and places >= 0 for places in by_name.values()):
        raise ValueError(f"decimals must be a whole number, zero or more, not {decimals!r}")
    return {_position(name, names, "decimals"): places for name, places in by_name.items()}


def _tolerances(
    tolerance: float | Mapping[str, float], names: Sequence[str], columns: Sequence[Sequence[Value]]
) -> list[Tolerance]:
    if isinstance(tolerance, Mapping):
        given = {_position(name, names, "tolerance"): amount for name, amount in tolerance.items()}
    else:
        given = dict.fromkeys(range(len(names)), tolerance)
    for amount in given.values():
        if isinstance(amount, bool) or not isinstance(amount, int | float) or not 0 <= amount < math.inf:
            raise ValueError(f"a tolerance must be a finite int or float, zero or more, not {amount!r}")
    return [
        Tolerance(given.get(position, DEFAULT_TOLERANCE), whole=float not in set(map(type, column)))
        for position, column in enumerate(columns)
    ]
