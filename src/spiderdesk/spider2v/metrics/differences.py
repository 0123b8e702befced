"""Says where a published rule failed. Whether it failed is left to plain equality."""

from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import Comparison

PASSED = Comparison(True, "the rule is met")

_MOST, _BEFORE = 240, 40


def same(rule: str, found: Any, expected: Any) -> Comparison:
    """The keys of mappings name the place of the first difference."""
    return PASSED if found == expected else failure(*_first_difference([rule], found, expected))


def failure(rule: str, found: str, expected: str) -> Comparison:
    return Comparison(False, f"{_short(rule)}: expected {_short(expected)}, found {_short(found)}")


def first_failure(comparisons: Iterable[Comparison]) -> Comparison:
    return next((each for each in comparisons if not each.passed), PASSED)


def numbered(noun: str, items: Iterable[Any]) -> dict[str, Any]:
    return {f"{noun} {number}": item for number, item in enumerate(items, 1)}


def _first_difference(place: list[str], found: Any, expected: Any) -> tuple[str, str, str]:
    while isinstance(found, dict) and isinstance(expected, dict):
        differing = [key for key in expected if key in found and found[key] != expected[key]]
        if not differing:
            extra, missing = _only_in(found, expected), _only_in(expected, found)
            return ", ".join(place), extra or "nothing", missing or "nothing more"
        place, found, expected = [*place, str(differing[0])], found[differing[0]], expected[differing[0]]
    if isinstance(found, str) and isinstance(expected, str):
        pairs = enumerate(zip(found, expected, strict=False))
        start = next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(found), len(expected))) - _BEFORE
        if start > 0:
            found, expected = f"…{found[start:]}", f"…{expected[start:]}"
    return ", ".join(place), repr(found), repr(expected)


def _only_in(these: dict[Any, Any], those: dict[Any, Any]) -> str:
    keys = [key for key in these if key not in those]
    return f"{keys[0]}: {these[keys[0]]!r}" + f" and {len(keys) - 1} more" * (len(keys) > 1) if keys else ""


def _short(text: str) -> str:
    return text if len(text) <= _MOST else f"{text[:_MOST]}…"
