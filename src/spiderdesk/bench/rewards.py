"""What a dense reward adds to a step that changed nothing."""

import itertools
import statistics
from collections.abc import Iterator
from functools import partial

from spiderdesk.bench.figures import Figure, spread, timed
from spiderdesk.bench.scenes import JUPYTER
from spiderdesk.episodes import Episode

# Its checks rerun the notebook in another sandbox.
_TASK = "jupyter/rerun-report"
_MOST = 1.2


def measure(samples: int) -> Iterator[Figure]:
    with Episode(_TASK, max_steps=None) as episode:
        # The first verdict has no earlier one to stand on.
        episode.check()
        times: dict[bool, list[float]] = {False: [], True: []}
        # In this order, each kind of step clicks each of the two places as often.
        for rewarded in itertools.islice(itertools.cycle((False, True, True, False)), 2 * samples):
            times[rewarded].append(timed(partial(_step, episode, rewarded)))
    plain, dense = times[False], times[True]
    ratio = statistics.median(dense) / statistics.median(plain)
    name = "A step that changed nothing, with a dense reward against without, JupyterLab"
    yield Figure(name, spread(dense), spread(plain), f"{ratio:.2f}×", f"{_MOST}×", ratio <= _MOST)


def _step(episode: Episode, dense: bool) -> None:
    episode.step(JUPYTER.click(episode.turns))
    if dense:
        episode.check()
