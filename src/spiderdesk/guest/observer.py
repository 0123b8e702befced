"""The process that watches the screen and works the keyboard and mouse.

Its effective user is `user`, because the accessibility buses serve no one else. Its real user is `observer`, so the
agent can neither signal nor trace it.
"""

import contextlib
import os
import socket
import time
from collections.abc import Callable
from typing import Any

from Xlib.display import Display

from spiderdesk import protocol
from spiderdesk.guest import clock, python_action, settle
from spiderdesk.guest.accessibility import sheet
from spiderdesk.guest.accessibility.tree import Tree
from spiderdesk.guest.devices import Devices
from spiderdesk.guest.focus import Focus
from spiderdesk.guest.pace import Pace
from spiderdesk.guest.python_script import Script
from spiderdesk.guest.users import OBSERVER, USER
from spiderdesk.guest.windows import Windows
from spiderdesk.protocol import TREE_LAG_SECONDS, Message


class Observer:
    """The requests that PID 1 passes on, one method each."""

    def __init__(self) -> None:
        display = _connect()
        focus = Focus(display)
        self._windows = Windows(display)
        self._screen = settle.Screen(_connect(), focus)
        self._pace = Pace(self._screen)
        self._devices = Devices(display, self._screen, focus, self._pace)
        self._tree = Tree(*self._devices.size)
        self._read_at = self._flushed_at = 0.0

    def await_window_manager(self) -> dict[str, Any]:
        while not self._windows.managed():
            time.sleep(0.005)
        return {}

    def input(self, events: list[list[Any]], timeout: float) -> dict[str, Any]:
        self._devices.pause()
        try:
            for event in events:
                self._devices.perform(*event)
        except ValueError:
            self._devices.release_all()
            raise
        return {}

    def python(
        self, code: str, names: dict[str, list[int]], confined: bool, seconds: float, timeout: float
    ) -> dict[str, Any]:
        # Code can read what the last action saved, and can change the screen without a key or a click.
        self._pace.between_inputs()
        with self._pace.other_work():
            result = python_action.run(Script(code, names, confined), self._devices, seconds)
        if result["failure"]:
            self._devices.release_all()
        return result

    def expect_change(self) -> dict[str, Any]:
        """A shell command may have set something off on the screen."""
        with self._pace.other_work():
            return {}

    def wait(self, timeout: float) -> dict[str, Any]:
        self._pace.wait(timeout)
        return {}

    def settle(self) -> dict[str, Any]:
        self._pace.before_looking()
        return {}

    def observe(self, elements: bool, unless_same: bool) -> dict[str, Any]:
        """With `unless_same`, the host has asked nothing since its last observation, and can use that again."""
        after_input = self._pace.unsettled
        settled = self._pace.before_reading() if elements else self._pace.before_looking()
        if unless_same and settled and self._read_at > self._screen.repainted_at + TREE_LAG_SECONDS:
            return {"same": True}
        self._read_at = time.monotonic()
        if not elements:
            return {"elements": [], "partial": False, "settled": settled}
        found, partial = self._elements(settled)
        # The screenshot comes next, and must show what the elements say.
        late = after_input and sheet.status_bar_is_behind(found)
        if settled and not partial and (late or not self._pace.after_reading()):
            settled = self._screen.settle(settle.FOR_A_LATE_TIMER if late else settle.AFTER_ACTION)
            found, partial = self._elements(settled)
            settled = settled and not self._screen.changed()
        return {"elements": found, "partial": partial, "settled": settled}

    def _elements(self, settled: bool) -> tuple[list[list[Any]], bool]:
        """A page can hold a change back only if it was repainted, and is not waited for while it still is."""
        started = time.monotonic()
        flush = settled and self._flushed_at < self._screen.repainted_at
        await_idle = (lambda: self._screen.await_idle(settle.UNPROMPTED.most)) if flush else None
        found, partial = self._tree.visible_elements(self._windows.stack(), await_idle)
        if flush and not partial:
            self._flushed_at = started
        return found, partial


def _connect() -> Display:
    display = Display()
    # Be served even while another client has grabbed the server.
    display.xtest_grab_control(True)
    display.sync()
    return display


def main() -> None:
    channel = socket.socket(fileno=0)
    os.setgroups([])
    os.setresgid(USER, USER, USER)
    os.setresuid(OBSERVER, USER, OBSERVER)
    observer = Observer()
    while True:
        arguments = protocol.receive(channel).fields
        handler: Callable[..., dict[str, Any]] = getattr(observer, arguments.pop("op"))
        clock.resume()
        lost = clock.lost()
        try:
            reply = handler(**arguments)
        except (OSError, ValueError) as error:
            reply = {"error": str(error)}
        protocol.send(channel, Message({**reply, "delay": clock.lost() - lost}))


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        main()
