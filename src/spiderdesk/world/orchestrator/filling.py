"""What the layer's build adds to Airflow once it has read the Dags: settings, past runs and their files."""

import datetime

from spiderdesk.world import calendar
from spiderdesk.world.layers import in_home
from spiderdesk.world.orchestrator import history, jobs
from spiderdesk.world.orchestrator.history import insert, value

SCRIPT = "/tmp/history.sql"

_VARIABLES = {
    **{each.variable: (each.percent, "Of freight charges, by contract. Ask Jamal Fischer.") for each in jobs.CLAIMS},
    "marketplace_seller_id": ("LKF-20417", "Only marketplace_stock used it."),
    "on_call": ("sanjay.larsen", "Who looks at failures this month."),
}
_CONNECTIONS = {
    "warehouse": ("generic", "127.0.0.1", 5432, "analyst", "warehouse", "What the exports query."),
    "mail_relay": ("generic", "127.0.0.1", 2525, "", "", "IT's relay. It delivers outside the company too."),
    "marketplace_sftp": ("generic", "sftp.marketplace.example", 22, "larkfell", "", "Closed on November 1, 2025."),
}
_POOLS = {"warehouse": (6, "Tasks that use PostgreSQL."), "gateway": (2, "IT allows two API clients at a time.")}


def redated(when: datetime.datetime, versions: str = "SELECT id FROM dag_version") -> str:
    """SQL by which Airflow first read these versions at that time."""
    keys = {"dag_version": "id", "serialized_dag": "dag_version_id", "dag_code": "dag_version_id"}
    times = f"created_at = {value(when)}, last_updated = {value(when)}"
    return "".join(f"UPDATE {table} SET {times} WHERE {key} IN ({versions});" for table, key in keys.items())


def files() -> dict[str, bytes]:
    runs = list(history.runs())
    script = [
        "DELETE FROM log;",
        redated(calendar.at(calendar.KEPT_SINCE, 14, 12)),
        f"UPDATE dag SET is_paused = (dag_id = '{jobs.RETIRED.dag}');",
        *(history.next_run(job, calendar.TODAY) for job in jobs.JOBS if job is not jobs.RETIRED),
        *(run.sql() for run in runs),
    ]
    for key, (text, about) in _VARIABLES.items():
        script.append(insert("variable", key=key, val=text, description=about, is_encrypted=0))
    for name, facts in _CONNECTIONS.items():
        given = dict(zip(("conn_type", "host", "port", "login", "schema", "description"), facts, strict=True))
        script.append(insert("connection", conn_id=name, **given, is_encrypted=0, is_extra_encrypted=0))
    for name, (slots, about) in _POOLS.items():
        script.append(insert("slot_pool", pool=name, slots=slots, description=about, include_deferred=0))
    left = in_home("airflow", {path: text for run in runs for path, text in run.files().items()})
    return left | {SCRIPT: "\n".join(["BEGIN;", *script, "COMMIT;"]).encode()}
