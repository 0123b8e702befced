"""What an episode pays for each of the applications that are servers with a page in the browser."""

import statistics
import time
from collections.abc import Iterator

from spiderdesk.bench.figures import Figure, spread
from spiderdesk.bench.memory import guests_mb
from spiderdesk.desktop.app import memory_mb_for
from spiderdesk.episodes import Episode

# Each has a project to load, and no past runs to make.
_TASKS = {"Dagster": "dagster/configure-run", "Airflow": "airflow/trigger-extract", "Superset": "superset/stacked-bar"}
_MEASURE = "jupyter/rerun-report"
_SLOW_SHARE = 3


def measure(samples: int) -> Iterator[Figure]:
    count = max(2, samples // _SLOW_SHARE)
    rounds = [{task: _reset(task, seed) for task in (_MEASURE, *_TASKS.values())} for seed in range(count)]
    jupyter = [each[_MEASURE][0] for each in rounds]
    for name, task in _TASKS.items():
        seconds, sizes, reserved = zip(*(each[task] for each in rounds), strict=True)
        ratio, size = statistics.median(seconds) / statistics.median(jupyter), statistics.median(sizes)
        times, result = (spread(seconds), spread(jupyter)), f"{ratio:.2f}×, {size:.0f} MB"
        title = f"Cold reset against JupyterLab's, and memory (PSS), {name}"
        yield Figure(title, *times, result, f"under {reserved[0]} MB", size < reserved[0])


def _reset(task: str, seed: int) -> tuple[float, float, int]:
    """The seconds to the first observation, the memory then, and the memory that a run sets aside."""
    started = time.perf_counter()
    with Episode(task, seed=seed) as episode:
        episode.observe()
        return time.perf_counter() - started, guests_mb(), memory_mb_for(episode.task.apps)
