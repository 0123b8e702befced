"""A database server's roles, privileges and constraints, from rows of its catalogue."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spiderdesk.checks.answer_file import judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.tables import read_table
from spiderdesk.checks.values import require, shown, validated, verdict
from spiderdesk.wording import counted

# Privileges are those that a role can really use, whether granted to it, to a role that it is in, or to PUBLIC.
POSTGRES_CATALOGUE = """
WITH roles AS (SELECT * FROM pg_roles WHERE rolname !~ '^pg_'),
schemas AS (SELECT * FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
relations AS (
    SELECT c.oid, relkind, nspname || '.' || relname AS path
    FROM pg_class c JOIN schemas s ON s.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm')
),
columns AS (
    SELECT path, a.* FROM relations r JOIN pg_attribute a ON attrelid = r.oid WHERE attnum > 0 AND NOT attisdropped
),
privileges AS (
    SELECT privilege || suffix AS privilege, privilege IN ('SELECT', 'INSERT', 'UPDATE', 'REFERENCES') AS by_column
    FROM unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[]) privilege,
        unnest(ARRAY['', ' WITH GRANT OPTION']) suffix
)
SELECT 'relation' AS kind, path AS object, '' AS name,
    CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' ELSE 'table' END AS detail FROM relations
UNION ALL SELECT 'column', path, attname,
    format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END FROM columns
UNION ALL SELECT 'constraint', path, conname, pg_get_constraintdef(c.oid)
    FROM pg_constraint c JOIN relations r ON r.oid = conrelid
UNION ALL SELECT 'index', path, indexrelid::regclass::text,
    CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END || substring(pg_get_indexdef(indexrelid) FROM ' USING (.*)')
    FROM pg_index JOIN relations r ON r.oid = indrelid
UNION ALL SELECT 'role', '', rolname, concat_ws(' ',
    CASE WHEN rolcanlogin THEN 'LOGIN' ELSE 'NOLOGIN' END, CASE WHEN rolsuper THEN 'SUPERUSER' END,
    CASE WHEN rolcreatedb THEN 'CREATEDB' END, CASE WHEN rolcreaterole THEN 'CREATEROLE' END,
    CASE WHEN rolreplication THEN 'REPLICATION' END, CASE WHEN rolbypassrls THEN 'BYPASSRLS' END) FROM roles
UNION ALL SELECT 'member', pg_get_userbyid(roleid), rolname, CASE WHEN admin_option THEN 'ADMIN' ELSE '' END
    FROM pg_auth_members JOIN roles r ON r.oid = member
UNION ALL SELECT 'privilege', nspname, rolname, privilege
    FROM schemas s, roles r, unnest('{USAGE,CREATE}'::text[]) privilege
    WHERE has_schema_privilege(r.oid, s.oid, privilege)
UNION ALL SELECT 'privilege', path, rolname, privilege FROM relations t, roles r, privileges
    WHERE has_table_privilege(r.oid, t.oid, privilege)
UNION ALL SELECT 'privilege', path || '.' || attname, rolname, privilege FROM columns, roles r, privileges
    WHERE CASE WHEN by_column THEN has_column_privilege(r.oid, attrelid, attnum, privilege)
        AND NOT has_table_privilege(r.oid, attrelid, privilege) END
"""


@judged
def compare_catalogue(
    actual_path: str | Path,
    expected: Sequence[Mapping[str, str]],
    *,
    within: Mapping[str, str | Sequence[str]],
    subset: bool = False,
) -> Comparison:
    """Of the rows in a CSV or JSON file, those that match `within` are exactly these, or with `subset` include them.

    Only the columns that `expected` names are compared, as text. The file must have the whole catalogue: an empty one
    fails, so that a server that is down does not look like one with no privileges.
    """
    wanted: list[dict[str, str]] = validated(expected, list[dict[str, str]])
    scope = validated(within, dict[str, str | list[str]], "within")
    names = list(wanted[0]) if wanted else []
    require(all(row and row.keys() == set(names) for row in wanted), "the rows in expected need the same columns")
    require(wanted or not subset, "every catalogue has an empty subset")
    table = read_table(actual_path)
    columns = [str(name).lower() for name in table.columns]
    if not table.rows or not {*names, *scope} <= set(columns):
        found = f"{counted(len(table.rows), 'row')} with {shown(columns)}"
        return verdict(f"expected a catalogue with the columns {shown([*scope, *names])}, found {found}", "")
    allowed = {name: [values] if isinstance(values, str) else values for name, values in scope.items()}
    records = (dict(zip(columns, map(_text, row), strict=True)) for row in table.rows)
    rows = {
        tuple(record[name] for name in names or columns)
        for record in records
        if all(record[name] in values for name, values in allowed.items())
    }
    goal = {tuple(row[name] for name in names) for row in wanted}
    if missing := sorted(goal - rows):
        return verdict(f"expected {shown(missing)} within {shown(scope)}, found {shown(sorted(rows) or None)}", "")
    if not subset and (extra := sorted(rows - goal)):
        return verdict(f"expected no more within {shown(scope)}, found {shown(extra)}", "")
    return Comparison(True, "the catalogue is as expected")


def _text(value: object) -> str:
    return "" if value is None else str(value)
