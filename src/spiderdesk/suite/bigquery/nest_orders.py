from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import bigquery
from spiderdesk.company import REGIONS, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import WITH_SQL_LAB, BigQueryTask, has_rows, is_table, item
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import sql_lab
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss


class NestOrders(BigQueryTask):
    version = 2
    interface, apps = "gui", WITH_SQL_LAB

    def prepare(self) -> None:
        self.region, self.most = self.random.choice(REGIONS), self.random.randint(2, 4)
        self.table = f"sales.{self.random.choice(('customer_profiles', 'buyer_cards', 'order_histories'))}"
        # Four of the region's customers have no order, one, just as many as are asked for, and one more.
        chosen = self.random.sample([each for each in self.company.customers if each.region == self.region], 4)
        counts = dict(zip((each.customer_id for each in chosen), (0, 1, self.most, self.most + 1), strict=True))
        self.orders = [order for order in self.company.orders(600) if order.customer_id not in counts]
        buyers = [customer for customer, count in counts.items() for _ in range(count)]
        for at, customer in zip(self.random.sample(range(len(self.orders)), len(buyers)), buyers, strict=True):
            self.orders[at] = replace(self.orders[at], customer_id=customer, region=self.region)
        self.sql = (
            f"CREATE TABLE {self.table} AS SELECT c.customer_id, STRUCT(c.name, c.email) AS contact,\n"
            f"ARRAY_AGG(STRUCT(o.order_id, o.amount) ORDER BY o.order_id DESC LIMIT {self.most}) AS latest\n"
            "FROM sales.customers c JOIN sales.orders o ON o.customer_id = c.customer_id\n"
            f"WHERE c.region = '{self.region}' GROUP BY c.customer_id, c.name, c.email"
        )

    def tables(self, company: Company) -> dict[str, Records]:
        return {"sales.orders": self.orders, "sales.customers": company.customers}

    def request(self) -> str:
        return f"""
            Make a BigQuery table {self.table}, with a row for each customer of the {self.region} region who has an
            order. Its columns are customer_id; contact, a record of name and email; and latest, a repeated record of
            order_id and amount. That has the customer's {self.most} orders with the highest ids, or all if there are
            fewer, with the highest first. SQL Lab is connected.
        """

    def solution(self) -> Solution:
        joined = "SELECT * FROM sales.orders JOIN sales.customers USING (customer_id) LIMIT 5"
        tried = f"SELECT customer_id, contact.email FROM {self.table}"
        purpose = "Create the table from a grouped query, with STRUCT and an ARRAY_AGG that has an order and a limit"
        return {
            "Look at the tables": sql_lab.query("Select a few orders with their customers", joined, "P-1[0-9][0-9]"),
            "Make the table": sql_lab.query(purpose, self.sql, "*no data*"),
            "Try it": sql_lab.query("Select its ids and addresses", tried, "*@example.*"),
        }

    def profiles(self, most: int, least: int = 1) -> Records:
        orders, profiles = self.orders[::-1], []
        for customer in (each for each in self.company.customers if each.region == self.region):
            own = [
                {"order_id": o.order_id, "amount": o.amount} for o in orders if o.customer_id == customer.customer_id
            ]
            if len(own) >= least:
                contact = {"name": customer.name, "email": customer.email}
                profiles.append({"customer_id": customer.customer_id, "contact": contact, "latest": own[:most]})
        return profiles

    def boundaries(self) -> Iterable[Boundary]:
        right = self.profiles(self.most)
        yield Boundary("a customer with no order", right, self.profiles(self.most, least=0))
        yield Boundary("a customer with fewer orders", right, self.profiles(self.most, least=self.most))
        yield Boundary("a customer with more", right, self.profiles(self.most + 1))

    def may_change(self) -> Iterable[str]:
        return [item(self.table)]

    def checks(self) -> Iterable[Check]:
        yield has_rows("The profiles are right", self.table, self.profiles(self.most))
        yield is_table(self.table)

    @near_miss
    def keeps_every_order(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, f" LIMIT {self.most}", ""))

    @near_miss
    def takes_the_oldest(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, " DESC", ""))

    @alternative
    def picks_the_orders_first(self, desktop: Desktop) -> None:
        sql = f"""
            CREATE OR REPLACE TABLE `shop.{self.table}` AS WITH picked AS (
                SELECT customer_id, order_id, amount FROM sales.orders WHERE region = '{self.region}'
                QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_id DESC) <= {self.most}
            ), nested AS (
                SELECT customer_id, ARRAY_AGG(STRUCT(amount, order_id) ORDER BY order_id DESC) latest
                FROM picked GROUP BY 1
            )
            SELECT customer_id, latest, STRUCT(email AS email, name AS name) contact
            FROM nested JOIN sales.customers USING (customer_id)
        """
        bigquery.run_sql(desktop, sql)
