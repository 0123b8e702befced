"""The size of a desktop's screen."""

import re
from typing import NamedTuple

from spiderdesk.errors import UsageError


class Screen(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


SMALLEST, DEFAULT_SCREEN, LARGEST = Screen(1280, 720), Screen(1920, 1080), Screen(2560, 1440)

ScreenSize = tuple[int, int] | str
"""As a user gives it: `(1280, 720)` or `"1280x720"`."""


def screen_of(size: object) -> Screen:
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    sides = re.fullmatch(r"\s*([0-9]{1,5})\s*[xX×]\s*([0-9]{1,5})\s*", text)
    screen = Screen(*map(int, sides.groups())) if sides else None
    if not screen or not all(low <= side <= high for low, side, high in zip(SMALLEST, screen, LARGEST, strict=True)):
        raise UsageError(f"a screen is WIDTHxHEIGHT, from {SMALLEST} to {LARGEST}, not {size!r:.40}")
    return screen
