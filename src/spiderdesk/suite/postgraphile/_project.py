"""The API's answers, and its role's rights, as evidence."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from spiderdesk.apps import postgraphile, postgres
from spiderdesk.checks import compare_json, compare_tables, compare_text
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.postgres import create_all, psql
from spiderdesk.tasks import Check, Output, Rerun

APPS = ("postgres", "postgraphile")
Rows = list[dict[str, object]]

_DUMP = postgres.client_command("pg_dump", "--schema-only", "--no-owner", "--exclude-schema=postgraphile_watch")
_TYPES = "__schema { mutationType { name } types { name fields { name type { name } } } }"
_VERBS = "{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER,SELECT WITH GRANT OPTION}"
# Whether the role reads no more than so many relations, and has no other right on any.
_ONLY_READS = f"""
    SELECT bool_and(verb = 'SELECT') AND count(*) <= %d
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, unnest('{_VERBS}'::text[]) verb
    WHERE relkind IN ('r', 'p', 'v', 'm') AND nspname !~ '^pg_|^information_schema$' AND CASE
        WHEN verb IN ('DELETE', 'TRUNCATE', 'TRIGGER') THEN has_table_privilege('{postgraphile.ROLE}', c.oid, verb)
        ELSE has_any_column_privilege('{postgraphile.ROLE}', c.oid, verb) END
"""
GRANTS = (f"postgres/shop/grants/api.* to {postgraphile.ROLE}", "postgres/shop/grants/api.*(*) to PUBLIC")
"""For `may_change`, with `offers_only`. The view or the function behind a query may have any name."""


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


def offers_only(field: str, columns: Iterable[str], kept: Sequence[str]) -> Iterator[Check]:
    """That the query `field` has just these columns, and the API has no mutation and no other query but `kept`."""
    query = f"{{ {field}(first: 1) {{ nodes {{ __typename }} }} {_TYPES} }}"
    # A view with a key also gets queries for one of its rows, which show no more.
    shape = f""".{field}.nodes[0].__typename as $row | .__schema | (.types | INDEX(.name)) as $types | {{
        columns: ($types[$row].fields | map(.name) - ["nodeId"]), mutations: (.mutationType != null),
        queries: ($types.Query.fields | map(select(.type.name != $row).name) - ["query", "nodeId", "node"])
    }}"""
    command = f"set -o pipefail; {postgraphile.QUERY} <<< {shlex.quote(query)} | jq {shlex.quote(shape)}"
    expected = {"columns": list(columns), "mutations": False, "queries": [field, *kept]}
    offered = Output(command, "api.json", postgraphile.SERVER_USER)
    yield Check("The API offers just those fields and queries", offered, compare_json, expected, ordered=False)
    rights = psql(_ONLY_READS % (len(kept) + 1), name="rights.txt")
    yield Check("The API's role can do no more", rights, compare_text, "t")
