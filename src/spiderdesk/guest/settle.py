"""Waits for the screen to be stable.

Repaints alone mislead on a busy host, where an application may wait a second for the processor before it draws. So
quiet counts only while no program in the sandbox has work to do.
"""

import math
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from Xlib.display import Display
from Xlib.ext import damage

from spiderdesk.guest import clock
from spiderdesk.guest.activity import Job
from spiderdesk.guest.focus import Focus
from spiderdesk.protocol import STILL_SECONDS

_SAMPLE, _LONGEST_PAUSE = 0.015, 0.09
_MOST_CREDITED = 0.02
# A caret or a spinner: an area this small, repainted again and again.
_BLINKER_AREA = 40 * 40
_BLINKS = 2
# A job that has worked this long without a break is a background job, which input does not wait for.
_BACKGROUND_SECONDS = 4
# The longest that an application is given to work off the input that it has been sent.
_BACKLOG_SECONDS = 10


class Patience(NamedTuple):
    for_change: float
    """Idle seconds to wait for a first repaint."""
    quiet: float
    """Idle seconds without a repaint, after one, that count as stable."""
    most: float
    """Seconds of the guest's clock, after which the screen is taken as it is."""
    background: bool = False
    """Whether background jobs are waited for too."""


AFTER_ACTION = Patience(for_change=0.3, quiet=0.15, most=4)
FOR_A_LATE_TIMER = AFTER_ACTION._replace(for_change=1)
BETWEEN_ACTIONS = Patience(for_change=STILL_SECONDS, quiet=STILL_SECONDS, most=2)
ONLY_IF_STIRRING = BETWEEN_ACTIONS._replace(for_change=0)
UNPROMPTED = Patience(for_change=0, quiet=0.15, most=2)


class Screen:
    def __init__(self, display: Display, focus: Focus) -> None:
        self._display = display
        self._focus = focus
        display.damage_query_version()
        self._damage = display.screen().root.damage_create(damage.DamageReportBoundingBox)
        self._small_repaints: Counter[tuple[int, int, int, int]] = Counter()
        self.repainted_at = time.monotonic()
        """When a repaint of any size was last noticed."""
        self.changes = 0
        """How often `changed` has been true."""
        self.stable_since = -math.inf
        """When the quiet began that ended a wait last."""

    def changed(self) -> bool:
        """Whether anything but a blinker was repainted since the last call."""
        self._display.damage_subtract(self._damage)
        self._display.sync()
        changed = False
        while self._display.pending_events():
            if area := getattr(self._display.next_event(), "area", None):
                self.repainted_at = time.monotonic()
                if area.width * area.height <= _BLINKER_AREA:
                    place = (area.x, area.y, area.width, area.height)
                    self._small_repaints[place] += 1
                    changed |= self._small_repaints[place] <= _BLINKS
                else:
                    changed = True
        self.changes += changed
        return changed

    def forget(self) -> None:
        """Start afresh, before an action whose repaint is to be waited for."""
        self.changed()
        self._small_repaints.clear()

    def settle(self, patience: Patience) -> bool:
        """Returns False if the screen was still changing, or a program still at work, when patience ran out."""
        deadline = clock.now() + patience.most
        sampler = _Sampler(lambda group, job: patience.background or self._matters(group, job), _SAMPLE)
        # Even with no repaint to wait for, a program that is at work is waited for.
        idle_needed, idle = patience.for_change or (0 if sampler.is_idle() else _SAMPLE), 0.0
        # Samples come a little less often than they are counted as doing.
        idle_by_the_clock = 0.0
        while clock.now() < deadline:
            if self.changed():
                idle_needed, idle, idle_by_the_clock = patience.quiet, 0, 0
            if idle >= idle_needed:
                self.stable_since = time.monotonic() - idle_by_the_clock
                return True
            started = time.monotonic()
            if sampler.next_is_idle():
                idle += _SAMPLE
                idle_by_the_clock += min(time.monotonic() - started, _MOST_CREDITED)
        return False

    def is_idle(self) -> bool:
        return _Sampler(self._matters, _SAMPLE).is_idle()

    def await_idle(self, most: float) -> None:
        """Give applications the time that they need to take in the input so far, and no more."""
        _await_none(self._matters, most)

    def await_backlog(self) -> None:
        """Wait while the focused application works. A web page can be many keys behind the browser that shows it."""
        focused = self._focus.process_group()
        _await_none(lambda group, job: group == focused and job.seconds < _BACKLOG_SECONDS, _BACKLOG_SECONDS)

    def _matters(self, group: int, job: Job) -> bool:
        return job.seconds < _BACKGROUND_SECONDS or group == self._focus.process_group()


class _Sampler:
    """Looks every `period` seconds while the jobs that are `awaited` are idle, and less often the longer they work."""

    def __init__(self, awaited: Callable[[int, Job], bool], period: float) -> None:
        self._awaited, self._period = awaited, period
        self._idle_at = time.monotonic()

    def next_is_idle(self) -> bool:
        # A sample costs a millisecond or two, which on a loaded host is taken from the work that is waited for.
        time.sleep(max(self._period, min((time.monotonic() - self._idle_at) / 8, _LONGEST_PAUSE)))
        return self.is_idle()

    def is_idle(self) -> bool:
        if any(self._awaited(*each) for each in clock.sample().items()):
            return False
        self._idle_at = time.monotonic()
        return True


def _await_none(awaited: Callable[[int, Job], bool], most: float) -> None:
    deadline = clock.now() + most
    sampler, idle_samples = _Sampler(awaited, 0.004), 0
    while idle_samples < 2 and clock.now() < deadline:
        idle_samples = idle_samples + 1 if sampler.next_is_idle() else 0
