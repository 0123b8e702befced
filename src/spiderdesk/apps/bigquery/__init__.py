"""bqemulator, an emulator of BigQuery, with Google's own `bq` and Python client."""

import json
import shlex
from typing import Any, ClassVar

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer, environments_layer
from spiderdesk.errors import GuestError

PORT = 9050
PROJECT = "shop"
SERVER_USER = "bigquery"

_REQUEST = "/tmp/bigquery-request.json"
_INSTALL = f"""
    # Of the whole Cloud SDK, only bq stays. It brings its own libraries.
    cp -r conda/share/google-cloud-sdk-*/platform/bq bq
    rm -rf conda
    python3 -m compileall -qq bq || true
    install -d -o {SERVER_USER} -m 700 state
    ln -s /opt/bigquery-packages/client/lib/python3*/site-packages superset-driver
"""


class BigQuery(App):
    """The server has a Unix user of its own. Its `python`, with the client, is the one on the PATH."""

    recipe = app_layer("bigquery", __file__, _INSTALL, on=environments_layer("bigquery", __file__))
    memory_mb = 300
    environment: ClassVar = {
        "BIGQUERY_EMULATOR_HOST": f"http://127.0.0.1:{PORT}",
        "GOOGLE_APPLICATION_CREDENTIALS": "/opt/bigquery/etc/credentials.json",
        "GOOGLE_CLOUD_PROJECT": PROJECT,
    }

    def start(self, desktop: Desktop) -> None:
        server = ["/opt/bigquery-packages/server/bin/python", "/opt/bigquery/etc/serve.py", str(PORT), PROJECT]
        desktop.launch("bigquery", server, user=SERVER_USER)

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return f"`bq` and Google's client in `python` are signed in to the BigQuery project {PROJECT}."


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
