"""Runs in the guest, and reads nothing else: solver.py naive|ordinary|reference WEEKS_AHEAD"""

import sys
from datetime import date

import numpy as np

from spiderdesk.suite.case._demand.model import expected_demand
from spiderdesk.suite.case._demand.reading import Array, Pantry, by_least_squares
from spiderdesk.suite.case._warehouse import psql, rows


def forecast(method: str, pantry: Pantry) -> Array:
    if method == "naive":
        return np.broadcast_to(pantry.sold[..., pantry.past - 8 : pantry.past].mean(-1, keepdims=True), pantry.shape)
    return by_least_squares(pantry) if method == "ordinary" else expected_demand(pantry)


if __name__ == "__main__":
    known = Pantry(int(sys.argv[2]))
    for store, week, degrees in rows("SELECT store_code, week, mean_temp_f - normal_temp_f FROM pantry.weather"):
        known.departure[known.stores.index(store), 0, known.week(date.fromisoformat(week))] = float(degrees)
    lines = (
        f"{known.stores[s]},{known.skus[p]},{known.weeks[known.past + w]},{units:.3f}\n"
        for (s, p, w), units in np.ndenumerate(forecast(sys.argv[1], known)[..., known.past :])
    )
    making = "CREATE TABLE pantry.forecast (store_code text, sku text, week date, units numeric)"
    psql(making, "COPY pantry.forecast FROM STDIN CSV", data="".join(lines))
