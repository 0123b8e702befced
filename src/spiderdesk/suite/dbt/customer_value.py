import datetime
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_database
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import PROJECT, WAREHOUSE, DbtTask, files_of, ref, relations, table, work
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

MODEL = "models/marts/customer_value.sql"
BUILD = "dbt run --select +customer_value"


class CustomerValue(DbtTask):
    version = 2

    def prepare(self) -> None:
        self.threshold = self.random.randrange(800, 1600, 25)

    def raw(self, company: Company) -> dict[str, Records]:
        """The web shop lets guests order, and such an order has no customer.

        One customer's total is the threshold, another's is a cent less, and a third has only cancelled an order.
        A fourth has two orders that are alike, and then one with a higher id and an earlier date.
        """
        draw = company.random("guests")
        at, below, cancels, repeats = special = [each.customer_id for each in draw.sample(company.customers, 4)]
        orders: list[dict[str, Any]] = [
            vars(order) | ({"customer_id": None} if order.customer_id in special or draw.random() < 0.04 else {})
            for order in company.orders(400)
        ]
        planted: list[tuple[str | None, float, str]]
        planted = [(at, self.threshold - 300, "shipped"), (at, 300, "pending"), (cancels, 80, "cancelled")]
        planted += [(below, self.threshold - 0.01, "shipped"), (below, 50, "cancelled"), (None, 40, "shipped")]
        for order, (customer, amount, status) in zip(draw.sample(orders, len(planted)), planted, strict=True):
            order |= {"customer_id": customer, "amount": float(amount), "status": status}
        again: dict[str, Any] = orders[200] | {"customer_id": repeats, "status": "shipped"}
        for earlier in (0, 0, 9):
            day = again["date"] - datetime.timedelta(earlier)
            orders.append(again | {"order_id": orders[-1]["order_id"] + 1, "date": day})
        return super().raw(company) | {"orders": orders, "customers": company.customers + self.newcomers(company)}

    def files(self) -> dict[str, str]:
        customers = "select customer_id, name, region, signed_up from {{ source('raw', 'customers') }}"
        return super().files() | {"models/staging/stg_customers.sql": customers}

    def request(self) -> str:
        return f"""
            Marketing wants a mart of customer value. In the dbt project {PROJECT}, add a model customer_value on top
            of the staging models, and build it as a table.

            It has one row for each customer, also those who never ordered, with exactly these columns: customer_id,
            order_count, total_amount, last_ordered_on and is_vip. Cancelled orders don't count anywhere. With no
            orders, the count and the total are 0 and the date is null. is_vip is true where the total is
            {self.threshold} or more, and false otherwise. Leave the existing files and the raw tables as they are.
        """

    def model(self, join: str = "left join", total: str = "coalesce(sum(o.amount), 0)") -> str:
        return f"""
            select
                c.customer_id,
                count(o.order_id) as order_count,
                {total} as total_amount,
                max(o.ordered_on) as last_ordered_on,
                total_amount >= {self.threshold} as is_vip
            from {ref("stg_customers")} as c
            {join} {ref("stg_orders")} as o
                on o.customer_id = c.customer_id and o.status != 'cancelled'
            group by c.customer_id
        """

    def solution(self) -> Solution:
        return {
            "Read the staging models": [
                vscode.open_file("models/staging/stg_orders.sql"),
                vscode.open_file("models/staging/stg_customers.sql"),
            ],
            "Write the mart": vscode.add_file(
                MODEL, "Write a query that left-joins the orders that count to the customers, and groups", self.model()
            ),
            "Build it": [vscode.open_terminal(), vscode.command("Run the mart and its parents with dbt", BUILD)],
        }

    def mart(self, company: Company, error: float = 0) -> dict[str, object]:
        raw = self.raw(company)
        orders = [order for order in raw["orders"] if order["status"] != "cancelled"]
        rows = []
        for customer in raw["customers"]:
            own = [order for order in orders if order["customer_id"] == customer.customer_id]
            total = round(sum(order["amount"] for order in own), 2)
            last = max((order["date"] for order in own), default=None)
            figures = {"order_count": len(own), "total_amount": total, "last_ordered_on": last}
            is_vip = total >= round(self.threshold + error, 2)
            rows.append({"customer_id": customer.customer_id, **figures, "is_vip": is_vip})
        columns = dict.fromkeys(rows[0], "any") | {"last_ordered_on": "date", "is_vip": "boolean"}
        return {"analytics.customer_value": table(rows) | {"columns": columns}}

    def may_change(self) -> Iterable[str]:
        return [*files_of(MODEL), *relations("customer_value")]

    def boundaries(self) -> Iterable[Boundary]:
        for name, error in (("a total of exactly the threshold", 0.01), ("a total of one cent less", -0.01)):
            yield Boundary(name, self.mart(self.company), self.mart(self.company, error))

    def checks(self) -> Iterable[Check]:
        yield Check("The mart is built", WAREHOUSE, compare_database, self.mart(self.company))
        # Only a model that refers to the staging models has them built before it.
        rebuilt = self.mart(self.unseen) | {
            f"analytics.stg_{name}": {"kind": "view"} for name in ("orders", "customers")
        }
        yield Check("It follows the staging models", self.rerun(BUILD).file(WAREHOUSE), compare_database, rebuilt)

    @near_miss
    def drops_customers_with_no_orders(self, desktop: Desktop) -> None:
        work(desktop, {MODEL: self.model(join="join")}, BUILD)

    @near_miss
    def names_the_views_without_ref(self, desktop: Desktop) -> None:
        model = self.model().replace("{{ ref('", "analytics.").replace("') }}", "")
        work(desktop, {MODEL: model}, f"dbt run --select staging; {BUILD}")

    @near_miss
    def wants_more_than_the_threshold(self, desktop: Desktop) -> None:
        work(desktop, {MODEL: self.model().replace(">=", ">")}, BUILD)

    @alternative
    def configures_a_model_in_another_folder(self, desktop: Desktop) -> None:
        model = self.model(total="sum(coalesce(o.amount, 0))::double")
        work(desktop, {"models/customer_value.sql": "{{ config(materialized='table') }}" + model}, "dbt build")
