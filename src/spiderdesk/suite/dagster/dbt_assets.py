import operator
from collections.abc import Iterable

from spiderdesk.apps.dagster import PROJECT
from spiderdesk.checks import compare_database, compare_query
from spiderdesk.company import Company, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    CENT,
    DATA,
    DagsterTask,
    appendix,
    built,
    found,
    rebuild,
    still_defined,
)
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

WAREHOUSE, SOURCES = f"{DATA}/shop.duckdb", "analytics/models/sources.yml"
LOADERS = """
    import dagster as dg
    import duckdb

    from storage import DATA, read_feed


    def load(feed, table):
        frame = read_feed(feed)
        with duckdb.connect(str(DATA / "shop.duckdb")) as warehouse:
            warehouse.execute(f"CREATE SCHEMA IF NOT EXISTS raw; CREATE OR REPLACE TABLE raw.{{table}} AS FROM frame")


    @dg.asset(group_name="ingestion")
    def {orders}() -> None:
        load("orders", "sales")


    @dg.asset(group_name="ingestion")
    def {customers}() -> None:
        load("customers", "accounts")
"""
SALES = "analytics/models/shipped_sales.sql"
BUILT = "SELECT table_name FROM information_schema.tables"
SIZES = "SELECT (SELECT count(*) FROM raw.sales) AS loaded, (SELECT count(*) FROM shipped_sales) AS shipped"
SHIPPED = "{{ ref('shipped_sales') }}"
DBT = {
    "analytics/dbt_project.yml": "name: analytics\nprofile: analytics\nmodels:\n  +materialized: table",
    "analytics/profiles.yml": """
        analytics:
          target: dev
          outputs:
            dev:
              type: duckdb
              path: /home/user/data/shop.duckdb
    """,
    SOURCES: "sources:\n  - name: raw\n    tables:\n      - name: sales\n      - name: accounts",
    SALES: "select * from {{ source('raw', 'sales') }} where status = 'shipped'",
    **{
        f"analytics/models/{by}_revenue.sql": f"select {by}, sum(amount) as amount\nfrom {SHIPPED} group by 1"
        for by in ("channel", "region")
    },
    "analytics/models/mailing_list.sql": "select name, email from {{ source('raw', 'accounts') }}",
}
MODELS = """
    from pathlib import Path

    from dagster_dbt import DbtCliResource, dbt_assets

    ANALYTICS = Path(__file__).parent / "analytics"


    @dbt_assets(manifest=ANALYTICS / "target" / "manifest.json")
    def models(context: dg.AssetExecutionContext):
        yield from DbtCliResource(project_dir=str(ANALYTICS)).cli(["build"], context=context).stream()
"""


def linked(table: str, loader: str) -> str:
    return f"name: {table}\n        config: {{meta: {{dagster: {{asset_key: [{loader}]}}}}}}"


class DbtAssets(DagsterTask):
    version = 2
    apps = ("dagster", "terminal", "editor")
    editing = "assets.py"

    def prepare(self) -> None:
        orders, customers = self.random.sample(("erp_export", "till_dump", "crm_sync", "portal_pull", "hub_copy"), 2)
        self.loaders = {"sales": orders, "accounts": customers}
        self.by = self.random.choice(("channel", "region"))
        self.wanted = [orders, "shipped_sales", f"{self.by}_revenue"]

    def files(self) -> dict[str, str]:
        loaders = LOADERS.format(orders=self.loaders["sales"], customers=self.loaders["accounts"])
        return super().files() | DBT | {"assets.py": loaders}

    def request(self) -> str:
        return f"""
            Bring the dbt project ~/pipelines/analytics into the Dagster project around it. Each model becomes an asset
            of the same name, which dbt builds. In Dagster's lineage, a model that reads a dbt source must be directly
            downstream of the existing asset that loads that table, and those assets keep their names. Then materialize
            {self.by}_revenue and all that is upstream of it, and nothing else. Leave the models' SQL and the feeds as
            they are.
        """

    def solution(self) -> Solution:
        loaders = {table: editor.shown(f"what loads {table}", rf'def (\w+)\(.*\n.*"{table}"') for table in self.loaders}

        purpose = (
            "At the end, add a dbt_assets definition on the manifest in analytics/target, which streams the events "
            "of dbt's build from a DbtCliResource"
        )

        def link(table: str) -> Step:
            sentence = f"Under the table {table}, set config.meta.dagster.asset_key to the asset that loads it."
            return editor.change(sentence, f"name: {table}", lambda: linked(table, loaders[table].value[1]))

        return {
            "Define the models as assets": [
                Step("Read which asset loads which table.", *loaders.values()),
                editor.append_text(purpose, appendix(MODELS)),
                editor.save(),
            ],
            "Link the sources": [ui.open_source(SOURCES), *map(link, loaders), editor.save()],
            "Make the manifest": [
                windows.start_terminal(),
                command("Enter the dbt project's folder", f"cd {PROJECT}/analytics"),
                command("Have dbt parse it", "dbt parse"),
            ],
            "Materialize": [
                *ui.load_changes(),
                ui.section("Lineage"),
                ui.select_assets(f'+key:"{self.by}_revenue"', 3),
                *ui.materialize(),
            ],
        }

    def mart(self, company: Company, status: str = "shipped") -> dict[str, object]:
        sums = totals([order for order in self.orders(company) if order.status == status], operator.attrgetter(self.by))
        return {f"{self.by}_revenue": {"kind": "table", "rows": [{self.by: key, "amount": sums[key]} for key in sums]}}

    def may_change(self) -> Iterable[str]:
        return [f"dagster/materialized/{name}" for name in self.wanted]

    def scratch(self) -> Iterable[str]:
        files = (SOURCES, "analytics/dbt_project.yml/sources", "analytics/dbt_project.yml/flags")
        decorators = (f"dagster/code/{name}/decorators" for name in self.loaders.values())
        return [*ANY_FILE, *(f"{PROJECT}/{file}" for file in files), *decorators]

    def may_not_add(self) -> Iterable[str]:
        return ["dagster/materialized"]

    def checks(self) -> Iterable[Check]:
        yield built("Just those were materialized", self.wanted)
        yield Check("The mart is right", WAREHOUSE, compare_database, self.mart(self.company), tolerance=CENT)
        orders = self.orders(self.company)
        sizes = [{"loaded": len(orders), "shipped": sum(order.status == "shipped" for order in orders)}]
        yield Check("What is upstream of it is built", WAREHOUSE, compare_query, sizes, query=SIZES)
        script = f"""
            nodes = shop.asset_graph.asset_nodes
            found["lineage"] = {{node.key.to_user_string(): names(node.parent_keys) for node in nodes}}
            materialize(*{self.wanted}, raise_on_error=False)
        """
        # Only what dbt builds follows a changed model.
        trial = self.trial(script, {f"{PROJECT}/{SALES}": replaced(DBT[SALES], "'shipped'", "'pending'")})
        lineage = {name: ["shipped_sales"] for name in ("channel_revenue", "region_revenue")}
        lineage |= {"shipped_sales": [self.loaders["sales"]], "mailing_list": [self.loaders["accounts"]]}
        yield found("The lineage is whole", trial, "lineage", lineage | {name: [] for name in self.loaders.values()})
        unseen = self.mart(self.unseen, "pending")
        yield Check(
            "It is right on other data and SQL", trial.file(WAREHOUSE), compare_database, unseen, tolerance=CENT
        )
        tables = [{"table_name": name} for name in ("sales", *self.wanted[1:])]
        yield Check("A run builds only what is selected", trial.file(WAREHOUSE), compare_query, tables, query=BUILT)
        yield still_defined(trial)

    def integrate(self, desktop: Desktop, code: str, tables: Iterable[str], *more: str) -> None:
        self.edit(desktop, "assets.py", code)
        self.edit(desktop, SOURCES, changes={f"name: {table}": linked(table, self.loaders[table]) for table in tables})
        shell(desktop, f"cd {PROJECT}/analytics; dbt parse")
        rebuild(desktop, *self.wanted, *more)

    @near_miss
    def links_only_the_source_that_it_needs(self, desktop: Desktop) -> None:
        self.integrate(desktop, MODELS, ["sales"])

    @near_miss
    def builds_the_mailing_list_too(self, desktop: Desktop) -> None:
        self.integrate(desktop, MODELS, self.loaders, "mailing_list", self.loaders["accounts"])

    @alternative
    def links_them_with_a_translator(self, desktop: Desktop) -> None:
        translator = f"""from dagster_dbt import DagsterDbtTranslator

    class Names(DagsterDbtTranslator):
        def get_asset_key(self, resource):
            return dg.AssetKey({self.loaders}.get(resource["name"], resource["name"]))

    @dbt_assets(dagster_dbt_translator=Names(), """
        self.integrate(desktop, replaced(MODELS, "@dbt_assets(", translator), [])
