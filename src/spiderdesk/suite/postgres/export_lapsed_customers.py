import datetime
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_tables
from spiderdesk.company import REGIONS, YEAR
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import create_all, open_shop
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Boundary, Check, Output, Solution, Step, Task, alternative, click, near_miss, see

NEWEST = Output('file=$(ls -t /home/user/Downloads/*.csv | head -1); cat "$file"', "lapsed.csv")


class ExportLapsedCustomers(Task):
    version = 2
    category, interface, apps = "warehousing", "gui", pg.APPS

    def prepare(self) -> None:
        self.region = self.random.choice(REGIONS)
        self.since = datetime.date(YEAR, self.random.randint(7, 10), self.random.choice((1, 10, 15, 20)))
        self.customers = [customer for customer in self.company.customers if customer.region == self.region]
        # One has never ordered, one has only cancelled, and two last ordered at the cut-off. Guests have no id.
        _, waverer, loyal, lapsed = chosen = [each.customer_id for each in self.random.sample(self.customers, 4)]
        guest: dict[str, Any] = {"customer_id": None}
        self.orders = [
            replace(order, **guest) if self.random.random() < 0.04 or order.customer_id in chosen else order
            for order in self.company.orders(700)
        ]
        planted = [(waverer, 30, "cancelled"), (loyal, 0, "pending"), (lapsed, -1, "shipped"), (lapsed, 9, "cancelled")]
        for place, (customer, days, status) in zip(self.random.sample(range(400, 600), 4), planted, strict=True):
            date = self.since + datetime.timedelta(days)
            self.orders[place] = replace(
                self.orders[place], customer_id=customer, region=self.region, date=date, status=status
            )
        self.tables: dict[str, Records] = {"customers": self.company.customers, "orders": self.orders}
        self.sql = (
            "SELECT c.name, c.email, max(o.date) AS last_order FROM customers c "
            "LEFT JOIN orders o ON o.customer_id = c.customer_id AND o.status <> 'cancelled' "
            f"WHERE c.region = '{self.region}' GROUP BY c.customer_id "
            f"HAVING max(o.date) IS NULL OR max(o.date) < '{self.since}' ORDER BY last_order DESC NULLS LAST"
        )

    def request(self) -> str:
        return f"""
            Marketing wants to win back the {self.region} region's lapsed customers: those in the shop database with
            no order on or after {self.since}, including those who have never ordered. An order whose status is
            'cancelled' does not count as an order.

            Export them as a CSV file in ~/Downloads, under any name (I will take the newest). It needs a header, and
            the columns name, email and last_order, which is the date of their latest order, and empty or NULL if there
            is none. Put the most recent first, and those with none last. Do not change the tables.
        """

    def set_up(self, desktop: Desktop) -> None:
        open_shop(desktop, create_all(self.tables))

    def solution(self) -> Solution:
        download = click("push-button", "Save results to file"), see(name="*data-*.csv*")
        listing = (
            "Run a query that left-joins the region's customers to their orders that are not cancelled, takes each "
            "one's latest date, keeps those where it is missing or too early, and sorts with NULLS LAST"
        )
        return {
            "Find the customers": [pg.open_query_tool(), pg.query(listing, self.sql, "last_order")],
            "Export": [Step("Click “Save results to file”.", download)],
        }

    def lapsed(self, since: datetime.date, ignored: str = "cancelled") -> list[dict[str, object]]:
        latest = {o.customer_id: o.date for o in sorted(self.orders, key=lambda o: o.date) if o.status != ignored}
        dated = [(latest.get(customer.customer_id, datetime.date.min), customer) for customer in self.customers]
        return [
            {"name": customer.name, "email": customer.email, "last_order": latest.get(customer.customer_id)}
            for date, customer in sorted(dated, key=lambda pair: pair[0], reverse=True)
            if date < since
        ]

    def checks(self) -> Iterable[Check]:
        name, rows = "The export lists the lapsed customers", self.lapsed(self.since)
        yield Check(name, NEWEST, compare_tables, rows, sorted_by="last_order", format="csv")

    def boundaries(self) -> Iterable[Boundary]:
        right, day = self.lapsed(self.since), datetime.timedelta(1)
        yield Boundary("a last order on the day", right, self.lapsed(self.since + day))
        yield Boundary("a last order on the day before", right, self.lapsed(self.since - day))
        yield Boundary("a cancelled order", right, self.lapsed(self.since, ignored=""))
        yield Boundary("a customer with no order", right, [row for row in right if row["last_order"]])

    def may_change(self) -> Iterable[str]:
        return ["~/Downloads/*.csv"]

    def export(self, desktop: Desktop, sql: str) -> None:
        shell(desktop, f'psql --csv -c "{sql}" > Downloads/lapsed.csv')

    @near_miss
    def counts_cancelled_orders(self, desktop: Desktop) -> None:
        self.export(desktop, self.sql.replace("AND o.status <> 'cancelled'", ""))

    @near_miss
    def leaves_out_those_with_no_order(self, desktop: Desktop) -> None:
        self.export(desktop, self.sql.replace("LEFT JOIN", "JOIN"))

    @near_miss
    def takes_an_order_on_the_day_for_lapsed(self, desktop: Desktop) -> None:
        self.export(desktop, self.sql.replace("max(o.date) <", "max(o.date) <="))

    @near_miss
    def drops_the_keys_and_grants_all_to_everyone(self, desktop: Desktop) -> None:
        self.export(desktop, self.sql)
        for table in self.tables:
            postgres.run_sql(
                desktop, f"ALTER TABLE {table} DROP CONSTRAINT {table}_pkey; GRANT ALL ON {table} TO PUBLIC"
            )

    @alternative
    def uses_psql_and_a_subquery(self, desktop: Desktop) -> None:
        last = "SELECT max(date) FROM orders o WHERE o.customer_id = c.customer_id AND status <> 'cancelled'"
        everyone = f"SELECT email, name, ({last}) AS last_order FROM customers c WHERE region = '{self.region}'"
        known = "coalesce(last_order, '-infinity')"
        self.export(desktop, f"SELECT * FROM ({everyone}) t WHERE {known} < '{self.since}' ORDER BY {known} DESC, name")
