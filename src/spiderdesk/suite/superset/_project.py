"""The company's Superset, which each template fills with tables and objects, and its state as evidence."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from spiderdesk.apps import postgres, superset
from spiderdesk.checks import compare_json, compare_tables
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.postgres import create_all
from spiderdesk.suite.superset import _explore as explore
from spiderdesk.suite.superset import _objects as objects
from spiderdesk.suite.superset._looks import compare_looks
from spiderdesk.tasks import Check, Output, Rerun, Task
from spiderdesk.tasks.evidence import RerunFile

CENT = 0.0101


class SupersetTask(Task):
    category, interface = "visualization", "gui"
    apps: tuple[str, ...] = ("superset", "postgres")
    page = "/chart/list/"
    """Where the browser starts."""
    datasets: ClassVar[tuple[str, ...]] = ("orders",)
    """The tables that are datasets already."""

    def tables(self, company: Company) -> dict[str, Records]:
        """The tables of the database shop."""
        return {"orders": company.orders(600)}

    def history(self, desktop: Desktop) -> None:
        """What the team has made in Superset before."""

    def set_up(self, desktop: Desktop) -> None:
        objects.stock_warehouse(desktop, self.tables(self.company), self.datasets)
        self.history(desktop)
        objects.show(desktop, self.page)


class ChartTask(SupersetTask):
    """It asks for one new chart."""

    page = explore.NEW_CHART
    title: str

    def may_change(self) -> Iterable[str]:
        return [f"superset/charts/{self.title}"]


def reading(arguments: Sequence[str], question: str = ".", name: str = "answer.json") -> Output:
    """`question` is a jq filter on what `superset.evidence_command` prints."""
    command = f"set -o pipefail; {superset.evidence_command(*arguments)} | jq -r {shlex.quote(question)}"
    return Output(command, name, superset.SERVER_USER)


def recorded(name: str, sql: str, expected: object, question: str = ".") -> Check:
    """That a query of Superset's metadata gives these rows, or else this answer to `question`."""
    return Check(name, reading(["metadata", sql], question), compare_json, expected)


def drawn(name: str, chart: str, facts: str, expected: Mapping[str, object]) -> Check:
    """`facts` is a jq filter on a saved chart's `kind`, `dataset` and `settings`."""
    return Check(name, reading(["settings", chart], facts), compare_json, expected)


def undistorted(chart: str, *, money: bool, span: tuple[float, float] | None = None, dashboard: str = "") -> Check:
    """That a chart shows its figures as what they are, and that its axis reaches both ends of their `span`."""
    settings = reading(["settings", chart, *([dashboard] if dashboard else [])], ".settings")
    expected = {"money": money, "span": span and list(span)}
    return Check(f"Nothing distorts the figures of {chart}", settings, compare_looks, expected)


def returns(
    name: str, source: Sequence[str], rows: Sequence[Mapping[str, Any]], shape: str = "", tolerance: float = CENT
) -> Check:
    """That a chart's or a dataset's query gives these rows. Columns count by their place, since labels are free.

    `shape` is a jq filter that makes a list of rows of the result.
    """
    named = f'{json.dumps(list(rows[0]))}[.key] // "column \\(.key + 1)"'
    records = f"{shape or '.rows'} | map(to_entries | map({{key: ({named}), value}}) | from_entries)"
    return Check(name, reading(source, records), compare_tables, rows, tolerance=tolerance)


def grouped(dataset: str, columns: Sequence[str], metrics: Sequence[object], user: str = "") -> list[str]:
    """For `returns`: a dataset's figures by some of its columns, as a user gets them."""
    query = json.dumps({"columns": columns, "metrics": metrics, "row_limit": 5000})
    return ["dataset", dataset, query, *([user] if user else [])]


def has_columns(name: str, dataset: str, columns: Iterable[str]) -> Check:
    """That a dataset has just these columns of its source. It may have calculated ones too."""
    listed = f"""
        SELECT column_name FROM table_columns JOIN tables ON tables.id = table_id
        WHERE trim(table_name) = '{dataset}' AND coalesce(expression, '') = '' ORDER BY 1
    """
    return recorded(name, listed, sorted(columns), "map(.column_name)")


def rerun_sql(sql: Output, tables: Mapping[str, Records]) -> RerunFile:
    """The rows that the agent's SQL gives on other data. `sql` is named query.sql."""
    files = {"/tmp/tables.sql": create_all(tables)}
    command = "psql -q -f /tmp/tables.sql && psql -q --csv -v ON_ERROR_STOP=1 -f /tmp/query.sql > /tmp/rows.csv"
    return Rerun(command, [sql], files, set_up=postgres.start_server).file("/tmp/rows.csv")
