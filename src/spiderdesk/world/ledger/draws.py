"""All that is random in a ledger, as columns of whole numbers. tables.sql makes the records of them.

Only NumPy's `RandomState.randint` is used, whose stream never changes, and no floating point. So a seed gives the same
ledger on every machine.
"""

import datetime
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spiderdesk.company import names
from spiderdesk.world import calendar
from spiderdesk.world.calendar import FIRST_DAY, LAST_DAY
from spiderdesk.world.ledger import constants

Column = NDArray[np.int64]
Columns = dict[str, Column]

DAYS = (LAST_DAY - FIRST_DAY).days + 1
PRODUCTS = 240
_SEASON = (78, 72, 86, 97, 113, 122, 118, 109, 98, 96, 118, 134)
_WEEK = (101, 94, 92, 94, 103, 114, 108)
_ONLINE_HOURS = (22, 15, 9, 6, 6, 10, 20, 33, 45, 54, 60, 63, 68, 65, 61, 59, 60, 64, 72, 81, 84, 73, 55, 35)
_STORE_HOURS = (*[0] * 9, 4, 7, 10, 12, 12, 11, 11, 11, 12, 9, 5, *[0] * 4)
_BUSY_DAYS = {(2024, 11, 29): 260, (2024, 12, 2): 200, (2025, 11, 28): 270, (2025, 12, 1): 210}
_DAYS_BEFORE = 500


class _Stream:
    """Each table has its own, so that a new column in one changes no other."""

    def __init__(self, seed: str, table: str, rows: int) -> None:
        self._state, self._rows = np.random.RandomState(zlib.crc32(f"{seed} {table}".encode())), rows

    def below(self, limit: int) -> Column:
        return self._state.randint(0, limit, self._rows, dtype=np.int64)

    def among(self, weights: Sequence[int] | Column) -> Column:
        ends = np.cumsum(weights, dtype=np.int64)
        return np.searchsorted(ends, self.below(int(ends[-1])), side="right").astype(np.int64)

    def dice(self, *columns: str) -> Columns:
        """Each from 0 to 9,999, beside the row's number `n`."""
        return {"n": np.arange(self._rows, dtype=np.int64)} | {name: self.below(10_000) for name in columns}


def draw(seed: str, orders: int) -> dict[str, Columns]:
    days, customers = _days(seed), _customers(seed, orders // 4)
    products = _Stream(seed, "products", PRODUCTS).dice("price", "margin", "weight", "packing", "barcode", "liking")
    placed = _orders(seed, orders, days, customers)
    return {
        "drawn_days": days,
        "drawn_customers": customers,
        "drawn_products": products,
        "drawn_prices": _Stream(seed, "prices", PRODUCTS * 5).dice("timing", "change", "cost"),
        "drawn_orders": placed,
        "drawn_lines": _lines(seed, orders, products),
        "drawn_rates": _Stream(seed, "rates", (DAYS + 7) * 4).dice("step"),
        "drawn_ads": _Stream(seed, "ads", DAYS * len(constants.CAMPAIGNS)).dice("spend", "price"),
        "drawn_staff": _Stream(seed, "staff", len(constants.STORES) * 9).dice("name", "timing"),
        "drawn_budget": _Stream(seed, "budget", 25 * len(constants.CHANNELS)).dice("hope"),
    }


def _days(seed: str) -> Columns:
    dates = list(calendar.days(FIRST_DAY, LAST_DAY + datetime.timedelta(1)))
    midnights = np.array([int(calendar.at(day).timestamp()) for day in dates], dtype=np.int64)
    usual = [
        _SEASON[day.month - 1] * _WEEK[day.weekday()] * _BUSY_DAYS.get(day.timetuple()[:3], 100) for day in dates[:-1]
    ]
    days = _Stream(seed, "days", DAYS).dice("weather")
    demand = np.array(usual) * (2500 + days["n"]) * (45_000 + days["weather"]) // 10**9
    return days | {"midnight": midnights[:-1], "seconds": np.diff(midnights), "demand": demand}


def _customers(seed: str, count: int) -> Columns:
    stream = _Stream(seed, "customers", count)
    return stream.dice("domain", "postcode", "consent", "second") | {
        "signed_up": np.sort(stream.below(DAYS + _DAYS_BEFORE)) - _DAYS_BEFORE,
        "first_name": stream.below(len(names.FIRST_NAMES)),
        "last_name": stream.below(len(names.LAST_NAMES)),
        "region": stream.among((27, 24, 11, 14, 15, 9)),
    }


def _orders(seed: str, count: int, days: Columns, customers: Columns) -> Columns:
    stream = _Stream(seed, "orders", count)
    day, channel = stream.among(days["demand"]), stream.among((36, 19, 4, 9, 32))
    in_store = channel == constants.CHANNELS.index("store")
    hour = np.where(in_store, stream.among(_STORE_HOURS), stream.among(_ONLINE_HOURS))
    second = hour * 3600 + stream.below(3600)
    # An online day has 23 or 25 hours when the clocks change.
    second = np.where(in_store, second, second * days["seconds"][day] // 86_400)
    in_time = np.argsort(day * 100_000 + second, kind="stable")
    day = day[in_time]
    # Someone who signed up lately is the likelier to buy.
    known = np.searchsorted(customers["signed_up"], day)
    age = stream.below(30_000) * stream.below(30_000) * known // 30_000**2
    return stream.dice("fate", "delay", "promotion", "tender", "retry", "gift", "carrier", "transit") | {
        "day": day,
        "second": second[in_time],
        "channel": channel[in_time],
        "store": stream.among([store.size for store in constants.STORES]),
        "customer": known - 1 - age,
    }


def _lines(seed: str, orders: int, products: Columns) -> Columns:
    counts = 1 + _Stream(seed, "baskets", orders).among((55, 28, 12, 5))
    order = np.repeat(np.arange(orders, dtype=np.int64), counts)
    stream = _Stream(seed, "lines", len(order))
    lines = stream.dice("fate", "refund", "refund_delay")
    return lines | {
        "order_n": order,
        "line_no": lines["n"] - (np.cumsum(counts) - counts)[order] + 1,
        "product": stream.among(1500 + products["liking"] ** 2 // 8000),
        "quantity": 1 + stream.among((82, 12, 4, 2)),
        "reason": stream.among((14, 31, 9, 27, 12, 7)),
    }
