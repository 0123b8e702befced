"""A cold reset against the application's own start, and a warm one and one with no screen against a cold one."""

import itertools
import time
from collections.abc import Iterator

from spiderdesk.bench.figures import Figure, share, timed
from spiderdesk.bench.scenes import SCENES, Scene
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import BareDesktop
from spiderdesk.episodes import Episode, Pool

_CALC = "calc/monthly-totals"
_SLOW_SHARE = 3
_POLL_SECONDS = 0.02


def measure(samples: int) -> Iterator[Figure]:
    count = max(3, samples // _SLOW_SHARE)
    for scene in SCENES:
        content = scene.content()
        cold, own = zip(*((_cold(scene, content), _own_start(scene, content)) for _ in range(count)), strict=True)
        yield share(f"Cold reset against the application's own start, {scene.name}", cold, own, 1.3)
    rounds = [(_cold_episode(seed), _cold_episode(seed, "shell"), _warm_episode(seed)) for seed in range(count)]
    cold, shell, warm = zip(*rounds, strict=True)
    yield share("A reset in the shell track with no server, against Calc's", shell, cold, 0.25)
    yield share("A reset from the pool against a cold one, Calc", warm, cold, 0.02)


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


def _cold_episode(seed: int, track: str | None = None) -> float:
    started = time.perf_counter()
    with Episode(_CALC, seed=seed, track=track) as episode:
        episode.observe()
        return time.perf_counter() - started


def _warm_episode(seed: int) -> float:
    """To the first observation. Meanwhile the pool begins the next episode, as it would in use."""
    with Pool(itertools.repeat((_CALC, seed))) as pool:
        while not pool.ready:
            time.sleep(_POLL_SECONDS)
        started = time.perf_counter()
        with next(pool) as episode:
            episode.observe()
            return time.perf_counter() - started
