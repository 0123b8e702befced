"""How set-ups and evidence reach BigQuery."""

import json
import shlex
from typing import Any

from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError

PORT = 9050
SERVER_USER = "bigquery"
ASKED = "/opt/bigquery/state/asked.log"
"""The address and the start of each request, one a line, other than those of set-ups and evidence."""

_REQUEST = "/tmp/bigquery-request.json"


def await_server(desktop: Desktop) -> None:
    desktop.await_port("bigquery", PORT)


def call(desktop: Desktop, method: str, path: str, body: object = None) -> Any:
    """Ask the REST API, as a set-up does. `path` follows the project's address. A refusal raises GuestError."""
    await_server(desktop)
    desktop.write(_REQUEST, json.dumps(body, default=str))
    result = desktop.run(f"{evidence_command('call', method, path)} < {_REQUEST}", user=SERVER_USER)
    desktop.run(["rm", _REQUEST])
    if result.returncode:
        raise GuestError(f"BigQuery refused {method} {path}: {result.stderr[-1000:]}")
    return json.loads(result.stdout)


def run_sql(desktop: Desktop, sql: str) -> None:
    call(desktop, "POST", "queries", {"query": sql, "useLegacySql": False})


def evidence_command(*arguments: str) -> str:
    """A command for evidence, to be run as `SERVER_USER`. The layer's libexec/ask lists what it takes."""
    return shlex.join(["/opt/bigquery/libexec/ask", *arguments])
