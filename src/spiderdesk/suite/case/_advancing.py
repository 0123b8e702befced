"""The host's side of a system in the warehouse that advances in mid-episode.

The agent may have stopped the server or spoiled a table, so a query that fails gives None, and raises nothing.
"""

import csv
import io
import shlex

from spiderdesk.apps import postgres
from spiderdesk.desktop import Desktop
from spiderdesk.world import warehouse


def printed(desktop: Desktop, query: str) -> str | None:
    return _psql(desktop, postgres.INSPECTOR, query)


def ask(desktop: Desktop, query: str) -> list[list[str]] | None:
    found = printed(desktop, query)
    return None if found is None else list(csv.reader(io.StringIO(found)))


def record(desktop: Desktop, schema: str, *commands: str) -> bool:
    """Run them as the superuser, in one transaction, and say whether it went through."""
    # The superuser must never write to tables that another role has put in their place.
    our_own = f"SELECT 1 / count(*) FROM pg_namespace WHERE nspname = '{schema}' AND nspowner = current_user::regrole"
    return _psql(desktop, postgres.SUPERUSER, our_own, *commands) is not None


def _psql(desktop: Desktop, role: str, *commands: str) -> str | None:
    arguments = ["-Xqt1", "--csv", "--set=ON_ERROR_STOP=1", *(f"--command={each}" for each in commands)]
    command = postgres.client_command("psql", *arguments, role=role, database=warehouse.DATABASE)
    result = desktop.run(shlex.split(command), user=postgres.SERVER_USER)
    return None if result.returncode else result.stdout
