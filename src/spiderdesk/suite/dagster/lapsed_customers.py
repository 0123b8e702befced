import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.company import YEAR, Company, Order, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    MATERIALIZED,
    DagsterTask,
    already_built,
    appendix,
    assets_file,
    found,
    has_rows,
    rebuild,
    recorded,
    requested,
    still_defined,
)
from spiderdesk.suite.editor import replaced
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

ASSET = "lapsed_customers"
TRIAL = f"""
    events = materialize().get_asset_materialization_events()
    [made] = [event.materialization for event in events if event.asset_key == dg.AssetKey("{ASSET}")]
    found["place"] = {{"group": asset("{ASSET}").group_name, "upstream": names(asset("{ASSET}").parent_keys)}}
    found["count"] = int(made.metadata["customers"].value) if "customers" in made.metadata else None
"""


class LapsedCustomers(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    editing = "assets.py"

    def prepare(self) -> None:
        self.cutoff = datetime.date(YEAR, self.random.randint(6, 9), self.random.randint(1, 28))
        self.group = self.random.choice(("marketing", "retention", "campaigns"))
        self.code = f"""
            @dg.asset(group_name="{self.group}")
            def {ASSET}(context, orders, customers):
                shipped = orders[orders.status == "shipped"].groupby("customer_id", as_index=False)
                buyers = shipped.agg(last_order=("date", "max"), spent=("amount", "sum")).round(2)
                lapsed = customers[["customer_id", "email"]].merge(buyers[buyers.last_order < "{self.cutoff}"])
                context.add_output_metadata({{"customers": len(lapsed)}})
                return lapsed
        """

    def orders(self, company: Company) -> list[Order]:
        """One customer last ordered on the day, and one on the day before and, in vain, twice since.

        Then come earlier orders of theirs that were entered late, of which two differ only in their ids.
        """
        (kept, lost), day = company.random("edges").sample(company.customers, 2), datetime.timedelta(1)
        orders = [
            each for each in super().orders(company) if each.customer_id not in (kept.customer_id, lost.customer_id)
        ]
        late = [(kept, 0, "shipped"), (lost, -1, "shipped"), (lost, 5, "cancelled"), (lost, 9, "pending")]
        late += [(kept, -20, "shipped"), (lost, -30, "shipped"), (lost, -30, "shipped")]
        for customer, days, status in late:
            who = replace(orders[days], customer_id=customer.customer_id, region=customer.region)
            orders.append(replace(who, order_id=orders[-1].order_id + 1, date=self.cutoff + days * day, status=status))
        return orders

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", "customers", "products")}

    def history(self, desktop: Desktop) -> None:
        already_built(desktop, self.feeds(self.company))

    def request(self) -> str:
        return f"""
            Add an asset {ASSET} to the Dagster project ~/pipelines, in the group {self.group} and downstream of
            orders and customers. Counting shipped orders only, it lists the customers who have ordered, but not on or
            since {self.cutoff}. Its columns are customer_id, email, last_order (a date) and spent (their total
            amount), and it is stored like the other assets. Each materialization must report its number of rows as
            the metadata entry `customers`. Materialize it in Dagster, and leave the feeds as they are.
        """

    def solution(self) -> Solution:
        purpose = (
            "At the end, add the asset, with orders and customers as its inputs. It groups the shipped orders by "
            "customer, keeps those whose last is before the day, joins their email, and reports the count"
        )
        return {
            "Write the asset": [editor.append_text(purpose, appendix(self.code)), editor.save()],
            "Materialize it": [*ui.load_changes(), ui.open_asset(ASSET), *ui.materialize()],
        }

    def lapsed(self, company: Company, later: int = 0, also: str = "") -> list[dict[str, object]]:
        cutoff = self.cutoff + datetime.timedelta(later)
        shipped = sorted(
            (each for each in self.orders(company) if each.status in ("shipped", also)), key=lambda each: each.date
        )
        last, spent = {each.customer_id: each.date for each in shipped}, totals(shipped, lambda each: each.customer_id)
        return [
            {"customer_id": key, "email": customer.email, "last_order": last[key], "spent": spent[key]}
            for customer in company.customers
            if last.get(key := customer.customer_id, cutoff) < cutoff
        ]

    def may_change(self) -> Iterable[str]:
        return [f"dagster/code/{ASSET}", *requested(ASSET)]

    def scratch(self) -> Iterable[str]:
        return ANY_FILE

    def boundaries(self) -> Iterable[Boundary]:
        for company, which in ((self.company, "seen"), (self.unseen, "unseen")):
            right = self.lapsed(company)
            yield Boundary(f"a last order on the day, {which}", right, self.lapsed(company, 1))
            yield Boundary(f"a last order on the day before, {which}", right, self.lapsed(company, -1))
            for status in ("pending", "cancelled"):
                yield Boundary(f"a {status} order, {which}", right, self.lapsed(company, also=status))

    def checks(self) -> Iterable[Check]:
        rows, unseen, trial = self.lapsed(self.company), self.lapsed(self.unseen), self.trial(TRIAL)
        reported = f'{MATERIALIZED} | map(select(.asset == "{ASSET}").metadata.customers)[-1:] | map(tonumber? // .)'
        yield recorded("It was materialized, with its count", reported, [len(rows)])
        yield has_rows("Its table is right", ASSET, rows)
        yield found("It has its place", trial, "place", {"group": self.group, "upstream": ["customers", "orders"]})
        yield has_rows("It is right on other data", ASSET, unseen, trial)
        yield found("So is its count", trial, "count", len(unseen))
        yield still_defined(trial)

    @near_miss
    def types_in_the_count(self, desktop: Desktop) -> None:
        self.edit(desktop, "assets.py", replaced(self.code, "len(lapsed)", str(len(self.lapsed(self.company)))))
        rebuild(desktop, ASSET)

    @near_miss
    def reads_only_the_first_thousand_orders(self, desktop: Desktop) -> None:
        self.edit(desktop, "assets.py", replaced(self.code, "orders[orders.status", "orders.head(1000)[orders.status"))
        rebuild(desktop, ASSET)

    @near_miss
    def never_materializes_it(self, desktop: Desktop) -> None:
        self.edit(desktop, "assets.py", self.code)
        already_built(desktop, {ASSET: self.lapsed(self.company)})

    @alternative
    def returns_an_output_and_rebuilds_everything(self, desktop: Desktop) -> None:
        code = replaced(self.code, 'context.add_output_metadata({"customers": len(lapsed)})', "lapsed = lapsed[::-1]")
        code = replaced(code, "return lapsed", 'return dg.Output(lapsed, metadata={"customers": len(lapsed)})')
        self.edit(desktop, "assets.py", code)
        rebuild(desktop, "orders", "customers", "products", ASSET)
