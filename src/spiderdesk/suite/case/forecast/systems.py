"""The Pantry's schema in the warehouse."""

import numpy as np

from spiderdesk.suite.case import filled
from spiderdesk.suite.case._demand import tables
from spiderdesk.suite.case._demand.market import PAST, Market
from spiderdesk.suite.case.forecast.history import History

REBASING = "When a week closes, the planning tool rebases its figure on what was sold, and the earlier one is not kept."


def script(market: Market, history: History) -> str:
    series = market.series()
    figures = np.stack([history.plan[..., :PAST], history.received, history.sold, history.closing], -1)
    past = figures.reshape(len(series), PAST, -1).swapaxes(0, 1).tolist()
    coming = [
        [(units, "", "", "") for units in week] for week in history.plan.reshape(len(series), -1).T[PAST:].tolist()
    ]
    weekly = (
        (week, *key, *values)
        for week, rows in zip(map(str, market.weeks), past + coming, strict=True)
        for key, values in zip(series, rows, strict=True)
    )
    weather = (
        (store.store_code, week, market.temperature[at, n], market.normal[at, n], n >= PAST)
        for n, week in enumerate(market.weeks)
        for at, store in enumerate(market.stores)
    )
    counts = "plan_units integer, units_received integer, units_sold integer, closing_stock integer"
    degrees = "mean_temp_f numeric(4, 1), normal_temp_f numeric(4, 1), is_outlook boolean"
    return f"""
        {tables.shared(market)}
        {filled("pantry.weekly", f"week date, store_code text, sku text, {counts}", weekly)}
        {filled("pantry.weather", f"store_code text, week date, {degrees}", weather)}
        COMMENT ON TABLE pantry.weekly IS 'A week that has not closed has only its plan. See the columns'' comments.';
        COMMENT ON COLUMN pantry.weekly.plan_units IS 'Buying''s working plan. {REBASING}';
        COMMENT ON COLUMN pantry.weekly.units_received IS 'Deliveries come on Monday, before the counter opens.';
        COMMENT ON COLUMN pantry.weekly.closing_stock IS 'Units on hand on Sunday night.';
        COMMENT ON TABLE pantry.weather IS 'As measured, and for the coming weeks the weather service''s outlook.';
    """
