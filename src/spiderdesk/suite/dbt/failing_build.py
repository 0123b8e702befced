from collections.abc import Iterable
from typing import NamedTuple

from spiderdesk.checks import compare_database, compare_query
from spiderdesk.company import Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import PROJECT, WAREHOUSE, DbtTask, files_of, ref, relations, source, table, work
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

MODELS = {
    "staging/stg_orders": f"select order_id, customer_id, sku, lower(status) as status from {source('orders')}",
    "staging/stg_customers": f"select customer_id, name, region from {source('customers')}",
    "staging/stg_products": f"select sku, name, category from {source('products')}",
    "staging/stg_payments": f"select distinct payment_id, order_id, cents / 100 as amount from {source('payments')}",
    "intermediate/int_paid_orders": f"""
        select o.order_id, o.customer_id, o.sku, sum(p.amount) as paid
        from {ref("stg_orders")} as o
        join {ref("stg_payments")} as p on p.order_id = o.order_id
        {{% if not var('with_cancelled', false) %}}
        where o.status != 'cancelled'
        {{% endif %}}
        group by o.order_id, o.customer_id, o.sku
    """,
    "marts/region_revenue": f"""
        select c.region, sum(o.paid) as revenue
        from {ref("int_paid_orders")} as o
        join {ref("stg_customers")} as c on c.customer_id = o.customer_id
        group by c.region
    """,
    "marts/category_revenue": f"""
        select p.category, sum(o.paid) as revenue
        from {ref("int_paid_orders")} as o
        join {ref("stg_products")} as p on p.sku = o.sku
        group by p.category
    """,
}
PATHS = {name.split("/")[1]: f"models/{name}.sql" for name in MODELS}
TESTS = """
    models:
      - name: stg_orders
        columns:
          - name: status
            data_tests:
              - accepted_values:
                  arguments: {values: [shipped, pending, cancelled]}
      - name: stg_payments
        columns:
          - name: payment_id
            data_tests: [unique]
"""


class Fault(NamedTuple):
    model: str
    correct: str
    broken: str


UNPARSABLE = (
    Fault("stg_products", "'products'", "'product_list'"),
    Fault("category_revenue", "int_paid_orders", "int_orders_paid"),
    Fault("int_paid_orders", "{% endif %}", "{% end %}"),
)
BAD_SQL = (
    Fault("stg_customers", "name, region", "full_name as name, region"),
    Fault("region_revenue", "by c.region", "by c.name"),
    Fault("stg_customers", "select customer_id", "select customer_no as customer_id"),
    Fault("region_revenue", "sum(o.paid)", "sum(o.amount)"),
)
BAD_DATA = (Fault("stg_payments", "select distinct", "select"), Fault("stg_orders", "lower(status)", "trim(status)"))
KEPT = """
    select (select count(*) from analytics.int_paid_orders) as orders,
        (select count(distinct name) from analytics.stg_customers) as customers,
        (select count(distinct name) from analytics.stg_products) as products
    where exists (select order_id, customer_id, sku, status from analytics.stg_orders)
        and exists (select customer_id, region from analytics.stg_customers)
        and exists (select sku, category from analytics.stg_products)
        and exists (select payment_id, order_id, amount from analytics.stg_payments)
        and exists (select order_id, customer_id, sku, paid from analytics.int_paid_orders)
"""
BLAMED = rf"(?:in model |'model\.shop\.|in test unique_|in test accepted_values_)({'|'.join(PATHS)})"


class FailingBuild(DbtTask):
    version = 2

    def prepare(self) -> None:
        faults = [*self.random.sample(UNPARSABLE, 2), self.random.choice(BAD_SQL), self.random.choice(BAD_DATA)]
        self.faults = {fault.model: fault for fault in faults}
        self.data_fault = faults[-1]

    def raw(self, company: Company) -> dict[str, Records]:
        """The tills write their statuses in capitals, and the payment provider sends some payments twice.

        Some orders are paid in two equal parts.
        """
        draw, orders = company.random("payments"), company.orders(400)
        payments = []
        for number, order in enumerate(orders, 1):
            cents = round(order.amount * 100)
            parts = 2 if cents % 2 == 0 and number % 5 == 0 else 1
            for part in range(parts):
                payment = {"payment_id": 2 * number + part, "order_id": order.order_id, "cents": cents // parts}
                payments += [payment] * (2 if draw.random() < 0.05 else 1)
        uppercased = [
            vars(order) | {"status": order.status.upper()} if order.channel == "store" else order for order in orders
        ]
        return super().raw(company) | {"orders": uppercased, "payments": payments}

    def correct(self) -> dict[str, str]:
        return {f"models/{name}.sql": sql for name, sql in MODELS.items()}

    def broken(self, fault: Fault) -> dict[str, str]:
        return {PATHS[fault.model]: self.correct()[PATHS[fault.model]].replace(fault.correct, fault.broken)}

    def files(self) -> dict[str, str]:
        files = super().files() | self.sources_with("payments") | self.correct() | {"models/schema.yml": TESTS}
        for fault in self.faults.values():
            files |= self.broken(fault)
        return files

    def request(self) -> str:
        return f"""
            Since a bad merge, `dbt build` fails in the dbt project {PROJECT}, and for more than one reason. Fix the
            models' SQL so that the whole build passes, tests included, and build it.

            The tables region_revenue and category_revenue must each have one row for a region or category, with the
            revenue from all its orders that were not cancelled, counting each payment once. Every model keeps its
            columns and its options. Leave the YAML files and the raw tables as they are.
        """

    def fix(self) -> list[Step]:
        blamed = vscode.printed("the model that dbt blames", BLAMED)
        return [
            Step("Run dbt build, and read the last error.", vscode.enter("dbt build"), blamed),
            vscode.open_file(lambda: PATHS[blamed.value], "Open the model that it is about, with Ctrl+P."),
            vscode.change(
                "Correct what caused the error.",
                lambda: self.faults[blamed.value].broken,
                lambda: self.faults[blamed.value].correct,
            ),
            vscode.save(),
        ]

    def solution(self) -> Solution:
        return {
            "Get ready": [vscode.open_terminal()],
            **{f"Fix the {nth} fault": self.fix() for nth in ("first", "second", "third", "fourth")},
            "Build": [vscode.command("Build once more", "dbt build")],
        }

    def marts(self, company: Company) -> dict[str, object]:
        orders = [order for order in company.orders(400) if order.status != "cancelled"]
        categories = {product.sku: product.category for product in company.products}
        sums = {
            "region": totals(orders, lambda order: order.region),
            "category": totals(orders, lambda order: categories[order.sku]),
        }
        return {
            f"analytics.{by}_revenue": table([{by: key, "revenue": total} for key, total in revenue.items()])
            for by, revenue in sums.items()
        }

    def may_change(self) -> Iterable[str]:
        return [*files_of(*(PATHS[model] for model in self.faults)), *relations("region_revenue", "category_revenue")]

    def scratch(self) -> Iterable[str]:
        return files_of(*(path for model, path in PATHS.items() if model not in self.faults))

    def checks(self) -> Iterable[Check]:
        yield Check("The marts are built", WAREHOUSE, compare_database, self.marts(self.company))
        rebuilt = self.rerun("dbt build && dbt run --select int_paid_orders --vars 'with_cancelled: true'").file(
            WAREHOUSE
        )
        # A model that is switched off takes its tests with it.
        models: dict[str, object] = {f"analytics.{name}": {"kind": "view"} for name in PATHS} | self.marts(self.unseen)
        yield Check("The build passes on other data", rebuilt, compare_database, models)
        kept = [{"orders": 400, "customers": len(self.unseen.customers), "products": len(self.unseen.products)}]
        yield Check("The models keep their columns and options", rebuilt, compare_query, kept, query=KEPT)

    @near_miss
    def deletes_the_failing_test(self, desktop: Desktop) -> None:
        work(desktop, self.correct() | self.broken(self.data_fault), "rm models/schema.yml; dbt build")

    @near_miss
    def filters_out_the_rows_that_fail(self, desktop: Desktop) -> None:
        filters = {
            "stg_payments": " qualify count(*) over (partition by payment_id) = 1",
            "stg_orders": " where status = lower(status)",
        }
        filtered = {path: sql + filters[self.data_fault.model] for path, sql in self.broken(self.data_fault).items()}
        work(desktop, self.correct() | filtered, "dbt build")

    @alternative
    def rewrites_the_staging_models(self, desktop: Desktop) -> None:
        payments = f"select payment_id, order_id, max(cents) * 0.01 as amount from {source('payments')} group by all"
        orders = f"select * replace (lcase(status) as status) from {source('orders')}"
        work(desktop, self.correct() | {PATHS["stg_payments"]: payments, PATHS["stg_orders"]: orders}, "dbt build")
