"""Judges the refunds' scores by their average precision."""

from collections.abc import Collection, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, graded, judged, quality_of
from spiderdesk.suite.case import number, rows_by_key
from spiderdesk.suite.case.fraud.desk import Desk


def average_precision(scores: Mapping[str, float], frauds: Collection[str]) -> float:
    """Refunds with one score are taken together, so the order of the rows plays no part."""
    total, seen, caught = 0.0, 0, 0
    for _, group in groupby(sorted(scores, key=lambda key: -scores[key]), scores.__getitem__):
        hits = [key in frauds for key in group]
        seen, caught = seen + len(hits), caught + sum(hits)
        total += sum(hits) * caught / seen
    return total / len(frauds)


def expectation(desk: Desk, bar: float) -> dict[str, Any]:
    frauds = {str(key): each.pattern or "no trace" for key, each in desk.refunds.items() if each.is_fraud}
    amounts = {str(key): each.cents for key, each in desk.refunds.items()}
    naive = max(average_precision(amounts, frauds), len(frauds) / len(amounts))
    return {"naive": naive, "bar": bar, "refunds": list(amounts), "frauds": frauds}


@judged
def compare_scores(path: Path, expected: Mapping[str, Any]) -> Comparison:
    frauds, naive = expected["frauds"], expected["naive"]
    rows = rows_by_key(path, expected["refunds"], "refund")
    scores = {key: number(score, f"the score of {key}") for key, (score,) in rows.items()}
    found = average_precision(scores, frauds)
    ranked = enumerate(sorted(scores, key=lambda key: -scores[key]), 1)
    misses = (
        f"{key}: {f'fraud ({frauds[key]})' if key in frauds else 'honest'}, in place {place:,}"
        for place, key in ranked
        if (key in frauds) != (place <= len(frauds))
    )
    said = f"an average precision of {found:.3f}, against the naive {naive:.3f}"
    return graded(quality_of(1 - found, 1 - naive), expected["bar"], said, misses)
