import collections
from collections.abc import Iterable

from spiderdesk.apps import snowflake
from spiderdesk.company import REGIONS, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake._project import WITH_SQL_LAB, SnowflakeTask, has_rows
from spiderdesk.suite.superset import sql_lab
from spiderdesk.tasks import Check, Solution, alternative, near_miss


class TopPerRegion(SnowflakeTask):
    interface, apps = "gui", WITH_SQL_LAB

    def prepare(self) -> None:
        self.count = self.random.randint(3, 6)
        self.sql = (
            "CREATE VIEW regional_best_sellers AS\n"
            "SELECT region, sku, sum(quantity) AS units FROM orders WHERE status = 'shipped' GROUP BY region, sku\n"
            f"QUALIFY rank() OVER (PARTITION BY region ORDER BY sum(quantity) DESC) <= {self.count}"
        )

    def request(self) -> str:
        return f"""
            In Snowflake, make a view REGIONAL_BEST_SELLERS beside the table ORDERS. For each region it lists the
            {self.count} products that shipped the most units, and any more that tie with the last of those. Only orders
            with the status shipped count. Its columns are region, sku and units. SQL Lab is connected.
        """

    def solution(self) -> Solution:
        return {
            "Look at the orders": sql_lab.query("Type", "SELECT * FROM orders LIMIT 5", "P-1[0-9][0-9]"),
            "Make the view": sql_lab.query("Replace the query with", self.sql, "*successfully created*"),
            "Try it": sql_lab.query("Replace it with", "SELECT * FROM regional_best_sellers ORDER BY 1", "Central"),
        }

    def best_sellers(self, company: Company) -> Records:
        rows = []
        for region in REGIONS:
            units = collections.Counter[str]()
            for order in company.orders(400):
                if (order.region, order.status) == (region, "shipped"):
                    units[order.sku] += order.quantity
            least = units.most_common(self.count)[-1][1]
            rows += [{"region": region, "sku": sku, "units": sold} for sku, sold in units.items() if sold >= least]
        return rows

    def checks(self) -> Iterable[Check]:
        yield has_rows("Its rows are right", "regional_best_sellers", self.best_sellers(self.company))
        yield self.follows_the_data("regional_best_sellers", self.best_sellers(self.unseen))
        yield from self.kept()

    @near_miss
    def cuts_ties_off(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.sql, "rank()", "row_number()"))

    @near_miss
    def counts_a_tie_as_one_place(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.sql, "rank()", "dense_rank()"))

    @alternative
    def ranks_in_a_subquery(self, desktop: Desktop) -> None:
        sql = f"""
            CREATE VIEW shop.public.regional_best_sellers AS
            WITH sold AS (SELECT sku, region, sum(quantity) units FROM orders WHERE status = 'shipped' GROUP BY 1, 2),
            ranked AS (SELECT *, rank() OVER (PARTITION BY region ORDER BY units DESC) place FROM sold)
            SELECT sku, region, units FROM ranked WHERE place <= {self.count}
        """
        snowflake.run_sql(desktop, sql)
