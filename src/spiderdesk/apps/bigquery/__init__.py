"""bqemulator, an emulator of BigQuery, with Google's own `bq` and Python client."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from spiderdesk.apps.bigquery import state
from spiderdesk.apps.bigquery.client import ASKED, PORT, SERVER_USER, await_server, call, evidence_command, run_sql
from spiderdesk.apps.patching import check_patches
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer, environments_layer
from spiderdesk.guards import Damage

__all__ = ["ASKED", "PORT", "PROJECT", "SERVER_USER", "BigQuery", "await_server", "call", "evidence_command", "run_sql"]

PROJECT = "shop"

_INSTALL = f"""
    # Of the whole Cloud SDK, only bq stays. It brings its own libraries.
    cp -r conda/share/google-cloud-sdk-*/platform/bq bq
    rm -rf conda
    python3 -m compileall -qq bq || true
    install -d -o {SERVER_USER} -m 700 state
    ln -s /opt/bigquery-packages/client/lib/python3*/site-packages superset-driver
    {check_patches("/opt/bigquery-packages/server/bin/python", "etc/serve.py etc/patches.py")}
    PYTHONPATH=etc /opt/bigquery-packages/server/bin/python -B -c 'import patches; patches.install()'
"""


class BigQuery(App):
    """The server has a Unix user of its own. Its `python`, with the client, is the one on the PATH."""

    recipe = app_layer("bigquery", __file__, _INSTALL, on=environments_layer("bigquery", __file__))
    memory_mb = 300
    may_add = state.MAY_ADD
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

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        return state.snapshot(desktop)

    def damage(self, desktop: Desktop, now: Mapping[str, Any], /) -> Iterable[Damage]:
        return state.damage(desktop, now)
