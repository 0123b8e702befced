"""Apache Airflow, with the standard, SQL, SQLite and HTTP providers, and pytest."""

from typing import ClassVar

from spiderdesk.desktop import Desktop, WebApp
from spiderdesk.desktop.layer import app_layer, packages_layer
from spiderdesk.observation import Observation
from spiderdesk.protocol import HOME

PORT = 8080
ADDRESS = f"http://localhost:{PORT}"
DAGS = "~/airflow/dags"
METADATA = "~/airflow/airflow.db"
"""Airflow's records, in SQLite."""
PACKAGES = packages_layer("airflow", __file__)

_PYTHON = "/opt/airflow-packages/bin/python"
SERVE = (_PYTHON, "/opt/airflow/etc/serve.py")
_INSTALL = f"""
    ln -s python bin/python3
    ln -s /opt/airflow-packages/bin/pytest bin/
    mkdir -p pages/airflow/ui home/airflow/dags
    cp -r /opt/airflow-packages/lib/python*/site-packages/airflow/ui/dist pages/airflow/ui
    {_PYTHON} etc/patch_pages.py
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

    def is_ready(self, seen: Observation) -> object:
        return seen.find("link", "Dags")

    def offer_to_shell(self, desktop: Desktop) -> str:
        await_server(desktop)
        return (
            f"Airflow is running, with its Dags in {DAGS}, and the command `airflow` is set up. Its REST API is at "
            f"{ADDRESS}/api/v2, and a GET of {ADDRESS}/auth/token gives the bearer token."
        )


def await_server(desktop: Desktop) -> None:
    desktop.await_port("airflow", PORT)
