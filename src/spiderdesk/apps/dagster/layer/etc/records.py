"""Reads the instance's databases without Dagster, whose imports take seconds: print | await COUNT | mark RUN..."""

import json
import shutil
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

_INSTANCE = Path("/home/user/.dagster")
_RUNS, _EVENTS, _AUTOMATIONS = "history/runs.db", "history/runs/index.db", "schedules/schedules.db"
_EARLIER = Path("/opt/dagster/state/earlier")
_UNFINISHED = """
    select 1 from runs where status not in ('SUCCESS', 'FAILURE', 'CANCELED')
    union all select 1 from bulk_actions where status = 'REQUESTED'
"""
_FIELDS = {"partition": "partition", "check_name": "check_name", "success": "passed"}
_POLL_SECONDS = 0.1


def _rows(database: str, query: str) -> list[Any]:
    """From a copy, since a paused server may hold a lock."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal"):
            if (source := _INSTANCE / (database + suffix)).is_file():
                shutil.copyfile(source, f"{folder}/copy{suffix}")
        with closing(sqlite3.connect(f"{folder}/copy")) as connection:
            return connection.execute(query).fetchall()


def _metadata(record: dict[str, Any]) -> dict[str, object]:
    """Each kind of value has a field of its own name, such as `text` or `md_str`."""
    entries = {entry["label"]: entry["entry_data"] for entry in record.get("metadata_entries", [])}
    entries |= record.get("metadata") or {}
    return {label: next((data[key] for key in data if key != "__class__"), None) for label, data in entries.items()}


def _events(kind: str) -> dict[str, list[dict[str, Any]]]:
    by_run = defaultdict(list)
    for run, event in _rows(_EVENTS, f"select run_id, event from event_logs where dagster_event_type = '{kind}'"):
        data = json.loads(event)["dagster_event"]["event_specific_data"]
        record = data.get("materialization", data)
        facts = {name: record[stored] for stored, name in _FIELDS.items() if stored in record}
        by_run[run].append({"asset": "/".join(record["asset_key"]["path"]), **facts, "metadata": _metadata(record)})
    return by_run


def records() -> dict[str, object]:
    materialized, checked = _events("ASSET_MATERIALIZATION"), _events("ASSET_CHECK_EVALUATION")
    earlier_ids = _EARLIER.read_text().split()
    runs: dict[str, list[dict[str, object]]] = {"earlier": [], "runs": []}
    for run, job, status, text in _rows(_RUNS, "select run_id, pipeline_name, status, run_body from runs order by id"):
        body = json.loads(text)
        facts = {"id": run, "job": job, "status": status, "tags": body["tags"], "config": body["run_config"]}
        events = {"materialized": materialized[run], "checks": checked[run]}
        runs["earlier" if run in earlier_ids else "runs"].append({**facts, "root": body["root_run_id"], **events})
    states = [json.loads(body) for (body,) in _rows(_AUTOMATIONS, "select job_body from jobs order by id")]
    return {
        **runs,
        "automations": {state["origin"]["job_name"]: state["status"]["__enum__"].split(".")[1] for state in states},
    }


def await_runs(at_least: int) -> None:
    with closing(sqlite3.connect(_INSTANCE / _RUNS, timeout=60)) as connection:
        query = f"select (select count(*) from runs) >= ? and not exists ({_UNFINISHED})"
        while not connection.execute(query, [at_least]).fetchall()[0][0]:
            time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["print"]:
            json.dump(records(), sys.stdout)
        case ["await", count]:
            await_runs(int(count))
        case ["mark", *ids]:
            _EARLIER.write_text("\n".join(ids))
        case _:
            sys.exit(__doc__)
