"""Plays the weeks. An array's axes are store, product and week, or the last of those. Money is in cents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spiderdesk.suite.case._demand.market import Array

AGES, LONGEST_WAIT, MOST_CASES = 6, 6, 999


class Terms(NamedTuple):
    """By product, but for `minimum` and `fee`, which are by supplier."""

    supplier: Array
    case: Array
    life: Array
    """Weeks on sale, with that of delivery. It is 0 for what keeps."""
    cost: Array
    holding: Array
    shortage: Array
    leftover: Array
    minimum: Array
    fee: Array


class Season(NamedTuple):
    """All that decides what some orders cost. None of it depends on them."""

    demand: Array
    wait: Array
    """How many weeks an order of that week takes."""
    percent_sent: Array
    stock: Array
    """At the start, by store, product and age in weeks."""
    due: Array
    """Units on their way at the start, by the week in which they come."""


class Played(NamedTuple):
    ordered: Array
    sent: Array
    """Both in cases, by the week of the order. The rest are in units."""
    received: Array
    sold: Array
    spoiled: Array
    closing: Array
    stock: Array
    due: Array
    """These two are as a next `Season` would have them."""


Policy = Callable[[int, Played], Array]
"""Gives a week's orders, in cases, from what has happened before it."""


def play(terms: Terms, season: Season, policy: Policy) -> Played:
    stores, products, weeks = shape = season.demand.shape
    due = np.pad(season.due, ((0, 0), (0, 0), (0, weeks)))
    so_far = Played._make([*np.zeros((6, *shape), int), season.stock.copy(), due])
    stock, expiring = so_far.stock, np.arange(AGES) == terms.life[:, None] - 1
    for week in range(weeks):
        so_far.ordered[..., week] = policy(week, so_far)
        so_far.sent[..., week] = so_far.ordered[..., week] * season.percent_sent[..., week] // 100
        due[*np.indices((stores, products)), week + season.wait[..., week]] += so_far.sent[..., week] * terms.case
        so_far.received[..., week] = stock[..., 0] = due[..., week]
        for age in reversed(range(AGES)):
            taken = np.minimum(stock[..., age], season.demand[..., week] - so_far.sold[..., week])
            stock[..., age] -= taken
            so_far.sold[..., week] += taken
        so_far.spoiled[..., week] = (stock * expiring).sum(-1)
        stock *= ~expiring
        stock[..., -2] += stock[..., -1]
        stock[..., 1:], stock[..., 0] = stock[..., :-1].copy(), 0
        so_far.closing[..., week] = stock.sum(-1)
    return so_far._replace(due=due[..., weeks:])


def replay(terms: Terms, season: Season, orders: Array) -> Played:
    return play(terms, season, lambda week, _: orders[..., week])


def costs(terms: Terms, season: Season, played: Played) -> dict[str, Array]:
    """By store and product, but for the fees."""
    by_supplier = terms.supplier == np.arange(len(terms.fee))[:, None]
    value = by_supplier * terms.cost * terms.case @ played.ordered
    return {
        "lost sales": (season.demand - played.sold).sum(-1) * terms.shortage,
        "holding": played.closing.sum(-1) * terms.holding,
        "spoilage": played.spoiled.sum(-1) * terms.cost,
        "leftovers": played.closing[..., -1] * terms.leftover,
        "fees": ((value > 0) & (value < terms.minimum[:, None])).sum(-1) * terms.fee,
    }


def total(terms: Terms, season: Season, played: Played) -> int:
    return sum(int(each.sum()) for each in costs(terms, season, played).values())


def least_cost(terms: Terms, season: Season) -> int:
    """What no order can avoid: the cost of the stock that is already bought, and of sales lost before one can come."""
    idle, weeks = replay(terms, season, np.zeros_like(season.demand)), np.arange(season.demand.shape[-1])
    soonest = np.where(season.percent_sent > 0, weeks + season.wait, len(weeks)).min(-1, keepdims=True)
    return total(terms, season._replace(demand=np.where(weeks < soonest, season.demand, idle.sold)), idle)


def replacing_sales(terms: Terms, sold_before: Array) -> Policy:
    """The naive policy: last week's sales, to the nearest case."""
    return lambda week, so_far: (2 * (so_far.sold[..., week - 1] if week else sold_before) // terms.case + 1) // 2


def with_foresight(terms: Terms, season: Season) -> Array:
    """Orders for what would otherwise be lost before the next order could come."""
    orders, weeks = np.zeros_like(season.demand), np.arange(season.demand.shape[-1])
    comes = np.where(season.percent_sent >= 20, weeks + season.wait, len(weeks))
    for week in weeks:
        lost, after = season.demand - replay(terms, season, orders).sold, comes[..., week + 1 :]
        covered = (weeks >= comes[..., week, None]) & (weeks < after.min(-1, keepdims=True, initial=len(weeks)))
        wanted = ((lost * covered).sum(-1) + terms.case * 2 // 3) // terms.case
        orders[..., week] = np.ceil(100 * wanted / season.percent_sent[:, week].clip(1)).clip(max=MOST_CASES)
    return orders
