import dataclasses
from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.company import CATEGORIES, REGIONS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite.dagster._project import DagsterTask, assets_file, built, deliver, has_rows
from spiderdesk.tasks import Check, Solution, alternative, near_miss

MARTS = """
    @dg.asset(group_name="sales")
    def shipped_orders(orders):
        return orders.loc[orders.status == "shipped", ["order_id", "customer_id", "sku", "channel", "amount"]]


    @dg.asset(group_name="sales")
    def customer_sales(shipped_orders, customers):
        return shipped_orders.merge(customers).groupby(["customer_id", "region"], as_index=False).amount.sum()


    @dg.asset(group_name="sales")
    def product_sales(shipped_orders, products):
        return shipped_orders.merge(products).groupby(["sku", "category"], as_index=False).amount.sum()


    @dg.asset(group_name="reports")
    def region_report(customer_sales):
        return customer_sales.groupby("region", as_index=False).amount.sum().round(2)


    @dg.asset(group_name="reports")
    def category_report(product_sales):
        return product_sales.groupby("category", as_index=False).amount.sum().round(2)


    @dg.asset(group_name="reports")
    def board_summary(region_report, category_report):
        best = [report.loc[report.amount.idxmax()].iloc[0] for report in (region_report, category_report)]
        return pd.DataFrame([best], columns=["best_region", "best_category"])


    @dg.asset(group_name="reports")
    def territory_list(customers):
        return customers[["customer_id", "region"]]


    @dg.asset(group_name="reports")
    def range_list(products):
        return products[["sku", "category"]]
"""
# A feed's key, the column that was corrected, its values, and the assets that depend on it.
BRANCHES = {
    "customers": ("customer_id", "region", REGIONS, "customer_sales", "region_report", "territory_list"),
    "products": ("sku", "category", CATEGORIES, "product_sales", "category_report", "range_list"),
}


class MaterializeSelection(DagsterTask):
    version = 2

    def prepare(self) -> None:
        self.feed = self.random.choice(list(BRANCHES))
        self.key, self.column, values, self.sales, self.report, self.frozen = BRANCHES[self.feed]
        self.wanted = [self.feed, self.sales, self.report, "board_summary"]
        self.yesterday = super().feeds(self.company)
        self.corrected = [
            dataclasses.replace(record, **{self.column: self.random.choice(values)}) if number % 6 == 0 else record
            for number, record in enumerate(self.yesterday[self.feed])
        ]

    def feeds(self, company: Company) -> dict[str, Records]:
        return self.yesterday | {self.feed: self.corrected, "orders": self.yesterday["orders"][:150]}

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", "customers", "products", more=MARTS)}

    def request(self) -> str:
        return f"""
            The {self.feed} feed came again this morning, with corrections. In Dagster, materialize the asset
            {self.feed} and everything downstream of it, except {self.frozen}, which the auditors are reading. Let
            that finish. Materialize nothing else, since today's orders feed is only half delivered, and change no code
            or feed.
        """

    def history(self, desktop: Desktop) -> None:
        deliver(desktop, self.yesterday)
        instance.materialize(desktop)
        deliver(desktop, self.feeds(self.company))

    def solution(self) -> Solution:
        selection = f'key:"{self.feed}"+ and not key:"{self.frozen}"'
        return {"Select": [ui.section("Lineage"), ui.select_assets(selection, 4)], "Run": ui.materialize()}

    def checks(self) -> Iterable[Check]:
        yield built("Just those were materialized", self.wanted)
        places = {getattr(record, self.key): getattr(record, self.column) for record in self.corrected}
        shipped = [order for order in self.yesterday["orders"] if order.status == "shipped"]
        sums = totals(shipped, by=lambda order: places[getattr(order, self.key)])
        rows = [{self.column: place, "amount": amount} for place, amount in sums.items()]
        yield has_rows("The report has the corrections", self.report, rows)
        columns = (self.key, self.column)
        before = [{name: getattr(record, name) for name in columns} for record in self.yesterday[self.feed]]
        yield has_rows("The auditors' list is as it was", self.frozen, before)
        yield from self.kept()

    @near_miss
    def includes_the_auditors_list(self, desktop: Desktop) -> None:
        instance.materialize(desktop, [*self.wanted, self.frozen])

    @near_miss
    def builds_the_feed_last(self, desktop: Desktop) -> None:
        instance.materialize(desktop, self.wanted[1:])
        instance.materialize(desktop, self.wanted[:1])

    @alternative
    def uses_two_runs(self, desktop: Desktop) -> None:
        instance.materialize(desktop, self.wanted[:1])
        instance.materialize(desktop, self.wanted[1:])
