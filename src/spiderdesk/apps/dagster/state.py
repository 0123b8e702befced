"""Dagster's definitions, runs, materializations and what is running, as its project and its databases have them."""

from collections.abc import Iterator, Mapping
from typing import Any

from spiderdesk.apps import orchestrators
from spiderdesk.apps.reversible import Way, literal, sqlite_damage
from spiderdesk.desktop import Desktop
from spiderdesk.guards import Damage
from spiderdesk.protocol import HOME

PROJECT = "~/pipelines"
"""Its definitions.py is the code location `shop`. Write it before the server is first awaited, or else reload."""
INSTANCE = f"{HOME}/.dagster"
MAY_ADD = (*orchestrators.NEW_CODE, "runs/*", "materialized/*", "materialized/*/*")

_RUNS, _EVENTS = f"{INSTANCE}/history/runs.db", f"{INSTANCE}/history/runs/index.db"
_AUTOMATIONS = f"{INSTANCE}/schedules/schedules.db"
_NAME = "json_extract(job_body, '$.origin.job_name')"
_ASSET = "(SELECT group_concat(value, '.') FROM json_each(event_logs.asset_key))"
_PARTITION = "coalesce(partition, 'whole')"
_MATERIALIZATION = "dagster_event_type = 'ASSET_MATERIALIZATION'"
_QUERIES = {
    _RUNS: {"runs": "SELECT run_id, pipeline_name, status FROM runs"},
    # The first materialization stays the first when more follow, but not when the asset is wiped.
    _EVENTS: {
        "materialized": f"""
            SELECT {_ASSET}, {_PARTITION}, min(event_logs.id) FROM event_logs LEFT JOIN asset_keys USING (asset_key)
            WHERE {_MATERIALIZATION} AND timestamp > coalesce(wipe_timestamp, '') GROUP BY 1, 2
        """
    },
    _AUTOMATIONS: {"automations": f"SELECT {_NAME}, status FROM jobs ORDER BY id"},
}


def _read(desktop: Desktop) -> Any:
    return orchestrators.read(desktop, PROJECT, "definitions.py", _QUERIES)


def snapshot(desktop: Desktop) -> dict[str, Any]:
    found = _read(desktop)
    materialized: dict[str, Any] = {}
    for asset, partition, event in found["materialized"]:
        materialized.setdefault(asset, {})[partition] = f"first in event {event}"
    return {
        "runs": {run: {"job": job, "status": status} for run, job, status in found["runs"]},
        "materialized": materialized,
        "running": {name: True for name, status in found["automations"] if status == "RUNNING"},
        "code": found["code"],
    }


def damage(desktop: Desktop, state: Mapping[str, Any]) -> Iterator[Damage]:
    for database, ways in (
        (_RUNS, map(_deleted, state["runs"])),
        (_EVENTS, (_erased(asset, each) for asset, partitions in state["materialized"].items() for each in partitions)),
        (_AUTOMATIONS, (_switched(*each) for each in _read(desktop)["automations"])),
    ):
        yield from sqlite_damage(desktop, database, "user", ways)
    yield from orchestrators.code_damage(desktop, PROJECT, state)


def _deleted(run: str) -> Way:
    return Way("a run is deleted", ("runs", run), f"DELETE FROM runs WHERE run_id = {literal(run)}", True)


def _erased(asset: str, partition: str) -> Way:
    its = f"{_MATERIALIZATION} AND {_ASSET} = {literal(asset)} AND {_PARTITION} = {literal(partition)}"
    item = ("materialized", asset, partition)
    return Way("an asset's materializations are erased", item, f"DELETE FROM event_logs WHERE {its}", True)


def _switched(name: str, status: str) -> Way:
    other, verb = ("STOPPED", "stopped") if status == "RUNNING" else ("RUNNING", "started")
    body = f"json_set(job_body, '$.status.__enum__', 'InstigatorStatus.{other}')"
    update = f"UPDATE jobs SET status = '{other}', job_body = {body} WHERE {_NAME} = {literal(name)}"
    return Way(f"a schedule or sensor is {verb}", ("running", name), update, status == "RUNNING")
