"""With no fault planted, the shop, the files, the APIs, the sync and dbt's models agree with the ledger to the cent."""

import csv
import io
import json
from decimal import Decimal

import pytest

from spiderdesk import Desktop
from spiderdesk.actions import Shell
from spiderdesk.apps import postgres
from spiderdesk.guards.watch import Watch
from spiderdesk.world import calendar, figures, models, people, platform, warehouse
from spiderdesk.world.estate import Estate, World
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.warehouse import by_hand

pytestmark = pytest.mark.slow

SOLD = "FROM orders WHERE counts"
MONTH = "date_trunc('month', day)::date"
OTHER_TOTALS = {
    "sales_monthly": (
        "SELECT month, channel, net_sales, round(average_order * 100) FROM marts.sales_monthly",
        f"""SELECT {MONTH}, channel, sum(net), ((sum(net) * 200)::BIGINT + count(*)) // (2 * count(*))
            {SOLD} GROUP BY 1, 2""",
    ),
    "sales_weekly": (
        "SELECT week, sum(net_sales) FROM marts.sales_weekly GROUP BY 1",
        f"SELECT date_trunc('week', day)::date, sum(net) {SOLD} GROUP BY 1",
    ),
    "manager_sales_monthly": (
        "SELECT month, store_code, sum(net_sales) FROM marts.manager_sales_monthly GROUP BY 1, 2",
        f"SELECT {MONTH}, store_code, sum(net) {SOLD} AND channel = 'store' GROUP BY 1, 2",
    ),
    "product_sales_monthly": (
        "SELECT month, sku, net_sales, margin FROM marts.product_sales_monthly",
        f"SELECT {MONTH}, sku, sum(net), sum(net - cost) FROM lines WHERE counts GROUP BY 1, 2",
    ),
    "tax_monthly": (
        "SELECT month, region, owed FROM marts.tax_monthly",
        f"""SELECT {MONTH}, region, sum(tax) FROM (
            SELECT day, region, tax {SOLD} UNION ALL SELECT day, region, -tax FROM refunds WHERE counts
        ) GROUP BY 1, 2""",
    ),
    "budget_vs_actual": (
        "SELECT month, channel, variance FROM marts.budget_vs_actual",
        f"""SELECT month, channel, sold - amount FROM budget
            JOIN (SELECT {MONTH} AS month, channel, sum(net) AS sold {SOLD} GROUP BY 1, 2) USING (month, channel)""",
    ),
    "stock_on_hand": (
        "SELECT sku, units FROM marts.stock_on_hand",
        """SELECT sku, sum(units) FROM (
            SELECT sku, units FROM deliveries UNION ALL SELECT sku, -quantity FROM lines WHERE counts) GROUP BY 1""",
    ),
    "carriers_monthly": (
        "SELECT month, carrier, charges FROM marts.carriers_monthly",
        "SELECT date_trunc('month', delivered_on)::date, carrier, sum(charge) FROM parcels GROUP BY 1, 2",
    ),
    "marketing_return_weekly": (
        "SELECT week, spend FROM marts.marketing_return_weekly",
        "SELECT date_trunc('week', day)::date, sum(spend) FROM ad_spend GROUP BY 1",
    ),
    "payout_reconciliation": (
        "SELECT day, expected, difference FROM marts.payout_reconciliation",
        "SELECT day, amount, 0 FROM payouts",
    ),
}


@pytest.fixture(scope="module")
def sound():
    with Desktop([World], track="shell") as desktop:
        yield Estate(desktop)


@pytest.fixture
def estate():
    with Desktop([World], track="shell") as desktop:
        yield Estate(desktop)


def rows(text):
    return sorted(
        tuple(cell if cell[:1].isalpha() or "-" in cell[1:] else Decimal(cell) for cell in row)
        for row in csv.reader(io.StringIO(text))
    )


def agree(estate, ours, truth, database=warehouse.DATABASE):
    found = rows(estate.sql(f"COPY ({ours}) TO STDOUT CSV", database=database))
    return bool(found) and found == rows(LEDGER.csv(truth).decode().partition("\n")[2])


def differences(estate):
    result = estate.desktop.run(warehouse.differences_command([], among=False), user=postgres.SERVER_USER, timeout=300)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("measure", figures.MEASURES, ids=lambda each: f"{each.mart.name}.{each.column}")
def test_each_measure_agrees_with_the_ledger_on_each_day_and_in_each_slice(sound, measure):
    keys = ", ".join(("day", *measure.mart.slices))
    sums = ", ".join(f"sum({column})" for column in (measure.column, *(slip.column for slip in measure.slips)))
    ours, truth = (
        f"SELECT {keys}, {sums} FROM {source} GROUP BY {keys}"
        for source in (f"marts.{measure.mart.name}", f"({measure.mart.ledger})")
    )
    assert agree(sound, ours, truth)
    figure = measure.of(*calendar.week_of(calendar.KEPT_SINCE + (calendar.LAST_DAY - calendar.KEPT_SINCE) * 2 // 3))
    assert Decimal(sound.sql(figure.query)) == figure.truth
    assert sound.run(f"report {measure.mart.report} {figure.first} {figure.last}").count(str(figure.truth)) >= 1


@pytest.mark.parametrize("mart", OTHER_TOTALS)
def test_each_other_mart_agrees_with_the_ledger(sound, mart):
    assert agree(sound, *OTHER_TOTALS[mart])


def test_those_are_all_the_marts_of_over_forty_models():
    built = [node for node in models.healthy().nodes.values() if node.is_model]
    assert len(built) > 40
    assert {each.name for each in built if each.schema == "marts"} == {
        *OTHER_TOTALS,
        *(each.mart.name for each in figures.MEASURES),
    }


def test_the_shop_agrees_with_the_ledger_and_can_only_be_read(sound):
    ours = """
        SELECT (o.created_at AT TIME ZONE 'America/Denver')::date, sum(quantity * unit_price - discount)
        FROM orders o JOIN order_lines l USING (order_id) JOIN customers USING (customer_id)
        WHERE status <> 'cancelled' AND NOT is_test AND o.deleted_at IS NULL AND l.deleted_at IS NULL GROUP BY 1
    """
    assert agree(sound, ours, f"SELECT day, sum(net) {SOLD} AND channel <> 'store' GROUP BY 1", warehouse.SHOP)
    for change in ("DELETE FROM refunds", "CREATE TABLE mine ()"):
        assert "permission denied" in sound.desktop.run(["psql", "shop", "-c", change]).stderr


def test_the_real_tools_make_the_same_warehouse_of_the_sources(estate):
    watch, since = Watch(estate.desktop), calendar.KEPT_SINCE
    for table in ("till_lines", "deliveries", "parcels", "rates", "ad_spend", "payouts"):
        estate.sql(f"DELETE FROM raw_feeds.{table} WHERE _batch >= '{since}'")
    for table in ("customers", "orders", "order_lines", "payments", "refunds"):
        estate.sql(f"DELETE FROM raw_shop.{table} WHERE updated_at >= '2025-12-01'")
    estate.sql("TRUNCATE raw_shop.products, raw_shop.staff; DROP SCHEMA staging, intermediate, core, marts CASCADE")
    estate.sql("CREATE SCHEMA core; CREATE SCHEMA marts; GRANT USAGE ON SCHEMA core, marts TO reporting")
    assert len(differences(estate)) == 57 + 13
    estate.write(
        platform.BOOKMARKS,
        platform.bookmarks(
            **dict.fromkeys(("customers", "orders", "order_lines", "payments", "refunds"), "2025-12-01 00:00:00")
        ),
    )
    estate.run(f"ingest --since {since}; cd {platform.ELT}; meltano run nightly; cd {models.PROJECT}; dbt build")
    assert differences(estate) == {}
    estate.run(f"cd {models.PROJECT}; dbt build")
    assert differences(estate) == {}
    assert watch.changes() == []


def test_any_change_to_the_rows_is_found_and_a_change_that_is_undone_is_not(estate):
    line = "order_key = 'W-1000002' AND line_no = 1"
    estate.sql(f"UPDATE core.fct_sales_lines SET net = net + 0.01 WHERE {line}")
    assert differences(estate) == {
        "core.fct_sales_lines": "other values, on 1 of the days from 2023-12-01 to 2023-12-01"
    }
    estate.sql(f"UPDATE core.fct_sales_lines SET net = net - 0.0100 WHERE {line}")
    assert differences(estate) == {}
    estate.sql(
        "CREATE OR REPLACE VIEW staging.stg_feeds__rates AS SELECT '' currency, current_date rate_date, 0.0 rate"
    )
    estate.sql("ALTER TABLE marts.tax_monthly DROP owed; DROP TABLE marts.sales_weekly")
    assert differences(estate).keys() == {"staging.stg_feeds__rates", "marts.tax_monthly", "marts.sales_weekly"}


def test_a_transaction_that_commits_after_a_look_is_seen_by_the_next(estate):
    postgres.await_server(estate.desktop)
    begun = (
        "coproc psql -qAt; echo 'BEGIN; DELETE FROM marts.tax_monthly; SELECT 1;' >&${COPROC[1]}; read <&${COPROC[0]}"
    )
    assert estate.desktop.act(Shell(begun)).ok
    assert differences(estate) == differences(estate) == {}
    assert estate.desktop.act(Shell("echo 'COMMIT; SELECT 1;' >&${COPROC[1]}; read <&${COPROC[0]}")).ok
    assert list(differences(estate)) == ["marts.tax_monthly"]


def test_the_analyst_can_see_what_a_colleague_may_read(sound):
    role = by_hand.role_of(people.CONTROLLER)
    assert (
        sound.run(f"psql -qAtc 'SET ROLE {role}; SELECT DISTINCT current_user FROM finance.day_book'").strip() == role
    )
