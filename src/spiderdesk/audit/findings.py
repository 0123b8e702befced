"""What a check has to say."""

from typing import Literal, NamedTuple

Kind = Literal["fault", "unchecked", "note"]
"""The run contradicts itself or its tasks; a part of it cannot be checked here; or a reader should know this."""

_LONGEST = 600


class Finding(NamedTuple):
    kind: Kind
    about: str
    """An episode, a task or a file. It is empty for the whole run."""
    text: str


def fault(about: object, text: str) -> Finding:
    return _finding("fault", about, text)


def unchecked(about: object, text: str) -> Finding:
    return _finding("unchecked", about, text)


def note(text: str) -> Finding:
    return _finding("note", "", text)


def one_line(text: object) -> str:
    """A stranger's words must not pass for further lines of the check's own."""
    return " ".join(str(text)[:_LONGEST].split())


def _finding(kind: Kind, about: object, text: str) -> Finding:
    return Finding(kind, one_line(about), one_line(text))
