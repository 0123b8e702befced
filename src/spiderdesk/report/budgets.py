"""How much a run would have achieved if each episode had been stopped at a budget. The agent knew of none."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from spiderdesk.report import statistics
from spiderdesk.runs.folder import EpisodeResult

_ROUND_NUMBERS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,))
"""The first that gives few enough budgets is used. Round ones let two runs' tables be read side by side."""
_MOST_BUDGETS = 8


def _actions(result: EpisodeResult) -> int | None:
    return None if result.gui_actions is None else result.gui_actions + (result.code_actions or 0)


MEASURES: dict[str, Callable[[EpisodeResult], float | None]] = {
    "turns": lambda result: result.turns,
    "actions": _actions,
    "tokens": lambda result: result.input_tokens + result.output_tokens,
    "cost": lambda result: result.cost,
}


class Earned(NamedTuple):
    cluster: Hashable
    result: EpisodeResult
    quality: float | None


def by_budget(episodes: Sequence[Earned]) -> dict[str, list[dict[str, Any]]]:
    """A measure is left out if nothing was spent of it, or if it is not known for an episode that earned something."""
    curves = {}
    for name, measure in MEASURES.items():
        spent = [measure(each.result) for each in episodes if each.result.status == "passed" or each.quality]
        if None not in spent and (amounts := [each for each in spent if each]):
            budgets = _budgets(min(amounts), max(amounts), whole=name != "cost")
            curves[name] = [_within(budget, episodes, measure) for budget in budgets]
    return curves


def _budgets(least: float, most: float, whole: bool) -> list[float]:
    """From the first that is enough for some episode to the first that is enough for all."""
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(most)) + 2)
    for numbers in _ROUND_NUMBERS:
        every = [float(f"{number}e{power}") for power in powers for number in numbers]
        enough = [int(each) if whole else each for each in every if each >= least and not (whole and each % 1)]
        budgets = enough[: sum(each < most for each in enough) + 1]
        if len(budgets) <= _MOST_BUDGETS:
            break
    return budgets


def _within(
    budget: float, episodes: Sequence[Earned], measure: Callable[[EpisodeResult], float | None]
) -> dict[str, Any]:
    fits = [(each, (measure(each.result) or 0) <= budget) for each in episodes]
    rate = statistics.rate((each.cluster, fit and each.result.status == "passed") for each, fit in fits)
    qualities = [each.quality * fit for each, fit in fits if each.quality is not None]
    return {
        "budget": budget,
        "passed": rate.passed,
        "success_rate": rate.value,
        "interval": [rate.low, rate.high],
        "quality": sum(qualities) / len(qualities) if qualities else None,
    }
