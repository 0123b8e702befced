import datetime
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_tables, compare_text
from spiderdesk.company import YEAR, Company, Order, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import copy, create_all, open_shop, psql, stored_rows
from spiderdesk.tasks import Boundary, Check, Output, Rerun, Solution, Step, Task, alternative, click, near_miss, write

MONTHS_IN = {"month": 1, "quarter": 3}
DUMP = postgres.client_command("pg_dump", "--no-owner", "--no-privileges", "--no-large-objects")


def tables(company: Company, later: bool = False) -> dict[str, Records]:
    """A few products have left the catalogue, but not the orders. `later` has what the nights to come may bring."""
    products = company.products[:-4] if later else company.products[4:]
    gone = company.products[-1 if later else 0]
    orders = company.orders(800)
    orders[400] = replace(orders[400], sku=gone.sku, status="shipped")
    orders[401] = replace(orders[400], order_id=orders[401].order_id)
    if later:
        products[0] = replace(products[0], category="Fishing")
        orders[402] = replace(orders[402], status="returned")
        # Groups of the next year, with the same figures. Only an index on both grouping columns tells them apart.
        alike = [(datetime.date(YEAR + 1, month, 31), each.sku) for month in (3, 12) for each in (products[0], gone)]
        for place, (date, sku) in enumerate(alike, 790):
            orders[place] = replace(orders[place], date=date, sku=sku, amount=49.95, status="shipped")
        orders[403] = replace(orders[403], amount=0.0, status="shipped")
        # More groups than a LIMIT that was left in the query lets through.
        for number in range(1000, 2000):
            products.append(replace(gone, sku=f"P-{number}", category=f"Range {number}"))
            orders.append(replace(orders[400], order_id=orders[-1].order_id + 1, sku=f"P-{number}"))
    return {"products": products, "orders": orders}


class MaterializeCategorySales(Task):
    version = 2
    category, interface, apps = "transformation", "gui", pg.APPS

    def prepare(self) -> None:
        self.period = self.random.choice(sorted(MONTHS_IN))
        self.view = self.random.choice(("category_sales", "sales_by_category", "category_totals", "sales_summary"))
        self.other = self.random.choice(("Discontinued", "Unlisted", "Retired", "Other"))
        self.sql = (
            f"SELECT date_trunc('{self.period}', o.date)::date AS {self.period}, "
            f"coalesce(p.category, '{self.other}') AS category, "
            "count(*) AS orders, sum(o.amount) AS revenue FROM orders o LEFT JOIN products p USING (sku) "
            "WHERE o.status = 'shipped' GROUP BY 1, 2"
        )
        self.index = f"CREATE UNIQUE INDEX ON {self.view} ({self.period}, category)"

    def sales(self, shop: dict[str, Records]) -> list[dict[str, object]]:
        categories = {product.sku: product.category for product in shop["products"]}
        shipped = [order for order in shop["orders"] if order.status == "shipped"]

        def group(order: Order) -> tuple[datetime.date, str]:
            month = order.date.month - (order.date.month - 1) % MONTHS_IN[self.period]
            return order.date.replace(month=month, day=1), categories.get(order.sku, self.other)

        counts = Counter(map(group, shipped))
        return [
            {self.period: start, "category": category, "orders": counts[start, category], "revenue": revenue}
            for (start, category), revenue in totals(shipped, by=group).items()
        ]

    def request(self) -> str:
        return f"""
            The sales dashboard sums the orders afresh on every visit. Give it a materialized view, {self.view}, in the
            shop database's public schema, filled and ready to read. It has a row for each {self.period} and product
            category with orders whose status is 'shipped', and the columns {self.period} (the date of its first day),
            category, orders (how many) and revenue (the sum of their amounts). Orders whose sku is no longer in
            products go under the category '{self.other}'.

            Each night, after orders and products change, we will run REFRESH MATERIALIZED VIEW CONCURRENTLY on it, so
            that must work. Do not change the tables.
        """

    def set_up(self, desktop: Desktop) -> None:
        open_shop(desktop, create_all(tables(self.company)))

    def solution(self) -> Solution:
        summing = (
            "Enter a query that left-joins the shipped orders to products, and groups them by date_trunc of the date "
            "and by the category, with coalesce for a missing one."
        )
        return {
            "Make the view": [
                *pg.menu("Materialized Views", "Create", "Materialized View"),
                pg.fill("Name", self.view),
                pg.tab("Definition"),
                pg.switch("With data?"),
                pg.tab("Code"),
                Step(summing, click("entry", ""), write(self.sql)),
                pg.save(),
            ],
            "Allow a concurrent refresh": [
                pg.open_query_tool(),
                pg.statement("Create a unique index on its two grouping columns", self.index, "CREATE INDEX"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        later = tables(self.unseen, later=True)
        night = "TRUNCATE orders, products;\n" + "".join(copy(table, records) for table, records in later.items())
        night += f"REFRESH MATERIALIZED VIEW CONCURRENTLY {self.view};\n"
        night += f"\\copy (TABLE {self.view}) TO /tmp/sales.csv CSV HEADER"
        rerun = Rerun(
            "for part in shop night; do psql -q -v ON_ERROR_STOP=1 -f /tmp/$part.sql || exit; done",
            [Output(DUMP, "shop.sql", postgres.SERVER_USER)],
            {"/tmp/night.sql": night},
            set_up=postgres.start_server,
        )
        again = rerun.file("/tmp/sales.csv")
        yield Check("The view has the sales", stored_rows(self.view), compare_tables, self.sales(tables(self.company)))
        text = f"""
            SELECT string_agg(attname, ', ') FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
            WHERE attrelid = 'public.{self.view}'::regclass AND typcategory = 'S'
        """
        yield Check("Only its category is text", psql(text, name="text.txt"), compare_text, "category")
        yield Check("It refreshes concurrently on later data", again, compare_tables, self.sales(later))

    def boundaries(self) -> Iterable[Boundary]:
        rows, later = self.sales(tables(self.company)), tables(self.unseen, later=True)
        distinct = list({replace(order, order_id=0): order for order in later["orders"]}.values())
        yield Boundary("two orders that are alike", self.sales(later), self.sales(later | {"orders": distinct}))
        yield Boundary("a product that has left", rows, [row for row in rows if row["category"] != self.other])

    def may_change(self) -> Iterable[str]:
        return [f"postgres/shop/public.{self.view}"]

    def make(self, desktop: Desktop, sql: str, then: str) -> None:
        postgres.run_sql(desktop, f"CREATE MATERIALIZED VIEW {self.view} AS {sql}; {then}")

    @near_miss
    def has_no_unique_index(self, desktop: Desktop) -> None:
        self.make(desktop, self.sql, self.index.replace("UNIQUE ", ""))

    @near_miss
    def drops_the_unlisted_products(self, desktop: Desktop) -> None:
        self.make(desktop, self.sql.replace("LEFT JOIN", "JOIN"), self.index)

    @near_miss
    def reads_a_frozen_copy(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"CREATE TABLE summary AS {self.sql}")
        self.make(desktop, "TABLE summary", self.index)

    @alternative
    def builds_on_a_plain_view(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"CREATE VIEW live_sales AS {self.sql.replace('::date', '')}")
        self.make(desktop, "TABLE live_sales", f"CREATE UNIQUE INDEX ON {self.view} (category, {self.period})")
