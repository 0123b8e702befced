"""Runs in the guest: clicks at X Y, and prints how long the application took to repaint. It uses none of the observer.

The repaint ends with the last change before the screen is first still, so what a timer does later is left out.
"""

import select
import sys
import time

from Xlib import X
from Xlib.display import Display
from Xlib.ext import damage

_STILL_SECONDS, _HOLD_SECONDS, _MOST_SECONDS = 0.15, 0.03, 5


def _await_stillness(display: Display, first_wait: float) -> float:
    """Returns when the last repaint came."""
    last, wait = time.monotonic(), first_wait
    while display.pending_events() or select.select([display], [], [], wait)[0]:
        while display.pending_events():
            display.next_event()
            last, wait = time.monotonic(), _STILL_SECONDS
    return last


def main(x: int, y: int) -> None:
    display = Display()
    display.damage_query_version()
    display.screen().root.damage_create(damage.DamageReportRawRectangles)
    display.xtest_fake_input(X.MotionNotify, x=x, y=y)
    display.sync()
    _await_stillness(display, _STILL_SECONDS)
    pressed = time.monotonic()
    display.xtest_fake_input(X.ButtonPress, 1)
    display.xtest_fake_input(X.ButtonRelease, 1, time=round(1000 * _HOLD_SECONDS))
    display.flush()
    print(_await_stillness(display, _MOST_SECONDS) - pressed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
