"""The server's state as a snapshot, and the ways to damage it. The SQL files beside this one do the work."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from spiderdesk.apps.reversible import scripted
from spiderdesk.guards import Damage

Ask = Callable[[str, str], Any]
"""Gives the JSON that a query prints in a database."""

MAY_ADD: tuple[str, ...] = ("*", "shop/*.*", "shop/schemas/*", "shop/extensions/*", "groups/*")
"""A database, a table, view, function or type, a schema, an extension, and a role that cannot log in."""

_MOST_DATABASES = 20
_PRETTY_DEFINITION = re.compile(r"pg_get_\w+\([^()]*, true\)")
# Neither triggers nor foreign keys then get in the way.
_QUIETLY = "SET session_replication_role = replica;\n"


def snapshot(ask: Ask, unread: Mapping[str, Sequence[str]] = {}, skipped: Sequence[str] = ()) -> dict[str, Any]:
    """A database that cannot be read says why, since a scratch one may be in any state.

    `unread` names, by database, the tables whose rows are left out. Those that are `skipped` are left out whole.
    """
    state: dict[str, Any] = ask(_query("cluster"), "postgres")
    for number, name in enumerate(each for each in state.pop("databases") if each not in skipped):
        query = _query("database").replace("UNREAD", ",".join(unread.get(name, ())))
        try:
            contents = ask(query, name) if number < _MOST_DATABASES else "not read"
        except OSError as error:
            contents = f"unreadable: {error.strerror}"
        state[f"{name} (a database)" if name in state else name] = contents
    return state


def damage(ask: Ask, database: str, run: Callable[[str], object]) -> Iterator[Damage]:
    """`run` takes a script to the database as the superuser."""
    for kind, item, script, undo, removes in ask(_query("damage"), database):
        yield Damage(kind, tuple(item), partial(scripted, run, _QUIETLY + script, _QUIETLY + undo), removes)


def _query(name: str) -> str:
    """A definition must read the same once it is dumped and restored.

    So it is taken in its pretty form, where BETWEEN has no brackets of its own, and without the cast of a varchar list.
    """
    uncast = r"replace(replace(\g<0>, 'varying::text', 'varying'), 'varying]::text[]', 'varying]')"
    return _PRETTY_DEFINITION.sub(uncast, Path(__file__).with_name(f"{name}.sql").read_text())
