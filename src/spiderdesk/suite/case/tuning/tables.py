"""The portal's tables, which are copies of the warehouse's, and the same rows in the ledger."""

import datetime
from collections.abc import Iterable
from typing import Any, NamedTuple

from spiderdesk.world.ledger import LEDGER

SCHEMA = "portal"
_MONEY = "numeric(12,2)"


class Table(NamedTuple):
    source: str
    in_ledger: str
    columns: dict[str, str]
    key: tuple[str, ...]
    lookups: tuple[str, ...]
    """Columns of which one value finds a few rows."""
    facets: tuple[str, ...]
    measures: tuple[str, ...]
    filters: tuple[str, ...]


def _typed(kind: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


TABLES = {
    "orders": Table(
        "core.fct_orders",
        "orders WHERE counts",
        _typed("text", "order_key channel store_code region promo_code")
        | {"day": "date", "order_id": "bigint", "customer_id": "bigint", "units": "integer"}
        | _typed(_MONEY, "gross discount net tax"),
        key=("order_key",),
        lookups=("order_key", "order_id", "customer_id"),
        facets=("store_code", "region", "channel", "promo_code"),
        measures=("net", "units", "discount", "tax", "gross"),
        filters=("net > 700", "units >= 5", "promo_code IS NOT NULL", "net < 40"),
    ),
    "lines": Table(
        "core.fct_sales_lines",
        "lines WHERE counts",
        _typed("text", "order_key channel store_code region promo_code sku category")
        | {"day": "date", "line_no": "integer", "quantity": "integer"}
        | _typed(_MONEY, "gross discount net cost"),
        key=("order_key", "line_no"),
        lookups=("order_key",),
        facets=("sku", "store_code", "category", "region", "channel", "promo_code"),
        measures=("net", "quantity", "cost", "discount", "gross"),
        filters=("quantity >= 3", "discount > 0", "net > 500", "line_no >= 3"),
    ),
    "parcels": Table(
        "core.fct_parcels",
        "(SELECT *, delivered_on AS day, delivered_on - shipped_on AS transit_days FROM parcels)",
        _typed("text", "tracking_no carrier region")
        | {"order_id": "bigint", "shipped_on": "date", "day": "date", "transit_days": "integer"}
        | _typed(_MONEY, "weight_kg charge"),
        key=("tracking_no",),
        lookups=("tracking_no", "order_id"),
        facets=("carrier", "region", "shipped_on", "transit_days"),
        measures=("charge", "weight_kg"),
        filters=("transit_days > 6", "weight_kg > 15", "charge > 20"),
    ),
    "payments": Table(
        "core.fct_payments",
        "payments WHERE status = 'captured'",
        {"payment_id": "bigint", "order_id": "bigint", "day": "date"}
        | _typed("text", "channel region method")
        | _typed(_MONEY, "amount fee"),
        key=("payment_id",),
        lookups=("payment_id", "order_id"),
        facets=("method", "region", "channel"),
        measures=("amount", "fee"),
        filters=("amount > 800", "fee = 0", "amount < 30"),
    ),
}


def filling(names: Iterable[str], since: datetime.date) -> str:
    """A psql script. It leaves the tables in the order of their days, with no index."""
    script = [f"SET work_mem = '64MB'; CREATE SCHEMA {SCHEMA};"]
    for name in names:
        table = TABLES[name]
        columns = ", ".join(f"{column}::{kind}" for column, kind in table.columns.items())
        script.append(f"""
            CREATE TABLE {SCHEMA}.{name} AS SELECT {columns} FROM {table.source} WHERE day >= '{since}'
            ORDER BY day, {", ".join(table.key)};
            ANALYZE {SCHEMA}.{name};
        """)
    return "".join(script)


def asked_of_the_ledger(query: str, since: datetime.date) -> list[dict[str, Any]]:
    copies = ", ".join(
        f"{SCHEMA}_{name} AS (SELECT * FROM (SELECT {', '.join(each.columns)} FROM {each.in_ledger}) "
        f"WHERE day >= '{since}')"
        for name, each in TABLES.items()
        if f"{SCHEMA}.{name}" in query
    )
    return LEDGER.rows(f"WITH {copies} {query.replace(f'{SCHEMA}.', f'{SCHEMA}_')}")
