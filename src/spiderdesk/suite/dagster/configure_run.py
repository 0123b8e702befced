import json
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps.dagster import instance
from spiderdesk.company import CATEGORIES, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite.dagster._project import DagsterTask, assets_file, has_rows, recorded, requested
from spiderdesk.tasks import Boundary, Check, Solution, Step, Work, alternative, click, near_miss, press, see, write

JOB = "plan_clearance"
SOURCE = f"""
    from pydantic import Field


    class Clearance(dg.Config):
        categories: list[str] = Field(description="As in the products feed, such as {CATEGORIES[0]}.")
        discount: float = Field(description="The share taken off the price, from 0 to 1.")
        min_stock: int = Field(0, description="Products with fewer units keep their price.")
        preview: bool = Field(True, description="Makes only the first three rows.")


    @dg.asset(group_name="pricing")
    def clearance_prices(config: Clearance):
        products = read_feed("products")
        chosen = products[products.category.isin(config.categories) & (products.in_stock >= config.min_stock)]
        prices = chosen[["sku"]].assign(price=(chosen.price * (1 - config.discount)).round(2))
        return prices.head(3) if config.preview else prices


    {JOB} = dg.define_asset_job("{JOB}", selection=[clearance_prices])
"""


class ConfigureRun(DagsterTask):
    version = 2
    page = "jobs"

    def prepare(self) -> None:
        self.categories, self.percent = self.random.sample(CATEGORIES, 2), self.random.randrange(15, 50, 5)
        self.stock = self.random.randrange(60, 160, 10)
        listed = [each.sku for each in self.company.products if each.category in self.categories]
        planted = dict(zip(self.random.sample(listed, 5), (self.stock, self.stock - 1, 170, 240, 310), strict=True))
        self.products = [replace(each, in_stock=planted.get(each.sku, each.in_stock)) for each in self.company.products]
        self.settings = {
            "categories": self.categories,
            "discount": self.percent / 100,
            "min_stock": self.stock,
            "preview": False,
        }

    def feeds(self, company: Company) -> dict[str, Records]:
        return super().feeds(company) | {"products": self.products}

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file(more=SOURCE)}

    def request(self) -> str:
        return f"""
            Run Dagster's job {JOB} to get the whole price list for a clearance sale: {self.percent}% off every product
            in {" or ".join(self.categories)} of which we have {self.stock} units or more. Let it finish. Use the run's
            configuration, and change no code or feed.
        """

    def solution(self) -> Solution:
        config = json.dumps({"ops": {"clearance_prices": {"config": self.settings}}})
        typed: Work = [click("static", "min_stock"), press("ctrl+a"), write(config)]
        sentence = "In the configuration, set the categories, the discount as a share, the least stock, and no preview."
        launch = click("push-button", "open_in_new Materialize")
        return {
            "Configure the run": [
                ui.open_job(JOB),
                Step("Click Materialize, which opens the Launchpad.", click("push-button", "*Materialize*")),
                Step(sentence, typed, see("static", "*No errors*")),
            ],
            "Launch it": [
                Step("Click Materialize, and wait for the run to end.", launch, ui.run_ends("Success")),
            ],
        }

    def prices(self, least_stock: int) -> list[dict[str, object]]:
        return [
            {"sku": product.sku, "price": product.price * (100 - self.percent) / 100}
            for product in self.products
            if product.category in self.categories and product.in_stock >= least_stock
        ]

    def may_change(self) -> Iterable[str]:
        return requested("clearance_prices")

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("exactly the least stock", self.prices(self.stock), self.prices(self.stock + 1))
        yield Boundary("one unit fewer", self.prices(self.stock), self.prices(self.stock - 1))

    def checks(self) -> Iterable[Check]:
        last = ".runs | map(select(.materialized != []))[-1:] | map(.config.ops.clearance_prices.config)"
        yield recorded("A run had that configuration", last, [self.settings], subset=True, ordered=False)
        yield has_rows("The price list is whole and right", "clearance_prices", self.prices(self.stock))

    def launch(self, desktop: Desktop, **changes: object) -> None:
        instance.launch(desktop, JOB, {"ops": {"clearance_prices": {"config": self.settings | changes}}})

    @near_miss
    def makes_only_the_preview(self, desktop: Desktop) -> None:
        self.launch(desktop, preview=True)

    @near_miss
    def gives_the_discount_in_percent(self, desktop: Desktop) -> None:
        self.launch(desktop, discount=float(self.percent))

    @alternative
    def previews_it_first(self, desktop: Desktop) -> None:
        self.launch(desktop, preview=True)
        self.launch(desktop, categories=self.categories[::-1])
