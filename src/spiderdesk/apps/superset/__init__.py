"""Apache Superset. The packages_layer under `metadata` installs its requirements.txt."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from spiderdesk.apps.patching import check_patches
from spiderdesk.apps.reversible import sqlite_damage
from spiderdesk.apps.superset import damage, metadata, state
from spiderdesk.desktop import Desktop, WebApp
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.layer import app_layer
from spiderdesk.errors import GuestError
from spiderdesk.guards import Damage
from spiderdesk.observation import Observation

_PORT = 8088
ADDRESS = f"http://localhost:{_PORT}"
SERVER_USER = metadata.SERVER_USER

_LOGIN = "~/.config/superset/login.json"
_SOCKET = "/opt/superset-metadata/home/private.sock"
STORE = "/opt/superset-metadata/home/superset.db"
_IN_AN_APPLICATION = """
from superset.app import create_app
create_app().app_context().push()
# The snowflake application patches this, and its own build has no Superset.
from superset.db_engine_specs.snowflake import SnowflakeEngineSpec
assert "get_cancel_query_id" in vars(SnowflakeEngineSpec)
"""
_INSTALL = f"""
    python3 etc/patch_pages.py
    cp -r /opt/superset-metadata/home /tmp/home
    (
        . etc/environment && SUPERSET_HOME=/tmp/home
        {check_patches("/opt/superset-packages/bin/python", "etc/*.py", _IN_AN_APPLICATION)}
    )
    python3 -m compileall -q etc
"""


class Superset(WebApp):
    """The server has a Unix user of its own, so its state changes only through its pages and its REST API."""

    recipe = app_layer("superset", __file__, _INSTALL, on=metadata.RECIPE)
    command, port, user = ["/opt/superset/libexec/serve", str(_PORT)], _PORT, SERVER_USER
    memory_mb = 900
    may_add = state.MAY_ADD

    def open(self, desktop: Desktop, target: str) -> None:
        """The page opens signed in as the administrator."""
        super().open(desktop, f"{ADDRESS}/login/desktop?next={quote(target.removeprefix(ADDRESS), safe='')}")

    def is_ready(self, seen: Observation) -> object:
        return seen.find(name="*Settings*") and not seen.find(name="Loading*")

    def offer_to_shell(self, desktop: Desktop) -> str:
        """The password is not in ~/.netrc, from which `requests` would overwrite the bearer token."""
        desktop.write(_LOGIN, json.dumps({"username": metadata.ADMIN, "password": metadata.PASSWORD, "provider": "db"}))
        await_server(desktop)
        return (
            f"Superset's REST API is at {ADDRESS}/api/v1, where _openapi describes it: a POST of {_LOGIN} to "
            "security/login gives the bearer token, and a change also needs the X-CSRFToken and the cookie that "
            "security/csrf_token/ gives. Its pages save a chart's `query_context` along with its `params`, and so must "
            "you, since chart/ID/data/ runs that query. The two must give the same figures."
        )

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        return state.snapshot(Inspector(desktop).state(evidence_command("tables", *state.TABLES), SERVER_USER))

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        return sqlite_damage(desktop, STORE, SERVER_USER, damage.ways(state))


def await_server(desktop: Desktop) -> None:
    desktop.await_port("superset", _PORT)


def call(desktop: Desktop, method: str, path: str, body: object = None, curl_options: Sequence[str] = ()) -> Any:
    """Ask the REST API as the administrator, as a set-up does. `path` follows /api/v1/. A refusal raises GuestError."""
    await_server(desktop)
    curl = ["curl", "-sSg", "--fail-with-body", "--unix-socket", _SOCKET, "-X", method, f"{ADDRESS}/api/v1/{path}"]
    result = desktop.run(
        [*curl, *curl_options, *(["--json", json.dumps(body)] if body is not None else [])], user=SERVER_USER
    )
    if result.returncode:
        raise GuestError(f"Superset refused {method} {path}: {result.stdout[-1000:]}{result.stderr[-200:]}")
    return json.loads(result.stdout)


def evidence_command(*arguments: str) -> str:
    """A command for evidence, to be run as `SERVER_USER`. The layer's libexec/read lists what it takes."""
    return shlex.join(["/opt/superset/libexec/read", *arguments])
