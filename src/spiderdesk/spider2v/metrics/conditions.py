"""Evaluates a conditional format's formula, as far as comparing a cell with a number or a figure of a fixed range."""

import operator
import re
import statistics
from collections.abc import Callable
from typing import Any

from spiderdesk.checks.workbooks.ranges import parse_range

Position = tuple[int, int]

_MOST_CELLS = 1_100_000
_COMPARISONS = {"<>": "ne", "<=": "le", ">=": "ge", "=": "eq", "<": "lt", ">": "gt"}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "MAX": max,
    "MIN": min,
    "SUM": sum,
    "AVERAGE": statistics.fmean,
    "MEDIAN": statistics.median,
    "LARGE": lambda numbers, rank: sorted(numbers)[-int(rank)],
    "SMALL": lambda numbers, rank: sorted(numbers)[int(rank) - 1],
}
_RELATIVE_CELL = re.compile(r"\$?[A-Z]+\d+|[A-Z]+\$\d+")
_CALL = re.compile(r"([A-Z]+)\((\$[A-Z]+\$\d+:\$[A-Z]+\$\d+)(?:,(\d+))?\)")


def condition_of(formula: str, value_at: Callable[[Position], Any]) -> Callable[[Position], bool]:
    """A relative reference stands for the formatted cell itself, wherever it points. Other formulas raise."""
    left, sign, right = re.split(f"({'|'.join(_COMPARISONS)})", formula.replace(" ", ""))

    def operand(text: str) -> Callable[[Position], Any]:
        if _RELATIVE_CELL.fullmatch(text):
            return value_at
        if call := _CALL.fullmatch(text):
            top, first, bottom, last = parse_range(call[2].replace("$", ""))
            if (bottom - top + 1) * (last - first + 1) > _MOST_CELLS:
                raise ValueError(f"{call[2]} has more cells than the limit of {_MOST_CELLS:,}")
            cells = (value_at((row, column)) for row in range(top, bottom + 1) for column in range(first, last + 1))
            figure = _FUNCTIONS[call[1]]([each for each in cells if isinstance(each, float)], *filter(None, [call[3]]))
        else:
            figure = float(text)
        return lambda _: figure

    compare, sides = getattr(operator, _COMPARISONS[sign]), (operand(left), operand(right))
    return lambda position: bool(compare(*(_ordered(side(position)) for side in sides)))


def _ordered(value: Any) -> tuple[bool, Any]:
    """In a spreadsheet, any text is greater than any number, and an empty cell is 0."""
    return isinstance(value, str), 0 if value is None else value
