"""Plays the released orders again, and judges what they cost."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spiderdesk.checks import Comparison, Unreadable, graded, judged, quality_of
from spiderdesk.suite.case._demand.market import PAST, Array
from spiderdesk.suite.case.replenishment import shelves
from spiderdesk.suite.case.replenishment.shelves import MOST_CASES, Season, Terms
from spiderdesk.suite.case.replenishment.supply import Supply


def expectation(supply: Supply, bar: float) -> dict[str, Any]:
    terms, season, market = supply.terms, supply.season, supply.market
    naive = shelves.play(terms, season, shelves.replacing_sales(terms, supply.past.sold[..., -1]))
    # More than the busiest week takes would only pile up.
    constants = range(min((season.demand // terms.case[:, None]).max() + 2, MOST_CASES + 1))
    others = (shelves.replay(terms, season, np.full_like(season.demand, cases)) for cases in constants)
    return {
        "bar": bar,
        "naive": min(shelves.total(terms, season, each) for each in (naive, *others)),
        "least": shelves.least_cost(terms, season),
        "series": [" ".join(each) for each in market.series()],
        "weeks": list(map(str, market.weeks[PAST:])),
        "terms": {name: each.tolist() for name, each in terms._asdict().items()},
        "season": {name: each.tolist() for name, each in season._asdict().items()},
    }


def orders_in(rows: Iterable[Sequence[str]], expected: Mapping[str, Any]) -> Array:
    """From rows of week, store, product and cases. Those from before the season are left out."""
    series, weeks = ({key: at for at, key in enumerate(expected[name])} for name in ("series", "weeks"))
    orders = np.zeros((len(series), len(weeks)), int)
    for week, store, sku, cases in (row for row in rows if row[0] >= expected["weeks"][0]):
        if not (week in weeks and f"{store} {sku}" in series and cases.isdecimal() and int(cases) <= MOST_CASES):
            raise Unreadable(f"expected orders as they were released, found {cases!r} for {store} {sku} in {week}")
        orders[series[f"{store} {sku}"], weeks[week]] += int(cases)
    return orders.reshape(len(expected["season"]["demand"]), -1, len(weeks))


@judged
def compare_orders(path: Path, expected: Mapping[str, Any]) -> Comparison:
    terms = Terms(**{name: np.array(each) for name, each in expected["terms"].items()})
    season = Season(**{name: np.array(each) for name, each in expected["season"].items()})
    with open(path, newline="", encoding="utf-8") as file:
        played = shelves.replay(terms, season, orders_in(csv.reader(file), expected))
    costs, cost = shelves.costs(terms, season, played), shelves.total(terms, season, played)
    naive, least = expected["naive"], expected["least"]
    parts = ", ".join(f"{name} {_dollars(each.sum())}" for name, each in costs.items())
    said = f"a cost of {_dollars(cost)} ({parts}), against the naive {_dollars(naive)} and at least {_dollars(least)}"
    own = {name: each.ravel() for name, each in costs.items() if name != "fees"}
    dearest = (
        f"{expected['series'][at]}: " + ", ".join(f"{name} {_dollars(each[at])}" for name, each in own.items())
        for at in np.argsort(-np.sum(list(own.values()), 0), kind="stable")
    )
    return graded(quality_of(cost - least, naive - least), expected["bar"], said, dearest)


def _dollars(cents: int) -> str:
    return f"${cents / 100:,.0f}"
