import dataclasses
import operator
from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.company import CATEGORIES, REGIONS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite.dagster._project import DagsterTask, assets_file, built, deliver, has_rows, table_path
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
    def SUMMARY(region_report, category_report):
        best = [report.loc[report.amount.idxmax()].iloc[0] for report in (region_report, category_report)]
        return pd.DataFrame([best], columns=["best_region", "best_category"])


    @dg.asset(group_name="reports")
    def customers_LIST(customers):
        return customers[["customer_id", "region"]]


    @dg.asset(group_name="reports")
    def products_LIST(products):
        return products[["sku", "category"]]
"""
LISTS = ("list", "register", "index", "directory", "extract", "roll", "lookup", "snapshot")
READERS = ("board", "audit", "investor", "weekly")
# A feed's key, the column that was corrected, its values, and the assets that depend on it.
BRANCHES = {
    "customers": ("customer_id", "region", REGIONS, "customer_sales", "region_report"),
    "products": ("sku", "category", CATEGORIES, "product_sales", "category_report"),
}


class MaterializeSelection(DagsterTask):
    version = 2

    def prepare(self) -> None:
        self.feed = self.random.choice(list(BRANCHES))
        self.key, self.column, values, self.sales, self.report = BRANCHES[self.feed]
        ending = self.random.choice(LISTS)
        self.top = f"{self.random.choice(READERS)}_{self.random.choice(('summary', 'digest', 'highlights'))}"
        self.code = MARTS.replace("LIST", ending).replace("SUMMARY", self.top)
        self.listing = f"{self.feed}_{ending}"
        self.frozen, other = self.random.sample([self.listing, self.top], 2)
        self.wanted = [self.feed, self.sales, self.report, other]
        self.yesterday = super().feeds(self.company)
        self.corrected = [
            dataclasses.replace(record, **{self.column: self.random.choice(values)}) if number % 6 == 0 else record
            for number, record in enumerate(self.yesterday[self.feed])
        ]

    def feeds(self, company: Company) -> dict[str, Records]:
        return self.yesterday | {self.feed: self.corrected, "orders": self.yesterday["orders"][:150]}

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", "customers", "products", more=self.code)}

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

    def tables(self) -> dict[str, Records]:
        feeds, tables = self.feeds(self.company), {self.feed: self.corrected}
        shipped = [order for order in self.yesterday["orders"] if order.status == "shipped"]
        best = {}
        for feed, (key, column, _, sales, report) in BRANCHES.items():
            places = {getattr(record, key): getattr(record, column) for record in feeds[feed]}
            sums = totals(shipped, operator.attrgetter(key))
            tables[sales] = [{key: each, column: places[each], "amount": sums[each]} for each in sums]
            by_place = {
                place: sum(sums[each] for each in sums if places[each] == place) for place in map(places.get, sums)
            }
            tables[report] = [{column: place, "amount": amount} for place, amount in by_place.items()]
            best[f"best_{column}"] = max(by_place, key=by_place.__getitem__)
        listed = [{name: getattr(record, name) for name in (self.key, self.column)} for record in self.corrected]
        return {**tables, self.listing: listed, self.top: [best]}

    def may_change(self) -> Iterable[str]:
        return map(table_path, self.wanted)

    def may_not_add(self) -> Iterable[str]:
        return ["dagster/materialized"]

    def checks(self) -> Iterable[Check]:
        yield built("Just those were materialized", self.wanted)
        tables = self.tables()
        for name in self.wanted:
            yield has_rows(f"{name} has the corrections", name, tables[name])

    @near_miss
    def includes_what_the_auditors_read(self, desktop: Desktop) -> None:
        instance.materialize(desktop, [*self.wanted, self.frozen])

    @near_miss
    def builds_the_feed_last(self, desktop: Desktop) -> None:
        instance.materialize(desktop, self.wanted[1:])
        instance.materialize(desktop, self.wanted[:1])

    @alternative
    def uses_two_runs(self, desktop: Desktop) -> None:
        instance.materialize(desktop, self.wanted[:1])
        instance.materialize(desktop, self.wanted[1:])
