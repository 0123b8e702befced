"""fakesnow, an emulator of Snowflake, with Snowflake's own command line and Python connector."""

import json
import shlex
from typing import Any

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer, environments_layer
from spiderdesk.errors import GuestError

PORT = 8830
DATABASE = "SHOP"
SERVER_USER = "snowflake"
SQLALCHEMY_ADDRESS = f"snowflake://analyst:analyst@shop/{DATABASE}/PUBLIC"
CONNECT_ARGUMENTS = {"host": "127.0.0.1", "port": PORT, "protocol": "http"}

_SCRIPT = "/tmp/snowflake-script.sql"
_INSTALL = f"""
    install -d -o {SERVER_USER} -m 700 state
    ln -s /opt/snowflake-packages/cli/bin/snow bin
    ln -s /opt/snowflake-packages/client/lib/python3*/site-packages superset-driver
"""


class Snowflake(App):
    """The server has a Unix user of its own. Its `python`, with the connector, is the one on the PATH."""

    recipe = app_layer("snowflake", __file__, _INSTALL, on=environments_layer("snowflake", __file__))
    memory_mb = 300

    def start(self, desktop: Desktop) -> None:
        # The clients refuse a file of passwords that others can read.
        desktop.run("chmod 600 ~/.snowflake/*.toml")
        server = ["/opt/snowflake-packages/server/bin/python", "/opt/snowflake/etc/serve.py", str(PORT), DATABASE]
        desktop.launch("snowflake", server, user=SERVER_USER)

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return "`snow` and Snowflake's connector in `python` use the connection in ~/.snowflake/connections.toml."


def await_server(desktop: Desktop) -> None:
    desktop.await_port("snowflake", PORT)


def run_sql(desktop: Desktop, script: str, *, dialect: str = "snowflake") -> list[dict[str, Any]]:
    """Run a trusted script, as a set-up does, and return its last statement's rows. An error raises GuestError."""
    await_server(desktop)
    desktop.write(_SCRIPT, script)
    result = desktop.run(f"/opt/snowflake/libexec/sql {dialect} < {_SCRIPT}", user=SERVER_USER)
    desktop.run(["rm", _SCRIPT])
    if result.returncode:
        raise GuestError(f"Snowflake refused a script: {result.stderr[-1000:]}")
    rows: list[dict[str, Any]] = json.loads(result.stdout)
    return rows


def evidence_command(sql: str, dialect: str = "snowflake") -> str:
    """Prints a query's rows as JSON, when it is run as `SERVER_USER`. The dialect `duckdb` asks the engine below."""
    return f"/opt/snowflake/libexec/sql {dialect} <<< {shlex.quote(sql)}"
