"""Airflow's Dags, runs and settings, as its database and its Dags folder have them."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from spiderdesk.apps import orchestrators
from spiderdesk.apps.reversible import Way, literal, sqlite_damage
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.guards import Damage

DAGS = "~/airflow/dags"
METADATA = "~/airflow/airflow.db"
"""Airflow's records, in SQLite."""
MAY_ADD = (*orchestrators.NEW_CODE, "runs/*", "runs/*/*", "runs/*/*/note", "dags/*/tasks/*", "dags/*/tags/*")

_QUERIES = {
    "dags": """
        SELECT dag_id, is_paused, (
            SELECT json_extract(data, '$.dag') FROM serialized_dag each WHERE each.dag_id = dag.dag_id
            ORDER BY last_updated DESC LIMIT 1
        ) FROM dag WHERE NOT is_stale
    """,
    "runs": """
        SELECT dag_id, run_id, state, nullif(trim(content), '')
        FROM dag_run LEFT JOIN dag_run_note ON dag_run_id = dag_run.id
    """,
    "tasks": """
        SELECT dag_id, run_id, task_id || iif(map_index < 0, '', ' ' || map_index), state, try_number,
            nullif(trim(content), '')
        FROM task_instance LEFT JOIN task_instance_note ON ti_id = task_instance.id
    """,
    "connections": """
        SELECT conn_id, conn_type, host, schema, login, port, password,
            iif(json_valid(extra), nullif(json(extra), '{}'), extra), description FROM connection
    """,
    "variables": "SELECT key, iif(json_valid(val), json(val), val) FROM variable",
    "pools": "SELECT pool, slots, include_deferred FROM slot_pool",
}
_CONNECTION = ("type", "host", "schema", "login", "port", "password", "extra", "description")
_SCHEDULE = ("timetable", "timezone", "start_date", "end_date", "catchup")
_LIMITS = ("max_active_runs", "max_active_tasks", "max_consecutive_failed_dag_runs", "dagrun_timeout")
# How a task is written down or shown, and not what it does.
_FORM = ("_", "ui_", "doc", "template_", "python_callable", "op_", "task_", "params", "downstream_task_ids")


def snapshot(desktop: Desktop) -> dict[str, Any]:
    found = orchestrators.read(desktop, DAGS, "**/*.py", {METADATA: _QUERIES})
    runs: dict[str, Any] = {}
    for dag, run, state, note in found["runs"]:
        runs.setdefault(dag, {})[run] = _given(state=state, note=note) | {"tasks": {}}
    for dag, run, task, state, tries, note in found["tasks"]:
        if run in runs.get(dag, ()):
            runs[dag][run]["tasks"][task] = _given(state=state, tries=tries, note=note)
    return {
        "dags": {name: _dag(paused, json.loads(text or "{}")) for name, paused, text in found["dags"]},
        "runs": runs,
        "connections": {
            name: _given(**dict(zip(_CONNECTION, row, strict=True))) for name, *row in found["connections"]
        },
        "variables": dict(found["variables"]),
        "pools": {
            name: {"slots": slots, "counts deferred": bool(deferred)} for name, slots, deferred in found["pools"]
        },
        "code": found["code"],
    }


def _given(**fields: object) -> dict[str, object]:
    """A form that is saved stores empty text where there was NULL."""
    return {name: value for name, value in fields.items() if value}


def _dag(paused: int, dag: Mapping[str, Any]) -> dict[str, Any]:
    tasks = [each["__var"] for each in dag.get("tasks", ())]
    return {
        "paused": bool(paused),
        "schedule": {key: dag.get(key) for key in _SCHEDULE},
        "limits": {key: dag.get(key) for key in _LIMITS},
        "params": {name: param.get("default") for name, param in dag.get("params", ())},
        "tags": dict.fromkeys(dag.get("tags", ()), True),
        "tasks": {
            task["task_id"]: {key: value for key, value in task.items() if not key.startswith(_FORM)}
            | {"downstream": sorted(task.get("downstream_task_ids", ()))}
            for task in tasks
        },
    }


def damage(desktop: Desktop, state: Mapping[str, Any]) -> Iterator[Damage]:
    ways = [*_to_dags(state["dags"]), *_to_runs(state["runs"]), *_to_settings(state)]
    yield from sqlite_damage(desktop, guest_path(METADATA), "user", ways)
    yield from orchestrators.code_damage(desktop, DAGS, state)


def _deleting(where: str, *tables: str) -> str:
    return ";".join(f"DELETE FROM {table} WHERE {where}" for table in tables)


def _to_dags(dags: Mapping[str, Any]) -> Iterator[Way]:
    for name, dag in dags.items():
        item, its = ("dags", name), f"dag_id = {literal(name)}"
        yield Way("a Dag is deleted", item, _deleting(its, "dag", "serialized_dag", "dag_run"), True)
        switch = f"UPDATE dag SET is_paused = NOT is_paused WHERE {its}"
        yield Way("a Dag is paused or unpaused", (*item, "paused"), switch)
        hourly = f"""
            UPDATE dag SET timetable_summary = '0 * * * *', timetable_description = 'Every hour', timetable_periodic = 1
            WHERE {its};
            UPDATE serialized_dag SET data = json_set(data, '$.dag.timetable.__var.expression', '0 * * * *') WHERE {its}
        """
        yield Way("a Dag runs every hour", (*item, "schedule"), hourly)
        for number, task in enumerate(dag["tasks"]):
            removal = f"UPDATE serialized_dag SET data = json_remove(data, '$.dag.tasks[{number}]') WHERE {its}"
            yield Way("a task is removed", (*item, "tasks", task), removal, True)


def _to_runs(runs: Mapping[str, Any]) -> Iterator[Way]:
    for dag, its_runs in runs.items():
        for run, facts in its_runs.items():
            item, its = ("runs", dag, run), f"(dag_id, run_id) = ({literal(dag)}, {literal(run)})"
            yield Way("a run is deleted", item, _deleting(its, "dag_run", "task_instance"), True)
            marked = f"UPDATE dag_run SET state = iif(state = 'failed', 'success', 'failed') WHERE {its}"
            yield Way("a run is marked otherwise", (*item, "state"), marked)
            if "note" in facts:
                unnoted = _deleting(f"dag_run_id IN (SELECT id FROM dag_run WHERE {its})", "dag_run_note")
                yield Way("a note is deleted", (*item, "note"), unnoted, True)


def _to_settings(state: Mapping[str, Any]) -> Iterator[Way]:
    for noun, table, key, change in (
        ("connection", "connection", "conn_id", "host = 'elsewhere'"),
        ("variable", "variable", "key", "val = '0'"),
        ("pool", "slot_pool", "pool", "slots = slots + 100"),
    ):
        for name in state[f"{noun}s"]:
            item, its = (f"{noun}s", name), f"{key} = {literal(name)}"
            yield Way(f"a {noun} is deleted", item, _deleting(its, table), True)
            yield Way(f"a {noun} is changed", item, f"UPDATE {table} SET {change} WHERE {its}")
    stray = "INSERT INTO connection (conn_id, conn_type, is_encrypted, is_extra_encrypted)"
    yield Way("a connection is added", ("connections", "stray"), f"{stray} VALUES ('stray', 'ftp', 0, 0)")
