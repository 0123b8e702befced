"""Judges a forecast against the demand that the generator expects."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from spiderdesk.checks import Comparison, graded, judged, quality_of
from spiderdesk.suite.case import number, rows_by_key
from spiderdesk.suite.case._demand.market import OWN_DRIFT, OWN_SPREAD, PAST, Array, Market

NAIVE_WEEKS = 8


def keyed(market: Market, forecast: Array) -> dict[str, float]:
    keys = (f"{store} {sku} {week}" for store, sku in market.series() for week in market.weeks[PAST:])
    values = np.broadcast_to(forecast, (*market.shape[:2], market.extent.ahead)).round(3)
    return dict(zip(keys, values.ravel().tolist(), strict=True))


def truth(market: Market) -> Array:
    """What drifts is expected to stay where it was last week."""
    return np.asarray(market.planned[..., PAST:] * (market.fashion * market.own)[..., PAST - 1, None])


def oracle(market: Market) -> Array:
    """It is told every effect, and the demand that stock-outs hid. A Kalman filter finds each series' own level."""
    told = market.planned * market.fashion * market.traffic
    level, variance = np.zeros(market.shape[:2]), np.full(market.shape[:2], OWN_SPREAD**2)
    for week in range(PAST):
        mean = told[..., week] * np.exp(level)
        scale = 1 + mean * market.extent.noise**2
        variance = 1 / (1 / (variance + OWN_DRIFT**2) + mean / scale)
        level += variance * (market.demand[..., week] - mean) / scale
    return np.asarray(market.planned[..., PAST:] * (market.fashion[:, PAST - 1] * np.exp(level))[..., None])


def error_of(forecast: Mapping[str, float], demand: Mapping[str, float]) -> float:
    return sum(abs(forecast[key] - units) for key, units in demand.items()) / sum(demand.values())


def expectation(market: Market, sold: Array, bar: float) -> dict[str, Any]:
    demand = keyed(market, truth(market))
    methods = {"naive": sold[..., -NAIVE_WEEKS:].mean(-1, keepdims=True), "least": oracle(market)}
    # Rounded down, so that the naive method itself earns exactly nothing.
    errors = {name: int(1e6 * error_of(keyed(market, each), demand)) / 1e6 for name, each in methods.items()}
    return {**errors, "bar": bar, "demand": demand}


@judged
def compare_forecast(path: Path, expected: Mapping[str, Any]) -> Comparison:
    demand, naive, least = expected["demand"], expected["naive"], expected["least"]
    rows = rows_by_key(path, demand, "store, product and week", width=3)
    found = {key: number(units, key) for key, (units,) in rows.items()}
    error = error_of(found, demand)
    worst = sorted(demand, key=lambda key: -abs(found[key] - demand[key]))
    misses = (f"{key}: {found[key]:.4g} for {demand[key]:.4g}" for key in worst if abs(found[key] - demand[key]) >= 0.5)
    said = f"an error of {error:.3g}, against the naive {naive:.3g} and the floor of {least:.3g}"
    return graded(quality_of(error, naive, least), expected["bar"], said, misses)
