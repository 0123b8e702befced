"""A MySQL server and its client programs."""

import errno
import shlex
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from spiderdesk.apps.mysql import state as server_state
from spiderdesk.apps.scripts import run_script
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.layer import app_layer
from spiderdesk.guards import Damage

PORT = 3306
DATABASE = "shop"
AGENT = "analyst"
"""Has every right on the database and none on the server. It needs no password."""
INSPECTOR = "inspector"
"""Reads the database and cannot write to it, so that evidence never runs the agent's views with more power."""
ADMINISTRATOR = "root"
SERVER_USER = "mysql"
"""The Unix user of the server. It alone can connect as the administrator or the inspector."""

SERVER = ("/opt/mysql/conda/bin/mysqld", "--defaults-file=/opt/mysql/etc/server.cnf")

_INSTALL = f"""
    expose mysql mysqldump mysqladmin mysqlcheck mysqlimport mysqlshow
    chmod -R a+rX .
    install -d -o {SERVER_USER} -g {SERVER_USER} -m 700 data scratch
    install -d -o {SERVER_USER} -g {SERVER_USER} -m 755 run
    as_server() {{ setpriv --reuid {SERVER_USER} --regid {SERVER_USER} --clear-groups "$@"; }}
    as_server {shlex.join(SERVER)} --initialize-insecure
    # A build shares the host's network, so this start listens on none. A failed statement would leave it running.
    as_server timeout 300 {shlex.join(SERVER)} --skip-networking --init-file=/opt/mysql/etc/accounts.sql
"""

_CONNECTION = ("--no-defaults", "--no-login-paths", "--socket=/opt/mysql/run/mysql.sock")
_LIMITS = "SET max_execution_time = 20000, lock_wait_timeout = 5"
# It opens its port a moment before its socket.
_AWAIT = f"until /opt/mysql/bin/mysqladmin {shlex.join(_CONNECTION)} --user={AGENT} ping >&2; do sleep 0.02; done"


class MySQL(App):
    """The server has a Unix user of its own and the agent is no administrator, so its state changes only by SQL."""

    recipe = app_layer("mysql", __file__, _INSTALL)
    memory_mb = 250
    may_add = server_state.MAY_ADD

    def start(self, desktop: Desktop) -> None:
        start_server(desktop)

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return f"`mysql` connects to the MySQL database {DATABASE} as {AGENT}, with the settings in ~/.my.cnf."

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        def query(sql: str) -> str:
            result = Inspector(desktop).run(f"{_AWAIT}; {query_command(sql, account=ADMINISTRATOR)}", SERVER_USER, 60)
            if result.returncode:
                raise OSError(errno.EIO, result.stderr.strip()[-400:])
            return result.stdout

        desktop.await_port("mysql", PORT)
        return server_state.snapshot(query)

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        return server_state.damage(state, partial(run_sql, desktop))


def start_server(desktop: Desktop) -> None:
    """Every desktop with this application does so itself, but a `Rerun`'s sandbox does not."""
    desktop.launch("mysql", SERVER, user=SERVER_USER)


def await_server(desktop: Desktop) -> None:
    desktop.await_port("mysql", PORT)
    desktop.run(_AWAIT)


def run_sql(desktop: Desktop, script: str, *, account: str = AGENT) -> str:
    """Run a trusted script, as a set-up does, and return its rows. Any error in it raises GuestError."""
    await_server(desktop)
    client = _client("mysql", account, "--skip-column-names", DATABASE)
    return run_script(desktop, client, script, SERVER_USER, "MySQL refused a script")


def query_command(query: str, *, account: str = INSPECTOR) -> str:
    """A command for evidence, to be run as `SERVER_USER`. It prints bare values, and gives up after 20 s."""
    return _client("mysql", account, f"--init-command={_LIMITS}", "--raw", "--skip-column-names", "-e", query, DATABASE)


def dump_command() -> str:
    """Likewise, for the whole database with its triggers and routines. Load the dump only as the agent."""
    options = ("--routines", "--no-tablespaces", "--skip-lock-tables", "--set-gtid-purged=OFF")
    return _client("mysqldump", INSPECTOR, f"--init-command={_LIMITS}", *options, DATABASE)


def _client(program: str, account: str, *arguments: str) -> str:
    options = (*_CONNECTION, "--default-character-set=utf8mb4", f"--user={account}")
    return shlex.join([f"/opt/mysql/bin/{program}", *options, *arguments])
