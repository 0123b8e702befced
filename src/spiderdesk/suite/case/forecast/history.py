"""What the counters' stock let them sell, and what the planning tool says of it."""

from typing import NamedTuple

import numpy as np

from spiderdesk.suite.case._demand.market import PAST, Array, Market


class History(NamedTuple):
    received: Array
    sold: Array
    closing: Array
    plan: Array
    """The only one that has the coming weeks too."""


def played(market: Market) -> History:
    dice, (stores, products, _) = market.dice, market.shape
    is_tight = "stock-outs" in market.effects
    cover, failing = (dice.uniform(1.35, 1.7), dice.uniform(0.02, 0.04)) if is_tight else (4, 0)
    switching = dice.uniform(0.35, 0.75) * ("substitution" in market.effects)
    received, sold, closing = np.zeros((3, stores, products, PAST), int)
    mean = market.planned * market.fashion * market.own
    stock, rate, failed = np.zeros((stores, products), int), mean[..., 0], np.zeros(products, bool)
    for week in range(PAST):
        failed = dice.rand(products) < np.where(failed, 0.6, failing)
        # The stores order by their recent sales, and allow too little for a promotion.
        allowance = 1 + market.percent_off[..., week] * 0.03
        cases = np.ceil((cover * rate * allowance + 2 - stock) / 6).clip(0).astype(int)
        received[..., week] = 6 * cases * ~failed * (dice.rand(stores, products) >= failing)
        stock = stock + received[..., week]
        demand, liking = market.demand[..., week], mean[..., week] + 1e-9
        lost = (demand - stock).clip(0)
        gained = dice.poisson(switching * liking * market.of_the_others(lost / market.of_the_others(liking)).clip(0))
        sold[..., week] = np.minimum(stock, demand + gained)
        rate = np.where(stock > 0, 0.8 * rate + 0.2 * sold[..., week] / allowance, rate)
        closing[..., week] = stock = stock - sold[..., week]
    return History(received, sold, closing, _plan(market, sold))


def _plan(market: Market, sold: Array) -> Array:
    """A rough guess, which the tool pulls most of the way to the sales once a week has closed."""
    hope = np.exp(market.dice.normal(0.15, 0.35, (market.shape[1], 1)) + market.dice.normal(0, 0.25, market.shape))
    plan = sold[..., :52].mean(-1, keepdims=True) * hope
    plan[..., :PAST] += market.dice.uniform(0.75, 0.9) * (sold - plan[..., :PAST])
    return np.asarray(plan.round().astype(int))
