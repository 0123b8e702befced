"""Observing and acting, ours against the baseline's best, with the screen changed before every sample.

A walk of the baseline's slows an application for good. So it gets fresh ones, as many whatever the number of samples.
"""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from spiderdesk.actions import Python, Wait
from spiderdesk.bench import baseline, coverage
from spiderdesk.bench.figures import Figure, milliseconds, speed_up, spread, timed
from spiderdesk.bench.scenes import SCENES, Scene
from spiderdesk.desktop import Desktop
from spiderdesk.protocol import STILL_SECONDS, TIMER_SECONDS

_FRESH_APPLICATIONS = 3
_TRIES = 2
_STEP_TARGET, _ELEMENTS_TARGET, _CLICK_TARGET, _NEAR_THE_FLOOR = 20, 60, 10, 1.3
_REPAINT = (Path(__file__).parent / "repaint.py").read_text()


def measure(samples: int) -> Iterator[Figure]:
    for scene in SCENES:
        ours, theirs = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
        for _ in range(_FRESH_APPLICATIONS):
            with Desktop([scene.app, baseline.NAME]) as desktop:
                _Bout(desktop, scene).time_ours(ours, -(-samples // _FRESH_APPLICATIONS))
            with Desktop([scene.app, baseline.NAME]) as desktop:
                missed = _Bout(desktop, scene).time_theirs(theirs)
        parts = (min(theirs[each]) for each in ("click", "screenshot", "tree"))
        step = speed_up(f"Whole step, {scene.name}", ours["step"], [sum(parts) + baseline.PAUSE_SECONDS], _STEP_TARGET)
        near = near_the_floor(scene.name, ours["step"], ours["repaint"])
        # One target, which either figure meets.
        yield replace(step, target=f"{step.target}, or the next row", met=step.met or near.met)
        yield replace(near, target=f"{near.target}, or the last row", met=step.met or near.met)
        yield speed_up(f"Elements, {scene.name}", ours["tree"], theirs["tree"], _ELEMENTS_TARGET)
        yield missed
        yield speed_up(f"One click, {scene.name}", ours["click"], theirs["click"], _CLICK_TARGET)
        yield speed_up(f"Screenshot as PNG, {scene.name}", ours["screenshot"], theirs["screenshot"], None)


def near_the_floor(scene: str, steps: list[float], repaints: list[float]) -> Figure:
    floor = statistics.median(repaints) + TIMER_SECONDS + STILL_SECONDS
    ratio = statistics.median(steps) / floor
    name = f"The same against the repaint and the settling time, {scene}"
    result, target = f"{ratio:.2f}×", f"{_NEAR_THE_FLOOR}×"
    return Figure(name, spread(steps), milliseconds(floor), result, target, ratio <= _NEAR_THE_FLOOR)


class _Bout:
    def __init__(self, desktop: Desktop, scene: Scene) -> None:
        self._desktop, self._scene = desktop, scene
        self._changes, self._clicks = itertools.count(), itertools.count()
        scene.open(desktop)
        desktop.act(Wait(1))

    def time_ours(self, times: dict[str, list[float]], samples: int) -> None:
        """The first sample of each warms it up, and is left out."""
        works: dict[str, Callable[[], float]] = {
            "step": lambda: timed(self._step),
            "tree": lambda: timed(lambda: self._desktop.observe(screenshot=False)),
            "click": lambda: timed(lambda: self._desktop.act(Python(self._click()))),
            "screenshot": lambda: timed(lambda: self._desktop.observe(elements=False)),
            "repaint": self._repaint,
        }
        for name, work in works.items():
            times[name] += [self._on_a_changed_screen(work) for _ in range(samples + 1)][1:]

    def time_theirs(self, times: dict[str, list[float]]) -> Figure:
        """Returns how many of the elements that it lists we miss."""
        desktop, other = self._desktop, self._desktop.apps["baseline"]
        assert isinstance(other, baseline.Baseline)
        other.serve(desktop)
        works: dict[str, Callable[[], float]] = {
            "click": lambda: other.execute(desktop, self._click()),
            "screenshot": lambda: other.screenshot(desktop),
            "tree": lambda: other.tree(desktop),
        }
        for name, work in works.items():
            times[name] += [self._on_a_changed_screen(work) for _ in range(_TRIES)]
        return coverage.figure(self._scene.name, desktop.observe().elements, other.answer(desktop)["AT"])

    def _on_a_changed_screen(self, work: Callable[[], float]) -> float:
        """Any request after an action waits for the screen to settle."""
        self._desktop.act(self._scene.scroll(next(self._changes)))
        self._desktop.run(["true"])
        return work()

    def _click(self) -> str:
        click = self._scene.click(next(self._clicks))
        return f"pyautogui.click({click.x}, {click.y})"

    def _step(self) -> None:
        self._desktop.act(Python(self._click()))
        seen = self._desktop.observe()
        seen.marked()
        seen.table()

    def _repaint(self) -> float:
        click = self._scene.click(next(self._clicks))
        return float(self._desktop.run(["/usr/bin/python3", "-c", _REPAINT, str(click.x), str(click.y)]).stdout)
