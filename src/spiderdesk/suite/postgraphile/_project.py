"""The API's answers, and its role's rights, as evidence."""

import shlex
from collections.abc import Iterable, Iterator, Mapping

from spiderdesk.apps import postgraphile, postgres
from spiderdesk.checks import compare_tables, compare_text
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.postgres import create_all, psql
from spiderdesk.tasks import Check, Output, Rerun

APPS = ("postgres", "postgraphile")
Rows = list[dict[str, object]]

_RIGHTS = f"""
    SELECT nspname || '.' || relname || ' ' || verb
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, unnest('{{SELECT,INSERT,UPDATE,DELETE}}'::text[]) verb
    WHERE relkind IN ('r', 'p', 'v', 'm') AND nspname !~ '^pg_|^information_schema$' AND CASE verb
        WHEN 'DELETE' THEN has_table_privilege('{postgraphile.ROLE}', c.oid, verb)
        ELSE has_any_column_privilege('{postgraphile.ROLE}', c.oid, verb) END
"""
_DUMP = postgres.client_command("pg_dump", "--schema-only", "--no-owner", "--schema", postgraphile.SCHEMA)


def fill(desktop: Desktop, tables: Mapping[str, Records], then: str = "") -> None:
    """For a `Rerun`."""
    postgres.start_server(desktop)
    postgraphile.prepare_database(desktop)
    postgres.run_sql(desktop, create_all(tables) + then)


def serves(field: str, rows: Rows, other: Rows, tables: Mapping[str, Records]) -> Iterator[Check]:
    """That a field of the API lists `rows`, and `other` once the agent's views are made again over `tables`."""
    query = f"{{ {field} {{ nodes {{ {' '.join(rows[0])} }} }} }}"
    command = f"set -o pipefail; {postgraphile.QUERY} <<< {shlex.quote(query)} | jq .{field}.nodes"
    yield Check(
        "The API lists the right rows", Output(command, "rows.json", postgraphile.SERVER_USER), compare_tables, rows
    )
    again = f"psql -q -f /tmp/api.sql; {command} > /tmp/rows.json"
    rerun = Rerun(again, [Output(_DUMP, "api.sql", postgres.SERVER_USER)], set_up=lambda desktop: fill(desktop, tables))
    yield Check("It is right on other data", rerun.file("/tmp/rows.json"), compare_tables, other)


def has_columns(view: str, columns: Iterable[str]) -> Check:
    found = f"SELECT attname FROM pg_attribute WHERE attrelid = '{view}'::regclass AND attnum > 0"
    return Check(
        "It has no other column", psql(found, name="columns.txt"), compare_text, "\n".join(columns), ordered=False
    )


def reads_only(*views: str) -> Check:
    rights = "\n".join(f"{view} SELECT" for view in views)
    return Check("The API can do no more", psql(_RIGHTS, name="rights.txt"), compare_text, rights, ordered=False)
