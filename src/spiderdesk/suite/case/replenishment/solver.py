"""Runs in the guest, and reads nothing else: solver.py naive|ordinary|reference. It releases one week's orders."""

import re
import sys

import numpy as np

from spiderdesk.suite.case._demand.model import SHAPE, expected_demand
from spiderdesk.suite.case._demand.reading import Array, Pantry, by_least_squares
from spiderdesk.suite.case._warehouse import psql, rows

PATHS, LOOKING_BACK = 200, 4


class Desk(Pantry):
    """With the terms, by product, and the orders that are on their way."""

    def __init__(self) -> None:
        super().__init__(len(rows("SELECT week FROM pantry.order_weeks WHERE status = 'open'")))
        numbers = (
            "case_size, coalesce(shelf_weeks, 99), lead_weeks, unit_cost, holding_cost, shortage_cost, leftover_cost"
        )
        listed = "pantry.terms JOIN pantry.suppliers USING (supplier)"
        terms = np.array(
            rows(f"SELECT contact, {numbers}, minimum_order, small_order_fee FROM {listed} ORDER BY sku")
        ).T
        self.contact, (self.case, self.life, self.lead) = terms[0], terms[1:4].astype(int)
        self.cost, self.holding, self.shortage, self.leftover, self.minimum, self.fee = terms[4:].astype(float)
        recent = f"pantry.weekly WHERE week >= '{self.weeks[self.past - LOOKING_BACK]}'"
        (self.received,) = self.grids("units_received", recent)
        orders = """(SELECT o.*, r.cases AS sent, coalesce((r.week - o.week) / 7, -1) AS took
            FROM pantry.purchase_orders o LEFT JOIN pantry.receipts r
            ON (order_week, r.store_code, r.sku) = (o.week, o.store_code, o.sku)) orders"""
        self.ordered, self.sent, self.took = self.grids("cases, coalesce(sent, 0), took", orders)


def arrivals(desk: Desk) -> Array:
    """The week in which each product's order of each week is due, by the mail. A void order is never due."""
    weeks = np.arange(len(desk.weeks))
    due, void = weeks + desk.lead[:, None], np.zeros(desk.shape[1:], bool)
    for message in desk.mail:
        theirs = np.array([each in message.sender for each in desk.contact])
        if theirs.any() and re.search("cannot accept|will be void", message.text):
            void[theirs, desk.week(message.days[0]) : desk.week(message.days[1]) + 1] = True
        elif theirs.any() and re.search("to reach your stores|lead time is", message.text):
            due[theirs, desk.week(message.days[0]) :] += 1
    return np.where(void, 999, due)


def cost_curves(desk: Desk, alike: Array, mean: Array, due: Array) -> Array:
    """What each number of cases is expected to cost, by store and product, for one supplier. It simulates the weeks."""
    dice, now, ahead = np.random.RandomState(0), desk.past, np.arange(desk.past, len(desk.weeks))
    ordered, took, case, life = desk.ordered[:, alike], desk.took[:, alike], desk.case[alike], desk.life[alike]
    settled = took > 0
    late = (took + np.arange(len(due)) > due)[settled].mean()
    short = (desk.sent[:, alike] < ordered)[settled].mean()
    shape = PATHS, len(mean), len(alike)
    level = np.exp(dice.normal(0, 0.08, (*shape, 1)))
    lost = dice.poisson(mean[:, alike, now:] * level * dice.gamma(SHAPE * 0.8, 1 / SHAPE / 0.8, (*shape, len(ahead))))

    def selling(comes: Array | int) -> Array:
        first = np.asarray(comes)[..., None]
        return np.asarray((ahead >= first) & (ahead < first + life[:, None]))

    # The stock on hand is what came last. It sells first, and then what is on order.
    batches: list[tuple[Array, Array | int]] = []
    unplaced = desk.closing[:, alike, now - 1]
    for week in range(now - 1, now - LOOKING_BACK - 1, -1):
        units = unplaced if week == now - LOOKING_BACK else np.minimum(unplaced, desk.received[:, alike, week])
        batches.insert(0, (units, week))
        unplaced = unplaced - units
    for week in range(now - LOOKING_BACK - 1, now):
        units = ordered[..., week] * (took[..., week] < 0) * case * np.where(dice.rand(*shape) < short, 0.35, 1)
        batches.append((units, np.maximum(due[week] + (dice.rand(*shape) < late), now)))
    for units, comes in batches:
        lost = lost - np.diff(np.minimum((lost * selling(comes)).cumsum(-1), units[..., None]), prepend=0)

    comes = due[now] + (dice.rand(*shape) < late)
    relief = due[now + 1 :].min(initial=999) + (dice.rand(*shape) < late) + (dice.rand(*shape) < short * 0.6)
    on_sale = selling(comes)
    taken, needed = (lost * on_sale).cumsum(-1), (lost * on_sale * (ahead < relief[..., None])).sum(-1)
    unsold = np.where(comes + life <= len(desk.weeks), desk.cost[alike], desk.leftover[alike]) * on_sale.any(-1)
    curves = []
    for cases in range(int((np.quantile(needed, 0.99, 0) / case).max()) + 3):
        left = ((cases * case)[:, None] - taken).clip(0)
        spent = desk.holding[alike] * (left * on_sale).sum(-1) + unsold * left[..., -1]
        curves.append((spent - desk.shortage[alike] * np.minimum(cases * case, needed)).mean(0))
    return np.stack(curves, -1)


def with_the_minimum(curves: Array, value: Array, minimum: float, fee: float) -> Array:
    """One store's order. A small one is dropped, filled up or charged for, whichever costs least."""
    each, best = np.arange(len(curves)), curves.argmin(1)
    steps, filled = np.diff(curves, append=np.inf), best.copy()
    while filled @ value < minimum and np.isfinite((extra := steps[each, filled] / value).min()):
        filled[extra.argmin()] += 1
    choices = np.array([0 * best, best, filled])
    return np.asarray(choices[np.argmin([curves[each, n].sum() + fee * (0 < n @ value < minimum) for n in choices])])


def with_crowds(desk: Desk, forecast: Array) -> Array:
    """Each department's forecast is scaled by a regression of its past errors on each kind of local event."""
    crowds, scaled = np.moveaxis(desk.crowds, 0, -1), forecast.copy()
    for alike in (desk.department == each for each in np.unique(desk.department)):
        sold, expected = desk.sold[:, alike].sum(1), forecast[:, alike].sum(1)
        pull = np.linalg.lstsq(crowds[sold > 0], np.log(sold[sold > 0] / expected[sold > 0]))[0]
        scaled[:, alike] *= np.exp(crowds @ pull)[:, None]
    return scaled


def up_to_a_safety_stock(desk: Desk) -> Array:
    """The textbook's rule, which covers the weeks until the next order can come."""
    now, due, ahead = desk.past, arrivals(desk), np.arange(desk.past, len(desk.weeks))
    forecast = with_crowds(desk, by_least_squares(desk))
    mean = forecast[..., now:] * (ahead < due[:, now + 1 :].min(-1, keepdims=True, initial=999))
    safety = np.where(desk.life < 99, 1.5, 2.5) * np.sqrt((mean + (0.25 * mean) ** 2).sum(-1))
    position = desk.closing[..., now - 1] + (desk.ordered * (desk.took < 0)).sum(-1) * desk.case
    meanwhile = (mean * (ahead < due[:, now, None])).sum(-1)
    lacking = mean.sum(-1) + safety - np.maximum(position, meanwhile)
    return np.asarray((lacking / desk.case).round().clip(0) * (due[:, now] < len(desk.weeks)))


def cases_to_order(method: str, desk: Desk) -> Array:
    now = desk.past
    if method == "naive":
        return np.asarray(np.floor(desk.sold[..., now - 1] / desk.case + 0.5))
    if method == "ordinary":
        return up_to_a_safety_stock(desk)
    mean, due, orders = expected_demand(desk, rounds=4), arrivals(desk), np.zeros(desk.shape[:2])
    for alike in (np.flatnonzero(desk.contact == each) for each in np.unique(desk.contact)):
        terms = (desk.cost * desk.case)[alike], desk.minimum[alike[0]], desk.fee[alike[0]]
        orders[:, alike] = [with_the_minimum(each, *terms) for each in cost_curves(desk, alike, mean, due[alike[0]])]
    return orders


if __name__ == "__main__":
    known = Desk()
    lines = (
        f"{known.stores[store]},{known.skus[product]},{cases:.0f}\n"
        for (store, product), cases in np.ndenumerate(cases_to_order(sys.argv[1], known))
    )
    releasing = f"CALL pantry.release_orders('{known.weeks[known.past]}')"
    psql("COPY pantry.draft_orders FROM STDIN CSV", releasing, data="".join(lines))
