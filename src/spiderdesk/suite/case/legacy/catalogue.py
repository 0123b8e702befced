"""The tests that a rule may make of each attribute of a quote. A rule makes one, two or three of them."""

from spiderdesk.suite.case.legacy.quote import CUTS, LONGEST

WEEKS = 107
_REGIONS = [[0, 1, 2, 3], [4, 5], [6, 7]]


def _span(first: int, end: int) -> list[int]:
    return list(range(first, end))


def _each(first: int, end: int) -> list[list[int]]:
    return [[code] for code in range(first, end)]


def _thresholds(name: str, below: int = 0) -> list[list[int]]:
    """The first few are passed from below, and the rest from above."""
    count = len(CUTS[name])
    return [_span(0, cut) if cut <= below else _span(cut, count + 1) for cut in range(1, count + 1)]


# No test is the opposite of another, so a tariff can be written in only one way.
TESTS = {
    "gear": [*_each(0, 16), *(_span(first, first + 4) for first in range(0, 16, 4))],
    "store_code": [*_each(0, 10), *_REGIONS],
    "channel": [[1], [2], [1, 2]],
    "customer_type": [*_each(1, 5), [2, 4], [3, 4]],
    "cover": [[1], [2], [1, 2]],
    "renter_age": _thresholds("renter_age", below=4),
    "notice": _thresholds("notice", below=3),
    "pickup_hour": _thresholds("pickup_hour", below=3),
    "delivery_miles": _thresholds("delivery_miles"),
    "quantity": _thresholds("quantity"),
    "days": [[0], *(_span(first, LONGEST) for first in range(2, 10))],
    "weekday": [[0], [3], [4], [5], [6], [4, 5], [5, 6], [4, 5, 6]],
    "month": [sorted((first + n) % 12 for n in range(length)) for first in range(12) for length in (1, 2, 3, 4)],
    "week": [
        *(_span(first, WEEKS) for first in range(10, 98)),
        *(_span(first, first + length) for first in range(10, 84) for length in (6, 13)),
    ],
}
