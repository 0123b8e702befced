"""Works Dagster's instance off screen, through its GraphQL API, and reads its records."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from spiderdesk.apps.dagster import ADDRESS, await_server
from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError

_RECORDS = "/usr/bin/python3 -I /opt/dagster/etc/records.py"
PRINT_RECORDS = f"{_RECORDS} print"
"""A command for evidence. It needs no server, and prints a JSON object:

- `earlier` and `runs`: the runs up to `mark_history`, and those since. Each has `id`, `job`, `status`, `tags`,
  `config`, `root` (the first run of those that it re-executes), `materialized` and `checks`.
- `automations`: the status of each schedule and sensor that has a stored one.
"""

_REPOSITORY = {"repositoryLocationName": "shop", "repositoryName": "__repository__"}
_SECONDS = 300


def graphql(desktop: Desktop, query: str, **variables: object) -> Any:
    """The one field of the server's answer."""
    await_server(desktop)
    body = json.dumps({"query": query, "variables": variables})
    answer = desktop.run(["curl", "-sS", "--json", body, f"{ADDRESS}/graphql"], timeout=_SECONDS)
    if answer.returncode or (reply := json.loads(answer.stdout)).get("errors"):
        raise GuestError(f"Dagster refused a query: {answer.stderr}{answer.stdout[:1000]}")
    (field,) = reply["data"].values()
    return field


def launch(
    desktop: Desktop,
    job: str,
    config: Mapping[str, object] | None = None,
    tags: Mapping[str, str] | None = None,
    assets: Sequence[str] | None = None,
) -> None:
    """Run a job, or some of its assets, to its end. The run may fail."""
    parameters = {
        "selector": {**_REPOSITORY, "jobName": job, "assetSelection": assets and _keys(assets)},
        "runConfigData": config or {},
        "executionMetadata": {"tags": [{"key": key, "value": value} for key, value in (tags or {}).items()]},
    }
    _mutate(desktop, "launchRun", "executionParams: ExecutionParams!", parameters, "LaunchRunSuccess")
    await_runs(desktop)


def materialize(desktop: Desktop, assets: Sequence[str] | None = None, partition: str = "") -> None:
    """By default, every asset."""
    launch(desktop, "__ASSET_JOB", tags={"dagster/partition": partition} if partition else None, assets=assets)


def reexecute(desktop: Desktop, run: str, strategy: str = "FROM_FAILURE") -> None:
    parameters = {"parentRunId": run, "strategy": strategy}
    _mutate(desktop, "launchRunReexecution", "reexecutionParams: ReexecutionParams", parameters, "LaunchRunSuccess")
    await_runs(desktop)


def backfill(desktop: Desktop, asset: str, partitions: Sequence[str]) -> None:
    parameters = {"assetSelection": _keys([asset]), "partitionNames": partitions}
    argument = "backfillParams: LaunchBackfillParams!"
    _mutate(desktop, "launchPartitionBackfill", argument, parameters, "LaunchBackfillSuccess")
    await_runs(desktop)


def report_materialized(desktop: Desktop, asset: str, partitions: Sequence[str] | None = None) -> None:
    """With no run, which makes a long history cheap."""
    parameters = {"eventType": "ASSET_MATERIALIZATION", "assetKey": _keys([asset])[0], "partitionKeys": partitions}
    argument = "eventParams: ReportRunlessAssetEventsParams!"
    _mutate(desktop, "reportRunlessAssetEvents", argument, parameters, "ReportRunlessAssetEventsSuccess")


def start_schedule(desktop: Desktop, name: str) -> None:
    selector = {**_REPOSITORY, "scheduleName": name}
    _mutate(desktop, "startSchedule", "scheduleSelector: ScheduleSelector!", selector, "ScheduleStateResult")


def start_sensor(desktop: Desktop, name: str) -> None:
    _mutate(desktop, "startSensor", "sensorSelector: SensorSelector!", {**_REPOSITORY, "sensorName": name}, "Sensor")


def stop_automation(desktop: Desktop, name: str) -> None:
    query = """query($selector: InstigationSelector!) {
        instigationStateOrError(instigationSelector: $selector) { ... on InstigationState { id instigationType } } }"""
    state = graphql(desktop, query, selector={**_REPOSITORY, "name": name})
    if state["instigationType"] == "SENSOR":
        _mutate(desktop, "stopSensor", "id: String", state["id"], "StopSensorMutationResult")
    else:
        _mutate(desktop, "stopRunningSchedule", "id: String", state["id"], "ScheduleStateResult")


def reload(desktop: Desktop) -> None:
    query = """mutation { reloadRepositoryLocation(repositoryLocationName: "shop") {
        ... on WorkspaceLocationEntry {
            locationOrLoadError { ... on PythonError { message cause { message } } } } } }"""
    if error := graphql(desktop, query)["locationOrLoadError"]:
        raise GuestError(f"Dagster could not load the project: {error}")


def await_runs(desktop: Desktop, at_least: int = 0) -> None:
    """Wait until there are so many runs, and every run and backfill has ended."""
    _records(desktop, f"await {at_least}")


def records(desktop: Desktop) -> Any:
    """What `PRINT_RECORDS` prints."""
    return json.loads(_records(desktop, "print"))


def mark_history(desktop: Desktop) -> None:
    """The runs so far are a set-up's, and not the agent's. The user cannot change this list."""
    _records(desktop, f"mark {' '.join(run['id'] for run in records(desktop)['runs'])}", user="service")


def _records(desktop: Desktop, arguments: str, user: str = "user") -> str:
    result = desktop.run(f"{_RECORDS} {arguments}", timeout=_SECONDS, user=user)
    if result.returncode:
        raise GuestError(f"Dagster's records could not be read: {result.stderr[-1000:]}")
    return result.stdout


def _keys(assets: Sequence[str]) -> list[dict[str, list[str]]]:
    return [{"path": asset.split("/")} for asset in assets]


def _mutate(desktop: Desktop, mutation: str, argument: str, value: object, success: str) -> None:
    name = argument.partition(":")[0]
    query = f"mutation(${argument}) {{ {mutation}({name}: ${name}) {{ __typename ... on PythonError {{ message }} }} }}"
    if (result := graphql(desktop, query, **{name: value}))["__typename"] != success:
        raise GuestError(f"Dagster refused {mutation}: {result}")
