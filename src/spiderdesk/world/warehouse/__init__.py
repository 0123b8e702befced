"""The company's PostgreSQL: the shop's database, which the analyst may only read, and the warehouse."""

import shlex
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from spiderdesk.apps import postgres
from spiderdesk.apps.postgres import state as server_state
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.guards import Damage
from spiderdesk.sandbox.recipe import Recipe, files_under
from spiderdesk.world import models
from spiderdesk.world.layers import generated
from spiderdesk.world.warehouse import by_hand, filling
from spiderdesk.world.warehouse.filling import DATABASE, SHOP

__all__ = ["DATABASE", "SHOP", "Warehouse", "differences_command", "run_sql"]

_DIFFERENCES = "/opt/postgres/libexec/differences"
_SLOW_TO_RESTORE = "SELECT json_agg(oid::regclass) FROM pg_class WHERE relkind = 'r' AND relpages > 100"


def _with_a_server(script: str) -> str:
    """For a layer's build. It listens on no port, since a build is on the host's network."""
    return f"""
        as_server() {{ setpriv --reuid {postgres.SERVER_USER} --regid {postgres.SERVER_USER} --clear-groups "$@"; }}
        export PATH=/opt/postgres/conda/bin:$PATH PGDATA=/opt/postgres/data
        as_server pg_ctl start --wait --log=/tmp/server.log --options="-c listen_addresses="
        {script}
        as_server pg_ctl stop --wait
    """


_PSQL = "as_server psql -Xq -v ON_ERROR_STOP=1 -U postgres"
_FILLED = Recipe(
    "postgres",
    on=postgres.Postgres.recipe,
    generated=generated(
        filling.files,
        *("warehouse/filling.py", "warehouse/tables.py", "feeds.py", "services.py", "models.py"),
        "platform/layer/home/platform/dbt/**/*",
    ),
    script=_with_a_server(f"cd {filling.FOLDER} && {_PSQL} -d postgres -f fill.sql"),
)
_FINISHED = Recipe(
    "postgres",
    on=_FILLED,
    files=files_under(Path(__file__).parent / "layer", "/opt/postgres")
    | {"/tmp/by_hand.sql": by_hand.script().encode()},
    script=_with_a_server(
        f"""
        {_PSQL} -d {DATABASE} -c "SET ROLE {postgres.AGENT}" -f /tmp/by_hand.sql
        {_PSQL} -d {DATABASE} -c "VACUUM FREEZE ANALYZE"
        as_server {_DIFFERENCES} record
    """.strip()
    ),
)


class Warehouse(postgres.Postgres):
    """Its snapshot leaves out the rows of the company's own tables, which `differences_command` judges far sooner."""

    recipe = _FINISHED
    environment: ClassVar = {**postgres.Postgres.environment, "PGDATABASE": DATABASE}
    memory_mb = 250
    scratch = (f"postgres/{DATABASE}/raw_feeds.load_log/rows",)
    may_add = (
        *(pattern.replace(f"{postgres.DATABASE}/", f"{DATABASE}/") for pattern in server_state.MAY_ADD),
        # dbt grants it on any new model there.
        *(f"{DATABASE}/grants/{schema}.* to {models.READERS}" for schema in ("core", "marts")),
    )
    _judged = ""

    def offer_to_shell(self, desktop: Desktop) -> str:
        postgres.await_server(desktop)
        return f"`psql` connects to the warehouse, and `psql {SHOP}` to the shop's database, with no password."

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        desktop.await_port("postgres", postgres.PORT)
        listing = "cat /opt/postgres/data/world-relations.txt"
        self._judged = self._judged or Inspector(desktop).run(listing, postgres.SERVER_USER, 60).stdout
        ask = partial(postgres.ask, desktop)
        return server_state.snapshot(ask, unread={DATABASE: self._judged.split(",")}, skipped=(SHOP, "postgres"))

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        """One comparison judges the rows of all tables, so the small ones stand for the large."""
        large = postgres.ask(desktop, _SLOW_TO_RESTORE, DATABASE)
        ask, run = partial(postgres.ask, desktop), partial(run_sql, desktop, role=postgres.SUPERUSER)
        ways = server_state.damage(ask, DATABASE, run)
        return (way for way in ways if not (way.item[1] in large and way.item[2:3] in (("rows",), ("owner",))))


def run_sql(desktop: Desktop, script: str, *, role: str = postgres.AGENT, database: str = DATABASE) -> str:
    return postgres.run_sql(desktop, script, role=role, database=database)


def differences_command(relations: Iterable[str], *, among: bool = True) -> str:
    """A command for evidence, to be run as the server's user. It prints how those relations, or all others, differ
    from what the ledger makes of them."""
    return shlex.join([_DIFFERENCES, "only" if among else "except", *relations])
