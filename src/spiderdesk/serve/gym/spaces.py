"""Spaces for text and for replies. Gymnasium's `Text` lists its characters, and goes stale in shared memory."""

import json
import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from spiderdesk.actions import Action
from spiderdesk.desktop.screen import Screen

AnyReply = str | Action | Sequence[Action]

_SAMPLED_CHARACTERS = string.printable + "éßж中😀"
_LONGEST_SAMPLE = 64


class UnicodeText(Space[str]):
    """Any string of at most `max_length` characters."""

    def __init__(self, max_length: int) -> None:
        super().__init__(dtype=str)
        self.max_length = max_length

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: None = None, probability: None = None) -> str:
        length = self.np_random.integers(min(self.max_length, _LONGEST_SAMPLE) + 1)
        return "".join(self.np_random.choice(list(_SAMPLED_CHARACTERS), length))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UnicodeText) and other.max_length == self.max_length

    def __repr__(self) -> str:
        return f"UnicodeText({self.max_length})"


class Replies(Space[AnyReply]):
    """One turn: any text, which is read in `dialect`, or a typed action, or a list of them."""

    def __init__(self, dialect: str, screen: Screen | None) -> None:
        super().__init__()
        self.dialect, self.screen = dialect, screen

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: Any) -> bool:
        if isinstance(x, list | tuple):
            return all(isinstance(each, Action) for each in x)
        return isinstance(x, str | Action)

    def sample(self, mask: None = None, probability: None = None) -> str:
        """A click anywhere on the screen, or with no screen a command that changes nothing."""
        if not self.screen:
            return f"```bash\necho {self.np_random.integers(1000)}\n```"
        x, y = (int(self.np_random.integers(side)) for side in self.screen)
        if self.dialect == "json":
            return json.dumps({"action_type": "CLICK", "parameters": {"x": x, "y": y}})
        return f"pyautogui.click({x}, {y})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Replies) and (other.dialect, other.screen) == (self.dialect, self.screen)

    def __repr__(self) -> str:
        return f"Replies({self.dialect!r})"


class _SharedTexts(Sequence[str]):
    """One text a worker, as its length and then its code points.

    `AsyncVectorEnv` reads shared memory once and deep-copies the result at each step, so this is a live view whose copy
    is a tuple. A spawned worker unpickles it before it makes its environment, which imports and so registers ours.
    """

    def __init__(self, count: int, max_length: int, context: Any) -> None:
        self._count = count
        self._memory = context.RawArray("I", count * (1 + max_length))

    def _row(self, index: int) -> Any:
        return np.frombuffer(self._memory, "<u4").reshape(self._count, -1)[index]

    def write(self, index: int, text: str) -> None:
        row = self._row(index)
        row[1 : 1 + len(text)] = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        row[0] = len(text)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        row = self._row(index)
        return row[1 : 1 + row[0]].tobytes().decode("utf-32-le", "surrogatepass")

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(UnicodeText)
def _create(space: UnicodeText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return _SharedTexts(n, space.max_length, ctx)


@read_from_shared_memory.register(UnicodeText)
def _read(space: UnicodeText, shared_memory: _SharedTexts, n: int = 1) -> Any:
    return shared_memory


@write_to_shared_memory.register(UnicodeText)
def _write(space: UnicodeText, index: int, value: str, shared_memory: _SharedTexts) -> None:
    shared_memory.write(index, value)
