"""Draws the old system's tariff, the quotes that it gave, and new requests whose prices follow from those."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spiderdesk.errors import UsageError
from spiderdesk.suite.case._retries import tries
from spiderdesk.suite.case.legacy import quote
from spiderdesk.suite.case.legacy.catalogue import TESTS
from spiderdesk.suite.case.legacy.quote import Array, Columns, Condition, Rule, Tariff
from spiderdesk.world import calendar

FEWEST_QUOTES = 60
"""That any rule has priced."""
CASES_PER_RULE = 20
_FIRST = int((np.datetime64(calendar.FIRST_DAY) - quote.FIRST_MONDAY).astype(int))
_DOLLARS = (22, 32, 13, 15, 17, 14, 12, 13, 48, 62, 78, 24, 44, 52, 38, 28)
_WEIGHTS = {
    "gear": (9, 7, 8, 7, 6, 5, 4, 4, 6, 9, 7, 4, 8, 5, 8, 3),
    "store_code": (17, 12, 11, 8, 12, 14, 7, 7, 7, 8),
    "channel": (40, 45, 15),
    "customer_type": (52, 22, 11, 8, 7),
    "cover": (55, 28, 17),
    "quantity": (0, 44, 25, 10, 8, 4, 3, 2, 2, 1, 1),
    "days": (0, 20, 20, 15, 9, 7, 5, 8, 3, 2, 3, 2, 2, 2, 3),
    "pickup_hour": (*[0] * 8, 10, 14, 13, 10, 8, 7, 7, 8, 9, 8, 6),
    "renter_age": (*[0] * 18, *[5] * 6, *[7] * 20, *[4] * 16, *[3] * 12, *[1] * 8),
    "delivery_miles": (260, *[4] * 15, *[2] * 25),
    "notice": (40, 26, 18, *[10] * 8, *[5] * 20, *[2] * 30),
}
_BUSY_MONTHS = (5, 5, 6, 8, 11, 13, 14, 13, 11, 8, 6, 6)
_FEES = {"quote": (4, 40), "item": (3, 16), "day": (2, 10), "item day": (2, 6), "five miles": (3, 12)}
"""In half dollars."""
_REASONS = ("manager's approval", "price match", "goodwill", "regular", "worn gear", "as agreed", "see Mateo", "group")


class Size(NamedTuple):
    quotes: int
    rules: tuple[int, int, int]
    """How many look at one attribute, at two, and at three."""
    rate_changes: int
    overridden: float
    roundings: int
    has_minimum: bool = True


def _picked(draw: np.random.RandomState, weights: tuple[int, ...] | Array, count: int) -> Array:
    return np.repeat(np.arange(len(weights)), weights)[draw.randint(0, sum(weights), count)]


def requests(draw: np.random.RandomState, count: int) -> dict[str, Array]:
    """In the order of their dates."""
    found = {name: _picked(draw, weights, count) for name, weights in _WEIGHTS.items()}
    months = [day.month - 1 for day in calendar.days(calendar.FIRST_DAY, calendar.LAST_DAY)]
    found["quoted_on"] = _FIRST + np.sort(_picked(draw, np.array(_BUSY_MONTHS)[months], count))
    found["starts_on"] = found["quoted_on"] + found.pop("notice")
    return found


def _condition(draw: random.Random, codes: Columns, names: list[str], most: float) -> Condition | None:
    when = {name: draw.choice(TESTS[name]) for name in sorted(names)}
    return when if FEWEST_QUOTES <= quote.meets(codes, when).sum() <= most else None


def _rule(draw: random.Random, when: Condition) -> Rule:
    # A percentage for some gear, or for some lengths, would only be another table of rates.
    if set(when) not in ({"gear"}, {"days"}, {"delivery_miles"}, {"cover"}) and draw.random() < 0.55:
        return Rule(when, "percent", "quote", draw.choice((-1, -1, 1)) * draw.randint(6, 30) / 2)
    basis = draw.choice(["quote", "quote", "item", "day", "item day", *["five miles"] * 4 * ("delivery_miles" in when)])
    return Rule(when, draw.choice(("early", "late")), basis, 50 * draw.randint(*_FEES[basis]))


def _rules(draw: random.Random, size: Size, codes: Columns) -> Iterator[Rule]:
    used = set[frozenset[str]]([frozenset({"gear"}), frozenset({"days"}), frozenset({"gear", "week"})])
    for width, count in enumerate(size.rules, 1):
        most = (size.quotes / 2, size.quotes / 12, 5 * FEWEST_QUOTES)[width - 1]
        found: list[Rule] = []
        for _ in tries(found, count, f"rules that make {width} of the tests"):
            names = draw.sample(list(TESTS), width)
            if frozenset(names) not in used and (when := _condition(draw, codes, names, most)):
                used.add(frozenset(names))
                found.append(_rule(draw, when))
        yield from found
    if size.rate_changes > len(quote.GEAR):
        raise UsageError(f"the size asks for {size.rate_changes} rate changes, but there are {len(quote.GEAR)} rates")
    for gear in draw.sample(range(len(quote.GEAR)), size.rate_changes):
        when = {"gear": [gear], "week": draw.choice(TESTS["week"][10:70])}
        yield Rule(when, "early", "charged day", 25 * draw.randint(4, 6 + _DOLLARS[gear] // 3))


def tariff(draw: random.Random, size: Size, columns: Columns) -> Tariff:
    rates = [25 * draw.randint(dollars * 7 // 2, dollars * 5) for dollars in _DOLLARS]
    whole, charged = draw.randint(2, 4), [1.0]
    for day in range(2, quote.LONGEST + 1):
        charged.append(charged[-1] + (1 if day <= whole else draw.choice((0.25, 0.5, 0.5, 0.75)) * bool(day % 7)))
    # The minimum charge could hide what a rule does to a small quote, so those do not count as its evidence.
    plain = np.array(rates)[columns["gear"]] * quote.bases_of(columns, charged)["charged day"]
    large = plain > np.sort(plain)[size.quotes // 5]
    rules = list(_rules(draw, size, {name: each[large] for name, each in quote.codes_of(columns).items()}))
    ways = draw.sample([(step, way) for step in (5, 10, 25) for way in (0, 0.5, 1)], size.roundings)
    weeks = [0, *(draw.randint(25, 80) for _ in ways[1:])]
    found = Tariff(rates, charged, rules, [(week, *way) for week, way in zip(weeks, ways, strict=True)], 0)
    low = np.sort(quote.prices(found, columns))[size.quotes * draw.randint(4, 6) // 100]
    return found._replace(minimum=int(low) // 100 * 100 * size.has_minimum)


def charged(draw: np.random.RandomState, size: Size, columns: Columns, right: Array) -> tuple[Array, Array]:
    """The prices after the staff's overrides, and the reasons that were given for some."""
    count = len(right)
    habit = draw.randint(4, 17, 10)[columns["store_code"]] / 10 * np.array([1.4, 0.4, 1.4])[columns["channel"]]
    is_changed = draw.random_sample(count) < size.overridden * habit * np.where(columns["quantity"] > 3, 1.5, 0.9)
    ways = [
        *(right * percent // 100 for percent in (90, 90, 85, 80, 50)),
        *((right - 1) // step * step for step in (500, 1000)),
        *(right + cents for cents in (-500, -1000, 1000)),
        right * draw.randint(60, 115, count) // 10000 * 100,
    ]
    found = np.where(is_changed, np.maximum(500, np.choose(draw.randint(0, len(ways), count), ways)), right)
    reasons = np.array(_REASONS)[draw.randint(0, len(_REASONS), count)]
    return found, np.where(is_changed & (draw.random_sample(count) < 0.4), reasons, "")


def measures(columns: Columns) -> dict[str, Array]:
    """Each attribute as finely as the table has it, since nobody is told which thresholds there may be."""
    start = quote.FIRST_MONDAY + columns["starts_on"]
    month = start.astype("datetime64[M]")
    return {
        **columns,
        "notice": columns["starts_on"] - columns["quoted_on"],
        "week": columns["quoted_on"],
        "weekday": columns["starts_on"] % 7,
        "month": month.astype(int) % 12 * 31 + (start - month).astype(int),
    }


def settled(rules: list[Rule], known: Columns, asked: Columns) -> Array:
    """Which requests lie, for each test of each rule, on a known quote's value or between two that agree."""
    (known_codes, known_values), (codes, values) = ((quote.codes_of(each), measures(each)) for each in (known, asked))
    found = np.ones(len(codes["gear"]), bool)
    for rule in rules:
        for name, allowed in rule.when.items():
            others = {each: rule.when[each] for each in rule.when if each != name}
            witnesses, rows = (np.flatnonzero(quote.meets(each, others)) for each in (known_codes, codes))
            seen, first = np.unique(known_values[name][witnesses], return_index=True)
            passes, value = np.isin(known_codes[name][witnesses[first]], allowed), values[name][rows]
            below, above = np.searchsorted(seen, value, side="right") - 1, np.searchsorted(seen, value)
            sides = passes[below.clip(0)], passes[above.clip(max=len(seen) - 1)]
            is_between = (below >= 0) & (above < len(seen)) & (sides[0] == sides[1])
            is_right = sides[0] == np.isin(codes[name][rows], allowed)
            found[rows] &= below == above if name in (*quote.NAMES, "weekday") else is_between & is_right
    return found


def subset(columns: Columns, rows: Array) -> dict[str, Array]:
    return {name: each[rows] for name, each in columns.items()}


def ordered(truth: Tariff, known: Columns, asked: Columns) -> Array:
    """Which requests do not depend on a fee's place in the order, unless several known quotes show that place."""
    codes, found = quote.codes_of(known), np.ones(len(asked["gear"]), bool)
    for fee in (each for each in truth.rules if each.stage != "percent"):
        moved = fee._replace(stage="late" if fee.stage == "early" else "early")
        rival = truth._replace(rules=[moved if each is fee else each for each in truth.rules])
        rows = np.flatnonzero(quote.meets(codes, fee.when))
        witnesses = subset(known, rows[:: 1 + len(rows) // 1000])
        if (quote.prices(rival, witnesses) != quote.prices(truth, witnesses)).sum() < 3:
            found &= quote.prices(rival, asked) == quote.prices(truth, asked)
    return found


def unseen(draw: np.random.RandomState, truth: Tariff, columns: Columns, given: Array) -> dict[str, Array]:
    """As many requests for a rare rule as for a common one, and a few that get the minimum charge."""
    right, pool = quote.prices(truth, columns), requests(draw, len(given) // 2)
    known = subset(columns, (given == right) & (right > truth.minimum))
    pool = subset(pool, draw.permutation(len(pool["gear"])))
    codes, is_least = quote.codes_of(pool), quote.prices(truth, pool) == truth.minimum
    groups = [is_least, *(quote.meets(codes, rule.when) & ~is_least for rule in truth.rules)]
    pool = subset(
        pool, np.unique(np.concatenate([draw.permutation(np.flatnonzero(g))[:CASES_PER_RULE] for g in groups]))
    )
    # In the days about a change of rounding, both ways may happen to give the same prices.
    is_clear = np.all([abs(pool["quoted_on"] - 7 * week) > 2 for week, _, _ in truth.roundings], axis=0)
    return subset(pool, is_clear & settled(list(truth.rules), known, pool) & ordered(truth, known, pool))
