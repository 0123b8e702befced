"""The evidence that a check may ask for: a file, a folder, a command's output, or what a rerun leaves."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from spiderdesk.desktop import Desktop
from spiderdesk.guards.files import pattern_for
from spiderdesk.protocol import HOME

_IN_HOME = re.compile(rf"{HOME}(?:/[\w.-]+)+")
_QUERIED = re.compile(r"""\b(?:from|join)\s+(?:[\w"`-]+\.)*["`]?(\w+)""", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: str


@dataclass(frozen=True)
class Folder:
    """A folder's files, less the files and folders whose names match `skip`."""

    path: str
    skip: tuple[str, ...] = ()


@dataclass(frozen=True)
class Output:
    """What the task's own bash command prints, such as a query's result. `name` tells a comparison its format."""

    command: str
    name: str = "output.txt"
    user: str = "user"
    timeout: float = 60
    about: str = ""
    """What a failure calls the command, where its text would not help."""


@dataclass(frozen=True)
class Edits:
    """For a rerun: each file that the agent has added, changed or removed, less those that `skip`'s patterns cover."""

    skip: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Rerun:
    """Runs the agent's code in a fresh sandbox: its work of `carry`, and the task's `files`, which it never saw."""

    command: str
    carry: Sequence[str | Folder | Output | Edits]
    """An `Output`, such as the dump of a server's schema, arrives as the file /tmp/NAME.

    Code and settings that the agent has added elsewhere in the home folder come too, since its work may need them.
    """
    files: Mapping[str, bytes | str] = field(default_factory=dict)
    timeout: float = 180
    set_up: Callable[[Desktop], None] | None = None
    """Runs before any of the agent's work arrives. No server is running unless this starts it."""

    def file(self, path: str) -> "RerunFile":
        """A file that the rerun leaves, as a check's evidence."""
        return RerunFile(self, path)

    def output(self, output: Output) -> "RerunFile":
        """What a command prints after the rerun, such as a query of a server that it has filled."""
        return RerunFile(self, output)


@dataclass(frozen=True)
class RerunFile:
    rerun: Rerun
    path: str | Output


Source = File | Folder | Output | RerunFile


def items_read_by(source: Source) -> Iterator[str]:
    """Patterns of the files and folders that it reads. For a command, of those and of the tables that it names."""
    for part in parts_of(source):
        if isinstance(part, Output):
            yield from map(pattern_for, _IN_HOME.findall(part.command))
            for table in _QUERIED.findall(part.command):
                yield from (f"**/{table.lower()}", f"**/*.{table.lower()}", f"**/{table.upper()}")
        elif not isinstance(part, Edits):
            yield pattern_for(part if isinstance(part, str) else part.path)


def parts_of(source: Source) -> Sequence[str | File | Folder | Output | Edits]:
    return source.rerun.carry if isinstance(source, RerunFile) else [source]
