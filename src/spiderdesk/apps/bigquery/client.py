"""How set-ups and evidence reach BigQuery."""

import json
import shlex
from typing import Any

from spiderdesk.apps.scripts import run_script
from spiderdesk.desktop import Desktop

PORT = 9050
SERVER_USER = "bigquery"
ASKED = "/opt/bigquery/state/asked.log"
"""The address and the start of each request, one a line, other than those of set-ups and evidence."""


def await_server(desktop: Desktop) -> None:
    desktop.await_port("bigquery", PORT)


def call(desktop: Desktop, method: str, path: str, body: object = None) -> Any:
    """Ask the REST API, as a set-up does. `path` follows the project's address. A refusal raises GuestError."""
    await_server(desktop)
    client, request = evidence_command("call", method, path), json.dumps(body, default=str)
    return json.loads(run_script(desktop, client, request, SERVER_USER, f"BigQuery refused {method} {path}"))


def run_sql(desktop: Desktop, sql: str) -> None:
    call(desktop, "POST", "queries", {"query": sql, "useLegacySql": False})


def evidence_command(*arguments: str) -> str:
    """A command for evidence, to be run as `SERVER_USER`. The layer's libexec/ask lists what it takes."""
    return shlex.join(["/opt/bigquery/libexec/ask", *arguments])
