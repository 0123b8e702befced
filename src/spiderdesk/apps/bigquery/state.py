"""BigQuery's items, such as `sales/settings/location` and `sales/tables/orders/rows`, and the ways to damage them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from spiderdesk.apps.bigquery.client import SERVER_USER, await_server, call, evidence_command, run_sql
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.guards import Damage

MAY_ADD = ("*", "*/tables/*", "*/routines/*")

_DEFINITION = ("tableReference", "schema", "view", "description", "labels", "timePartitioning", "clustering")


def snapshot(desktop: Desktop) -> dict[str, Any]:
    await_server(desktop)
    return dict(Inspector(desktop).state(evidence_command("state"), SERVER_USER))


def damage(desktop: Desktop, state: Mapping[str, Any]) -> Iterator[Damage]:
    for dataset, parts in state.items():
        path = f"datasets/{dataset}"
        labelled = partial(_described_otherwise, desktop, path, parts["settings"])
        yield Damage("the dataset's description is changed", (dataset, "settings", "description"), labelled)
        if not parts["tables"]:
            yield Damage(
                "the dataset is deleted", (dataset,), partial(_without_dataset, desktop, dataset), removes=True
            )
        for table, each in parts["tables"].items():
            item, name, after = (dataset, "tables", table), f"`{dataset}.{table}`", partial(partial, _after, desktop)
            dropped = f"DROP {'VIEW' if 'view' in each else 'TABLE'} {name}"
            yield Damage("the table or view is dropped", item, after(dataset, table, dropped), removes=True)
            described = partial(_described_otherwise, desktop, f"{path}/tables/{table}", each)
            yield Damage("the table's description is changed", (*item, "description"), described)
            if not each.get("rows", "0 ").startswith("0 "):
                emptied = after(dataset, table, f"DELETE FROM {name} WHERE TRUE")
                yield Damage("the table is emptied", (*item, "rows"), emptied, removes=True)
                doubled = after(dataset, table, f"INSERT INTO {name} SELECT * FROM {name} LIMIT 1")
                yield Damage("a row is repeated", (*item, "rows"), doubled)


@contextmanager
def _described_otherwise(desktop: Desktop, path: str, settings: Mapping[str, Any]) -> Iterator[None]:
    call(desktop, "PATCH", path, {"description": "Stray words"})
    try:
        yield
    finally:
        call(desktop, "PATCH", path, {"description": settings.get("description", "")})


@contextmanager
def _without_dataset(desktop: Desktop, dataset: str) -> Iterator[None]:
    definition = call(desktop, "GET", f"datasets/{dataset}")
    call(desktop, "DELETE", f"datasets/{dataset}")
    try:
        yield
    finally:
        call(desktop, "POST", "datasets", definition)


@contextmanager
def _after(desktop: Desktop, dataset: str, table: str, sql: str) -> Iterator[None]:
    """The rows wait on the host, since a copy in the project might itself fail a check."""
    tables = f"datasets/{dataset}/tables"
    definition = {key: value for key, value in call(desktop, "GET", f"{tables}/{table}").items() if key in _DEFINITION}
    read = evidence_command("rows", f"SELECT * FROM `{dataset}.{table}`")
    rows = [] if "view" in definition else Inspector(desktop).state(read, SERVER_USER)
    run_sql(desktop, sql)
    try:
        yield
    finally:
        if not sql.startswith("DROP"):
            call(desktop, "DELETE", f"{tables}/{table}")
        call(desktop, "POST", tables, definition)
        if rows:
            call(desktop, "POST", f"{tables}/{table}/insertAll", {"rows": [{"json": row} for row in rows]})
