"""Judges the estimated lifts against the true ones, in percentage points."""

import math
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean, median
from typing import Any

from spiderdesk.checks import Comparison, graded, judged, quality_of
from spiderdesk.suite.case import number, rows_by_key
from spiderdesk.suite.case.experiments.trials import Trial, Trials


def truth(trials: Trials) -> dict[str, float]:
    return {key: 100 * each.lift for key, each in trials.tests.items()}


def raw_comparison(trials: Trials, trial: Trial) -> float:
    views, has = trials.views[:, trial.start : trial.end], trials.has(trial)
    return float(100 * (views[has].mean() / views[~has].mean() - 1))


def least_error(trials: Trials, trial: Trial) -> float:
    """That of someone who is told each member's expected views without the change, by the Cramér-Rao bound."""
    means = trials.expected[:, trial.start : trial.end][trials.has(trial)]
    information = (means / (1 + means * trials.size.noise**2)).sum()
    return 100 * (1 + trial.lift) * math.sqrt(2 / math.pi / information)


def error_of(found: Mapping[str, float], lifts: Mapping[str, float]) -> float:
    return sum(abs(found[key] - lift) for key, lift in lifts.items()) / len(lifts)


def expectation(trials: Trials, bar: float) -> dict[str, Any]:
    lifts, raw = truth(trials), {key: raw_comparison(trials, each) for key, each in trials.tests.items()}
    naive = min(error_of(raw, lifts), error_of(dict.fromkeys(lifts, median(lifts.values())), lifts))
    least = fmean(least_error(trials, each) for each in trials.tests.values())
    kinds = {key: ", ".join([each.design, *each.flaws]) for key, each in trials.tests.items()}
    # Rounded down, so that the naive method itself earns exactly nothing.
    return {"naive": int(1e4 * naive) / 1e4, "least": round(least, 4), "bar": bar, "lifts": lifts, "kinds": kinds}


@judged
def compare_lifts(path: Path, expected: Mapping[str, Any]) -> Comparison:
    lifts, naive, least = expected["lifts"], expected["naive"], expected["least"]
    rows = rows_by_key(path, lifts, "test")
    found = {key: number(lift.removesuffix("%"), f"the lift of {key}") for key, (lift,) in rows.items()}
    error = error_of(found, lifts)
    misses = (
        f"{key} ({expected['kinds'][key]}): {found[key]:.3g}% for {lifts[key]:.3g}%"
        for key in sorted(lifts, key=lambda key: -abs(found[key] - lifts[key]))
        if abs(found[key] - lifts[key]) > 4 * least
    )
    said = f"an error of {error:.3g} points, against the naive {naive:.3g} and the floor of {least:.3g}"
    return graded(quality_of(error, naive, least), expected["bar"], said, misses)
