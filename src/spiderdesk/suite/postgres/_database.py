"""The shop's tables: filling them from records, and reading them as evidence."""

import datetime
import shlex
from collections.abc import Iterable, Mapping

from spiderdesk.apps import pgadmin, postgres
from spiderdesk.checks import compare_tables
from spiderdesk.company.files import Records, as_dicts, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.tasks import Check, Output, Rerun

_SAVED = "/tmp/rows.json"
_TYPES = {str: "text", int: "integer", float: "numeric(10, 2)", datetime.date: "date", datetime.datetime: "timestamp"}


def create(table: str, records: Records, *, keyed: bool = True) -> str:
    """SQL for a table of these records. If it is `keyed`, its first column is the primary key."""
    rows = as_dicts(records)
    types = {name: next(_TYPES[type(row[name])] for row in rows if row[name] is not None) for name in rows[0]}
    columns = [f"{name} {kind}" for name, kind in types.items()]
    columns[0] += " PRIMARY KEY" if keyed else ""
    return f"CREATE TABLE {table} ({', '.join(columns)});\n{copy(table, records)}"


def copy(table: str, records: Records) -> str:
    columns = ", ".join(as_dicts(records)[0])
    return f"COPY {table} ({columns}) FROM STDIN (FORMAT csv, HEADER);\n{csv_file(records).decode()}\\.\n"


def create_all(tables: Mapping[str, Records]) -> str:
    return "".join(create(table, records) for table, records in tables.items())


def open_shop(desktop: Desktop, script: str) -> None:
    """Run the rest of a set-up's SQL, and show the database in pgAdmin."""
    postgres.run_sql(desktop, f"{script};\nVACUUM ANALYZE;")
    desktop.open(pgadmin.ADDRESS)


def psql(*commands: str, name: str = "rows.csv", role: str = postgres.INSPECTOR) -> Output:
    """What psql prints for these commands: CSV, or bare values if `name` is that of another format."""
    options = ["-Xq", "--csv" if name.endswith(".csv") else "-At", *(f"--command={each}" for each in commands)]
    return Output(postgres.client_command("psql", *options, role=role), name, postgres.SERVER_USER)


def stored_rows(table: str) -> Output:
    """As JSON, which keeps NULL apart from empty text. A view has no `tableoid`, so none can pose as the table."""
    rows = f"SELECT coalesce(json_agg(t.*), '[]') FROM public.{table} t WHERE t.tableoid IS NOT NULL"
    return psql(rows, name=f"{table}.json")


def has_rows(name: str, table: str, records: Records) -> Check:
    return Check(name, stored_rows(table), compare_tables, as_dicts(records), strict=True)


def select_json(table: str, columns: Iterable[str], condition: str = "true") -> str:
    """SQL for some columns of SCHEMA.TABLE, as JSON. A loader adds columns of its own, which this leaves out."""
    return f"SELECT coalesce(json_agg(t.*), '[]') FROM (SELECT {', '.join(columns)} FROM {table} WHERE {condition}) t"


def includes(name: str, table: str, records: Records, condition: str = "true", rerun: Rerun | None = None) -> Check:
    """That SCHEMA.TABLE has these rows, in their columns. A `rerun`'s command ends with `save_rows`."""
    rows = as_dicts(records)
    found = rerun.file(_SAVED) if rerun else psql(select_json(table, rows[0], condition), name="rows.json")
    return Check(name, found, compare_tables, rows, tolerance=0.0051)


def save_rows(table: str, records: Records) -> str:
    return f"psql -XAtc {shlex.quote(select_json(table, as_dicts(records)[0]))} > {_SAVED}"
