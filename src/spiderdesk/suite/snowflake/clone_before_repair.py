import dataclasses
import datetime
from collections.abc import Iterable

from spiderdesk.apps import snowflake
from spiderdesk.company import CHANNELS, YEAR, Company, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import PUBLIC, SnowflakeTask, has_rows, has_types
from spiderdesk.suite.warehouse import around, ends_of
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss


class CloneBeforeRepair(SnowflakeTask):
    version = 2

    def prepare(self) -> None:
        self.channel, self.month = self.random.choice(CHANNELS), self.random.randint(3, 10)
        self.first = datetime.date(YEAR, self.month, 1)
        self.last = self.first.replace(month=self.month + 2) - datetime.timedelta(1)
        self.schema = self.random.choice(("before_repair", "snapshots", "safekeeping"))
        self.clone = f"CREATE SCHEMA {self.schema}; CREATE TABLE {self.schema}.orders CLONE public.orders"
        self.repair = (
            f"UPDATE public.orders SET amount = amount / 100 WHERE channel = '{self.channel}' "
            f"AND date >= '{YEAR}-{self.month:02}-01' AND date < '{YEAR}-{self.month + 2:02}-01'"
        )

    def orders(self) -> list[Order]:
        return around(self.company.orders(400), self.first, self.last, channel=self.channel)

    def as_sent(self, first: datetime.date, last: datetime.date) -> list[Order]:
        return [
            dataclasses.replace(order, amount=round(order.amount * 100, 2))
            if order.channel == self.channel and first <= order.date <= last
            else order
            for order in self.orders()
        ]

    def tables(self, company: Company) -> dict[str, Records]:
        return {"orders": self.as_sent(self.first, self.last), "customers": company.customers}

    def request(self) -> str:
        return f"""
            In months {self.month} and {self.month + 1} of {YEAR}, the channel {self.channel} sent its amounts in cents,
            and Snowflake's table SHOP.PUBLIC.ORDERS still has them so. Turn them into whole currency like the rest.
            The auditors want the table as it was before that: keep a clone of it as ORDERS in a new schema
            {self.schema.upper()}. The command `snow` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the table": [snow("See a few of its rows with snow sql", "SELECT * FROM orders LIMIT 5")],
            "Clone and repair it": [
                snow("Make the schema, and CLONE the table into it", self.clone),
                snow("Only then UPDATE that channel's amounts of those two months", self.repair),
            ],
        }

    def boundaries(self) -> Iterable[Boundary]:
        return ends_of(self.first, self.last, self.as_sent)

    def may_change(self) -> Iterable[str]:
        return f"{PUBLIC}/ORDERS/rows", f"{PUBLIC}/ORDERS/columns/AMOUNT", f"snowflake/SHOP/{self.schema.upper()}"

    def checks(self) -> Iterable[Check]:
        yield has_rows("The amounts are repaired", "public.orders", self.orders())
        yield has_types("The amount is still a number", "ORDERS", {"AMOUNT": "number"})
        yield has_rows("The clone is from before", f"{self.schema}.orders", self.tables(self.company)["orders"])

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
