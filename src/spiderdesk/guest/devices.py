"""The keyboard and the mouse, through XTEST."""

import math
import time
from typing import Any

from Xlib import X
from Xlib.display import Display

from spiderdesk.guest.focus import Focus
from spiderdesk.guest.keymap import Keymap
from spiderdesk.guest.pace import Pace
from spiderdesk.guest.settle import Screen
from spiderdesk.protocol.keys import KEYSYMS, canonical_chord, canonical_key, keysym_of

_EVENTS = ("position", "pause", "move", "button", "click", "scroll", "key", "chord", "write", "release_all")
_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_ANY_BUTTON = X.Button1Mask | X.Button2Mask | X.Button3Mask
_MAX_WHEEL_CLICKS = 1000
_KEYS_A_BURST = 100
_DRAG_STEPS = 12
_PIXELS_A_STEP = 4
_HOLD_SECONDS = 0.03
# By the wall clock. GTK takes a release that comes 0.5 s after the press that opened a menu as a choice from it.
_LONGEST_HOLD_SECONDS = 0.25
# Two presses within this time and distance are a double click to Chromium and Openbox. GTK's and Calc's are less.
_DOUBLE_CLICK_SECONDS, _DOUBLE_CLICK_PIXELS = 0.55, 8
# These often move the focus, and what follows is meant for its new place.
_MOVE_THE_FOCUS = (KEYSYMS["enter"], KEYSYMS["tab"])


class Devices:
    """Each of `_EVENTS` is a method. A bad argument raises ValueError before anything is sent."""

    def __init__(self, display: Display, screen: Screen, focus: Focus, pace: Pace) -> None:
        self._display = display
        self._root = display.screen().root
        self.size: tuple[int, int] = display.screen().width_in_pixels, display.screen().height_in_pixels
        self._screen, self._focus, self._pace = screen, focus, pace
        self._keymap = Keymap(display, lambda: self._catch_up(even_if_hung=True))
        self._pressed_at, self._pressed_where = -math.inf, (0, 0)
        self._last = ""
        self._pause_owed = False
        self._clicks_in_a_row: list[int] = []

    def perform(self, name: str, *arguments: Any) -> Any:
        if name not in _EVENTS:
            raise ValueError(f"{name!r:.40} is no input event")
        return getattr(self, name)(*arguments)

    def position(self) -> tuple[int, int]:
        pointer = self._root.query_pointer()
        return pointer.root_x, pointer.root_y

    def pause(self) -> None:
        """What separates two gestures. A press is not one by itself: held for long, a button repeats its click."""
        self._pause_owed = self._last != "press"

    def move(self, x: int, y: int) -> None:
        """With a button held it moves in steps, since applications start a drag only when they see it travel."""
        self._require_on_screen(x, y)
        pointer = self._root.query_pointer()
        across, down = x - pointer.root_x, y - pointer.root_y
        if not (across or down):
            return
        self._sending("move")
        if not pointer.mask & _ANY_BUTTON:
            self._jump(x, y)
            return
        steps = min(math.ceil(math.hypot(across, down) / _PIXELS_A_STEP), _DRAG_STEPS)
        for step in range(1, steps + 1):
            self._jump(pointer.root_x + across * step // steps, pointer.root_y + down * step // steps)
            self._screen.await_idle(0.5)

    def button(self, name: str, down: bool) -> None:
        number = _number_of(name)
        if down:
            self._aim(self.position())
            self._press(number)
        else:
            self._pause_owed |= self._last == "move"
            self._release(number)

    def click(self, name: str, count: int, point: list[int] | None = None) -> None:
        """Clicks in a row at one place add up to a double or triple click, unless the agent has looked in between."""
        number = _number_of(name)
        if count not in (1, 2, 3):
            raise ValueError("a click is single, double or triple")
        x, y = point or self.position()
        self._require_on_screen(x, y)
        follows = self._last == "release" and self._pace.unsettled and (x, y) == self.position()
        clicks = [*self._clicks_in_a_row * follows, *[number] * count]
        if len(clicks) == count or len(clicks) > 3 or len(set(clicks)) > 1:
            self._aim((x, y))
            clicks = clicks[-count:]
        self._pause_owed = False
        if count == 1:
            self._press(number)
            self._release(number)
        else:
            self._click_in_one_go(number, count)
        self._clicks_in_a_row = clicks

    def scroll(self, up: int, right: int) -> None:
        if max(abs(up), abs(right)) > _MAX_WHEEL_CLICKS:
            raise ValueError(f"one scroll is at most {_MAX_WHEEL_CLICKS} clicks of the wheel")
        self._sending("wheel")
        for wheel in [4 if up > 0 else 5] * abs(up) + [7 if right > 0 else 6] * abs(right):
            self._display.xtest_fake_input(X.ButtonPress, wheel)
            self._display.xtest_fake_input(X.ButtonRelease, wheel)
        self._display.sync()

    def key(self, name: str, down: bool) -> None:
        keysym = keysym_of(canonical_key(name))
        keys = self._keymap.keys_for([keysym])[keysym]
        if down:
            self._before_keys()
        else:
            self._focus.await_application()
            self._sending("key")
        self._send(keys if down else keys[::-1], down)
        self._display.sync()

    def chord(self, names: list[str]) -> None:
        keysyms = [keysym_of(key) for key in canonical_chord(names)]
        keys = self._keymap.keys_for(keysyms)
        codes = self._not_held([code for keysym in keysyms for code in keys[keysym]])
        self._before_keys()
        self._send(codes, down=True)
        self._send(codes[-1:], down=False)
        if codes[:-1]:
            # Openbox's window switcher listens for Alt's release only from the moment that it has opened.
            self._focus.await_application()
            self._send(codes[-2::-1], down=False)
        self._display.sync()

    def write(self, text: str) -> None:
        keysyms = [keysym_of(character) for character in text.replace("\r\n", "\n")]
        self._before_keys()
        caps_lock = self._root.query_pointer().mask & X.LockMask
        if caps_lock:
            self.chord(["capslock"])
        while keysyms:
            keys = self._keymap.keys_for(keysyms)
            count = next((index for index, keysym in enumerate(keysyms) if keysym not in keys), len(keysyms))
            for index, keysym in enumerate(keysyms[:count], 1):
                self._send(keys[keysym], down=True)
                self._send(keys[keysym][::-1], down=False)
                if index < len(keysyms) and (keysym in _MOVE_THE_FOCUS or index % _KEYS_A_BURST == 0):
                    self._catch_up()
                    self._screen.await_backlog()
            del keysyms[:count]
        if caps_lock:
            self.chord(["capslock"])
        self._display.sync()

    def release_all(self) -> None:
        self._focus.await_window_manager()
        self._send(self._held(), down=False)
        for number in _BUTTONS.values():
            self._display.xtest_fake_input(X.ButtonRelease, number)
        self._display.sync()
        self._last = ""

    def _aim(self, point: tuple[int, int]) -> None:
        """Wait as a person would before a press: for the target to be ready, and to notice the pointer."""
        self._pause_owed = False
        self._pace.await_timers()
        if math.dist(point, self._pressed_where) <= _DOUBLE_CLICK_PIXELS:
            time.sleep(max(self._pressed_at + _DOUBLE_CLICK_SECONDS - time.monotonic(), 0))
        if point != self.position():
            self.move(*point)
            self._catch_up()
        self._pressed_where = point

    def _press(self, number: int) -> None:
        """Some controls, such as Calc's for a new sheet, act only if the button is still down when they hear of it."""
        self._sending("press")
        self._display.xtest_fake_input(X.ButtonPress, number, time=2)
        self._display.sync()
        self._pressed_at = time.monotonic()
        self._focus.await_application(latest=self._pressed_at + _LONGEST_HOLD_SECONDS)
        time.sleep(max(self._pressed_at + _HOLD_SECONDS - time.monotonic(), 0))

    def _click_in_one_go(self, number: int, count: int) -> None:
        """The server spaces the presses itself, so a loaded host cannot pull them apart."""
        self._sending("release")
        # Openbox holds up each press, and X drops a release that was held up if the button is down again by then.
        self._display.grab_server()
        for _ in range(count):
            # Chromium takes two presses in one millisecond for the same event.
            self._display.xtest_fake_input(X.ButtonPress, number, time=2)
            self._display.xtest_fake_input(X.ButtonRelease, number)
        self._display.ungrab_server()
        for _ in range(count):
            self._focus.await_window_manager()
        self._pressed_at = time.monotonic()

    def _release(self, number: int) -> None:
        self._sending("release")
        self._clicks_in_a_row = []
        self._display.xtest_fake_input(X.ButtonRelease, number)
        self._focus.await_window_manager()

    def _before_keys(self) -> None:
        if self._last == "release":
            self._pace.await_timers()
        elif self._last == "key" and self._pace.unsettled and not self._pause_owed:
            self._catch_up()
        self._sending("key")

    def _sending(self, kind: str) -> None:
        if self._pause_owed and self._pace.unsettled:
            self._focus.await_application()
            self._pace.between_inputs()
        self._pace.sending()
        self._last, self._pause_owed = kind, False

    def _catch_up(self, even_if_hung: bool = False) -> None:
        self._focus.await_application(even_if_hung)
        self._screen.await_idle(0.25)

    def _jump(self, x: int, y: int) -> None:
        self._display.xtest_fake_input(X.MotionNotify, x=int(x), y=int(y))
        self._display.sync()

    def _held(self) -> list[int]:
        held = self._display.query_keymap()
        return [code for code in range(256) if held[code // 8] >> code % 8 & 1]

    def _not_held(self, codes: list[int]) -> list[int]:
        """A modifier that is being held stays held."""
        held = self._held()
        return [*dict.fromkeys(code for code in codes[:-1] if code not in held), *codes[-1:]]

    def _send(self, codes: list[int], down: bool) -> None:
        for code in codes:
            self._display.xtest_fake_input(X.KeyPress if down else X.KeyRelease, code)

    def _require_on_screen(self, x: int, y: int) -> None:
        width, height = self.size
        if not (0 <= x < width and 0 <= y < height):
            raise ValueError(f"({x}, {y}) is off the screen, which is {width} by {height}")


def _number_of(button: str) -> int:
    if button not in _BUTTONS:
        raise ValueError(f"unknown mouse button {button!r}; use left, middle or right")
    return _BUTTONS[button]
