"""Lets Airflow's loops sleep until there is work, and then start on it at once."""

# mypy: disable-error-code="import-not-found"
import os
import time
import types
from contextlib import suppress
from pathlib import Path
from typing import Any

from airflow import settings
from airflow.dag_processing.manager import DagFileProcessorManager
from airflow.jobs import scheduler_job_runner
from airflow.sdk.execution_time.supervisor import WatchedSubprocess

_GLANCE_SECONDS = 0.1
_BUSY_SECONDS = 0.7


def wake_scheduler_on_writes(database: str) -> None:
    """All new work is announced by a write to the metadata database."""

    def last_write() -> int:
        with suppress(FileNotFoundError):
            return os.stat(f"{database}-wal").st_mtime_ns
        return 0

    on_waking = 0

    def sleep(seconds: float) -> None:
        nonlocal on_waking
        before = last_write()
        # What was written during the last round may have come too late for it.
        deadline = time.monotonic() + (seconds if before == on_waking else min(seconds, _BUSY_SECONDS))
        while (on_waking := last_write()) == before and time.monotonic() < deadline:
            time.sleep(_GLANCE_SECONDS)

    scheduler_job_runner.time = types.SimpleNamespace(**vars(time) | {"sleep": sleep})


def reap_tasks_at_once() -> None:
    """A task closes its sockets just before it ends, and its supervisor would then sleep until the next heartbeat."""
    service = WatchedSubprocess._service_subprocess

    def service_briefly(task: WatchedSubprocess, max_wait_time: float, **options: Any) -> Any:
        return service(task, max_wait_time if task._open_sockets else min(max_wait_time, _GLANCE_SECONDS), **options)

    WatchedSubprocess._service_subprocess = service_briefly


def parse_files_on_change() -> None:
    refresh = DagFileProcessorManager._refresh_dag_bundles
    seen = _dags_folder()

    def refresh_on_change(manager: DagFileProcessorManager, known_files: dict[str, set[Any]]) -> None:
        nonlocal seen
        if not manager._processors and (now := _dags_folder()) != seen:
            changed, seen = {path for path, _ in now.items() ^ seen.items()}, now
            manager.request_bundle_refresh(bundle.name for bundle in manager._dag_bundles)
            refresh(manager, known_files)
            files = {file.absolute_path: file for bundle in known_files.values() for file in bundle}
            # Any Dag may import or read a file that is no Dag.
            stale = [files[path] for path in changed] if changed <= files.keys() else list(files.values())
            manager._add_files_to_queue(stale, mode="back")
        else:
            refresh(manager, known_files)

    DagFileProcessorManager._refresh_dag_bundles = refresh_on_change


def _dags_folder() -> dict[Path, tuple[int, int]]:
    files = {}
    for folder, folders, names in os.walk(settings.DAGS_FOLDER):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        for name in names:
            if not name.startswith(".") or name == ".airflowignore":
                with suppress(OSError):
                    status = Path(folder, name).stat()
                    files[Path(folder, name)] = status.st_ctime_ns, status.st_size
    return files
