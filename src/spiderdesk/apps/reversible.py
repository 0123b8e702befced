"""Changes to a server's store that are undone afterwards, for its damage."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError
from spiderdesk.guards import Damage, Item

# With no script, it restores the copy.
_SQLITE = """
import sqlite3, sys
store, copy = (sqlite3.connect(sys.argv[1] + suffix, timeout=30) for suffix in ("", ".undamaged"))
if sys.argv[2]:
    store.backup(copy)
    store.executescript(sys.argv[2])
else:
    copy.backup(store)
"""


class Way(NamedTuple):
    """A `Damage` that an SQLite script does."""

    kind: str
    item: Item
    script: str
    removes: bool = False


@contextmanager
def scripted(run: Callable[[str], object], script: str, undo: str) -> Iterator[None]:
    run(script)
    try:
        yield
    finally:
        run(undo)


def sqlite_damage(desktop: Desktop, path: str, user: str, ways: Iterable[Way]) -> Iterator[Damage]:
    """The server may keep the file open meanwhile."""

    def run(sql: str) -> None:
        result = desktop.run(["/usr/bin/python3", "-IS", "-c", _SQLITE, path, sql], user=user)
        if result.returncode:
            raise GuestError(f"{path} could not be changed: {result.stderr[-1000:]}")

    return (Damage(way.kind, way.item, partial(scripted, run, way.script, ""), way.removes) for way in ways)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
