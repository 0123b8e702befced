from collections.abc import Iterable
from typing import Any

from spiderdesk.apps import snowflake
from spiderdesk.company import CHANNELS, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake._project import PUBLIC, WITH_SQL_LAB, SnowflakeTask, has_rows, has_types
from spiderdesk.suite.superset import sql_lab
from spiderdesk.tasks import Check, Solution, alternative, near_miss


class FlattenBaskets(SnowflakeTask):
    version = 2
    interface, apps = "gui", WITH_SQL_LAB

    def prepare(self) -> None:
        self.channel = self.random.choice(CHANNELS[:3])
        self.kind = self.random.choice(("checkout", "abandoned"))
        self.view = f"{self.kind}_{self.random.choice(('lines', 'items', 'contents', 'goods'))}"
        self.sql = (
            f"CREATE VIEW {self.view} AS SELECT e.payload:basket.id::int AS basket_id,\n"
            "e.payload:customer.region::string AS region, i.value:sku::string AS sku,\n"
            "i.value:qty::int * i.value:price::number(10, 2) AS amount\n"
            "FROM events e, LATERAL FLATTEN(input => e.payload:basket.items) i\n"
            f"WHERE e.payload:type::string = '{self.kind}' AND e.payload:channel::string = '{self.channel}'"
        )

    def events(self, company: Company) -> list[dict[str, Any]]:
        """Some baskets have an item twice, and one is empty.

        A rerun has more items than a LIMIT that was left in the view lets through.
        """
        draw = company.random("baskets")
        events: list[dict[str, Any]] = [
            {
                "type": draw.choice(("checkout", "checkout", "abandoned")),
                "channel": draw.choice(CHANNELS[:3]),
                "customer": {"id": (customer := draw.choice(company.customers)).customer_id, "region": customer.region},
                "basket": {
                    "id": number,
                    "items": [
                        {"sku": product.sku, "qty": draw.randint(1, 4), "price": product.price}
                        for product in draw.sample(company.products, draw.randint(1, 3))
                    ]
                    * (2 if number % 4 == 0 else 1),
                },
            }
            for number in range(7001, 7121)
        ]
        empty, large = events[-2:]
        for event in (empty, large):
            event |= {"type": self.kind, "channel": self.channel}
        empty["basket"]["items"] = []
        large["basket"]["items"] *= 1 + 1000 // len(large["basket"]["items"]) if company is self.unseen else 1
        return events

    def tables(self, company: Company) -> dict[str, Records]:
        return {"events": [{"event_id": n, "payload": event} for n, event in enumerate(self.events(company), 1)]}

    def request(self) -> str:
        return f"""
            Snowflake's table EVENTS holds the shop's events as JSON. Make a view {self.view.upper()} beside it, with a
            row for each item of each basket that was {"checked out" if self.kind == "checkout" else "abandoned"} in the
            channel {self.channel}. Its columns are basket_id, region (the customer's), sku, and amount (quantity times
            price), as plain numbers and text, not JSON. SQL Lab is connected.
        """

    def solution(self) -> Solution:
        return {
            "Look at the events": sql_lab.query("Select a few events", "SELECT * FROM events LIMIT 5", '*"customer"*'),
            "Make the view": sql_lab.query(
                "Create the view, with LATERAL FLATTEN over the items and a cast for each value",
                self.sql,
                "*successfully created*",
            ),
        }

    def lines(self, company: Company) -> Records:
        return [
            {"basket_id": event["basket"]["id"], "region": event["customer"]["region"], "sku": item["sku"]}
            | {"amount": round(item["qty"] * item["price"], 2)}
            for event in self.events(company)
            if (event["type"], event["channel"]) == (self.kind, self.channel)
            for item in event["basket"]["items"]
        ]

    def may_change(self) -> Iterable[str]:
        return [f"{PUBLIC}/{self.view.upper()}"]

    def checks(self) -> Iterable[Check]:
        yield has_rows("Its rows are right", self.view, self.lines(self.company))
        kinds = {"BASKET_ID": "number", "REGION": "text", "SKU": "text", "AMOUNT": "number"}
        yield has_types("Its columns are plain numbers and text", self.view.upper(), kinds)
        yield self.follows_the_data(self.view, self.lines(self.unseen))

    @near_miss
    def leaves_the_skus_as_json(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.sql, "sku::string", "sku"))

    @near_miss
    def leaves_the_ids_as_json(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.sql, "id::int", "id"))

    @near_miss
    def makes_a_table(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.sql, "VIEW", "TABLE"))

    @alternative
    def builds_on_a_view_of_its_own(self, desktop: Desktop) -> None:
        sql = f"""
            CREATE VIEW chosen AS SELECT payload FROM events WHERE payload['type']::varchar = '{self.kind}';
            CREATE VIEW {self.view} AS SELECT f.value['sku']::varchar sku, payload:customer:region::varchar region,
                payload:basket:id::number basket_id, f.value:price::float * f.value:qty::number amount
            FROM chosen, TABLE(FLATTEN(payload:basket:items)) f WHERE payload:channel::varchar = '{self.channel}'
        """
        snowflake.run_sql(desktop, sql)
