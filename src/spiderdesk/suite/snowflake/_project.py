"""The company's Snowflake database, which each template fills with tables, and its state as evidence."""

import datetime
import json
from collections.abc import Mapping

from spiderdesk.apps import snowflake
from spiderdesk.checks import compare_json, compare_tables
from spiderdesk.company import Company
from spiderdesk.company.files import Records, as_dicts
from spiderdesk.desktop import Desktop
from spiderdesk.suite.superset import literal, sql_lab
from spiderdesk.suite.warehouse import WarehouseTask
from spiderdesk.tasks import Check, Output, Rerun

CENT = 0.0051
WITH_SQL_LAB = ("snowflake", "superset")
PUBLIC = "snowflake/SHOP/PUBLIC"
"""The item of the usual schema."""

_TYPES = {str: "VARCHAR", int: "INTEGER", float: "NUMBER(10, 2)", datetime.date: "DATE", dict: "VARIANT"}
_VIEWS = """
    SELECT 'CREATE SCHEMA IF NOT EXISTS "' || schema_name || '"; ' || sql AS sql FROM duckdb_views()
    WHERE database_name = 'SHOP' AND NOT internal AND NOT starts_with(schema_name, '_fs') ORDER BY view_oid
"""
# A view may depend on one that was made after it.
_RESTORE_VIEWS = """
    for pass in 1 2 3; do
        jq -r '.[].sql | @base64' /tmp/views.json | while read -r view; do
            base64 -d <<< $view | /opt/snowflake/libexec/sql duckdb &> /dev/null || true
        done
    done
"""


class SnowflakeTask(WarehouseTask):
    apps: tuple[str, ...] = ("snowflake", "terminal")

    def tables(self, company: Company) -> dict[str, Records]:
        """The tables of the database SHOP. A name may start with a schema."""
        return {"orders": company.orders(400)}

    def add_tables(self, desktop: Desktop, company: Company) -> None:
        create(desktop, self.tables(company))

    def show_sql_lab(self, desktop: Desktop) -> None:
        sql_lab.show(desktop, connect(desktop), "public")

    def start_on_unseen(self, desktop: Desktop) -> None:
        """For a `Rerun`, whose command may then use the private socket."""
        desktop.apps["snowflake"].start(desktop)
        self.add_tables(desktop, self.unseen)
        desktop.run(["chmod", "-R", "a+rwx", "/opt/snowflake/state"], user=snowflake.SERVER_USER)

    def follows_the_data(self, view: str, rows: Records) -> Check:
        """The agent's views are made again over the unseen company's tables, and this one has these rows."""
        views = Output(snowflake.evidence_command(_VIEWS, "duckdb"), "views.json", snowflake.SERVER_USER)
        command = f"{_RESTORE_VIEWS}\n{snowflake.evidence_command(f'SELECT * FROM {view}')} > /tmp/rows.json"
        found = Rerun(command, [views], set_up=self.start_on_unseen).file("/tmp/rows.json")
        return Check("It is a view, and is right on other data", found, compare_tables, as_dicts(rows), tolerance=CENT)


def connect(desktop: Desktop) -> int:
    snowflake.await_server(desktop)
    return sql_lab.connect(desktop, "Snowflake", snowflake.SQLALCHEMY_ADDRESS, **snowflake.CONNECT_ARGUMENTS)


def create(desktop: Desktop, tables: Mapping[str, Records]) -> None:
    """The rows go straight to the engine below, which parses them much faster."""
    definitions, inserts = [], []
    for table, records in tables.items():
        rows = as_dicts(records)
        types = {name: next(_TYPES[type(row[name])] for row in rows if row[name] is not None) for name in rows[0]}
        columns = ", ".join(f"{name} {kind}" for name, kind in types.items())
        definitions += [f"CREATE SCHEMA IF NOT EXISTS {table.partition('.')[0]}"] * ("." in table)
        definitions.append(f"CREATE TABLE {table} ({columns})")
        values = ", ".join(f"({', '.join(map(_literal, row.values()))})" for row in rows)
        inserts.append(f"INSERT INTO {table} VALUES {values}")
    snowflake.run_sql(desktop, ";".join(definitions))
    snowflake.run_sql(desktop, ";".join(inserts), dialect="duckdb")


def _literal(value: object) -> str:
    return "NULL" if value is None else literal(json.dumps(value) if isinstance(value, dict) else str(value))


def rows_of(sql: str, dialect: str = "snowflake") -> Output:
    return Output(snowflake.evidence_command(sql, dialect), "rows.json", snowflake.SERVER_USER)


def has_rows(name: str, table: str, records: Records) -> Check:
    rows = [
        {key: json.dumps(value) if isinstance(value, dict) else value for key, value in row.items()}
        for row in as_dicts(records)
    ]
    return Check(name, rows_of(f"SELECT * FROM {table}"), compare_tables, rows, tolerance=CENT)


def has_types(name: str, table: str, kinds: Mapping[str, str]) -> Check:
    """That these columns of a table or view in the usual schema are each a `number` or `text`."""
    sql = f"""
        SELECT upper(column_name) AS name, CASE WHEN data_type = 'VARCHAR' THEN 'text'
            WHEN numeric_precision IS NOT NULL OR data_type = 'HUGEINT' THEN 'number' ELSE data_type END AS kind
        FROM duckdb_columns() WHERE (database_name, schema_name, table_name) = ('SHOP', 'PUBLIC', '{table}')
    """
    rows = [{"name": column, "kind": kind} for column, kind in kinds.items()]
    return Check(name, rows_of(sql, "duckdb"), compare_json, rows, subset=True, ordered=False)
