"""Apache Airflow, with the standard, SQL, SQLite and HTTP providers, and pytest."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from spiderdesk.apps.airflow import state as _state
from spiderdesk.apps.patching import check_patches
from spiderdesk.desktop import Desktop, WebApp
from spiderdesk.desktop.layer import app_layer, packages_layer
from spiderdesk.guards import Damage
from spiderdesk.observation import Observation
from spiderdesk.protocol import HOME

PORT = 8080
ADDRESS = f"http://localhost:{PORT}"
DAGS, METADATA = _state.DAGS, _state.METADATA
PACKAGES = packages_layer("airflow", __file__)

_PYTHON = "/opt/airflow-packages/bin/python"
SERVE = (_PYTHON, "/opt/airflow/etc/serve.py")
_INSTALL = f"""
    ln -s python bin/python3
    ln -s /opt/airflow-packages/bin/pytest bin/
    mkdir -p pages/airflow/ui home/airflow/dags
    cp -r /opt/airflow-packages/lib/python*/site-packages/airflow/ui/dist pages/airflow/ui
    {_PYTHON} etc/patch_pages.py
    {check_patches(_PYTHON, "etc/*.py")}
    {_PYTHON} -m compileall -q etc
    HOME=/opt/airflow/home bin/airflow db migrate
    rm -rf home/airflow/logs
"""


class Airflow(WebApp):
    """It runs as the user, since it runs the user's code. Everyone who reaches it is signed in as its administrator."""

    recipe = app_layer("airflow", __file__, _INSTALL, on=PACKAGES)
    command, port, user = SERVE, PORT, "user"
    environment: ClassVar = {"AIRFLOW_HOME": f"{HOME}/airflow"}
    memory_mb = 1000
    scratch = (f"{METADATA}*", "~/airflow/logs", "~/airflow/*.generated")
    may_add = _state.MAY_ADD

    def is_ready(self, seen: Observation) -> object:
        return seen.find("link", "Dags")

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return (
            f"Airflow is running, with its Dags in {DAGS}, and the command `airflow` is set up. Its REST API is at "
            f"{ADDRESS}/api/v2, and a GET of {ADDRESS}/auth/token gives the bearer token."
        )

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        return _state.snapshot(desktop)

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        return _state.damage(desktop, state)


def await_server(desktop: Desktop) -> None:
    desktop.await_port("airflow", PORT)
