import pytest

import spiderdesk
from spiderdesk.suite.airflow import control, work

pytestmark = pytest.mark.slow

DAILY = """
    from datetime import datetime
    from airflow.sdk import DAG, task

    with DAG("daily", schedule="@daily", start_date=datetime(2025, 1, 1), end_date=datetime(2025, 12, 31)):
        task(lambda: None, task_id="work")()
"""
DATABASE = "sqlite3 -cmd '.timeout 60000' ~/airflow/airflow.db"


@pytest.fixture(scope="module")
def desktop():
    with spiderdesk.Desktop(["airflow"]) as desktop:
        work(desktop, {"daily": DAILY}, control.pause("daily", False))
        yield desktop


def states(desktop, condition):
    return desktop.run(f'{DATABASE} "SELECT state FROM dag_run WHERE {condition}"').stdout.split()


def test_it_outlasts_a_write_that_holds_its_database(desktop):
    desktop.run(f"{DATABASE} 'BEGIN IMMEDIATE' '.shell sleep 20' COMMIT")
    control.operate(desktop, control.run("daily", "after"))
    assert states(desktop, "run_id = 'after'") == ["success"]


def test_a_backfill_is_made_whole_while_others_write(desktop):
    desktop.launch(
        "writer", ["bash", "-c", f"while {DATABASE} 'UPDATE slot_pool SET description = random()'; do :; done"]
    )
    span = {"from_date": "2025-03-01T00:00:00Z", "to_date": "2025-03-06T00:00:00Z"}
    control.operate(
        desktop, control.call("POST", "backfills", dag_id="daily", max_active_runs=3, **span), control.settle()
    )
    assert states(desktop, "backfill_id IS NOT NULL") == ["success"] * 6
