import dataclasses
from collections.abc import Iterable

from spiderdesk.apps import snowflake
from spiderdesk.company import CHANNELS, YEAR, Company, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import SnowflakeTask, has_rows
from spiderdesk.tasks import Check, Solution, alternative, near_miss


class CloneBeforeRepair(SnowflakeTask):
    def prepare(self) -> None:
        self.channel, self.month = self.random.choice(CHANNELS[:2]), self.random.randint(3, 10)
        self.schema = self.random.choice(("before_repair", "snapshots", "safekeeping"))
        self.clone = f"CREATE SCHEMA {self.schema}; CREATE TABLE {self.schema}.orders CLONE public.orders"
        self.repair = (
            f"UPDATE public.orders SET amount = amount / 100 WHERE channel = '{self.channel}' "
            f"AND date >= '{YEAR}-{self.month:02}-01' AND date < '{YEAR}-{self.month + 2:02}-01'"
        )

    def in_cents(self, order: Order) -> bool:
        return order.channel == self.channel and self.month <= order.date.month <= self.month + 1

    def tables(self, company: Company) -> dict[str, Records]:
        orders = [
            dataclasses.replace(order, amount=round(order.amount * 100, 2)) if self.in_cents(order) else order
            for order in company.orders(400)
        ]
        return {"orders": orders, "customers": company.customers}

    def request(self) -> str:
        return f"""
            In months {self.month} and {self.month + 1} of {YEAR}, the channel {self.channel} sent its amounts in cents,
            and Snowflake's table SHOP.PUBLIC.ORDERS still has them so. Turn them into whole currency like the rest.
            The auditors want the table as it was before that: keep a clone of it as ORDERS in a new schema
            {self.schema.upper()}. The command `snow` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the table": [snow("See its columns", "SELECT * FROM orders LIMIT 5")],
            "Clone and repair it": [snow("Clone it first", self.clone), snow("Repair the amounts", self.repair)],
        }

    def checks(self) -> Iterable[Check]:
        yield has_rows("The amounts are repaired", "public.orders", self.company.orders(400))
        yield has_rows("The clone is from before", f"{self.schema}.orders", self.tables(self.company)["orders"])
        yield from self.kept("orders")

    @near_miss
    def clones_afterwards(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, f"{self.repair}; {self.clone}")

    @near_miss
    def repairs_the_clone(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, f"{self.clone}; {replaced(self.repair, 'public', self.schema)}")

    @alternative
    def rebuilds_the_table_from_the_clone(self, desktop: Desktop) -> None:
        wrong = f"channel = '{self.channel}' AND month(date) IN ({self.month}, {self.month + 1})"
        columns = f"order_id, date, customer_id, region, channel, sku, quantity, iff({wrong}, 0.01, 1) * amount amount"
        rebuild = f"CREATE OR REPLACE TABLE public.orders AS SELECT {columns}, status FROM {self.schema}.orders"
        snowflake.run_sql(desktop, f"{self.clone}; {rebuild}")
