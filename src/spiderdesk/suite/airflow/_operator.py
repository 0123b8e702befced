"""Runs in the guest, with only the standard library, and carries out the calls that `_control` lists."""

import json
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

_HOME = Path.home() / "airflow"
_PATIENCE_SECONDS = 150
_OUTCOMES = Path("/tmp/outcomes.json")


def _rows(query: str, *values: str) -> list[Any]:
    with closing(sqlite3.connect(_HOME / "airflow.db", timeout=60)) as metadata:
        return metadata.execute(query, values).fetchall()


def _wait(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"waited {_PATIENCE_SECONDS} s for {what}")
        time.sleep(0.2)


def up() -> None:
    def listens() -> bool:
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", 8080)) == 0

    _wait("the API server", listens)


def call(method: str, path: str, body: object) -> None:
    address, data = f"http://localhost:8080/api/v2/{path}", None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(address, data, {"Content-Type": "application/json"}, method=method)
    try:
        urllib.request.urlopen(request).read()
    except urllib.error.HTTPError as error:
        sys.exit(f"Airflow refused {method} {path}: {error.read().decode()[:300]}")


def parsed(name: str, may_fail: bool) -> None:
    file = _HOME / "dags" / name
    written = file.stat().st_ctime

    def since(query: str, time_column: str) -> list[Any]:
        # julianday keeps only milliseconds.
        return _rows(f"{query} AND (julianday({time_column}) - 2440587.5) * 86400 > {written - 0.002}", name)

    def is_read() -> bool:
        errors = since("SELECT stacktrace FROM import_error WHERE filename = ?", "timestamp")
        if errors and not may_fail:
            sys.exit(f"{name} does not import: {errors[0][0][-300:]}")
        dags = "SELECT 1 FROM dag JOIN serialized_dag USING (dag_id) WHERE relative_fileloc = ? AND NOT is_stale"
        return bool(errors or since(dags, "last_parsed_time"))

    _wait(f"a Dag from {name}", is_read)


def loaded(dag: str) -> None:
    folder = _HOME / "dags"
    naming = {str(file.relative_to(folder)) for file in folder.rglob("*.py") if dag in file.read_text(errors="replace")}

    def is_there() -> bool:
        errors = dict(_rows("SELECT filename, stacktrace FROM import_error"))
        if naming <= errors.keys():
            sys.exit(f"{min(naming)} does not import: {errors[min(naming)][-300:]}")
        return bool(_rows("SELECT 1 FROM dag JOIN serialized_dag USING (dag_id) WHERE dag_id = ?", dag))

    if not naming:
        sys.exit(f"no file defines the Dag {dag}")
    _wait(f"the Dag {dag}", is_there)


def until(what: str, query: str) -> None:
    _wait(what, lambda: _rows(query)[0][0])


def record(trial: str, query: str) -> None:
    outcomes = json.loads(_OUTCOMES.read_text()) if _OUTCOMES.exists() else {}
    _OUTCOMES.write_text(json.dumps(outcomes | {trial: dict(_rows(query))}))


def shell(script: str) -> None:
    subprocess.run(["bash", "-e", "-c", script], check=True)


if __name__ == "__main__":
    for verb, *arguments in json.loads(sys.argv[1]):
        globals()[verb](*arguments)
