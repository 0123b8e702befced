"""The data team's code, in ~/platform: the loader, the Meltano project, the dbt project and the reports."""

import json
from dataclasses import replace

from spiderdesk.apps.dbt import Dbt
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.desktop.layer import app_layer
from spiderdesk.protocol import HOME
from spiderdesk.world import models
from spiderdesk.world.layers import generated, in_home
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.warehouse import tables

PLATFORM = "~/platform"
FEEDS_FILE = f"{PLATFORM}/ingest/feeds.toml"
ELT = f"{PLATFORM}/elt"
BOOKMARKS = f"{ELT}/state/prod:tap-postgres-to-target-postgres/state.json"
AGE = "/opt/platform/libexec/age"

_PARSED = "/opt/platform/parsed"
# The paths in what dbt has parsed must be the desktop's.
_PARSE = f"""
    mkdir -p {HOME} && cp -r home/platform {HOME}
    (cd {HOME}/platform/dbt && PYTHONDONTWRITEBYTECODE=1 /opt/dbt/bin/dbt parse --no-write-json --log-path /tmp)
    mv {HOME}/platform/dbt/target {_PARSED}
    chown -R service: {_PARSED} && chmod 700 {_PARSED}
    rm -r {HOME}
"""


def bookmarks(**since: object) -> str:
    """Meltano's state, as last night's sync left it. A table that is named has that time instead."""
    places = {}
    for table in tables.INCREMENTAL:
        columns = ", ".join(column.split()[0] for column in table.columns.split(", "))
        latest = since.get(table.name) or LEDGER.value(f"SELECT max(updated_at) FROM ({table.rows}) AS t({columns})")
        value = f"{str(latest).replace(' ', 'T')}+00:00"
        places[f"public-{table.name}"] = {"replication_key": "updated_at", "replication_key_value": value}
    return json.dumps({"completed": {"singer_state": {"bookmarks": places}}, "partial": {}}, indent=2)


def lend_the_parse(desktop: Desktop) -> None:
    """It halves the time of dbt's first command. It has the sound models' code, so only a rerun gets it."""
    target = guest_path(f"{models.PROJECT}/target")
    desktop.run(f"cp -r {_PARSED} {target} && chown -R user: {target}", user="root")


def _from_the_ledger() -> dict[str, bytes]:
    return in_home(
        "platform", {f"{models.PROJECT}/seeds/budget.csv": LEDGER.csv(tables.BUDGET), BOOKMARKS: bookmarks()}
    )


class Platform(App):
    recipe = replace(
        app_layer("platform", __file__, _PARSE, on=Dbt.recipe),
        generated=generated(_from_the_ledger, "platform/__init__.py", "warehouse/tables.py"),
    )
    needs = ("dbt", "meltano")
    memory_mb = 0
    may_add = tuple(
        f"{models.PROJECT}/models/**/*.yml/{key}"
        for owner in ("models/*", "sources/*/tables/*")
        for key in (owner, f"{owner}/columns", f"{owner}/columns/*")
    )
    """A model or a column may be described and tested."""
    scratch = (f"{ELT}/state", f"{ELT}/logs")
