"""How often an observation comes before its action's repaint, with more desktops than cores."""

import io
import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from spiderdesk.actions import Wait
from spiderdesk.bench.figures import Figure
from spiderdesk.bench.scenes import SCENES, Scene
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.runs.workers import in_parallel

_DESKTOPS, _CORES = 4, 2
_STEPS_A_SAMPLE = 25
_LATER_SECONDS = 1
# What may still change: a toolbar catching up, or a scroll bar fading.
_STRAGGLING_SHARE = 0.1


class Look(NamedTuple):
    stale: bool
    settled: bool


def measure(samples: int) -> Iterator[Figure]:
    cores = os.sched_getaffinity(0)
    # Threads and sandboxes inherit this.
    os.sched_setaffinity(0, sorted(cores)[:_CORES])
    try:
        scenes = [SCENES[number % len(SCENES)] for number in range(_DESKTOPS)]
        counts = list(in_parallel(lambda scene: _count(scene, samples * _STEPS_A_SAMPLE), scenes, _DESKTOPS))
    finally:
        os.sched_setaffinity(0, cores)
    seen = sum(counts, Counter[Look]())
    wrong, unsettled = seen[Look(stale=True, settled=True)], sum(n for look, n in seen.items() if not look.settled)
    name = f"Stale observations, {_DESKTOPS} desktops on {min(_CORES, len(cores))} cores"
    steps = f"{seen.total():,} steps, {unsettled} marked as unsettled"
    yield Figure(name, steps, "", f"{wrong} not marked", "none", not wrong)


def is_stale(before: Observation, seen: Observation, later: Observation) -> bool:
    """Whether `seen` lacks over a tenth of the change from `before` to `later`, in its pixels or its elements."""
    first, shown, last = (np.asarray(Image.open(io.BytesIO(each.screenshot))) for each in (before, seen, later))
    repainted = (first != last).any(axis=2)
    unpainted = repainted & (shown != last).any(axis=2)
    arrived = set(later.elements) - set(before.elements)
    unlisted = arrived - set(seen.elements)
    return bool(unpainted.sum() > _STRAGGLING_SHARE * repainted.sum()) or len(unlisted) > _STRAGGLING_SHARE * len(
        arrived
    )


def _count(scene: Scene, steps: int) -> Counter[Look]:
    looks = Counter[Look]()
    with Desktop([scene.app]) as desktop:
        scene.open(desktop)
        desktop.act(Wait(_LATER_SECONDS))
        before = desktop.observe()
        for step in range(steps):
            desktop.act(scene.click(step // 2) if step % 2 else scene.scroll(step // 2))
            seen = desktop.observe()
            desktop.act(Wait(_LATER_SECONDS))
            later = desktop.observe()
            looks[Look(is_stale(before, seen, later), seen.settled)] += 1
            before = later
    return looks
