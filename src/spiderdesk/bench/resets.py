"""A cold reset against the application's own start, and a warm one against a cold one."""

import itertools
import time
from collections.abc import Iterator

from spiderdesk.bench.figures import Figure, share, timed
from spiderdesk.bench.scenes import SCENES, Scene
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import BareDesktop
from spiderdesk.episodes import Episode, Pool

_TASKS = {"Calc": "calc/monthly-totals", "JupyterLab": "jupyter/rerun-report"}
_SLOW_SHARE = 3
_POLL_SECONDS = 0.02


def measure(samples: int) -> Iterator[Figure]:
    count = max(3, samples // _SLOW_SHARE)
    for scene in SCENES:
        content = scene.content()
        cold, own = zip(*((_cold(scene, content), _own_start(scene, content)) for _ in range(count)), strict=True)
        yield share(f"Cold reset against the application's own start, {scene.name}", cold, own, 1.3)
    for name, task in _TASKS.items():
        cold, warm = zip(
            *((_cold_episode(task, seed), _warm_episode(task, seed)) for seed in range(count)), strict=True
        )
        yield share(f"Reset from the warm pool against cold, {name}", warm, cold, 0.05)


def _cold(scene: Scene, content: bytes) -> float:
    started = time.perf_counter()
    with Desktop([scene.app]) as desktop:
        scene.open(desktop, content)
        return time.perf_counter() - started


def _own_start(scene: Scene, content: bytes) -> float:
    """On a desktop that is up and idle, from starting the application's server, if it has one."""
    with BareDesktop([scene.app]) as desktop:
        desktop.apps["panel"].start_on_screen(desktop)
        desktop.observe()
        return timed(lambda: desktop.apps[scene.app].start(desktop)) + timed(lambda: scene.open(desktop, content))


def _cold_episode(task: str, seed: int) -> float:
    started = time.perf_counter()
    with Episode(task, seed=seed) as episode:
        episode.observe()
        return time.perf_counter() - started


def _warm_episode(task: str, seed: int) -> float:
    """To the first observation. Meanwhile the pool begins the next episode, as it would in use."""
    with Pool(itertools.repeat((task, seed))) as pool:
        while not pool.ready:
            time.sleep(_POLL_SECONDS)
        started = time.perf_counter()
        with next(pool) as episode:
            episode.observe()
            return time.perf_counter() - started
