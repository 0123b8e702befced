"""Text that a solution types into an editor."""

import textwrap
from collections.abc import Callable

Text = str | Callable[[], str]
"""A function gives the text only when its step is reached, so that it can use a `Finding`."""


def now(text: Text) -> str:
    return text if isinstance(text, str) else text()


def dedented(text: str) -> str:
    """A file's text, from a string that is indented with the code around it."""
    return textwrap.dedent(text).strip("\n") + "\n"


def replaced(text: str, old: str, new: str) -> str:
    """A near miss whose change found no place would be the solution."""
    if old not in text:
        raise ValueError(f"there is no {old!r} to replace")
    return text.replace(old, new)
