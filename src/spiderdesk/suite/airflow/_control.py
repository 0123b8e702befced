"""Operating Airflow off screen, through its REST API: for set-ups, reruns, near misses and alternatives."""

import datetime
import json
import shlex
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.apps import airflow
from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError

Calls = list[tuple[object, ...]]
"""Each is the name of a function of `_operator`, and its arguments."""

SECONDS = 400
OUTCOMES = "/tmp/outcomes.json"
_OPERATOR = Path(__file__).with_name("_operator.py").read_text()


def operate(desktop: Desktop, *calls: Calls) -> None:
    airflow.await_server(desktop)
    result = desktop.run(command(*calls), timeout=SECONDS)
    if result.returncode:
        raise GuestError(f"a template's calls to Airflow failed: {result.stderr[-1000:]}")


def command(*calls: Calls) -> str:
    return shlex.join(
        ["/usr/bin/python3", "-I", "-c", _OPERATOR, json.dumps([each for some in calls for each in some])]
    )


def up() -> Calls:
    """Wait until the API server listens."""
    return [("up",)]


def call(method: str, path: str, **body: object) -> Calls:
    return [("call", method, path, body or None)]


def parsed(dags: Iterable[str], *, may_fail: bool = False) -> Calls:
    """Wait until Airflow has read these Dags' files as they now are."""
    return [("parsed", f"{dag}.py", may_fail) for dag in dags]


def loaded(dags: Iterable[str]) -> Calls:
    """In a fresh Airflow, wait until it has these Dags, from whichever files."""
    return [("loaded", dag) for dag in dags]


def pause(dag: str, paused: bool = True) -> Calls:
    return call("PATCH", f"dags/{dag}", is_paused=paused)


def start(dag: str, run_id: str | None = None, day: datetime.date | None = None, **conf: object) -> Calls:
    """Trigger a run, whose logical date is the start of `day`."""
    logical_date = day and f"{day}T00:00:00Z"
    return call("POST", f"dags/{dag}/dagRuns", dag_run_id=run_id, logical_date=logical_date, conf=conf)


def run(dag: str, run_id: str | None = None, day: datetime.date | None = None, **conf: object) -> Calls:
    """Unpause a Dag, trigger it, and settle."""
    return pause(dag, False) + start(dag, run_id, day, **conf) + settle()


def clear(dag: str, run_id: str, *, only_failed: bool) -> Calls:
    return call("POST", f"dags/{dag}/dagRuns/{run_id}/clear", dry_run=False, only_failed=only_failed) + settle()


def settle(*, retries: bool = False) -> Calls:
    """Wait until all runs have ended. Unless `retries`, so has one that waits for a retry, which can take minutes."""
    busy = "state IN ('queued', 'running')"
    if not retries:
        busy += " AND (dag_id, run_id) NOT IN (SELECT dag_id, run_id FROM task_instance WHERE state = 'up_for_retry')"
    return until("the runs to end", f"SELECT count(*) = 0 FROM dag_run WHERE {busy}")


def until(what: str, query: str) -> Calls:
    """Wait until a query of the metadata gives something true."""
    return [("until", what, query)]


def record(trial: str, query: str) -> Calls:
    """Add to the file OUTCOMES, under `trial`, the names and values that a query of the metadata gives."""
    return [("record", trial, query)]


def shell(script: str) -> Calls:
    return [("shell", script)]
