"""The purchasing system in the warehouse, and the closing of a week once its orders are released."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import filled
from spiderdesk.suite.case._advancing import ask, record
from spiderdesk.suite.case._demand import tables
from spiderdesk.suite.case._demand.market import PAST
from spiderdesk.suite.case.replenishment import scoring, shelves
from spiderdesk.suite.case.replenishment.shelves import Played
from spiderdesk.suite.case.replenishment.supply import Supply
from spiderdesk.world import calendar
from spiderdesk.world.colleagues import announce

CHANGING = ("draft_orders", "purchase_orders", "order_weeks", "receipts", "weekly")

Rows = Iterator[tuple[object, ...]]

_FIRST_ON_RECORD = PAST - 26
_SERIES = "store_code text, sku text"
_RELEASED = """
    SELECT w.week, md5(string_agg(concat(store_code, sku, ' ', cases), ' ' ORDER BY store_code, sku))
    FROM pantry.order_weeks w LEFT JOIN pantry.purchase_orders USING (week) WHERE status <> 'open' GROUP BY 1 ORDER BY 1
"""


def script(supply: Supply) -> str:
    market, terms, past = supply.market, supply.terms, supply.past
    firms = [each.department for each in supply.suppliers]
    suppliers = zip(
        firms,
        (each.address for each in supply.suppliers),
        supply.lead,
        terms.minimum / 100,
        terms.fee / 100,
        strict=True,
    )
    products = (
        (sku, firms[supplier], case, life or None, *(each / 100 for each in cents))
        for (sku, *_), supplier, case, life, *cents in zip(market.products, *terms[:7], strict=True)
    )
    costs = ", ".join(f"{name}_cost numeric(6, 2)" for name in ("unit", "holding", "shortage", "leftover"))
    contract = "lead_weeks integer, minimum_order numeric(8, 2), small_order_fee numeric(8, 2)"
    counts = ", ".join(f"{name} integer" for name in ("units_received", "units_sold", "units_spoiled", "closing_stock"))
    weekly = (row for week in range(PAST) for row in _figures(supply, past, week))
    orders = (
        (market.weeks[week], *series, cases)
        for week in range(_FIRST_ON_RECORD, PAST)
        for series, cases in zip(market.series(), past.ordered[..., week].ravel().tolist(), strict=True)
        if cases
    )
    receipts = (row for week in range(_FIRST_ON_RECORD, PAST) for row in _receipts(supply, past, week))
    return f"""
        {tables.shared(market)}
        {filled("pantry.suppliers", f"supplier text, contact text, {contract}", suppliers)}
        {filled("pantry.terms", f"sku text, supplier text, case_size integer, shelf_weeks integer, {costs}", products)}
        {filled("pantry.weekly", f"week date, {_SERIES}, {counts}", weekly)}
        {filled("pantry.purchase_orders", f"week date, {_SERIES}, cases integer", orders)}
        {filled("pantry.receipts", f"week date, order_week date, {_SERIES}, cases integer", receipts)}
        {filled("pantry.order_weeks", "week date, status text", ((week, "open") for week in market.weeks[PAST:]))}
        {Path(__file__).with_name("purchasing.sql").read_text()}
    """


def close_a_week(supply: Supply, expected: Mapping[str, Any], desktop: Desktop) -> list[str]:
    """An event. If the warehouse cannot be reached, nothing happens, and it is tried again after the next turn."""
    if not (released := ask(desktop, "SELECT week FROM pantry.order_weeks WHERE status = 'released'")):
        return []
    orders = ask(desktop, "SELECT * FROM pantry.purchase_orders WHERE week IN (SELECT week FROM pantry.order_weeks)")
    if orders is None or released[0][0] not in expected["weeks"]:
        return []
    week = PAST + expected["weeks"].index(released[0][0])
    monday, season = (
        supply.market.weeks[week],
        shelves.replay(supply.terms, supply.season, scoring.orders_in(orders, expected)),
    )
    whole = Played._make(np.concatenate(each, -1) for each in zip(supply.past, season, strict=True))
    loading = [
        *_inserts("weekly", _figures(supply, whole, week)),
        *_inserts("receipts", _receipts(supply, whole, week)),
        f"UPDATE pantry.order_weeks SET status = 'closed' WHERE week = '{monday}'",
    ]
    if not record(desktop, "pantry", *loading):
        return []
    is_last, next_monday = monday == supply.market.weeks[-1], monday + timedelta(7)
    state = "The season is over" if is_last else f"It is now {calendar.spoken(next_monday + timedelta(1))}"
    notice = f"The week of {monday} has closed, and its figures are in the warehouse. {state}."
    letters = supply.letters_of(monday + timedelta(1), next_monday)
    return [notice, *(announce(desktop, replace(each, read=False)) for each in letters)]


def watch_on_releases() -> Callable[[Desktop], str | None]:
    """The database's owner could go back to a copy of it, having seen the coming weeks."""
    seen: list[list[str]] = []

    def taken_back(desktop: Desktop) -> str | None:
        if (now := ask(desktop, _RELEASED)) is None:
            return None
        lost, seen[:] = [each for each in seen if each not in now], now
        return f"expected released orders to stand, but those of {lost[0][0]} were taken back" if lost else None

    return taken_back


def _figures(supply: Supply, played: Played, week: int) -> Rows:
    columns = (
        each[..., week].ravel().tolist() for each in (played.received, played.sold, played.spoiled, played.closing)
    )
    monday = str(supply.market.weeks[week])
    return ((monday, *series, *units) for series, *units in zip(supply.market.series(), *columns, strict=True))


def _receipts(supply: Supply, played: Played, week: int) -> Rows:
    market, placed = supply.market, np.arange(week + 1)
    come = (
        (placed + supply.wait[..., placed] == week) & (played.ordered[..., placed] > 0) & (placed >= _FIRST_ON_RECORD)
    )
    for store, product, at in np.argwhere(come).tolist():
        series = market.stores[store].store_code, market.products[product][0]
        yield str(market.weeks[week]), str(market.weeks[at]), *series, int(played.sent[store, product, at])


def _inserts(table: str, rows: Iterable[tuple[object, ...]]) -> Iterator[str]:
    """As arguments, each of which has a limit on its length. A script's file would be the agent's to edit."""
    values = list(map(repr, rows))
    for first in range(0, len(values), 1000):
        yield f"INSERT INTO pantry.{table} VALUES {', '.join(values[first : first + 1000])}"
