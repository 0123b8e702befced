from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.company import totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    DagsterTask,
    appendix,
    assets_file,
    found,
    has_rows,
    recorded,
    requested,
    still_defined,
)
from spiderdesk.tasks import Check, Solution, alternative, near_miss

MARTS = """
    @dg.asset(group_name="staging")
    def shipped_orders(orders):
        return orders[orders.status == "shipped"]


    @dg.asset(group_name="finance")
    def channel_revenue(shipped_orders):
        return shipped_orders.groupby("channel", as_index=False).amount.sum().round(2)


    @dg.asset(group_name="finance", tags={"cost": "high"})
    def credit_scores(shipped_orders):
        return shipped_orders.groupby("customer_id", as_index=False).amount.mean()


    @dg.asset(group_name="merchandising")
    def category_revenue(shipped_orders, products):
        return shipped_orders.merge(products).groupby("category", as_index=False).amount.sum().round(2)


    @dg.asset(group_name="merchandising", tags={"cost": "high"})
    def demand_forecast(shipped_orders):
        return shipped_orders.groupby("sku", as_index=False).quantity.mean()


    @dg.asset(group_name="marketing")
    def mailing_list(customers):
        return customers[["name", "email"]]
"""
# The job reaches far upstream, past costly assets too, and not downstream.
LATER = """
    @dg.asset(group_name="bought_in")
    def price_index(customers):
        return customers


    @dg.asset(group_name="bought_in", tags={{"cost": "high"}})
    def costly_input(price_index):
        return price_index


    @dg.asset(group_name="{group}", tags={{"cost": "low", "priority": "high"}})
    def newcomer(costly_input):
        return costly_input


    @dg.asset(group_name="bought_in")
    def weather():
        return read_feed("customers")


    @dg.asset(group_name="{group}", tags={{"cost": "high"}})
    def costly_newcomer(weather):
        return weather


    @dg.asset(group_name="{group}_archive")
    def digest(newcomer):
        return newcomer
"""
# A group's report, the column that it sums by, and the feeds that it needs.
GROUPS = {
    "finance": ("channel_revenue", "channel", ["orders"]),
    "merchandising": ("category_revenue", "category", ["orders", "products"]),
}


class DefineJob(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    editing = "automation.py"

    def prepare(self) -> None:
        self.group = self.random.choice(list(GROUPS))
        self.job, self.centre = f"refresh_{self.group}", f"cc-{self.random.randint(100, 999)}"
        self.report, self.column, feeds = GROUPS[self.group]
        self.assets = sorted([*feeds, "shipped_orders", self.report])
        self.selection = f'dg.AssetSelection.groups("{self.group}").upstream() - dg.AssetSelection.tag("cost", "high")'

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", "customers", "products", more=MARTS)}

    def request(self) -> str:
        return f"""
            Define a job {self.job} in the Dagster project ~/pipelines. It refreshes the assets of the group
            {self.group} and everything upstream of any of them, less just those with the tag cost=high. That must stay
            true as assets are added, without the job being edited. Its runs must carry the tag
            cost_centre={self.centre} without anyone typing it in. Run the job once, to its end, and do not change the
            assets or the feeds.
        """

    def code(self, selection: str, tags: str = "tags") -> str:
        return f"""
            {self.job} = dg.define_asset_job(
                "{self.job}",
                selection={selection},
                {tags}={{"cost_centre": "{self.centre}"}},
            )
        """

    def solution(self) -> Solution:
        purpose = (
            "At the end, define the job with define_asset_job and its tag. Its AssetSelection takes the group and what "
            "is upstream, and subtracts the costly assets"
        )
        return {
            "Define the job": [
                editor.append_text(purpose, appendix(self.code(self.selection))),
                editor.save(),
            ],
            "Run it": [*ui.load_changes(), ui.section("Jobs"), ui.open_job(self.job), *ui.materialize()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"dagster/code/{self.job}", *requested(self.report)]

    def scratch(self) -> Iterable[str]:
        return ANY_FILE

    def checks(self) -> Iterable[Check]:
        last = f'.runs | map(select(.job == "{self.job}"))[-1:]'
        facts = "map({status, cost_centre: .tags.cost_centre, assets: [.materialized[].asset] | sort})"
        run = {"status": "SUCCESS", "cost_centre": self.centre, "assets": self.assets}
        yield recorded("The job ran", f"{last} | {facts}", [run])
        categories = {product.sku: product.category for product in self.company.products}
        shipped = [order for order in self.orders(self.company) if order.status == "shipped"]
        sums = totals(shipped, lambda order: order.channel if self.column == "channel" else categories[order.sku])
        yield has_rows("The report is built", self.report, [{self.column: key, "amount": sums[key]} for key in sums])
        script = f"""
            job = shop.get_job("{self.job}")
            found["assets"] = names(job.asset_layer.executable_asset_keys)
            found["tag"] = job.run_tags.get("cost_centre")
        """
        later = {"/tmp/later.py": appendix(LATER.format(group=self.group))}
        trial = self.trial(script, later, before="cat /tmp/later.py >> assets.py")
        assets = sorted([*self.assets, "customers", "price_index", "newcomer", "weather"])
        yield found("It takes in later assets", trial, "assets", assets)
        yield found("It tags its runs itself", trial, "tag", self.centre)
        yield still_defined(trial)

    def run(self, desktop: Desktop, code: str) -> None:
        self.edit(desktop, "automation.py", code)
        instance.reload(desktop)
        instance.launch(desktop, self.job, tags={"cost_centre": self.centre})

    @near_miss
    def lists_the_assets(self, desktop: Desktop) -> None:
        self.run(desktop, self.code(repr(self.assets)))

    @near_miss
    def tags_only_the_one_run(self, desktop: Desktop) -> None:
        self.run(desktop, self.code(self.selection, tags="metadata"))

    @alternative
    def uses_a_selection_string(self, desktop: Desktop) -> None:
        self.run(desktop, self.code(repr(f'+group:"{self.group}" and not tag:"cost"="high"'), tags="run_tags"))
