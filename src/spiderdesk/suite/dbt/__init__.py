"""The company's dbt project and its DuckDB warehouse, which each dbt template extends."""

import datetime
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from spiderdesk.checks import Comparison, judged
from spiderdesk.checks.documents import text_within
from spiderdesk.checks.files import MAX_TEXT_BYTES
from spiderdesk.company import Company, Customer, json_lines
from spiderdesk.company.files import Records, as_dicts
from spiderdesk.desktop import Desktop
from spiderdesk.protocol import HOME
from spiderdesk.suite.editor import dedented
from spiderdesk.suite.terminal import shell, write_all
from spiderdesk.tasks import Check, Folder, Output, Rerun, Task

PROJECT = "~/shop"
WAREHOUSE = "~/data/warehouse.duckdb"
"""Its schemas are `raw`, which the loader fills, and `analytics`, which dbt builds."""
SOURCES = "models/staging/sources.yml"
MANIFEST = f"{PROJECT}/target/manifest.json"
OUTCOMES = "/tmp/outcomes.json"
NEVER_RUN = "/tmp/never-run.json"
GENERATED = ("target", "logs", "dbt_packages", ".user.yml", ".git", ".vscode")

_LOG = PROJECT.replace("~", HOME) + "/logs/dbt.log"
_FOLDER = Folder(PROJECT, GENERATED)
_RAN = Output(rf"grep -ahoP '\d+ of \d+ (PASS|(WARN|FAIL) \d+) \K\S+' {_LOG}* || true", "ran.txt")
_LOAD_SCRIPT = "/tmp/raw/load.sql"
_LOAD = f"duckdb -bail {WAREHOUSE} < {_LOAD_SCRIPT}"
_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DECIMAL(12,2)", datetime.date: "DATE", datetime.datetime: "TIMESTAMP"}

_STARTER = {
    "dbt_project.yml": """
        name: shop
        version: "1.0"
        profile: shop

        models:
          shop:
            staging:
              +materialized: view
            marts:
              +materialized: table
    """,
    "profiles.yml": f"""
        shop:
          target: dev
          outputs:
            dev:
              type: duckdb
              path: {WAREHOUSE.replace("~", HOME)}
              schema: analytics
    """,
    SOURCES: """
        sources:
          - name: raw
            tables:
              - name: orders
              - name: customers
              - name: products
    """,
    "models/staging/stg_orders.sql": """
        select order_id, date as ordered_on, customer_id, region, channel, sku, quantity, amount, status
        from {{ source('raw', 'orders') }}
    """,
}

# One process for all the trials, since most of a dbt command's time goes on imports.
_TRIALS = f"""
import json, os, duckdb
from dbt.cli.main import dbtRunner

outcomes = {{}}
for name, (sql, command) in json.load(open("/tmp/trials.json")).items():
    with duckdb.connect(os.path.expanduser("{WAREHOUSE}")) as warehouse:
        warehouse.execute(sql)
    run = dbtRunner().invoke(command.split())
    if run.exception:
        raise SystemExit(str(run.exception))
    statuses = [str(each.status) for each in run.result.results]
    gravest = ("runtime error", "error", "fail", "warn", "pass")
    outcomes[name] = next((status for status in gravest if status in statuses), "nothing was checked")
json.dump(outcomes, open("{OUTCOMES}", "w"))
nodes = json.load(open("target/manifest.json"))["nodes"].values()
tests = {{node["name"] for node in nodes if node["resource_type"] == "test"}} or {{"any test"}}
json.dump(sorted(tests - set(open("/tmp/ran.txt").read().split())), open("{NEVER_RUN}", "w"))
"""


class DbtTask(Task):
    """A template overrides `raw` and `files` to add to the starter project."""

    category, interface, apps = "transformation", "cli+gui", ("dbt", "vscode", "duckdb")
    done_before: ClassVar[str] = ""
    """The commands that the team has already run in the project, such as `dbt run`."""

    def raw(self, company: Company) -> dict[str, Records]:
        """The tables of the `raw` schema. A rerun gets them from the unseen company."""
        return {"orders": company.orders(400), "customers": company.customers, "products": company.products}

    def newcomers(self, company: Company) -> list[Customer]:
        """The unseen company has more customers than a LIMIT that was left in a model lets through."""
        if company is not self.unseen:
            return []
        return [
            replace(each, customer_id=f"{each.customer_id}-{copy}", email=f"n{copy}.{each.email}")
            for each in company.customers
            for copy in range(6)
        ]

    def files(self) -> dict[str, str]:
        """The project's files, by path. Their common indent is removed."""
        return dict(_STARTER)

    def text(self, path: str) -> str:
        """A file of the project, as the agent finds it."""
        return dedented(self.files()[path])

    def sources_with(self, *tables: str) -> dict[str, str]:
        """The starter's sources file, with more tables."""
        return {SOURCES: dedented(_STARTER[SOURCES]) + "".join(f"      - name: {name}\n" for name in tables)}

    def set_up(self, desktop: Desktop) -> None:
        load(desktop, self.raw(self.company))
        work(desktop, self.files(), self.done_before)
        desktop.open(PROJECT, app="vscode")

    def rerun(self, command: str, files: Mapping[str, str] | None = None) -> Rerun:
        """Runs a command in the agent's project, with more files, on a warehouse that has only unseen raw tables."""
        added = {f"{PROJECT}/{path}": text for path, text in _dedented(files or {}).items()}
        return self._rerun(command, added)

    def rerun_twice(self, command: str, later: Mapping[str, Records]) -> Rerun:
        """As `rerun`, and then again once the loader has replaced some raw tables."""
        return self._rerun(f"{command} && {_LOAD} && {command}", _load_files(later))

    def trials(self, trials: Mapping[str, tuple[str, str]]) -> Rerun:
        """Each trial is SQL that alters fresh unseen raw tables, and then a dbt command, such as `build`.

        The file OUTCOMES gives the worst status of each: `error`, `fail`, `warn` or `pass`. The file NEVER_RUN
        lists the project's data tests of which the agent's own log has no result.
        """
        files = _load_files(self.raw(self.unseen))
        steps = {name: (files[_LOAD_SCRIPT] + sql, command) for name, (sql, command) in trials.items()}
        files |= {"/tmp/trials.json": json.dumps(steps), "/tmp/trials.py": _TRIALS}
        command = f"mkdir -p ~/data && cd {PROJECT} && /opt/dbt/bin/python /tmp/trials.py"
        return Rerun(command, [_FOLDER, _RAN], files)

    def _rerun(self, command: str, files: Mapping[str, str]) -> Rerun:
        tables = self.raw(self.unseen)
        return Rerun(f"cd {PROJECT} && {command}", [_FOLDER], files, set_up=lambda fresh: load(fresh, tables))

    def staged_orders(self) -> dict[str, object]:
        """The view stg_orders, for `compare_database`. After `dbt run --empty` it would be there with no rows."""
        orders = as_dicts(self.raw(self.company)["orders"])
        return table([{"ordered_on": row.pop("date"), **row} for row in orders], "view")


def files_of(*paths: str) -> list[str]:
    """For `may_change`: the project's files, or keys in them."""
    return [f"{PROJECT}/{path}" for path in paths]


def relations(*names: str) -> list[str]:
    """For `may_change`: tables and views of the schema `analytics`."""
    return [f"{WAREHOUSE}/analytics.{name}" for name in names]


def properties(*sections: str) -> list[str]:
    """For `scratch`: sections that may as well go in the sources file as in a new one, and settings of no weight."""
    settings = (f"dbt_project.yml/{key}" for key in ("flags", "config-version", "*-paths", "clean-targets"))
    return files_of(*(f"{SOURCES}/{section}" for section in ("version", *sections)), *settings)


def source_notes() -> list[str]:
    """For `scratch`: descriptions of the sources, and their schema spelt out, which a rerun would find wrong."""
    keys = ("schema", "description", "tables/*/description")
    return files_of(*(f"{SOURCES}/sources/raw/{key}" for key in keys))


def ref(model: str) -> str:
    return "{{ ref('" + model + "') }}"


def source(name: str) -> str:
    return "{{ source('raw', '" + name + "') }}"


def table(rows: Records, kind: str = "table") -> dict[str, object]:
    """For `compare_database`: just these columns and rows."""
    return {"kind": kind, "columns": list(as_dicts(rows)[0]), "rows": as_dicts(rows)}


def logged(name: str, pattern: str) -> Check:
    """That the agent ran tests, which leave nothing in the warehouse. Any later command replaces run_results.json."""
    return Check(name, _LOG, _compare_log, pattern)


@judged
def _compare_log(path: Path, pattern: str) -> Comparison:
    found = re.search(pattern, text_within(path, MAX_TEXT_BYTES))
    return Comparison(bool(found), f"expected a line like {pattern!r} in the log, found {'one' if found else 'none'}")


def work(desktop: Desktop, files: Mapping[str, str], commands: str = "") -> None:
    """Write files of the project and run commands in it, off screen. For set-ups, near misses and alternatives."""
    write_all(desktop, PROJECT, _dedented(files))
    if commands:
        shell(desktop, f"cd {PROJECT}\n{{ {commands}\n}} >&2")


def load(desktop: Desktop, tables: Mapping[str, Records]) -> None:
    """Make or replace tables of the `raw` schema."""
    for path, text in _load_files(tables).items():
        desktop.write(path, text)
    shell(desktop, f"mkdir -p ~/data; {_LOAD}; rm -r /tmp/raw")


def _load_files(tables: Mapping[str, Records]) -> dict[str, str]:
    """Each table as JSON, and the script that reads them. A column's type is that of its first value."""
    files, script = {}, "CREATE SCHEMA IF NOT EXISTS raw;\n"
    for name, records in tables.items():
        rows, path = as_dicts(records), f"/tmp/raw/{name}.json"
        firsts = {key: next((row[key] for row in rows if row[key] is not None), "") for key in rows[0]}
        columns = {key: _TYPES.get(type(value), "VARCHAR") for key, value in firsts.items()}
        files[path] = json_lines(records).decode()
        script += f"CREATE OR REPLACE TABLE raw.{name} AS FROM read_json('{path}', columns = {columns});\n"
    return files | {_LOAD_SCRIPT: script}


def _dedented(files: Mapping[str, str]) -> dict[str, str]:
    return {path: dedented(text) for path, text in files.items()}
