"""Judges recovered door counts by their mean absolute error."""

import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, graded, judged, quality_of
from spiderdesk.suite.case import number, rows_by_key

LEAST_ERROR = 0.25
"""In visitors a week: the mean error of rounding to a whole one. It is about a fortieth of a pixel."""


def mean_error(found: Mapping[str, float], truth: Mapping[str, int]) -> float:
    return statistics.mean(abs(found[key] - count) for key, count in truth.items())


@judged
def compare_counts(path: Path, expected: Mapping[str, Any]) -> Comparison:
    truth, naive = expected["counts"], expected["naive"]
    rows = rows_by_key(path, truth, "store and week", width=2)
    found = {key: number(value, key) for key, (value,) in rows.items()}
    error = mean_error(found, truth)
    worst = sorted(truth, key=lambda key: -abs(found[key] - truth[key]))
    wrong = (f"{key}: expected {truth[key]}, found {found[key]:g}" for key in worst if round(found[key]) != truth[key])
    said = f"a mean error of {error:.4g} visitors, against the naive {naive:.4g}"
    return graded(quality_of(error, naive, LEAST_ERROR), expected["bar"], said, wrong)
