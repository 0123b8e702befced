"""Judges the payouts, partner by partner."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from spiderdesk.checks import Comparison, Unreadable, by_item, judged
from spiderdesk.suite.case import number, rows_by_key

_FLOATS_ERROR = 0.001


@judged
def compare_payouts(path: Path, expected: Mapping[str, Decimal]) -> Comparison:
    found = rows_by_key(path, expected, "partner", every=False)
    return by_item({key: _fault(found.get(key), right) for key, right in expected.items()}, "payouts")


def _fault(row: list[str] | None, right: Decimal) -> str | None:
    if row is None:
        return "there is no row"
    try:
        is_right = abs(number(row[0], "the payout") - float(right)) < _FLOATS_ERROR
    except Unreadable as fault:
        return str(fault)
    return None if is_right else f"expected {right}, found {row[0]}"
