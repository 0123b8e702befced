"""Runs Airflow's API server, scheduler and Dag processor as forks of one process, which imports them once.

A triggerer joins them when a task first needs one.
"""

# mypy: disable-error-code="import-not-found"
import gc
import importlib
import multiprocessing
import multiprocessing.connection
import os
import signal
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

_PAGES = Path("/opt/airflow/pages")
# What nearly every task and Dag file imports, each in a fork of its own.
_FOR_TASKS = """
    airflow.sdk.execution_time.supervisor airflow.sdk.execution_time.task_runner airflow.dag_processing.dagbag
    airflow.providers.standard.decorators.python airflow.providers.standard.operators.bash
    airflow.providers.standard.operators.empty airflow.providers.common.sql.operators.sql
    airflow.providers.sqlite.hooks.sqlite airflow.executors.local_executor airflow.sdk.definitions.decorators
    airflow.sdk.definitions.asset.metadata jinja2.ext
""".split()


def load() -> None:
    import lazy_apis

    lazy_apis.install()
    for module in _FOR_TASKS:
        importlib.import_module(module)
    with lazy_apis.models_built_on_first_use():
        importlib.import_module("airflow.api_fastapi.execution_api.routes")
        importlib.import_module("airflow.api_fastapi.execution_api.versions")
    import transactions
    import watching
    from airflow.providers_manager import ProvidersManager
    from sqlalchemy.orm import configure_mappers

    transactions.begin_before_savepoints()
    watching.reap_tasks_at_once()
    ProvidersManager().initialize_providers_configuration()
    configure_mappers()


def api_server() -> None:
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    gc.disable()
    import lazy_apis
    import uvicorn
    from airflow.api_fastapi.app import cached_app
    from airflow.api_fastapi.core_api import app as core_api
    from airflow.configuration import conf

    core_api._AIRFLOW_PATH = _PAGES
    core_api.GZipMiddleware = lambda app, **_: app
    with lazy_apis.models_built_on_first_use():
        app = cached_app(apps="all")
    gc.freeze()
    gc.enable()
    address = {"host": conf.get("api", "host"), "port": conf.getint("api", "port")}
    uvicorn.run(app, **address, access_log=False, log_config=None, ws="none", timeout_keep_alive=120)


def scheduler() -> None:
    import watching
    from airflow.jobs.job import Job, run_job
    from airflow.jobs.scheduler_job_runner import SchedulerJobRunner

    watching.wake_scheduler_on_writes(database())
    # The executor would thaw what was imported, and the next collection would then copy all of it.
    gc.unfreeze = lambda: None
    runner = SchedulerJobRunner(job=Job())
    run_job(job=runner.job, execute_callable=runner._execute)


def dag_processor() -> None:
    import watching
    from airflow.dag_processing.manager import DagFileProcessorManager
    from airflow.jobs.dag_processor_job_runner import DagProcessorJobRunner
    from airflow.jobs.job import Job, run_job

    watching.parse_files_on_change()
    runner = DagProcessorJobRunner(job=Job(), processor=DagFileProcessorManager(max_runs=-1))
    run_job(job=runner.job, execute_callable=runner._execute)


def triggerer() -> None:
    from airflow.jobs.job import Job, run_job
    from airflow.jobs.triggerer_job_runner import TriggererJobRunner

    runner = TriggererJobRunner(job=Job())
    run_job(job=runner.job, execute_callable=runner._execute)


def database() -> str:
    from airflow import settings

    return str(settings.engine.url.database)


def has_triggers() -> bool:
    with closing(sqlite3.connect(database(), timeout=60)) as metadata:
        return bool(metadata.execute("SELECT 1 FROM trigger LIMIT 1").fetchone())


def fork(component: Callable[[], None]) -> multiprocessing.Process:
    def run() -> None:
        from setproctitle import setproctitle

        setproctitle(f"airflow {component.__name__}")
        component()

    process = multiprocessing.Process(target=run)
    process.start()
    return process


def main() -> None:
    gc.disable()
    load()
    gc.freeze()
    gc.enable()
    running = {component: fork(component) for component in (api_server, scheduler, dag_processor)}
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        while not multiprocessing.connection.wait([each.sentinel for each in running.values()], timeout=2):
            if triggerer not in running and has_triggers():
                running[triggerer] = fork(triggerer)
    finally:
        for process in running.values():
            process.terminate()
    sys.exit("a part of Airflow has stopped")


main()
