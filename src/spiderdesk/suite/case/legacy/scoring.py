"""Judges a program's prices, request by request."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from spiderdesk.checks import Comparison, Unreadable, by_item, judged
from spiderdesk.suite.case import number, plain


def _fault(given: list[str], cents: int) -> str | None:
    if len(given) != 1:
        return f"expected one price, found {len(given)}"
    try:
        price = number(given[0], "its price")
    except Unreadable as error:
        return str(error)
    return None if abs(price * 100 - cents) < 0.5 else f"expected {cents / 100:.2f}, found {price:.2f}"


@judged
def compare_prices(path: Path, expected: Mapping[str, int]) -> Comparison:
    """`expected` has the cents for each quote's id."""
    try:
        rows = [row for row in csv.reader(io.StringIO(path.read_text("utf-8-sig", "replace"))) if row]
    except csv.Error as error:
        raise Unreadable(f"expected a CSV file, but {error}") from None
    header = [plain(each) for each in rows[0]] if rows else []
    if not {"quote_id", "price"} <= set(header):
        raise Unreadable(f"expected the columns quote_id and price, found {', '.join(header)[:200] or 'none'}")
    given: dict[str, list[str]] = {key: [] for key in expected}
    for row in rows[1:]:
        values = dict(zip(header, row, strict=False))
        if (key := plain(values.get("quote_id", ""))) not in given:
            raise Unreadable(f"expected prices only for the requests, but {key[:100]!r} is none of them")
        given[key].append(values.get("price", "").strip())
    return by_item({f"Quote {key}": _fault(given[key], cents) for key, cents in expected.items()}, "prices")
