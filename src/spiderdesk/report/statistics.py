"""Rates and paired differences, where the episodes of one template are related. docs/reports.md gives the methods."""

import functools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from spiderdesk.errors import UsageError

_Z = 1.959963984540054
_FEW_CHANGED = 2
"""So few templates say nothing of how much the changes vary."""
_Key = TypeVar("_Key", bound=tuple[Hashable, ...])


@dataclass(frozen=True)
class Rate:
    """`low` and `high` bound the 95% interval. With no episodes the value is 0 and the interval is 0 to 1."""

    value: float
    low: float
    high: float
    passed: int
    total: int
    clusters: int


@dataclass(frozen=True)
class Difference:
    """The second set's rate less the first's, with its 95% interval, which excludes 0 just when `p_value` < 0.05."""

    value: float
    low: float
    high: float
    p_value: float
    pairs: int
    clusters: int
    gained: int
    lost: int


def rate(outcomes: Iterable[tuple[Hashable, bool]]) -> Rate:
    """Takes (template, passed) for each episode."""
    listed = list(outcomes)
    passed, clusters = sum(bool(outcome) for _, outcome in listed), len({cluster for cluster, _ in listed})
    return Rate(*mean_share(listed), passed, len(listed), clusters)


def mean_share(shares: Iterable[tuple[Hashable, float]]) -> tuple[float, float, float]:
    """The mean of (template, a number from 0 to 1), then Wilson's 95% interval on their effective number."""
    clusters = _grouped(shares)
    total = sum(map(len, clusters))
    if not total:
        return 0.0, 0.0, 1.0
    value = sum(map(sum, clusters)) / total
    # What the episodes are worth if each template's always agree, and so the least that they can be worth.
    effective = total**2 / sum(len(cluster) ** 2 for cluster in clusters)
    # Only templates with the rarer outcome show how far episodes agree. Counting all would flatter low rates.
    freedom = min(sum(max(each) > 0 for each in clusters), sum(min(each) < 1 for each in clusters)) - 1
    if freedom > 0:
        variance = _clustered_variance(clusters)
        measured = min(total, value * (1 - value) / variance) if variance else total
        effective = max(effective, measured * (_Z / _t_critical(freedom)) ** 2)
    pull = _Z**2 / effective
    middle = (value + pull / 2) / (1 + pull)
    half = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return value, (middle - half if value > 0 else 0.0), (middle + half if value < 1 else 1.0)


def paired_difference(first: Mapping[_Key, bool], second: Mapping[_Key, bool]) -> Difference:
    """Each set says whether an episode passed, by its key. Keys that only one set has are left out.

    A key's first item is its template, as in an `EpisodeKey`.
    """
    changes = [(key[0], second[key] - first[key]) for key in first if key in second]
    clusters = _grouped(changes)
    pairs, gained, lost = len(changes), sum(c > 0 for _, c in changes), sum(c < 0 for _, c in changes)
    value = (gained - lost) / pairs if pairs else 0.0
    if len(clusters) < 2:
        return Difference(value, -1.0, 1.0, 1.0, pairs, len(clusters), gained, lost)
    if (changed := sum(map(any, clusters))) <= _FEW_CHANGED:
        error, freedom = math.sqrt(_variance_with_two_flips(clusters)), len(clusters) - 1
    else:
        # Templates that happen to agree would give no width at all, so Bonett and Price's variance is the floor.
        floor = (gained + lost + 2 - (gained - lost) ** 2 / (pairs + 2)) / (pairs + 2) ** 2
        error = math.sqrt(max(_clustered_variance(clusters), floor))
        # Likewise, only templates that changed show how much they vary. The floor's two added flips count as two.
        freedom = min(len(clusters), changed + 2) - 1
    half = _t_critical(freedom) * error
    low, high = max(-1.0, value - half), min(1.0, value + half)
    return Difference(value, low, high, _t_tails(abs(value) / error, freedom), pairs, len(clusters), gained, lost)


def mean_change(changes: Iterable[tuple[Hashable, float]]) -> tuple[float, float, float, float]:
    """The mean of (family, a change in a share), then its 95% t interval and its p-value."""
    clusters = _grouped(changes)
    value = sum(map(sum, clusters)) / sum(map(len, clusters))
    # Clusters that agree exactly, as when all failed on both sides, say nothing of how others would vary.
    if len(clusters) < 2 or (error := math.sqrt(_clustered_variance(clusters))) < 1e-9:
        return value, -1.0, 1.0, 1.0
    half = _t_critical(freedom := len(clusters) - 1) * error
    return value, max(-1.0, value - half), min(1.0, value + half), _t_tails(abs(value) / error, freedom)


def pass_at_k(attempts: int, passed: int, k: int) -> float:
    """The chance that at least one of k attempts passes, estimated without bias from `passed` of `attempts`."""
    return 1 - pass_all_k(attempts, attempts - passed, k)


def pass_all_k(attempts: int, passed: int, k: int) -> float:
    """pass^k: the chance that all of k attempts pass."""
    if not (1 <= k <= attempts and 0 <= passed <= attempts):
        raise UsageError(f"k and the number passed must be within the {attempts} attempts, and k at least 1")
    return math.comb(passed, k) / math.comb(attempts, k)


def _grouped(values: Iterable[tuple[Hashable, float]]) -> list[list[float]]:
    groups = defaultdict(list)
    for cluster, value in values:
        groups[cluster].append(float(value))
    return list(groups.values())


def _clustered_variance(clusters: Sequence[Sequence[float]]) -> float:
    """Of the mean of all values: the sandwich estimator, with the usual correction for few clusters."""
    total = sum(map(len, clusters))
    mean = sum(map(sum, clusters)) / total
    spread = sum((sum(cluster) - mean * len(cluster)) ** 2 for cluster in clusters)
    return spread / total**2 * len(clusters) / (len(clusters) - 1)


def _variance_with_two_flips(clusters: Sequence[Sequence[float]]) -> float:
    """Bonett and Price's with templates for pairs: as if one more template was wholly gained, and one wholly lost."""
    size = sum(len(cluster) ** 2 for cluster in clusters) / sum(map(len, clusters))
    sums = [*((sum(cluster), float(len(cluster))) for cluster in clusters), (size, size), (-size, size)]
    total = sum(count for _, count in sums)
    mean = sum(change for change, _ in sums) / total
    return sum((change - mean * count) ** 2 for change, count in sums) / total**2


def _t_tails(t: float, freedom: int) -> float:
    """Both tails of Student's t, by the finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    term, series = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    return max(0.0, 1 - (2 / math.pi * (angle + inside) if odd else inside))


@functools.cache
def _t_critical(freedom: int) -> float:
    low, high = _Z, 13.0
    while high - low > 1e-11:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_tails(middle, freedom) > 0.05 else (low, middle)
    return high
