import collections
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.apps import superset
from spiderdesk.checks import compare_tables
from spiderdesk.company import REGIONS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import objects
from spiderdesk.suite.superset._project import CENT, SupersetTask, recorded, rerun_sql, returns
from spiderdesk.tasks import Boundary, Check, Output, Solution, Step, Target, alternative, click, near_miss, see

NAMES = ("customer_value", "customer_spend", "buyer_totals", "regional_buyers", "spend_by_customer")
COLUMNS = ("customer_id", "name", "orders", "spent")
FIGURES_AS_NUMBERS = '.rows | map(.[2:] |= map(if type == "string" then "the text " + . else . end))'


class VirtualDataset(SupersetTask):
    version = 2
    category, page = "transformation", "/sqllab/"

    def prepare(self) -> None:
        self.region, self.name = self.random.choice(REGIONS), self.random.choice(NAMES)
        self.sql = (
            "SELECT c.customer_id, c.name, count(o.order_id) AS orders, coalesce(sum(o.amount), 0) AS spent\n"
            "FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id AND o.status = 'shipped'\n"
            f"WHERE c.region = '{self.region}' GROUP BY 1, 2"
        )

    def tables(self, company: Company) -> dict[str, Records]:
        """One of the region's customers has never ordered, and is the namesake of another. One has only cancelled."""
        idle, waverer, regular, *_ = (each for each in company.customers if each.region == self.region)
        outsider = next(each for each in company.customers if each.region != self.region)
        orders = [
            each for each in company.orders(350) if each.customer_id not in (idle.customer_id, waverer.customer_id)
        ]
        usual = replace(orders[100], customer_id=regular.customer_id, region=self.region, status="shipped")
        unusual: list[dict[str, Any]] = [
            *[{}] * 2,
            {"customer_id": waverer.customer_id, "status": "cancelled"},
            {"status": "pending"},
            {"status": "on hold"},
            {"amount": 0.0},
            {"region": outsider.region},
            {"customer_id": outsider.customer_id},
            {"customer_id": None},
        ]
        for place, change in enumerate(unusual, 100):
            orders[place] = replace(usual, order_id=orders[place].order_id, **change)
        customers = [replace(each, name=regular.name) if each is idle else each for each in company.customers]
        if company is self.unseen:
            # More than a LIMIT that was left in the query lets through.
            customers += [replace(idle, customer_id=f"C{number}") for number in range(1000, 2000)]
        return {"orders": orders, "customers": customers}

    def request(self) -> str:
        return f"""
            Make a virtual dataset {self.name} in Superset, from the tables customers and orders of the database
            {objects.WAREHOUSE}. It has a row for every customer of the {self.region} region, with the columns
            customer_id, name, orders (how many of their orders were shipped) and spent (those orders' total amount).
            Both are 0 for someone with no shipped order. It must stay right as the tables change. Change nothing in
            the database itself.
        """

    def solution(self) -> Solution:
        typed = "Type a query that left-joins the region's customers to their shipped orders, with coalesce for the sum"
        return {
            "Write the query": [
                Step("Click Add a new tab.", click("page-tab", "Add a new tab*")),
                ui.type_sql(typed, self.sql),
                Step("Click Run.", click("push-button", "*Run"), see(name="*rows*")),
            ],
            "Save it": [
                ui.button("Save dataset"),
                Step(f"Name it {self.name}.", ui.type_over(Target("entry", "Dataset name"), self.name)),
                Step("Click Save & Explore.", click("push-button", "Save & Explore"), see("entry", "Chart title")),
            ],
        }

    def rows(self, company: Company) -> list[dict[str, object]]:
        shipped = [order for order in self.tables(company)["orders"] if order.status == "shipped"]
        counts, sums = (
            collections.Counter(order.customer_id for order in shipped),
            totals(shipped, lambda order: order.customer_id or ""),
        )
        return [
            dict(
                zip(
                    COLUMNS,
                    (each.customer_id, each.name, counts[each.customer_id], sums.get(each.customer_id, 0)),
                    strict=True,
                )
            )
            for each in self.tables(company)["customers"]
            if each.region == self.region
        ]

    def checks(self) -> Iterable[Check]:
        columns = f"""
            SELECT column_name FROM table_columns JOIN tables ON tables.id = table_id
            WHERE trim(table_name) = '{self.name}' AND sql != '' ORDER BY 1
        """
        yield recorded("It is virtual, with those columns", columns, sorted(COLUMNS), "map(.column_name)")
        every_row = ["dataset", self.name, json.dumps({"columns": COLUMNS, "row_limit": 5000})]
        yield returns("Its rows are right", every_row, self.rows(self.company), FIGURES_AS_NUMBERS)
        sql = Output(superset.evidence_command("--sql", *every_row), "query.sql", superset.SERVER_USER)
        later_rows = rerun_sql(sql, self.tables(self.unseen))
        yield Check("They are right on other data", later_rows, compare_tables, self.rows(self.unseen), tolerance=CENT)

    def boundaries(self) -> Iterable[Boundary]:
        rows, buyers = self.rows(self.company), {order.customer_id for order in self.tables(self.company)["orders"]}
        yield Boundary("a customer with no order", rows, [row for row in rows if row["customer_id"] in buyers])
        some_shipped = [row for row in rows if row["orders"] or row["customer_id"] not in buyers]
        yield Boundary("a customer with none shipped", rows, some_shipped)
        shipped = [order for order in self.tables(self.unseen)["orders"] if order.status == "shipped"]
        yield Boundary("two orders that are alike", len(shipped), len({replace(each, order_id=0) for each in shipped}))

    def may_change(self) -> Iterable[str]:
        return [f"superset/datasets/{self.name}"]

    def may_not_add(self) -> Iterable[str]:
        return ["postgres"]

    @near_miss
    def loses_those_with_no_order(self, desktop: Desktop) -> None:
        objects.add_dataset(desktop, self.name, replaced(self.sql, "LEFT JOIN", "JOIN"))

    @near_miss
    def lists_todays_customers(self, desktop: Desktop) -> None:
        ids = tuple(row["customer_id"] for row in self.rows(self.company))
        objects.add_dataset(
            desktop, self.name, replaced(self.sql, f"c.region = '{self.region}'", f"c.customer_id IN {ids}")
        )

    @alternative
    def sums_first_and_joins_after(self, desktop: Desktop) -> None:
        sql = f"""
            WITH bought AS (SELECT customer_id, count(*), sum(amount) FROM orders WHERE status = 'shipped' GROUP BY 1)
            SELECT name, customer_id, coalesce(sum, 0) AS spent, coalesce(count, 0) AS orders
            FROM public.customers LEFT JOIN bought USING (customer_id) WHERE region = '{self.region}'
        """
        objects.add_dataset(desktop, self.name, sql)
