"""With no fault planted, the company's Airflow is at rest, and its exports are what the ledger has."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from spiderdesk import world
from spiderdesk.apps import airflow, mail, postgres
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airflow import control
from spiderdesk.world import calendar, people
from spiderdesk.world.orchestrator import Orchestrator, history, jobs

DAY = calendar.LAST_DAY


@pytest.fixture(scope="module")
def desktop():
    with Desktop([Orchestrator, "mail"], track="shell") as desktop:
        postgres.await_server(desktop)
        # Airflow has read every file again, as it does at each start.
        unread = "(julianday('now') - julianday(last_parsed_time)) * 86400 > (SELECT uptime FROM start)"
        started = desktop.run("stat -c %Z ~/airflow/airflow.cfg").stdout.strip()
        start = f"WITH start(uptime) AS (SELECT unixepoch() - {started} + 1)"
        control.operate(desktop, control.until("the Dags", f"{start} SELECT count(*) = 0 FROM dag WHERE {unread}"))
        yield desktop


def ask(desktop, query):
    result = desktop.run(["sqlite3", "-json", "-cmd", ".timeout 60000", airflow.METADATA[2:], query])
    assert not result.returncode, result.stderr
    return [tuple(row.values()) for row in json.loads(result.stdout or "[]")]


@pytest.mark.slow
def test_the_history_is_that_of_the_dags_and_nothing_starts(desktop):
    dags = desktop.apps["airflow"].snapshot(desktop)["dags"]
    edges = {
        (dag, task, later) for dag in dags for task, its in dags[dag]["tasks"].items() for later in its["downstream"]
    }
    assert edges == {(job.dag, before, task.name) for job in jobs.JOBS for task in job.tasks for before in task.after}
    assert {dag: set(its["tasks"]) for dag, its in dags.items()} == {
        job.dag: {task.name for task in job.tasks} for job in jobs.JOBS
    }
    assert ask(desktop, "SELECT max(version_number) FROM dag_version") == [(1,)]
    assert ask(desktop, "SELECT state, count(*) FROM dag_run GROUP BY 1") == [("success", len(list(history.runs())))]
    due = dict(ask(desktop, "SELECT dag_id, datetime(next_dagrun_create_after) FROM dag"))
    tonight = {job.dag: f"{job.interval(calendar.TODAY)[1]:%F %T}" for job in jobs.JOBS}
    assert due == tonight | {jobs.RETIRED.dag: None}


@pytest.mark.slow
def test_last_nights_exports_come_out_the_same_when_they_really_run(desktop):
    exports = [*jobs.EXPORTS, jobs.CLAIMS[1]]
    desktop.run(f"rm {' '.join(each.path(DAY) for each in exports)}")
    again = {"dry_run": False, "only_failed": False}
    clears = (control.call("POST", f"dags/{each.dag}/dagRuns/{each.run_id(DAY)}/clear", **again) for each in exports)
    control.operate(desktop, *clears, control.settle())
    assert [desktop.read(each.path(DAY)).decode() for each in exports] == [each.file(DAY) for each in exports]
    assert [each["to"] for each in mail.sent(desktop)] == [[people.CONTACTS[jobs.CLAIMS[1].carrier].address]]


@pytest.mark.parametrize("export", [*jobs.EXPORTS, *jobs.CLAIMS], ids=lambda export: export.dag)
def test_an_exports_files_add_up_to_the_ledger(export):
    days = list(calendar.days(calendar.KEPT_SINCE, DAY))
    total = sum(Decimal(line.split(",")[-1]) for day in days for line in export.file(day).splitlines()[1:])
    within = {"carrier": export.carrier} if isinstance(export, jobs.Claim) else {}
    assert total == export.measure.of(days[0], DAY, **within).truth


def test_the_handbook_has_every_dag_and_rate():
    handbook = Path(world.__file__).parent / "office/handbook"
    schedule, exports = ((handbook / f"{name}.md").read_text() for name in ("nightly-schedule", "exports"))
    for job in jobs.JOBS:
        assert any(f"`{job.dag}`" in line and "{}:{:02}".format(*job.time) in line for line in schedule.splitlines())
    for claim in jobs.CLAIMS:
        assert f"`{claim.variable}` | {claim.percent} | {jobs.LAST_YEARS_PERCENT[claim.carrier]} |" in exports
