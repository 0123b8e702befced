"""The shop's tables, and the warehouse's raw ones, as projections of the ledger."""

from collections.abc import Iterator
from typing import NamedTuple

from spiderdesk.world import feeds, services

_CHANGED = "created_at timestamptz NOT NULL, updated_at timestamptz NOT NULL"
_DELETED = f"{_CHANGED}, deleted_at timestamptz"
_LOADER = "_feed text NOT NULL, _batch date NOT NULL, _source text NOT NULL"


class Table(NamedTuple):
    name: str
    columns: str
    """In the shop, the first is the key."""
    rows: str
    """A query of the ledger."""


SHOP = (
    Table(
        "customers",
        "customer_id bigint, name text, email text, region text, postcode text, may_email boolean, "
        f"is_test boolean, {_CHANGED}",
        """SELECT customer_id, name, email, region, postcode, may_email, is_test, signed_up_at, signed_up_at
            FROM customers""",
    ),
    Table(
        "orders",
        "order_id bigint, customer_id bigint, channel text, region text, status text, promo_code text, "
        f"shipping numeric, total numeric, {_DELETED}",
        """SELECT order_id, customer_id, channel, region, status, promo_code, shipping, total, placed_at, updated_at,
            deleted_at FROM orders WHERE order_id IS NOT NULL""",
    ),
    Table(
        "order_lines",
        "line_id bigint, order_id bigint, line_no bigint, sku text, quantity bigint, unit_price numeric, "
        f"discount numeric, tax numeric, {_DELETED}",
        """SELECT line_id, order_id, line_no, sku, quantity, unit_price, l.discount, l.tax, placed_at,
            coalesce(l.deleted_at, placed_at), l.deleted_at FROM lines l JOIN orders USING (order_id)""",
    ),
    Table(
        "payments",
        f"payment_id bigint, order_id bigint, method text, status text, amount numeric, fee numeric, {_CHANGED}",
        "SELECT payment_id, order_id, method, status, amount, fee, paid_at, updated_at FROM payments",
    ),
    Table(
        "refunds",
        "refund_id bigint, order_id bigint, line_id bigint, quantity bigint, reason text, amount numeric, "
        f"tax numeric, {_DELETED}",
        """SELECT refund_id, order_id, line_id, quantity, reason, amount, tax, refunded_at,
            coalesce(deleted_at, refunded_at), deleted_at FROM refunds""",
    ),
    Table(
        "products",
        "sku text, name text, category text, supplier_code text, barcode text, case_size bigint, weight_g bigint, "
        "list_price numeric, unit_cost numeric, updated_at timestamptz NOT NULL",
        """SELECT sku, name, category, supplier_code, barcode, case_size, weight_g, list_price, unit_cost,
            valid_from + INTERVAL 9 HOUR FROM products JOIN prices USING (sku) WHERE valid_to IS NULL""",
    ),
    Table(
        "promotions",
        "promo_code text, percent bigint, starts_on date, ends_on date",
        "SELECT promo_code, percent, starts_on, ends_on FROM promotions",
    ),
    Table(
        "staff",
        "staff_id bigint, name text, email text, title text, department text, store_code text, hired_on date, "
        "left_on date, updated_at timestamptz NOT NULL",
        """SELECT staff_id, name, email, title, department, store_code, hired_on, left_on,
            coalesce(left_on, hired_on) + INTERVAL 9 HOUR FROM staff""",
    ),
    Table(
        "store_managers",
        "assignment_id bigint, store_code text, staff_id bigint, valid_from date, valid_to date",
        "SELECT assignment_id, store_code, staff_id, valid_from, valid_to FROM store_managers",
    ),
    Table(
        "stores",
        "store_code text, name text, region text, time_zone text",
        "SELECT store_code, name, region, time_zone FROM stores",
    ),
    Table(
        "suppliers",
        "supplier_code text, name text, country text, currency text",
        "SELECT supplier_code, name, country, currency FROM suppliers",
    ),
)
INCREMENTAL = tuple(table for table in SHOP if "created_at" in table.columns)
"""Those of which Meltano copies only what has changed."""

_FEEDS = {
    "till_lines": (
        "store_code text, receipt_no bigint, line_no bigint, sold_at timestamp, barcode text, quantity bigint, "
        "unit_price numeric, discount numeric, tax numeric, promo_code text, tender text, status text",
        "store_code, receipt_no, line_no, till_time, barcode, quantity, unit_price, discount, tax, promo_code, "
        "tender, status",
    ),
    "deliveries": (
        "supplier_code text, delivery_no text, received_on date, sku text, units bigint, unit_price numeric, "
        "currency text",
        "supplier_code, delivery_no, day, sku, units, unit_price, currency",
    ),
    "parcels": (
        "carrier text, tracking_no text, order_id bigint, shipped_on date, delivered_on date, weight_kg numeric, "
        "charge numeric",
        "carrier, tracking_no, order_id, shipped_on, delivered_on, weight_kg, charge",
    ),
    "rates": ("currency text, rate_date date, rate numeric", "upper(right(feed, 3)), day, close"),
    "ad_spend": (
        "platform text, report_date date, campaign text, spend numeric, clicks bigint",
        "feed[5:], day, campaign_name, (cost_micros // 10000) * 0.01, clicks",
    ),
    "payouts": (
        "payout_id text, takings_date date, paid_on date, charges numeric, fees numeric, refunds numeric, "
        "amount numeric",
        "id, day, arrival_date, charges * 0.01, fees * 0.01, refunds * 0.01, net * 0.01",
    ),
}


def raw_feeds() -> Iterator[Table]:
    """As the loader would have filled them, night by night."""
    senders = [(each.table, each.name, each.path, each.source) for each in feeds.FEEDS.values()]
    senders += [
        (each.table, each.name, f"{each.address}/%Y-%m-%d", f"({each.query})") for each in services.SERVICES.values()
    ]
    for table, (columns, sql) in _FEEDS.items():
        batches = " UNION ALL ".join(
            f"SELECT *, '{name}' AS feed, strftime(day, '{path}') AS source FROM {source}"
            for own, name, path, source in senders
            if own == table
        )
        rows = f"SELECT {sql}, feed, day AS batch, source FROM ({batches}) ORDER BY batch, 1, 2, 3, 4"
        yield Table(table, f"{columns}, {_LOADER}", rows)


_SNAPSHOT = (
    "updated_at timestamp, dbt_scd_id text, dbt_updated_at timestamp, dbt_valid_from timestamp, dbt_valid_to timestamp"
)
OTHERS = (
    Table(
        "history.snap_products",
        f"sku text, list_price numeric, unit_cost numeric, {_SNAPSHOT}",
        """SELECT sku, list_price, unit_cost, valid_from + INTERVAL 9 HOUR AS since, md5(sku || '|' || since),
            since, since, valid_to + INTERVAL 9 HOUR FROM prices ORDER BY since, sku""",
    ),
    Table(
        "history.snap_staff",
        f"staff_id bigint, title text, department text, store_code text, {_SNAPSHOT}",
        """SELECT staff_id, title, department, store_code, since, md5(staff_id || '|' || since), since, since, until
        FROM (
            SELECT *, hired_on + INTERVAL 9 HOUR AS since, left_on + INTERVAL 9 HOUR AS until FROM staff
            UNION ALL SELECT *, left_on + INTERVAL 9 HOUR, NULL FROM staff WHERE left_on IS NOT NULL
        ) ORDER BY since, staff_id""",
    ),
)
BUDGET = "SELECT month, channel, amount FROM budget ORDER BY ALL"
