import collections
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.apps import snowflake
from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, Order, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import CENT, PUBLIC, SnowflakeTask, has_rows
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Boundary, Check, Rerun, Solution, alternative, near_miss

PARCELS = ("parcel", "shipment", "package")
VIEW = """\
CREATE OR REPLACE VIEW {view} AS
SELECT o.{group}, count(*) AS orders, sum(o.amount) AS sales, count(p.order_id) AS {parcel}s
FROM orders o
JOIN {parcel}s p ON p.order_id = o.order_id
GROUP BY o.{group};
"""


class FixView(SnowflakeTask):
    version = 2
    apps = ("snowflake", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.group, self.parcel = self.random.choice(("region", "channel", "sku")), self.random.choice(PARCELS)
        self.view = f"{self.group}_{self.random.choice(('sales', 'dispatch', 'deliveries'))}"
        self.file = f"~/warehouse/{self.view}.sql"
        self.sql = VIEW.format(view=self.view, group=self.group, parcel=self.parcel)
        self.join = f"JOIN {self.parcel}s p"
        self.fixed_join = f"JOIN (SELECT order_id, count(*) AS n FROM {self.parcel}s GROUP BY order_id) p"

    def orders(self, company: Company) -> list[Order]:
        """One order is placed twice, so that a sum of distinct amounts is wrong."""
        orders = company.orders(400)
        again = next(order for order in orders if order.status == "shipped")
        return [*orders, replace(again, order_id=orders[-1].order_id + 1)]

    def parcels(self, company: Company) -> list[dict[str, Any]]:
        """The status does not tell: one shipped order was fetched by hand, and one was cancelled after it left."""
        draw, orders = company.random("parcels"), self.orders(company)
        shipped = [order.order_id for order in orders if order.status == "shipped"]
        shipped[9] = next(order.order_id for order in orders if order.status == "cancelled")
        sent = [order_id for order_id in shipped for _ in range(draw.choice((1, 1, 1, 2, 3)))]
        return [{f"{self.parcel}_id": number, "order_id": order_id} for number, order_id in enumerate(sent, 1)]

    def tables(self, company: Company) -> dict[str, Records]:
        return {"orders": self.orders(company), f"{self.parcel}s": self.parcels(company)}

    def history(self, desktop: Desktop) -> None:
        self.deploy(desktop, self.sql)

    def deploy(self, desktop: Desktop, sql: str) -> None:
        desktop.write(self.file, sql)
        snowflake.run_sql(desktop, sql)

    def request(self) -> str:
        return f"""
            Snowflake's view {self.view.upper()} should give, for each {self.group}, how many orders were sent out in at
            least one {self.parcel}, those orders' total amount, and how many {self.parcel}s they took. Finance says
            that its orders and sales are too high. Fix it, with the same columns, both in Snowflake and in its source,
            {self.file}. The command `snow` is set up.
        """

    def solution(self) -> Solution:
        split = f"SELECT order_id, count(*) FROM {self.parcel}s GROUP BY 1 ORDER BY 2 DESC LIMIT 5"
        return {
            "Find the cause": [
                command("Read the source", f"cat {self.file}"),
                snow(f"Count each order's {self.parcel}s with snow sql", split),
            ],
            "Fix the source": [
                windows.start_editor(),
                editor.open_file(self.file),
                editor.change(f"Count each order's {self.parcel}s before the join.", self.join, self.fixed_join),
                editor.change("Add those counts up.", "count(p.order_id)", "sum(p.n)"),
                editor.save(),
            ],
            "Deploy it": [windows.to_terminal(), command("Run the file with snow sql", f"snow sql -f {self.file}")],
        }

    def figures(self, company: Company, least: int = 1) -> Records:
        parcels = collections.Counter(parcel["order_id"] for parcel in self.parcels(company))
        sent = [order for order in self.orders(company) if parcels[order.order_id] >= least]
        rows = []
        for group, sales in totals(sent, lambda order: getattr(order, self.group)).items():
            each = [parcels[order.order_id] for order in sent if getattr(order, self.group) == group]
            rows.append({self.group: group, "orders": len(each), "sales": sales, f"{self.parcel}s": sum(each)})
        return rows

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("an order that was never sent", self.figures(self.company), self.figures(self.company, 0))
        yield Boundary("an order in just one parcel", self.figures(self.company), self.figures(self.company, 2))

    def may_change(self) -> Iterable[str]:
        return self.file, f"{PUBLIC}/{self.view.upper()}/view"

    def checks(self) -> Iterable[Check]:
        yield has_rows("The view is right", self.view, self.figures(self.company))
        yield self.follows_the_data(self.view, self.figures(self.unseen))
        sql = "/opt/snowflake/libexec/sql snowflake"
        deployed = f"{sql} < {self.file} && {sql} <<< 'SELECT * FROM {self.view}' > /tmp/rows.json"
        old = {"/tmp/old.sql": self.sql}
        rerun = Rerun(f"{sql} < /tmp/old.sql && {deployed}", [self.file], old, set_up=self.start_on_unseen)
        found = rerun.file("/tmp/rows.json")
        yield Check("Its source is right", found, compare_tables, self.figures(self.unseen), tolerance=CENT)

    def fixed(self) -> str:
        return replaced(replaced(self.sql, self.join, self.fixed_join), "count(p.order_id)", "sum(p.n)")

    @near_miss
    def sums_distinct_amounts(self, desktop: Desktop) -> None:
        counted = replaced(self.sql, "count(*)", "count(DISTINCT o.order_id)")
        self.deploy(desktop, replaced(counted, "sum(o.amount)", "sum(DISTINCT o.amount)"))

    @near_miss
    def leaves_the_source(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, self.fixed())

    @alternative
    def groups_by_order_first(self, desktop: Desktop) -> None:
        sql = f"""
            USE SCHEMA shop.public;
            CREATE OR REPLACE VIEW {self.view} AS
            SELECT {self.group}, count(*) orders, sum(amount) sales, sum(n) {self.parcel}s FROM (
                SELECT order_id, {self.group}, amount, count(*) n FROM orders JOIN {self.parcel}s USING (order_id)
                GROUP BY ALL
            ) GROUP BY 1; -- one row an order
        """
        self.deploy(desktop, sql)
