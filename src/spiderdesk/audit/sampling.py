"""Which episodes to replay, and what a sample that agrees says about the rest."""

import hashlib
import math
from collections.abc import Sequence

from spiderdesk.runs.folder import EpisodeResult

CONFIDENCE = 0.95
_ONE_FAILED_IN = 5


def has_earned(result: EpisodeResult) -> bool:
    """Whether it raises the run's figures, as a forged episode would."""
    return bool(result.score or result.quality)


def sample_of(results: Sequence[EpisodeResult], size: int | None, draw: str) -> list[EpisodeResult]:
    """Four in five have earned something. None is all. The same `draw` gives the same sample on any machine."""
    shuffled = sorted(results, key=lambda each: hashlib.sha256(f"{draw!a} {each.key}".encode()).digest())
    if size is None:
        return shuffled
    # Retries are in no rate, and many of them would thin the sample out.
    counted = [each for each in shuffled if not each.key.retry]
    earned, others = ([each for each in counted if has_earned(each) is wanted] for wanted in (True, False))
    taken = earned[: size - min(size // _ONE_FAILED_IN, len(others))]
    return taken + others[: size - len(taken)]


def fewest_caught(earned: int, drawn: int) -> int:
    """The fewest forged episodes among `earned` of which a draw of so many has one, with `CONFIDENCE`."""
    all_draws = math.comb(earned, drawn)
    missed = (math.comb(earned - forged, drawn) / all_draws for forged in range(1, earned + 1))
    return next(forged for forged, chance in enumerate(missed, 1) if chance <= 1 - CONFIDENCE + 1e-12)
