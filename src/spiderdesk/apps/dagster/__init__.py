"""Dagster: its web server, daemon and command line, with dbt, DuckDB and pandas for its projects."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from spiderdesk.apps.dagster import state as _state
from spiderdesk.apps.patching import check_patches
from spiderdesk.desktop import Desktop, WebApp
from spiderdesk.desktop.layer import app_layer, packages_layer
from spiderdesk.guards import Damage
from spiderdesk.observation import Observation

_PORT = 3000
ADDRESS = f"http://localhost:{_PORT}"
PROJECT, INSTANCE = _state.PROJECT, _state.INSTANCE
PYTHON = "/opt/dagster-packages/bin/python"

_INSTALL = f"""
    ln -s /opt/dagster-packages/bin/dagster-graphql /opt/dagster-packages/bin/dagster-dbt bin
    ln -s /opt/dagster-packages/bin/dbt bin
    install -o service -m 644 -D /dev/null state/earlier
    mkdir pages
    tar -C /opt/dagster-packages/lib/python3*/site-packages/dagster_webserver/webapp/build --exclude='*.map' -c . |
        tar -C pages --no-same-owner -x
    python3 etc/patch_pages.py
    {check_patches(PYTHON, "server/*.py")}
    # Makes the instance's databases.
    DAGSTER_HOME=$PWD/home/.dagster {PYTHON} -c "if True:
        import dagster
        instance = dagster.DagsterInstance.get()
        instance.get_runs(), instance.get_asset_keys(), instance.all_instigator_state()"
"""


class Dagster(WebApp):
    """It runs as the user, since it runs the user's code. Its `python` is the one on the PATH."""

    recipe = app_layer("dagster", __file__, _INSTALL, on=packages_layer("dagster", __file__))
    command, port, user = [PYTHON, "/opt/dagster/server"], _PORT, "user"
    memory_mb = 800
    keeps = (f"{INSTANCE}/dagster.yaml",)
    may_add = _state.MAY_ADD
    environment: ClassVar = {"DAGSTER_HOME": INSTANCE, "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}

    def is_ready(self, seen: Observation) -> object:
        return seen.find("link", "*Deployment*") and not seen.find(name="Loading*")

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return (
            f"Dagster is running the project {PROJECT}, and the command `dagster` works on the same instance from that "
            f"folder. Its GraphQL API is at {ADDRESS}/graphql, needs no credentials, and sees changed code after the "
            "mutation reloadWorkspace."
        )

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        return _state.snapshot(desktop)

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        return _state.damage(desktop, state)


def await_server(desktop: Desktop) -> None:
    """From then on it takes requests, and answers them once it has loaded the project."""
    desktop.await_port("dagster", _PORT)
