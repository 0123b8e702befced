"""Comparisons of work that is graded on a scale, or judged item by item."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice

from spiderdesk.checks.comparison import Comparison

MOST_WRONG_ITEMS = 200
_LONGEST_LINE = 300


def quality_of(error: float, naive: float, least: float = 0) -> float:
    """0 at the naive method's error, and 1 at the least. If that is above 0, the scale is logarithmic."""
    if not error < naive:
        return 0.0
    if error <= least:
        return 1.0
    return math.log(naive / error) / math.log(naive / least) if least else 1 - error / naive


def graded(quality: float, bar: float, found: str, wrong_items: Iterable[str] = ()) -> Comparison:
    """It passes from `bar` on. `found` gives the measure itself, such as "an error of 0.21, against the naive 0.44"."""
    # Rounded down, so that a failure never seems to have reached the bar.
    reason = f"expected a quality of {bar:g} or more, found {math.floor(quality * 1000) / 1000:.3f}: {found}"
    return Comparison(quality >= bar, reason, min(1, quality / bar), quality, _listed(wrong_items))


def by_item(faults: Mapping[str, str | None], noun: str) -> Comparison:
    """`faults` has every item, with what is wrong with it or else None. `noun` is their name in the plural."""
    if not (wrong := [f"{item}: {fault}" for item, fault in faults.items() if fault]):
        return Comparison(True, f"all {len(faults):,} {noun} are right")
    listed = _listed(wrong)
    reason = f"expected all {len(faults):,} {noun} to be right, found {len(wrong):,} wrong, such as {listed[0]}"
    return Comparison(False, reason, 1 - len(wrong) / len(faults), wrong_items=listed)


def _listed(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(line[:_LONGEST_LINE] for line in islice(lines, MOST_WRONG_ITEMS))
