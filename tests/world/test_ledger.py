import datetime
import hashlib
import zoneinfo

import pytest

from spiderdesk.world import calendar, figures
from spiderdesk.world.ledger import LEDGER, Ledger

TABLES = """
    staff store_managers products prices promotions customers orders lines payments refunds parcels rates deliveries
    ad_spend payouts budget
""".split()


def digest(ledger):
    rows = (ledger.csv(f"FROM {table} ORDER BY ALL") for table in TABLES)
    return hashlib.sha256(b"".join(rows)).hexdigest()[:16]


def test_the_ledger_is_large_and_never_changes():
    """Every incident's answer rests on it."""
    assert LEDGER.value("SELECT count(*) FROM orders WHERE counts") > 200_000
    assert LEDGER.rows("SELECT min(day) AS a, max(day) AS z FROM orders") == [
        {"a": calendar.FIRST_DAY, "z": calendar.LAST_DAY}
    ]
    assert digest(LEDGER) == "f0b943585e7f4871"


def test_a_seed_gives_another_company(tmp_path, monkeypatch):
    digests = []
    for folder, seed in enumerate(("one", "one", "two")):
        monkeypatch.setattr("spiderdesk.sandbox.host.cache_folder", lambda folder=folder: tmp_path / str(folder))
        ledger = Ledger(seed, orders=3000)
        assert ledger.value("SELECT count(*) FROM orders") == 3000
        digests.append(digest(ledger))
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param(
            """FROM orders LEFT JOIN (SELECT order_id, sum(amount) AS paid FROM payments
            WHERE status = 'captured' GROUP BY 1) USING (order_id)
            WHERE order_id IS NOT NULL AND coalesce(paid, 0) <> if(counts, total, 0)""",
            id="an order is paid in full, or not at all",
        ),
        pytest.param(
            """FROM orders LEFT JOIN (SELECT order_key, sum(net) AS sold FROM lines WHERE counts GROUP BY 1)
            USING (order_key) WHERE coalesce(sold, 0) <> if(counts, net, 0)""",
            id="an order is the sum of its lines",
        ),
        pytest.param(
            """FROM (SELECT sum(sum(units)) OVER (PARTITION BY sku ORDER BY day) AS stock FROM (
                SELECT sku, day, units FROM deliveries UNION ALL SELECT sku, day, -quantity FROM lines WHERE counts
            ) GROUP BY sku, day) WHERE stock < 0""",
            id="nothing is sold that is not in stock",
        ),
        pytest.param(
            "FROM orders JOIN customers USING (customer_id) WHERE signed_up_at > placed_at + INTERVAL 1 DAY",
            id="a customer signs up first",
        ),
        pytest.param(
            """FROM days, stores WHERE 1 <> (SELECT count(*) FROM store_managers m
            WHERE m.store_code = stores.store_code AND day >= valid_from AND day < coalesce(valid_to, 'infinity'))""",
            id="a store has one manager each day",
        ),
        pytest.param(
            "FROM store_managers a JOIN store_managers b USING (manager) WHERE a.staff_id <> b.staff_id",
            id="managers' names differ",
        ),
        pytest.param("FROM refunds WHERE day <= ordered_on", id="a refund follows its order"),
    ],
)
def test_the_books_balance(wrong):
    assert LEDGER.value(f"SELECT count(*) {wrong}") == 0


def test_the_head_offices_clock_follows_the_law():
    for day in calendar.days(calendar.FIRST_DAY, calendar.TODAY):
        for hour in (0, 3, 12):
            real = datetime.datetime.combine(day, datetime.time(hour), zoneinfo.ZoneInfo(calendar.ZONE))
            assert calendar.at(day, hour).utcoffset() == real.utcoffset()


def test_a_figure_reads_as_a_colleague_would_put_it():
    monday, month = datetime.date(2025, 12, 1), calendar.month_of(datetime.date(2024, 2, 9))
    assert str(figures.STORE_SALES.of(monday, store_code="BOI")) == "net sales at the Boise store on Monday, December 1"
    assert str(figures.REFUNDS.of(*month)) == "the amount refunded in February 2024"
    figure = figures.SALES.of(*month, region="Pacific")
    assert sum(part.truth for part, _ in figure.parts()) == figure.truth > 0
