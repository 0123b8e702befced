"""SQLite and DuckDB files. Each table has the items `rows`, `definition` and `indexes`, and a view has `definition`.

A table is named as `orders`, or as `raw.orders` outside the schema `main`.
"""

import contextlib
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from spiderdesk.checks.databases.compare import bare_sql
from spiderdesk.checks.databases.reading import SECONDS, read_database
from spiderdesk.checks.databases.worker import quoted
from spiderdesk.guards.changes import Change, differences, digest
from spiderdesk.guards.damage import Edit
from spiderdesk.wording import counted


def changes(before: Path, after: Path) -> Iterator[Change]:
    old = read_database(before, seconds=SECONDS, all_tables_but=())["objects"]
    # Only the first tables' rows are read, since a scratch table may be of any size.
    tables = [name for name, each in old.items() if each["kind"] == "table"]
    new = read_database(after, seconds=SECONDS, rows_of=tables)["objects"]
    for change in differences(_state(old), _state(new), may_add=("*", "*/indexes/index *")):
        yield Change(change.item, "added") if change.item[0].startswith("trigger ") and change.harmless else change


def damage(path: Path, original: Path | None) -> Iterator[Edit]:
    files = {each.name: each.read_bytes() for each in path.parent.iterdir()}
    after = partial(partial, _after, files, path.name)
    objects = read_database(path, seconds=SECONDS, all_tables_but=())["objects"]
    parents = {link["table"] for each in objects.values() for link in each["foreign_keys"]}
    for name, each in objects.items():
        item, table = name.lower(), ".".join(map(quoted, name.split(".", 1)))
        if each["kind"] == "trigger":
            yield Edit("the trigger is dropped", (item,), after(f"DROP TRIGGER {quoted(name[8:])}"), removes=True)
        # DuckDB refuses to touch what a foreign key needs.
        elif name not in parents or files[path.name].startswith(b"SQLite"):
            yield Edit(f"the {each['kind']} is dropped", (item,), after(f"DROP {each['kind']} {table}"), removes=True)
            if each.get("rows"):
                yield Edit("the table is emptied", (item, "rows"), after(f"DELETE FROM {table}"), removes=True)
                last = f"DELETE FROM {table} WHERE rowid = (SELECT max(rowid) FROM {table})"
                yield Edit("a row is deleted", (item, "rows"), after(last))


def _state(objects: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name.lower(): {
            "definition": " ".join(bare_sql(each["sql"])),
            "rows": _summary(each.get("rows", [])),
            "indexes": {
                f"{kind} {', '.join(columns)}": True
                for kind, key in (("unique", "unique"), ("index", "indexes"))
                for columns in each[key]
            },
        }
        for name, each in objects.items()
    }


def _summary(rows: list[Any]) -> str:
    return f"{counted(len(rows), 'row')}, {digest(sorted(map(repr, rows)))}"


def _after(files: Mapping[str, bytes], name: str, statement: str) -> bytes:
    import duckdb

    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as folder:
        for each, data in files.items():
            Path(folder, each).write_bytes(data)
        path = Path(folder, name)
        is_sqlite = files[name].startswith(b"SQLite")
        connection = sqlite3.connect(path, isolation_level=None) if is_sqlite else duckdb.connect(path)
        with contextlib.closing(connection):
            connection.execute(statement)
        return path.read_bytes()
