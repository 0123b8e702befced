"""Kinds of file that have items within them, so that a template can let one part change and keep the rest."""

import posixpath
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from spiderdesk.guards.changes import Change
from spiderdesk.guards.damage import Edit
from spiderdesk.guards.formats import databases, documents, gzipped, notebooks, workbooks


class Format(Protocol):
    """Each is a module. Items are relative to the file, and a file that cannot be read raises `Unreadable`."""

    def changes(self, before: Path, after: Path) -> Iterable[Change]:
        """`after` is the agent's, so it is read within the limits of any answer."""
        ...

    def damage(self, path: Path, original: Path | None) -> Iterable[Edit]:
        """`path` is the reference's. Both files are gone by the time that an edit's `data` is called."""
        ...


_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".db", ".sqlite", ".sqlite3", ".duckdb"), databases),
    **dict.fromkeys((".json", ".yml", ".yaml"), documents),
    ".gz": gzipped,
    ".ipynb": notebooks,
    **dict.fromkeys((".xlsx", ".xlsm"), workbooks),
}


def format_of(path: str) -> Format | None:
    return _FORMATS.get(posixpath.splitext(path)[1].lower())
