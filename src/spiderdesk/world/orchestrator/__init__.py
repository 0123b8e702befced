"""The company's Airflow: the Dags that run the platform and its exports, their past runs, and ~/outbox."""

import json
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import airflow
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.desktop.layer import app_layer
from spiderdesk.errors import GuestError
from spiderdesk.protocol import HOME
from spiderdesk.world import calendar
from spiderdesk.world.layers import generated
from spiderdesk.world.orchestrator import filling
from spiderdesk.world.orchestrator.history import Run
from spiderdesk.world.warehouse import Warehouse

__all__ = ["Orchestrator", "change"]

# The Dags are read where a desktop has them, since Airflow records their paths.
_FILL = f"""
    sed -i '/^.scheduler/a # A run is for the day before it starts.\\ncreate_cron_data_intervals = True' \\
        home/airflow/airflow.cfg
    mkdir -p {HOME}/airflow && cp -r home/airflow/airflow.* home/airflow/dags {HOME}/airflow
    HOME={HOME} PYTHONDONTWRITEBYTECODE=1 bin/airflow dags reserialize
    sqlite3 -bail {HOME}/airflow/airflow.db < {filling.SCRIPT}
    cp {HOME}/airflow/airflow.db home/airflow
    rm -r {HOME}
"""
_SERVE = "/opt/airflow/etc/serve_until.py"
_CHANGE = """
import json, pathlib, sqlite3, sys
script, files = json.loads(sys.argv[2])
sqlite3.connect(sys.argv[1], timeout=60).executescript(f"BEGIN IMMEDIATE; {script}; COMMIT")
for name, text in files.items():
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_text(text)
"""


class Orchestrator(airflow.Airflow):
    """For its scheduler it is always the company's morning, so no run starts but that of a night that was missed."""

    recipe = replace(
        app_layer("airflow", __file__, _FILL, on=airflow.Airflow.recipe),
        generated=generated(filling.files, "orchestrator/*.py", "figures.py"),
    )
    command = (airflow.SERVE[0], _SERVE, calendar.at(calendar.TODAY, 9).isoformat())  # type: ignore[assignment]
    needs = (Warehouse,)


def change(desktop: Desktop, script: str, runs: Iterable[Run] = ()) -> None:
    """Run SQL on the metadata, and then record these runs, with their files. It needs no server."""
    runs = list(runs)
    files = {guest_path(path): text for run in runs for path, text in run.files().items()}
    work = json.dumps(["\n".join([script, ";", *(run.sql() for run in runs)]), files])
    result = desktop.run(["/usr/bin/python3", "-IS", "-c", _CHANGE, guest_path(airflow.METADATA), work], timeout=90)
    if result.returncode:
        raise GuestError(f"Airflow's metadata could not be changed: {result.stderr[-1000:]}")
