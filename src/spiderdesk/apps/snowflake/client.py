"""How set-ups and evidence reach Snowflake."""

import json
import shlex
from typing import Any

from spiderdesk.apps.scripts import run_script
from spiderdesk.desktop import Desktop

PORT = 8830
SERVER_USER = "snowflake"
ASKED = "/opt/snowflake/state/asked.log"
"""Each statement that came through the port, one a line. Set-ups and evidence go another way."""


def await_server(desktop: Desktop) -> None:
    desktop.await_port("snowflake", PORT)


def run_sql(desktop: Desktop, script: str, *, dialect: str = "snowflake") -> list[dict[str, Any]]:
    """Run a trusted script, as a set-up does, and return its last statement's rows. An error raises GuestError."""
    await_server(desktop)
    client = f"/opt/snowflake/libexec/sql {dialect}"
    rows: list[dict[str, Any]] = json.loads(
        run_script(desktop, client, script, SERVER_USER, "Snowflake refused a script")
    )
    return rows


def evidence_command(sql: str, dialect: str = "snowflake") -> str:
    """Prints a query's rows as JSON, when it is run as `SERVER_USER`. The dialect `duckdb` asks the engine below."""
    return f"/opt/snowflake/libexec/sql {dialect} <<< {shlex.quote(sql)}"
