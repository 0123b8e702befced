"""The company's Superset: its datasets on the warehouse's marts, its charts and dashboards, and who may read them."""

from collections.abc import Mapping
from pathlib import Path

from spiderdesk.apps import superset
from spiderdesk.apps.reversible import literal
from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.world.dashboards import filling
from spiderdesk.world.dashboards.boards import Board
from spiderdesk.world.layers import generated
from spiderdesk.world.warehouse import Warehouse

__all__ = ["CACHE", "Dashboards", "address_of", "change", "update"]

CACHE = "/opt/superset-metadata/home/cache"

# With that timeout, a result is kept only if its chart, its dataset or its connection has a timeout of its own.
_CACHING = {"CACHE_TYPE": "FileSystemCache", "CACHE_DIR": CACHE, "CACHE_DEFAULT_TIMEOUT": -1}
_FILL = f"""
    echo "DATA_CACHE_CONFIG = {_CACHING}" >> /opt/superset/etc/superset_config.py
    . /opt/superset/etc/environment
    HOME=/tmp PYTHONDONTWRITEBYTECODE=1 /opt/superset-packages/bin/python /tmp/fill.py {filling.FILE}
    chown -R {superset.SERVER_USER}: $SUPERSET_HOME
"""
_RUN = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=30).executescript(sys.argv[2])"


class Dashboards(superset.Superset):
    recipe = Recipe(
        "superset",
        on=superset.Superset.recipe,
        files={"/tmp/fill.py": Path(__file__).with_name("fill.py.txt").read_bytes()},
        generated=generated(
            filling.files, "dashboards/*.py", "figures.py", "../apps/superset/charts.py", "../apps/superset/layouts.py"
        ),
        script=_FILL,
        fills=("superset-metadata",),
    )
    needs = (Warehouse,)


def address_of(board: Board | None = None) -> str:
    """Of a dashboard, or else of their list."""
    return superset.ADDRESS + (f"/superset/dashboard/{board.id}/" if board else "/dashboard/list/")


def change(desktop: Desktop, script: str) -> None:
    """Run SQL on the metadata. It needs no server, and stamps nothing with the time."""
    command = ["/usr/bin/python3", "-IS", "-c", _RUN, superset.STORE, f"BEGIN IMMEDIATE; {script}; COMMIT"]
    if (result := desktop.run(command, user=superset.SERVER_USER)).returncode:
        raise GuestError(f"Superset's metadata could not be changed: {result.stderr[-1000:]}")


def update(desktop: Desktop, table: str, where: str, fields: Mapping[str, object]) -> None:
    values = ", ".join(f"{name} = {literal(str(value))}" for name, value in fields.items())
    change(desktop, f"UPDATE {table} SET {values} WHERE {where}")
