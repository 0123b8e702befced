import collections
from collections.abc import Iterable
from typing import Any

from spiderdesk.apps import snowflake
from spiderdesk.checks import compare_tables
from spiderdesk.company import REGIONS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import CENT, SnowflakeTask, has_rows
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

FILE = "~/warehouse/region_sales.sql"
JOINED = "JOIN parcels p"
FIXED = "JOIN (SELECT order_id, count(*) AS n FROM parcels GROUP BY order_id) p"
VIEW = f"""\
CREATE OR REPLACE VIEW region_sales AS
SELECT o.region, count(*) AS orders, sum(o.amount) AS sales, count(p.order_id) AS parcels
FROM orders o
{JOINED} ON p.order_id = o.order_id
GROUP BY o.region;
"""


class FixView(SnowflakeTask):
    apps = ("snowflake", "terminal", "editor")
    interface = "cli+gui"

    def parcels(self, company: Company) -> list[dict[str, Any]]:
        draw = company.random("parcels")
        shipped = [order.order_id for order in company.orders(400) if order.status == "shipped"]
        sent = [order_id for order_id in shipped for _ in range(draw.choice((1, 1, 1, 2, 3)))]
        return [{"parcel_id": number, "order_id": order_id} for number, order_id in enumerate(sent, 1)]

    def tables(self, company: Company) -> dict[str, Records]:
        return {"orders": company.orders(400), "parcels": self.parcels(company)}

    def history(self, desktop: Desktop) -> None:
        self.deploy(desktop, VIEW)

    def deploy(self, desktop: Desktop, sql: str) -> None:
        desktop.write(FILE, sql)
        snowflake.run_sql(desktop, sql)

    def request(self) -> str:
        return f"""
            Snowflake's view REGION_SALES should give, for each region, how many orders were sent out in at least one
            parcel, those orders' total amount, and how many parcels they took. Finance says that its orders and sales
            are too high. Mend it, with the same columns, both in Snowflake and in its source, {FILE}. The command
            `snow` is set up.
        """

    def solution(self) -> Solution:
        split = "SELECT order_id, count(*) FROM parcels GROUP BY 1 ORDER BY 2 DESC LIMIT 5"
        return {
            "Find the cause": [command("Read the source", f"cat {FILE}"), snow("Count each order's parcels", split)],
            "Fix the source": [
                windows.start_editor(),
                editor.open_file(FILE),
                editor.change("Count each order's parcels before the join.", JOINED, FIXED),
                editor.change("Add those counts up.", "count(p.order_id)", "sum(p.n)"),
                editor.save(),
            ],
            "Deploy it": [windows.to_terminal(), command("Run the file", f"snow sql -f {FILE}")],
        }

    def figures(self, company: Company) -> Records:
        parcels = collections.Counter(parcel["order_id"] for parcel in self.parcels(company))
        sent = [order for order in company.orders(400) if order.order_id in parcels]
        sales = totals(sent, lambda order: order.region)
        counts = {region: [parcels[order.order_id] for order in sent if order.region == region] for region in REGIONS}
        return [
            {"region": region, "orders": len(each), "sales": sales[region], "parcels": sum(each)}
            for region, each in counts.items()
        ]

    def checks(self) -> Iterable[Check]:
        yield has_rows("The view is right", "region_sales", self.figures(self.company))
        yield self.follows_the_data("region_sales", self.figures(self.unseen))
        sql = "/opt/snowflake/libexec/sql snowflake"
        deployed = f"{sql} < {FILE} && {sql} <<< 'SELECT * FROM region_sales' > /tmp/rows.json"
        found = Rerun(deployed, [FILE], set_up=self.start_on_unseen).file("/tmp/rows.json")
        yield Check("Its source is right", found, compare_tables, self.figures(self.unseen), tolerance=CENT)
        yield from self.kept()

    def fixed(self) -> str:
        return replaced(replaced(VIEW, JOINED, FIXED), "count(p.order_id)", "sum(p.n)")

    @near_miss
    def sums_distinct_amounts(self, desktop: Desktop) -> None:
        counted = replaced(VIEW, "count(*)", "count(DISTINCT o.order_id)")
        self.deploy(desktop, replaced(counted, "sum(o.amount)", "sum(DISTINCT o.amount)"))

    @near_miss
    def leaves_the_source(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, self.fixed())

    @alternative
    def groups_by_order_first(self, desktop: Desktop) -> None:
        sql = """
            USE SCHEMA shop.public;
            CREATE OR REPLACE VIEW region_sales AS SELECT region, count(*) orders, sum(amount) sales, sum(n) parcels
            FROM (SELECT order_id, region, amount, count(*) n FROM orders JOIN parcels USING (order_id) GROUP BY ALL)
            GROUP BY region; -- one row an order
        """
        self.deploy(desktop, sql)
