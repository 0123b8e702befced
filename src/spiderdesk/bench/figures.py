"""A measured figure, its target, and whether it meets it."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    ours: str
    against: str
    result: str
    target: str
    met: bool | None
    """None if there was nothing to judge it against."""
    profile: str = ""
    """What ours is made of."""


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speed_up(name: str, ours: Sequence[float], baseline: Sequence[float], target: float | None) -> Figure:
    """Our median against the baseline's best."""
    ratio = min(baseline) / statistics.median(ours)
    verdict = (f"{target:g}×", ratio >= target) if target else ("", None)
    return Figure(name, spread(ours), milliseconds(min(baseline)), f"{ratio:.1f}×", *verdict)


def share(name: str, ours: Sequence[float], whole: Sequence[float], most: float) -> Figure:
    """By the medians."""
    ratio = statistics.median(ours) / statistics.median(whole)
    return Figure(name, spread(ours), spread(whole), f"{ratio:.1%}", f"under {most:.0%}", ratio < most)


def spread(seconds: Sequence[float]) -> str:
    """p50 / p95, in milliseconds."""
    percentiles = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"{milliseconds(percentiles[9]).removesuffix(' ms')} / {milliseconds(percentiles[18])}"


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.01)}f} ms"
