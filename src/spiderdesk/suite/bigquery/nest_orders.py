from collections.abc import Iterable

from spiderdesk.apps import bigquery
from spiderdesk.company import REGIONS, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import WITH_SQL_LAB, BigQueryTask, has_rows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import sql_lab
from spiderdesk.tasks import Check, Solution, alternative, near_miss


class NestOrders(BigQueryTask):
    interface, apps = "gui", WITH_SQL_LAB

    def prepare(self) -> None:
        self.region, self.most = self.random.choice(REGIONS), self.random.randint(2, 3)
        self.sql = (
            "CREATE TABLE sales.customer_profiles AS SELECT c.customer_id, STRUCT(c.name, c.email) AS contact,\n"
            f"ARRAY_AGG(STRUCT(o.order_id, o.amount) ORDER BY o.order_id DESC LIMIT {self.most}) AS latest\n"
            "FROM sales.customers c JOIN sales.orders o ON o.customer_id = c.customer_id\n"
            f"WHERE c.region = '{self.region}' GROUP BY c.customer_id, c.name, c.email"
        )

    def tables(self, company: Company) -> dict[str, Records]:
        return {"sales.orders": company.orders(600), "sales.customers": company.customers}

    def request(self) -> str:
        return f"""
            Make a BigQuery table sales.customer_profiles, with a row for each customer of the {self.region} region who
            has an order. Its columns are customer_id; contact, a record of name and email; and latest, a repeated
            record of order_id and amount. That holds the customer's {self.most} orders with the highest ids, or all if
            there are fewer, with the highest first. SQL Lab is connected.
        """

    def solution(self) -> Solution:
        joined = "SELECT * FROM sales.orders JOIN sales.customers USING (customer_id) LIMIT 5"
        tried = "SELECT customer_id, contact.email FROM sales.customer_profiles"
        return {
            "Look at the tables": sql_lab.query("Type", joined, "P-1[0-9][0-9]"),
            "Make the table": sql_lab.query("Replace the query with", self.sql, "*no data*"),
            "Try it": sql_lab.query("Replace it with", tried, "*@example.*"),
        }

    def checks(self) -> Iterable[Check]:
        orders, profiles = self.company.orders(600)[::-1], []
        for customer in self.company.customers:
            own = [
                {"order_id": o.order_id, "amount": o.amount} for o in orders if o.customer_id == customer.customer_id
            ]
            if own and customer.region == self.region:
                contact = {"name": customer.name, "email": customer.email}
                profiles.append({"customer_id": customer.customer_id, "contact": contact, "latest": own[: self.most]})
        yield has_rows("The profiles are right", "sales.customer_profiles", profiles)
        yield from self.kept()

    @near_miss
    def keeps_every_order(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, f" LIMIT {self.most}", ""))

    @near_miss
    def takes_the_oldest(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, " DESC", ""))

    @alternative
    def picks_the_orders_first(self, desktop: Desktop) -> None:
        sql = f"""
            CREATE OR REPLACE TABLE `shop.sales.customer_profiles` AS WITH picked AS (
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
