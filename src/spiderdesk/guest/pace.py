"""Leaves between two inputs the time that a person would: enough for what the first one set off."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from spiderdesk.guest import activity, settle
from spiderdesk.protocol import TIMER_SECONDS


class Pace:
    def __init__(self, screen: settle.Screen) -> None:
        self._screen = screen
        self.unsettled = False
        """Whether there has been input since the screen was last waited for."""
        self._timers_end = -math.inf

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
        self.between_inputs()
        left, self._timers_end = self._timers_end - time.monotonic(), -math.inf
        if left < -TIMER_SECONDS:
            return True
        time.sleep(max(left, 0))
        return self._screen.settle(settle.BETWEEN_ACTIONS)

    def before_looking(self) -> bool:
        """Returns whether the screen is stable."""
        return self._settle(settle.AFTER_ACTION if self.unsettled else settle.UNPROMPTED) and self.await_timers()

    def wait(self, seconds: float) -> None:
        self._settle(settle.Patience(seconds, settle.AFTER_ACTION.quiet, seconds, background=True))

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
