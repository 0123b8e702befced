"""Airflow's driver: steps in its pages, its base task and its records as evidence. `orders` calls its REST API."""

from spiderdesk.suite.airflow import _orders as orders
from spiderdesk.suite.airflow._project import AirflowTask, really_ran, recorded, succeeded, work
from spiderdesk.suite.airflow._steps import (
    admin,
    await_dag,
    await_task,
    button,
    dag_list,
    fill,
    open_dag,
    open_source,
    open_trigger_form,
    pick,
    reload_until,
    run_ends,
    set_day,
    set_logical_date,
    submit,
    tab,
    trigger,
)

__all__ = [
    "AirflowTask",
    "admin",
    "await_dag",
    "await_task",
    "button",
    "dag_list",
    "fill",
    "open_dag",
    "open_source",
    "open_trigger_form",
    "orders",
    "pick",
    "really_ran",
    "recorded",
    "reload_until",
    "run_ends",
    "set_day",
    "set_logical_date",
    "submit",
    "succeeded",
    "tab",
    "trigger",
    "work",
]
