"""A PostgreSQL server and its client programs."""

import shlex
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, ClassVar
from urllib.parse import quote

from spiderdesk.apps.postgres import state as server_state
from spiderdesk.apps.scripts import run_script
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.layer import app_layer
from spiderdesk.guards import Damage

PORT = 5432
DATABASE, DATABASE_OID = "shop", 20000
AGENT = "analyst"
"""Owns the database, and may make others and roles. It needs no password."""
INSPECTOR = "inspector"
"""Reads everything and has no other power, so that evidence never runs the agent's views or functions with any."""
SUPERUSER = "postgres"
SERVER_USER = "postgres"
"""The Unix user of the server. It alone can connect as the superuser or the inspector."""

_INSTALL = f"""
    expose psql pg_dump pg_dumpall pg_restore pg_isready createdb dropdb createuser dropuser vacuumdb reindexdb pgbench
    chmod -R a+rX .
    install -d -o {SERVER_USER} -g {SERVER_USER} -m 700 data
    as_server() {{ setpriv --reuid {SERVER_USER} --regid {SERVER_USER} --clear-groups "$@"; }}
    as_server conda/bin/initdb --no-sync --encoding=UTF8 --locale=C.UTF-8 --wal-segsize=1 --auth=reject data
    echo "include '/opt/postgres/etc/postgresql.conf'" >> data/postgresql.conf
    as_server conda/bin/postgres --single -D data -c exit_on_error=on postgres <<END
        CREATE ROLE {AGENT} LOGIN CREATEDB CREATEROLE
        ALTER ROLE {AGENT} SET createrole_self_grant = 'set, inherit'
        CREATE ROLE {INSPECTOR} LOGIN BYPASSRLS IN ROLE pg_read_all_data, pg_use_reserved_connections
        ALTER ROLE {INSPECTOR} SET pg_stat_statements.track = none
        CREATE DATABASE {DATABASE} OWNER {AGENT} OID {DATABASE_OID}
        GRANT CONNECT ON DATABASE {DATABASE} TO {INSPECTOR}
END
"""

# It listens a moment before it lets anyone in.
_AWAIT = "until pg_isready --quiet; do sleep 0.02; done"


class Postgres(App):
    """The server has a Unix user of its own and the agent is no superuser, so its state changes only through SQL."""

    recipe = app_layer("postgres", __file__, _INSTALL)
    # The socket is in /tmp, where the libpq of Python's drivers does not look by itself.
    environment: ClassVar = {"PGHOST": "/tmp", "PGUSER": AGENT, "PGDATABASE": DATABASE}
    memory_mb = 50
    may_add = server_state.MAY_ADD

    def start(self, desktop: Desktop) -> None:
        desktop.launch("postgres", ["/opt/postgres/conda/bin/postgres", "-D", "/opt/postgres/data"], user=SERVER_USER)

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return (
            f"`psql` connects to the PostgreSQL database {DATABASE}, on 127.0.0.1:{PORT}, as {AGENT}, who needs no "
            "password."
        )

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        desktop.await_port("postgres", PORT)
        return server_state.snapshot(partial(ask, desktop))

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        return server_state.damage(partial(ask, desktop), DATABASE, partial(run_sql, desktop, role=SUPERUSER))


def ask(desktop: Desktop, query: str, database: str) -> Any:
    """The JSON that a query prints, as the inspector."""
    psql = client_command("psql", "-XAt", f"--command={query}", database=f"postgresql:///{quote(database, safe='')}")
    return Inspector(desktop).state(f"{_AWAIT}; {psql}", SERVER_USER)


def start_server(desktop: Desktop) -> None:
    """Start the server and wait for it, in a `Rerun`'s sandbox, which starts nothing itself."""
    desktop.apps["postgres"].start(desktop)
    await_server(desktop)


def await_server(desktop: Desktop) -> None:
    desktop.await_port("postgres", PORT)
    desktop.run(_AWAIT)


def run_sql(desktop: Desktop, script: str, *, role: str = AGENT, database: str = DATABASE) -> str:
    """Run a trusted psql script, as a set-up does, and return its rows. Any error in it raises GuestError."""
    await_server(desktop)
    psql = shlex.join(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-U", role, "-d", database, "-f", "-"])
    return run_script(desktop, psql, script, SERVER_USER, "PostgreSQL refused a script")


def client_command(program: str, *arguments: str, role: str = INSPECTOR, database: str = DATABASE) -> str:
    """A command for evidence, to be run as `SERVER_USER`. Its SQL must name each object with its schema."""
    return shlex.join(["/opt/postgres/libexec/pinned", program, "-U", role, "-d", database, *arguments])
