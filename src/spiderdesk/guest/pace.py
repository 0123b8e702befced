"""Leaves between two inputs the time that a person would: enough for what the first one set off."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from spiderdesk.guest import activity, settle
from spiderdesk.protocol import STILL_SECONDS, TIMER_SECONDS

# Reading the elements takes about 0.1 s. With this, it ends when the watch for late timers does.
_HEAD_START_SECONDS = 0.04


class Pace:
    def __init__(self, screen: settle.Screen) -> None:
        self._screen = screen
        self.unsettled = False
        """Whether there has been input since the screen was last waited for."""
        self._timers_end = -math.inf
        self._watch_until: float | None = None

    def sending(self) -> None:
        """Call this just before input is sent."""
        if not self.unsettled:
            self._start_afresh()
        self.unsettled = True
        self._timers_end = time.monotonic() + TIMER_SECONDS

    @contextmanager
    def other_work(self) -> Iterator[None]:
        """For work that may change the screen, with or without input."""
        if not self.unsettled:
            self._start_afresh()
        yield
        self.unsettled = True

    def between_inputs(self) -> None:
        if self.unsettled:
            self._settle(settle.BETWEEN_ACTIONS)

    def await_timers(self) -> bool:
        """Returns whether the screen is stable once they have run."""
        return not self._outlast_timers() or self._screen.settle(settle.BETWEEN_ACTIONS)

    def before_looking(self) -> bool:
        """Returns whether the screen is stable."""
        return self._after_action() and self.await_timers()

    def before_reading(self) -> bool:
        """As `before_looking`, but the end of the watch for late timers is left to `after_reading`."""
        self._watch_until = None
        if not self._after_action():
            return False
        if not self._outlast_timers(sooner=_HEAD_START_SECONDS):
            return True
        self._watch_until = time.monotonic() + _HEAD_START_SECONDS + STILL_SECONDS
        return self._screen.settle(settle.ONLY_IF_STIRRING)

    def after_reading(self) -> bool:
        """Returns whether the screen has stayed as it was."""
        until, self._watch_until = self._watch_until, None
        changes, stable = self._screen.changes, True
        if until is not None:
            time.sleep(max(until - time.monotonic(), 0))
            stable = self._screen.is_idle() or self._screen.settle(settle.BETWEEN_ACTIONS)
        return stable and not self._screen.changed() and self._screen.changes == changes

    def wait(self, seconds: float) -> None:
        self._settle(settle.Patience(seconds, settle.AFTER_ACTION.quiet, seconds, background=True))

    def _after_action(self) -> bool:
        return self._settle(settle.AFTER_ACTION if self.unsettled else settle.UNPROMPTED)

    def _outlast_timers(self, sooner: float = 0) -> bool:
        """Returns whether any can have run just now."""
        self.between_inputs()
        left, self._timers_end = self._timers_end - time.monotonic(), -math.inf
        time.sleep(max(left - sooner, 0))
        return left >= -TIMER_SECONDS

    def _start_afresh(self) -> None:
        activity.forget_finished_jobs()
        self._screen.forget()

    def _settle(self, patience: settle.Patience) -> bool:
        stable = self._screen.settle(patience)
        if self.unsettled and stable:
            # A timer starts when the application gets round to the input, which on a loaded host is late.
            self._timers_end = self._screen.stable_since + TIMER_SECONDS
        self.unsettled = False
        return stable
