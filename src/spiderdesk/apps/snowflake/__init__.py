"""fakesnow, an emulator of Snowflake, with Snowflake's own command line and Python connector."""

from collections.abc import Iterable, Mapping
from typing import Any

from spiderdesk.apps.patching import check_patches
from spiderdesk.apps.snowflake import state
from spiderdesk.apps.snowflake.client import ASKED, PORT, SERVER_USER, await_server, evidence_command, run_sql
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer, environments_layer
from spiderdesk.guards import Damage

__all__ = [
    "ASKED",
    "CONNECT_ARGUMENTS",
    "DATABASE",
    "PORT",
    "SERVER_USER",
    "SQLALCHEMY_ADDRESS",
    "Snowflake",
    "await_server",
    "evidence_command",
    "run_sql",
]

DATABASE = "SHOP"
SQLALCHEMY_ADDRESS = f"snowflake://analyst:analyst@shop/{DATABASE}/PUBLIC"
CONNECT_ARGUMENTS = {"host": "127.0.0.1", "port": PORT, "protocol": "http"}

_PATCH = "import importlib, patches; server = importlib.import_module('fakesnow.server'); patches.install(server)"
_INSTALL = f"""
    install -d -o {SERVER_USER} -m 700 state
    ln -s /opt/snowflake-packages/cli/bin/snow bin
    ln -s /opt/snowflake-packages/client/lib/python3*/site-packages superset-driver
    {check_patches("/opt/snowflake-packages/server/bin/python", "etc/serve.py etc/patches.py", _PATCH)}
"""


class Snowflake(App):
    """The server has a Unix user of its own. Its `python`, with the connector, is the one on the PATH."""

    recipe = app_layer("snowflake", __file__, _INSTALL, on=environments_layer("snowflake", __file__))
    memory_mb = 300
    may_add = state.MAY_ADD

    def start(self, desktop: Desktop) -> None:
        # The clients refuse a file of passwords that others can read.
        desktop.run("chmod 600 ~/.snowflake/*.toml")
        server = ["/opt/snowflake-packages/server/bin/python", "/opt/snowflake/etc/serve.py", str(PORT), DATABASE]
        desktop.launch("snowflake", server, user=SERVER_USER)

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return "`snow` and Snowflake's connector in `python` use the connection in ~/.snowflake/connections.toml."

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        return state.snapshot(desktop)

    def damage(self, desktop: Desktop, now: Mapping[str, Any], /) -> Iterable[Damage]:
        return state.damage(desktop, now)
