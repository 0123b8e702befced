"""pyautogui with the observer's keyboard and mouse under it, in place of its own X11 module.

Its own types `<` as `>`, drops what is not ASCII, and ignores an unknown key or a point off the screen in silence.
The names with a leading underscore are the ones that pyautogui calls.
"""

import functools
import importlib
import socket
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from typing import Any

from spiderdesk import protocol
from spiderdesk.protocol import Message
from spiderdesk.protocol.keys import canonical_key

_DOUBLE_CLICK_SECONDS = 0.4
_SHORTEST_GUEST_SLEEP = 0.05

_observer: socket.socket
# pyautogui asks for the size as it loads, only for its fail-safe corners, which are off.
_screen = (0, 0)
_asking = threading.Lock()
_wall_sleep = time.sleep
_pause_owed = False


@functools.cache
def load() -> Any:
    sys.modules["pyautogui._pyautogui_x11"] = sys.modules[__name__]
    pyautogui: Any = importlib.import_module("pyautogui")
    pyautogui.FAILSAFE = False
    pyautogui.PAUSE = 0
    pyautogui._handlePause = _owe_pause
    pyautogui.click = click
    pyautogui.press = press
    pyautogui.write = pyautogui.typewrite = write
    pyautogui.hotkey = pyautogui.shortcut = hotkey
    pyautogui.isValidKey = _is_key
    # This flag is what lets pyscreeze use Pillow's grab, which needs no other program.
    pyautogui.pyscreeze.GNOMESCREENSHOT_EXISTS = True
    return pyautogui


def attach(observer: socket.socket, screen: tuple[int, int]) -> Any:
    global _observer, _screen
    _observer, _screen = observer, screen
    owner = threading.get_native_id()

    def sleep(seconds: float) -> None:
        """Code sleeps to give an application time, so it sleeps by the guest's clock."""
        if seconds >= _SHORTEST_GUEST_SLEEP and threading.get_native_id() == owner and threading.active_count() == 1:
            _ask("sleep", float(seconds))
        else:
            _wall_sleep(seconds)

    time.sleep = sleep  # type: ignore[assignment]
    return load()


def click(
    x: Any = None,
    y: Any = None,
    clicks: int = 1,
    interval: float = 0,
    button: str = "primary",
    duration: float = 0,
    tween: Any = None,
    logScreenshot: Any = None,
    _pause: bool = True,
) -> None:
    """The clicks of a double click go together, so that a loaded host cannot pull them apart."""
    button = load()._normalizeButton(button)
    x, y = map(int, load()._normalizeXYArgs(x, y))
    if clicks in (2, 3) and interval < _DOUBLE_CLICK_SECONDS:
        _send("click", button, int(clicks), (x, y))
    elif clicks < 1:
        _moveTo(x, y)
    else:
        for _ in range(clicks):
            _send("click", button, 1, (x, y))
            time.sleep(interval)
    _owe_pause(_pause)


def press(
    keys: str | Iterable[str], presses: int = 1, interval: float = 0, logScreenshot: Any = None, _pause: bool = True
) -> None:
    names = [keys] if isinstance(keys, str) else list(keys)
    for _ in range(presses):
        for name in names:
            _send("chord", [name])
        time.sleep(float(interval))
    _owe_pause(_pause)


def write(message: str | Sequence[str], interval: float = 0, logScreenshot: Any = None, _pause: bool = True) -> None:
    """`interval` is there to keep keys from being lost. None are, so it is not waited out."""
    if isinstance(message, str):
        _send("write", message)
        _owe_pause(_pause)
    else:
        press(message, _pause=_pause)


def hotkey(*keys: Any, **options: Any) -> None:
    _send("chord", list(keys[0] if len(keys) == 1 and not isinstance(keys[0], str) else keys))
    _owe_pause(options.get("_pause", True))


def _is_key(name: str) -> bool:
    try:
        return bool(canonical_key(name))
    except ValueError:
        return False


def _owe_pause(wanted: bool) -> None:
    global _pause_owed
    _pause_owed |= wanted
    time.sleep(load().PAUSE if wanted else 0)


def _send(*event: Any) -> None:
    """pyautogui sleeps after every call. We wait for the applications instead, and only if another call follows."""
    global _pause_owed
    if _pause_owed:
        _pause_owed = False
        _ask("pause")
    _ask(*event)


def _ask(*event: Any) -> Any:
    with _asking:
        protocol.send(_observer, Message({"event": event}))
        reply = protocol.receive(_observer).fields
    if "error" in reply:
        raise ValueError(reply["error"])
    return reply["answer"]


def _position() -> tuple[int, int]:
    x, y = _ask("position")
    return x, y


def _size() -> tuple[int, int]:
    return _screen


def _mouse_is_swapped() -> bool:
    return False


def _moveTo(x: int, y: int) -> None:
    if (x, y) != _position():
        _send("move", int(x), int(y))


def _mouseDown(x: int, y: int, button: str) -> None:
    _send("button", button, True)


def _mouseUp(x: int, y: int, button: str) -> None:
    _send("button", button, False)


def _scroll(clicks: float, x: int, y: int) -> None:
    _moveTo(x, y)
    _send("scroll", int(clicks), 0)


_vscroll = _scroll


def _hscroll(clicks: float, x: int, y: int) -> None:
    _moveTo(x, y)
    _send("scroll", 0, int(clicks))


def _keyDown(key: str) -> None:
    _send("key", key, True)


def _keyUp(key: str) -> None:
    _send("key", key, False)
