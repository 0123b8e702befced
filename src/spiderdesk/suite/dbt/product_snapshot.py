from collections.abc import Iterable

from spiderdesk.checks import compare_query
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    PROJECT,
    WAREHOUSE,
    DbtTask,
    files_of,
    properties,
    relations,
    source,
    source_notes,
    work,
)
from spiderdesk.tasks import Check, Solution, alternative, near_miss

NAMES = (
    *("product_history", "product_versions", "product_snapshot", "products_over_time"),
    *("price_history", "catalogue_history", "snap_products"),
)
VERSIONS = "select sku, name, category, price, in_stock, dbt_valid_to is null as is_current from analytics.{}"


class ProductSnapshot(DbtTask):
    category = "warehousing"
    version = 2

    def prepare(self) -> None:
        self.tracked = self.random.choice(("name", "category", "in_stock"))
        self.name = self.random.choice(NAMES)
        self.file = f"snapshots/{self.name}.yml"
        self.versions = VERSIONS.format(self.name)

    def files(self) -> dict[str, str]:
        return super().files() | {"snapshots/.gitkeep": ""}

    def request(self) -> str:
        return f"""
            The loader overwrites raw.products every night, so we lose the old prices. In the dbt project {PROJECT},
            add a snapshot {self.name} of all that table's columns, and take the first one now, as
            analytics.{self.name} with dbt's usual validity columns.

            A product, known by its sku, gets a new version when its price or its {self.tracked} changes, and for no
            other change. When a product vanishes from the source, its last version is closed and no row is added.
            Leave the existing models, the profile and the raw tables as they are.
        """

    def snapshot(self, columns: str = "", deletes: str = "invalidate") -> str:
        return f"""
            snapshots:
              - name: {self.name}
                relation: source('raw', 'products')
                config:
                  unique_key: sku
                  strategy: check
                  check_cols: {columns or f"[price, {self.tracked}]"}
                  hard_deletes: {deletes}
        """

    def solution(self) -> Solution:
        return {
            "Look at the source": [
                vscode.open_terminal(),
                vscode.command(
                    "Describe the table with duckdb, to see whether it has a time of change",
                    f'duckdb {WAREHOUSE} "describe raw.products"',
                ),
            ],
            "Define the snapshot": vscode.add_file(
                self.file, "Define it with the check strategy, and have it invalidate hard deletes", self.snapshot()
            ),
            "Take it": [vscode.command("Run dbt snapshot", "dbt snapshot")],
        }

    def next_night(self) -> tuple[Records, Records]:
        """The unseen products a night later, and the history that the two nights make."""
        products, history = [], []
        for number, old in enumerate(map(vars, self.unseen.products)):
            changes: list[dict[str, object]] = [
                {"price": round(old["price"] + 2.5, 2)},
                {"name": f"{old['name']} II"},
                {"category": "Clearance"},
                {"in_stock": old["in_stock"] + 7},
                {},
            ]
            change, gone = changes[number % 5], number % 11 == 0
            revised = not gone and bool(change.keys() & {"price", self.tracked})
            products += [] if gone else [old | change]
            history.append(old | {"is_current": not (gone or revised)})
            history += [old | change | {"is_current": True}] if revised else []
        launched = vars(self.unseen.products[0]) | {"sku": "P-900"}
        return [*products, launched], [*history, launched | {"is_current": True}]

    def may_change(self) -> Iterable[str]:
        return [*files_of(self.file), *relations(self.name)]

    def scratch(self) -> Iterable[str]:
        return [*properties("snapshots"), *source_notes(), *files_of("dbt_project.yml/snapshots")]

    def checks(self) -> Iterable[Check]:
        first = [vars(product) | {"is_current": True} for product in self.company.products]
        yield Check("The first snapshot is taken", WAREHOUSE, compare_query, first, query=self.versions)
        products, history = self.next_night()
        rerun = self.rerun_twice(f"dbt build --select +{self.name}", {"products": products})
        taken = rerun.file(WAREHOUSE)
        yield Check("The next one records the changes", taken, compare_query, history, query=self.versions)

    @near_miss
    def tracks_every_column(self, desktop: Desktop) -> None:
        work(desktop, {self.file: self.snapshot(columns="all")}, "dbt snapshot")

    @near_miss
    def leaves_vanished_products_open(self, desktop: Desktop) -> None:
        work(desktop, {self.file: self.snapshot(deletes="ignore")}, "dbt snapshot")

    @alternative
    def writes_a_snapshot_block(self, desktop: Desktop) -> None:
        block = f"""
            {{% snapshot {self.name} %}}
            {{{{ config(target_schema='analytics', unique_key='sku', strategy='check',
                check_cols=['{self.tracked}', 'price'], invalidate_hard_deletes=true) }}}}
            select * from {source("products")}
            {{% endsnapshot %}}
        """
        work(desktop, {"snapshots/products.sql": block}, "dbt snapshot")
