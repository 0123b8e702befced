"""All that the layer's build puts into Superset's metadata, as the fields of its models."""

import datetime
import json
import zlib
from collections.abc import Iterator
from typing import Any

from spiderdesk.apps import postgres
from spiderdesk.world import models, people, warehouse
from spiderdesk.world.dashboards import access, boards
from spiderdesk.world.dashboards.datasets import DATASETS, Dataset

FILE = "/tmp/dashboards.json"
CONNECTION = "Warehouse"

Fields = dict[str, Any]

_SAVED_QUERIES = (
    (
        "Is last night's load in?",
        people.ANALYST,
        "select 'sales' as mart, max(day) from marts.sales_daily\n"
        "union all select 'stores', max(day) from marts.store_sales_daily\n"
        "union all select 'freight', max(day) from marts.carriers_daily",
    ),
    (
        "Payouts that do not reconcile",
        people.DATA_LEAD,
        "select * from marts.payout_reconciliation\nwhere difference <> 0\norder by day desc",
    ),
    (
        "Stock under 20 units, for Oskar",
        people.ANALYST,
        "select sku, product, supplier_code, units\nfrom marts.stock_on_hand\nwhere units < 20\norder by units",
    ),
    (
        "Q2 tax by region (old)",
        people.DATA_LEAD,
        "select region, sum(owed) as owed\nfrom marts.tax_monthly\n"
        "where month between '2025-04-01' and '2025-06-01'\ngroup by region",
    ),
)


def files() -> dict[str, bytes]:
    regions = dict.fromkeys(each.region for each in access.managers())
    everything = {
        "connection": _connection(),
        "datasets": list(map(_dataset, DATASETS)),
        "roles": {
            access.OFFICE_ROLE: [each.id for each in DATASETS],
            access.MANAGERS_ROLE: [each.id for each in access.REGIONAL],
            **{access.role_of(region): [] for region in regions},
        },
        "users": list(map(_user, (*people.OFFICE, *access.managers()))),
        "rules": list(map(_rule, regions)),
        "charts": list(_charts()),
        "dashboards": list(map(_dashboard, boards.BOARDS)),
        "queries": [
            {"label": label, "sql": sql, "schema": "marts", "catalog": warehouse.DATABASE, **_history(label, by)}
            for label, by, sql in _SAVED_QUERIES
        ],
    }
    return {FILE: json.dumps(everything, default=str).encode()}


def _history(name: str, by: people.Person = people.ANALYST, changed_on: str = "") -> Fields:
    """Working hours on days that follow from the name."""
    number = zlib.crc32(name.encode())
    made = datetime.datetime(2024, 2, 5, 15) + datetime.timedelta(number % 5, weeks=number % 31, minutes=number % 470)
    changed = made + datetime.timedelta(weeks=45 + number % 17)
    if changed_on:
        changed = datetime.datetime.fromisoformat(changed_on) - datetime.timedelta(minutes=number % 53)
    return {"by": by.login, "created_on": made, "changed_on": changed}


def _connection() -> Fields:
    as_reader = {"engine_params": {"connect_args": {"options": f"-c role={models.READERS}"}}}
    return {
        "database_name": CONNECTION,
        "sqlalchemy_uri": f"postgresql+psycopg2://{postgres.AGENT}@127.0.0.1:{postgres.PORT}/{warehouse.DATABASE}",
        "expose_in_sqllab": True,
        "extra": json.dumps(as_reader),
        **_history(CONNECTION, people.DATA_LEAD),
    }


def _dataset(dataset: Dataset) -> Fields:
    columns = [{"column_name": name, "type": kind, "is_dttm": kind == "DATE"} for name, kind in dataset.types.items()]
    calculated = [{"column_name": name, "type": "TEXT", "expression": sql} for name, sql in dataset.calculated.items()]
    metrics = [
        {"metric_name": name, "verbose_name": each.label, "expression": each.expression, "d3format": each.format}
        | {"description": each.description or None}
        for name, each in dataset.metrics.items()
    ]
    return {
        "id": dataset.id,
        "table_name": dataset.name,
        "catalog": warehouse.DATABASE,
        "schema": "marts",
        "sql": dataset.sql,
        "description": dataset.description,
        "main_dttm_col": dataset.time_column,
        "extra": json.dumps({"certification": {"certified_by": "Data team", "details": "Refreshed every night."}}),
        "columns": [*columns, *calculated],
        "metrics": metrics,
        "shared": True,
        **_history(dataset.name, people.DATA_LEAD if dataset.id % 3 == 1 else people.ANALYST),
    }


def _user(person: people.Person) -> Fields:
    first, _, last = person.name.partition(" ")
    names = {"first_name": first, "last_name": last, "username": person.login, "email": person.address}
    return names | {"active": True, "roles": access.roles_of(person), **_history(person.name, people.SYSTEMS)}


def _rule(region: str) -> Fields:
    return {
        "name": access.rule_of(region),
        "filter_type": "Regular",
        "group_key": "region",
        "clause": access.clause_of(region),
        "description": "For the managers of this region's stores.",
        "roles": [access.role_of(region)],
        "tables": [each.id for each in access.REGIONAL],
        **_history(region, people.DATA_LEAD),
    }


def _charts() -> Iterator[Fields]:
    homes = {panel.name: board for board in boards.BOARDS for panel in board.panels}
    for panel in boards.PANELS:
        board = homes.get(panel.name)
        by = board.owner if board and not board.published else people.ANALYST
        yield {
            "id": boards.id_of(panel),
            "slice_name": panel.name,
            "description": panel.description or None,
            "datasource_name": panel.dataset.name,
            # The pages let only an owner overwrite a chart, even if they are the administrator.
            "shared": bool(board and board.published),
            **panel.chart.fields(panel.dataset.id),
            **_history(panel.name, by, board.changed_on if board else "2025-12-01 10:00"),
        }


def _dashboard(board: boards.Board) -> Fields:
    return {
        "id": board.id,
        "dashboard_title": board.title,
        "slug": board.title.lower() if board.published else None,
        "published": board.published,
        "position_json": json.dumps(board.positions()),
        "json_metadata": json.dumps(board.details()),
        "slices": list(map(boards.id_of, board.panels)),
        **_history(board.title, board.owner, board.changed_on),
    }
