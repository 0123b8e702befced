import collections
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import snowflake
from spiderdesk.company import REGIONS, Company, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake._project import PUBLIC, WITH_SQL_LAB, SnowflakeTask, has_rows
from spiderdesk.suite.superset import sql_lab
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss


class TopPerRegion(SnowflakeTask):
    version = 2
    interface, apps = "gui", WITH_SQL_LAB

    def prepare(self) -> None:
        self.count, self.status = self.random.randint(3, 6), self.random.choice(("shipped", "cancelled"))
        self.view = self.random.choice(("regional_leaders", "top_products", "region_ranking"))
        self.sql = (
            f"CREATE VIEW {self.view} AS\n"
            f"SELECT region, sku, sum(quantity) AS units FROM orders WHERE status = '{self.status}'\n"
            f"GROUP BY region, sku\n"
            f"QUALIFY rank() OVER (PARTITION BY region ORDER BY sum(quantity) DESC) <= {self.count}"
        )

    def units(self, orders: Iterable[Order], region: str) -> collections.Counter[str]:
        units = collections.Counter[str]()
        for order in orders:
            if (order.region, order.status) == (region, self.status):
                units[order.sku] += order.quantity
        return units

    def orders(self, company: Company) -> list[Order]:
        """In one region, large orders make a tie for the first place, and another for the last."""
        orders, draw = company.orders(600), company.random("ties")
        region = draw.choice(REGIONS)
        units = self.units(orders, region)
        leads = [self.count, *range(self.count, 1, -1), 2]
        for product, lead in zip(draw.sample(company.products, len(leads)), leads, strict=True):
            quantity = max(units.values()) + lead - units[product.sku]
            like = draw.choice([order for order in orders if order.region == region])
            sold = replace(like, sku=product.sku, quantity=quantity, amount=round(quantity * product.price, 2))
            orders.append(replace(sold, order_id=orders[-1].order_id + 1, status=self.status))
        return orders

    def tables(self, company: Company) -> dict[str, Records]:
        return {"orders": self.orders(company)}

    def request(self) -> str:
        return f"""
            In Snowflake, make a view {self.view.upper()} beside the table ORDERS. For each region it lists the
            {self.count} products with the most units in {self.status} orders, and any more that tie with the last of
            those. Its columns are region, sku and units. SQL Lab is connected.
        """

    def solution(self) -> Solution:
        purpose = "Create the view: sum the units by region and product, and QUALIFY on their rank in the region"
        return {
            "Look at the orders": sql_lab.query("Select a few orders", "SELECT * FROM orders LIMIT 5", "P-1[0-9][0-9]"),
            "Make the view": sql_lab.query(purpose, self.sql, "*successfully created*"),
            "Try it": sql_lab.query("Select its rows", f"SELECT * FROM {self.view} ORDER BY 1", "Central"),
        }

    def leaders(self, company: Company, ties: str = "kept") -> Records:
        orders, rows = self.orders(company), []
        for region in REGIONS:
            ranked = self.units(orders, region).most_common()
            figures = [sold for _, sold in ranked]
            least = (list(dict.fromkeys(figures)) if ties == "one place" else figures)[: self.count][-1]
            chosen = ranked[: self.count] if ties == "cut" else [each for each in ranked if each[1] >= least]
            rows += [{"region": region, "sku": sku, "units": sold} for sku, sold in chosen]
        return rows

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("a tie for the last place", self.leaders(self.company), self.leaders(self.company, "cut"))
        yield Boundary("a tie above it", self.leaders(self.company), self.leaders(self.company, "one place"))

    def may_change(self) -> Iterable[str]:
        return [f"{PUBLIC}/{self.view.upper()}"]

    def checks(self) -> Iterable[Check]:
        yield has_rows("Its rows are right", self.view, self.leaders(self.company))
        yield self.follows_the_data(self.view, self.leaders(self.unseen))

    @near_miss
    def cuts_ties_off(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.sql, "rank()", "row_number()"))

    @near_miss
    def counts_a_tie_as_one_place(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.sql, "rank()", "dense_rank()"))

    @alternative
    def ranks_in_a_subquery(self, desktop: Desktop) -> None:
        sql = f"""
            CREATE VIEW shop.public.{self.view} AS
            WITH sold AS (
                SELECT sku, region, sum(quantity) units FROM orders WHERE status = '{self.status}' GROUP BY 1, 2
            ),
            ranked AS (SELECT *, rank() OVER (PARTITION BY region ORDER BY units DESC) place FROM sold)
            SELECT sku, region, units FROM ranked WHERE place <= {self.count}
        """
        snowflake.run_sql(desktop, sql)
