"""Snowflake's items, such as `SHOP/PUBLIC/ORDERS/rows` and `SHOP/PUBLIC/@STAGE`, and the ways to damage them.

They are read from DuckDB, the engine below the emulator.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from spiderdesk.apps.reversible import scripted
from spiderdesk.apps.snowflake.client import SERVER_USER, await_server, evidence_command, run_sql
from spiderdesk.checks.databases.worker import quoted
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.guards import Damage

MAY_ADD = ("*", "*/*", "*/*/*")

_OWN = "_fs_global._fs_information_schema"
_CATALOGUE = f"""
    SELECT path, value FROM (
        SELECT [database_name, schema_name] AS path, NULL AS value FROM duckdb_schemas() WHERE NOT internal
        UNION ALL SELECT [database_name, schema_name, view_name, 'view'], sql FROM duckdb_views() WHERE NOT internal
        UNION ALL SELECT [database_name, schema_name, table_name, 'columns', column_name],
            concat_ws(' ', data_type, if(is_nullable, NULL, 'NOT NULL'), 'DEFAULT ' || column_default)
            FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_name, table_oid)
        UNION ALL SELECT [database_name, schema_name, table_name, 'constraints', constraint_text], ''
            FROM duckdb_constraints() WHERE constraint_type <> 'NOT NULL'
        UNION ALL SELECT [database_name, schema_name, table_name, 'comment'], ext.comment
            FROM duckdb_tables() JOIN {_OWN}._fs_tables_ext ext
            ON (ext_table_catalog, ext_table_schema, ext_table_name) = (database_name, schema_name, table_name)
            WHERE ext.comment IS NOT NULL
        UNION ALL SELECT [database_name, schema_name, '@' || name], url FROM {_OWN}._fs_stages
    ) WHERE path[1] NOT IN ('_fs_global', 'memory', 'system', 'temp') AND NOT starts_with(path[2], '_fs') ORDER BY path
"""
_ASIDE = "memory.main.undamaged"


def snapshot(desktop: Desktop) -> dict[str, Any]:
    await_server(desktop)
    state: dict[str, Any] = {}
    for row in _rows(desktop, _CATALOGUE):
        *parents, name = row["path"]
        place = state
        for part in parents:
            place = place.setdefault(part, {})
        place[name] = {} if row["value"] is None else row["value"]
    tables = [(table, each) for _, table, each in _objects(state) if "columns" in each]
    sums = "count(*) || ' rows, ' || coalesce(sum(hash(_row)), 0) AS rows"
    counted = " UNION ALL ".join(
        f"SELECT {at} AS place, {sums} FROM {name} _row" for at, (name, _) in enumerate(tables)
    )
    for row in _rows(desktop, counted) if tables else ():
        tables[row["place"]][1]["rows"] = row["rows"]
    return state


def damage(desktop: Desktop, state: Mapping[str, Any]) -> Iterator[Damage]:
    done = partial(partial, scripted, partial(run_sql, desktop, dialect="duckdb"))
    for item, name, each in _objects(state):
        kind, old = "VIEW" if "view" in each else "TABLE", quoted(item[-1])
        hidden = name.removesuffix(old) + "undamaged"
        gone = done(f"ALTER {kind} {name} RENAME TO undamaged", f"ALTER {kind} {hidden} RENAME TO {old}")
        yield Damage(f"the {kind.lower()} is gone", item, gone, removes=True)
        if "columns" in each:
            added = done(f"ALTER TABLE {name} ADD stray TEXT", f"ALTER TABLE {name} DROP stray")
            yield Damage("a column is added", (*item, "columns", "stray"), added)
        if not each.get("rows", "0 ").startswith("0 "):
            keep = f"CREATE TABLE {_ASIDE} AS FROM {name}; DELETE FROM {name}"
            restore = f"DELETE FROM {name}; INSERT INTO {name} FROM {_ASIDE}; DROP TABLE {_ASIDE}"
            yield Damage("the table is emptied", (*item, "rows"), done(keep, restore), removes=True)
            one_less = f"{keep}; INSERT INTO {name} FROM {_ASIDE} OFFSET 1"
            yield Damage("a row is deleted", (*item, "rows"), done(one_less, restore))


def _objects(state: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], str, dict[str, Any]]]:
    """Each table and view: its item, its name in SQL, and its parts."""
    for database, schemas in state.items():
        for schema, objects in schemas.items():
            for name, each in objects.items():
                if isinstance(each, dict):
                    yield (database, schema, name), ".".join(map(quoted, (database, schema, name))), each


def _rows(desktop: Desktop, sql: str) -> Any:
    return Inspector(desktop).state(evidence_command(sql, "duckdb"), SERVER_USER)
