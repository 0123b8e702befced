"""Names, resolved lazily to objects, so that lower packages can use what higher ones define."""

import importlib
import os
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from spiderdesk.errors import UsageError

APPS = {
    "panel": "spiderdesk.apps.panel:Panel",
    "files": "spiderdesk.apps.files:Files",
    "editor": "spiderdesk.apps.editor:Editor",
    "terminal": "spiderdesk.apps.terminal:Terminal",
    "chromium": "spiderdesk.apps.chromium:Chromium",
    "calc": "spiderdesk.apps.calc:Calc",
    "jupyter": "spiderdesk.apps.jupyter:Jupyter",
    "pandas": "spiderdesk.apps.pandas:Pandas",
    "science": "spiderdesk.apps.science:Science",
    "vscode": "spiderdesk.apps.vscode:VSCode",
    "dbt": "spiderdesk.apps.dbt:Dbt",
    "duckdb": "spiderdesk.apps.duckdb:DuckDB",
    "sqlite": "spiderdesk.apps.sqlite:SQLite",
    "postgres": "spiderdesk.apps.postgres:Postgres",
    "pgadmin": "spiderdesk.apps.pgadmin:PgAdmin",
    "mysql": "spiderdesk.apps.mysql:MySQL",
    "api": "spiderdesk.apps.api:Api",
    "dagster": "spiderdesk.apps.dagster:Dagster",
    "airflow": "spiderdesk.apps.airflow:Airflow",
    "superset": "spiderdesk.apps.superset:Superset",
    "snowflake": "spiderdesk.apps.snowflake:Snowflake",
    "bigquery": "spiderdesk.apps.bigquery:BigQuery",
    "airbyte": "spiderdesk.apps.airbyte:Airbyte",
    "meltano": "spiderdesk.apps.meltano:Meltano",
    "tracker": "spiderdesk.apps.tracker:Tracker",
    "postgraphile": "spiderdesk.apps.postgraphile:PostGraphile",
    "mail": "spiderdesk.apps.mail:Mail",
}

SUITES = {"spider2v": "spiderdesk.spider2v.clone:Clone"}

READERS = {"task.toml": "spiderdesk.folder_tasks.task:template_of"}

AGENTS = {
    "reference": "spiderdesk.agents.reference:ReferenceAgent",
    "slipping": "spiderdesk.agents.slips:SlippingAgent",
    "noop": "spiderdesk.agents.noop:NoopAgent",
    "paper": "spiderdesk.agents.paper:PaperAgent",
    "computer-use": "spiderdesk.agents.computer_use:ComputerUseAgent",
    "command": "spiderdesk.serve.sessions.command:CommandAgent",
}


def resolve(kind: str, name: str, known: dict[str, str]) -> Any:
    """The class that a short name of `known`, or any MODULE:CLASS, stands for."""
    module_name, colon, attribute = known.get(name, name).partition(":")
    if not colon:
        raise unknown(kind, name, known, "or give MODULE:CLASS")
    # As with `python -m`, a module in the current folder is found. Last, so that it hides nothing.
    if name not in known and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return getattr(importlib.import_module(module_name), attribute)
    except Exception as error:
        raise UsageError(f"cannot load {kind} {name}: {type(error).__name__}: {error}") from error


def unknown(kind: str, name: str, known: Iterable[str], hint: str = "") -> UsageError:
    """The error for a mistyped name, with the nearest known one."""
    names = sorted(known)
    if nearest := get_close_matches(name, names, n=1):
        return UsageError(f"there is no {kind} {name!r}. Did you mean {nearest[0]!r}?")
    choices = "choose from " + ", ".join(names) if 0 < len(names) <= 8 else ""
    advice = ", ".join(filter(None, (choices, hint)))
    return UsageError(f"there is no {kind} {name!r}" + f"; {advice}" * bool(advice))
