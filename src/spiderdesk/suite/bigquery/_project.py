"""The company's BigQuery project, which each template fills with tables, and its state as evidence."""

import datetime
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from spiderdesk.apps import bigquery
from spiderdesk.checks import compare_json, compare_tables
from spiderdesk.company import Company
from spiderdesk.company.files import Records, as_dicts
from spiderdesk.desktop import Desktop
from spiderdesk.suite.superset import sql_lab
from spiderdesk.suite.warehouse import WarehouseTask
from spiderdesk.tasks import Check, Output, Rerun

CENT = 0.0051
WITH_SQL_LAB = ("bigquery", "superset")
COLUMNS = """
    def usual: {INT64: "INTEGER", FLOAT64: "FLOAT", BOOL: "BOOLEAN", STRUCT: "RECORD"}[.] // .;
    def column: {(.name): ([(.type | ascii_upcase | usual), (.mode // "NULLABLE" | ascii_upcase)] | join(" "))};
    .schema.fields | map(column) | add
"""
"""For `described`: a table's columns, such as {"id": "INTEGER REQUIRED"}."""

_TYPES = {str: "STRING", int: "INTEGER", float: "NUMERIC", datetime.date: "DATE"}


class BigQueryTask(WarehouseTask):
    apps: tuple[str, ...] = ("bigquery", "terminal")

    def tables(self, company: Company) -> dict[str, Records]:
        """By DATASET.TABLE. A list of dicts is a repeated record."""
        return {"sales.orders": company.orders(400)}

    def add_tables(self, desktop: Desktop, company: Company) -> None:
        create(desktop, self.tables(company))

    def show_sql_lab(self, desktop: Desktop) -> None:
        sql_lab.show(desktop, connect(desktop), "sales")

    def start_on_unseen(self, desktop: Desktop) -> None:
        """For a `Rerun`."""
        desktop.apps["bigquery"].start(desktop)
        self.add_tables(desktop, self.unseen)

    def follows_the_data(self, view: str, rows: Records) -> Check:
        """The agent's views are made again over the unseen company's tables, and this one has these rows."""
        tables = Output(bigquery.evidence_command("tables"), "tables.json", bigquery.SERVER_USER)
        command = f"{bigquery.evidence_command('restore-views')} < /tmp/tables.json && {print_rows(view)} > rows.json"
        found = Rerun(command, [tables], set_up=self.start_on_unseen).file("~/rows.json")
        return Check("It is a view, and is right on other data", found, compare_tables, as_dicts(rows), tolerance=CENT)


def connect(desktop: Desktop) -> int:
    bigquery.await_server(desktop)
    return sql_lab.connect(desktop, "BigQuery", f"bigquery://{bigquery.PROJECT}")


def add_dataset(desktop: Desktop, name: str, **settings: object) -> None:
    bigquery.call(desktop, "POST", "datasets", {"datasetReference": {"datasetId": name}, **settings})


def create(desktop: Desktop, tables: Mapping[str, Records]) -> None:
    for dataset in dict.fromkeys(name.partition(".")[0] for name in tables):
        add_dataset(desktop, dataset)
    for name, records in tables.items():
        (dataset, table), rows = name.split("."), as_dicts(records)
        definition = {"tableReference": {"tableId": table}, "schema": {"fields": _fields(rows)}}
        bigquery.call(desktop, "POST", f"datasets/{dataset}/tables", definition)
        inserted = {"rows": [{"json": row} for row in rows]}
        bigquery.call(desktop, "POST", f"datasets/{dataset}/tables/{table}/insertAll", inserted)


def _fields(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, object]]:
    fields: list[dict[str, object]] = []
    for name in rows[0]:
        value = next(row[name] for row in rows if row[name] not in (None, []))
        if isinstance(value, list):
            fields.append({"name": name, "type": "RECORD", "mode": "REPEATED", "fields": _fields(value)})
        elif isinstance(value, dict):
            fields.append({"name": name, "type": "RECORD", "fields": _fields([value])})
        else:
            fields.append({"name": name, "type": _TYPES[type(value)]})
    return fields


def item(table: str) -> str:
    return "bigquery/" + table.replace(".", "/tables/")


def print_rows(table: str) -> str:
    return bigquery.evidence_command("rows", f"SELECT * FROM {table}")


def has_rows(name: str, table: str, records: Records) -> Check:
    rows, found = as_dicts(records), Output(print_rows(table), "rows.json", bigquery.SERVER_USER)
    if not any(isinstance(value, list | dict) for value in rows[0].values()):
        return Check(name, found, compare_tables, rows, tolerance=CENT)
    # Nested rows are compared in the order of their first column, since the order within a list matters.
    key = next(iter(rows[0]))
    ordered = Output(f"set -o pipefail; {found.command} | jq 'sort_by(.{key})'", found.name, found.user)
    return Check(name, ordered, compare_json, sorted(rows, key=lambda row: row[key]), tolerance=CENT)


def described(name: str, subject: str, question: str, expected: object) -> Check:
    """`question` is a jq filter on what the REST API says of a DATASET, a DATASET.TABLE, or else every table."""
    asked = ["get", "datasets/" + subject.replace(".", "/tables/")] if subject else ["tables"]
    command = f"set -o pipefail; {bigquery.evidence_command(*asked)} | jq {shlex.quote(question)}"
    return Check(name, Output(command, "description.json", bigquery.SERVER_USER), compare_json, expected)


def is_table(table: str) -> Check:
    return described("It is a table, and no view", table, 'has("view")', False)
