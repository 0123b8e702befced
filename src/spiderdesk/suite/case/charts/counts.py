"""The stores' true door counts, the counters' faults, and what each pack's charts showed."""

import datetime
import random
from dataclasses import dataclass
from typing import NamedTuple

from spiderdesk.world.ledger.constants import STORES, Store

QUARTER = 13
LAST_WEEK = datetime.date(2023, 11, 20)
"""The Monday of the last whole week before the ledger."""
PLAIN_KINDS = ("lines", "bars")
HARDER_KINDS = ("cut bars", "stack", "two axes", "logarithmic", "index", "running")

_FOR_TWO_STORES = ("lines", "stack", "two axes", "logarithmic")
# As the ledger's orders in the stores run, by month.
_SEASON = (0.72, 0.66, 0.82, 0.89, 1.08, 1.13, 1.14, 1.07, 0.95, 0.95, 1.22, 1.44)
_LOCKDOWN = datetime.date(2020, 3, 16)
_TOO_FEW = ("A banner hid the side door's sensor", "The sensor had been knocked out of line", "One beam was dead")
_TOO_MANY = ("The staff door was counted too", "Sun on the glass set the sensor off", "Carts were counted as people")


class Size(NamedTuple):
    stores: int
    quarters: int
    harder_kinds: int
    wear: float


class Fault(NamedTuple):
    store_code: str
    first_week: datetime.date
    last_week: datetime.date
    factor: float
    found_on: datetime.date
    cause: str


class Chart(NamedTuple):
    printed_on: datetime.date
    kind: str
    weeks: list[datetime.date]
    shown: dict[Store, list[int]]


@dataclass(frozen=True)
class Archive:
    counts: dict[Store, dict[datetime.date, int]]
    """Only the weeks that are asked for. The charts show a quarter more at each end."""
    provisional: int
    faults: list[Fault]
    charts: list[Chart]


def drawn(draw: random.Random, size: Size) -> Archive:
    weeks = [LAST_WEEK + datetime.timedelta(weeks=n + 1) for n in range(-QUARTER * (size.quarters + 1), QUARTER)]
    asked, provisional = weeks[QUARTER:-QUARTER], draw.randint(1, 3)
    weather = [draw.uniform(0.92, 1.08) for _ in weeks]
    counts = {store: _counts(draw, store, weeks, weather) for store in sorted(draw.sample(STORES, size.stores))}
    faults = _faults(draw, list(counts), asked)
    kinds = [*PLAIN_KINDS, *draw.sample(HARDER_KINDS, size.harder_kinds)]

    def shown(store: Store, week: datetime.date, period: list[datetime.date]) -> int:
        count = float(counts[store][week])
        for each in faults:
            unknown = each.found_on > printed_on(period[-1])
            if unknown and each.store_code == store.store_code and each.first_week <= week <= each.last_week:
                count /= each.factor
        return round(count * (draw.uniform(0.88, 1.08) if week in period[-provisional:] else 1))

    charts, last_kind, turns = [], dict[Store, str](), list[str]()
    for start in range(0, len(weeks) - QUARTER, QUARTER):
        period, waiting = weeks[start : start + 2 * QUARTER], draw.sample(list(counts), len(counts))
        while waiting:
            turns = turns or draw.sample(kinds, len(kinds))
            kind = turns.pop()
            number = 1 + (kind in _FOR_TWO_STORES)
            # A running total hides the weeks, so each week is also in a chart of another kind.
            if len(waiting) < number or kind == last_kind.get(waiting[0]) == "running":
                kind, number = "lines", 1
            stores, waiting = waiting[:number], waiting[number:]
            last_kind |= dict.fromkeys(stores, kind)
            series = {store: [shown(store, week, period) for week in period] for store in stores}
            charts.append(Chart(printed_on(period[-1]), kind, period, series))
    return Archive({s: {week: each[week] for week in asked} for s, each in counts.items()}, provisional, faults, charts)


def printed_on(last_week: datetime.date) -> datetime.date:
    return last_week + datetime.timedelta(8)


def _counts(
    draw: random.Random, store: Store, weeks: list[datetime.date], weather: list[float]
) -> dict[datetime.date, int]:
    usual, growth, drift, counts = store.size * draw.uniform(140, 190), draw.uniform(0, 0.0012), 0.0, {}
    for week, shared in zip(weeks, weather, strict=True):
        drift = 0.8 * drift + draw.uniform(-0.05, 0.05)
        season = sum(_SEASON[(week + datetime.timedelta(ahead)).month - 1] for ahead in range(-7, 14)) / 21
        since_lockdown = (week - _LOCKDOWN).days // 7
        opened = min(1, 0.4 + since_lockdown / 40) if since_lockdown >= 0 else 1
        event = draw.uniform(0.7, 1.4) if draw.random() < 0.08 else draw.uniform(0.93, 1.07)
        trend = 1 + growth * (week - LAST_WEEK).days / 7
        counts[week] = round(usual * trend * season * opened * shared * event * (1 + drift))
    return counts


def _faults(draw: random.Random, stores: list[Store], weeks: list[datetime.date]) -> list[Fault]:
    """In turn: found too late for both packs, and in time for the second. No two share a store's quarter."""
    places = [(store, start) for store in stores for start in range(0, len(weeks), QUARTER)]
    faults = []
    for n, (store, start) in enumerate(draw.sample(places, max(2, len(places) // 4))):
        first, factor = start + draw.randrange(4), 1 + draw.choice((-1, 1)) * draw.randint(8, 18) / 100
        delay = draw.randint(2, 88) if n % 2 else draw.randint(95, 300)
        found_on = printed_on(weeks[start + QUARTER - 1]) + datetime.timedelta(delay)
        period = weeks[first], weeks[first + draw.randint(5, 9)]
        cause = draw.choice(_TOO_FEW if factor > 1 else _TOO_MANY)
        faults.append(Fault(store.store_code, *period, round(factor, 2), found_on, cause))
    return sorted(faults, key=lambda each: each.found_on)
