import operator
from collections.abc import Iterable

from spiderdesk.checks import compare_database
from spiderdesk.company import Company, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    CENT,
    DATA,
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
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

MARTS = """
    @dg.asset(group_name="marts")
    def region_sales(orders):
        return orders[orders.status == "shipped"].groupby("region", as_index=False).amount.sum().round(2)


    @dg.asset(group_name="marts")
    def channel_sales(orders):
        return orders[orders.status == "shipped"].groupby("channel", as_index=False).amount.sum().round(2)


    @dg.asset(group_name="reports")
    def best_region(region_sales):
        return region_sales.nlargest(1, "amount")
"""
SETTINGS = f"{DATA}/dashboards.ini"
MANAGER = """
    class DuckTables(dg.IOManager):
        def connect(self):
            import duckdb

            return duckdb.connect(str(DATA / "{file}"))

        def handle_output(self, context, frame):
            with self.connect() as database:
                database.execute(f"CREATE OR REPLACE TABLE {prefix}{{context.asset_key.path[-1]}} AS FROM frame")

        def load_input(self, context):
            with self.connect() as database:
                return database.sql(f"FROM {prefix}{{context.asset_key.path[-1]}}").df()
"""
UNKEYED, KEYED = 'group_name="marts")', 'group_name="marts", io_manager_key="duckdb")'
REGISTERED = {"storage.CsvTables()": 'storage.CsvTables(), "duckdb": storage.DuckTables()'}
# The first run has other rows, which the next must replace. In the last, best_region's input is only in the database.
TRIAL = """
    feed = DATA / "feeds" / "orders.csv"
    orders = feed.read_text()
    feed.write_text(orders.replace(",North,", ",Abroad,").replace(",web,", ",fair,"))
    materialize()
    feed.write_text(orders)
    materialize("orders", "region_sales", "channel_sales")
    found["csv"] = sorted(file.stem for file in (DATA / "tables").glob("*.csv"))
    (DATA / "tables" / "best_region.csv").unlink(missing_ok=True)
    shop = restart()
    materialize("best_region")
"""


class DuckdbIoManager(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    editing = "assets.py"

    def prepare(self) -> None:
        self.file = f"{self.random.choice(('boards', 'insight', 'metrics', 'reporting', 'cockpit', 'kpi'))}.duckdb"
        self.prefix = self.random.choice(("mart_", "bi_", "pub_", "gold_", "rpt_", "dash_"))
        self.code = MANAGER.format(file=self.file, prefix=self.prefix)

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", more=MARTS)}

    def settings(self) -> str:
        return (
            f"[source]\n; database = {DATA}/archive.duckdb\ndatabase = {DATA}/{self.file}\n"
            f"; A table's name is this, followed by its asset's name.\ntable_prefix = {self.prefix}\n"
        )

    def history(self, desktop: Desktop) -> None:
        desktop.write(SETTINGS, self.settings())
        already_built(desktop, {"orders": self.orders(self.company)})

    def request(self) -> str:
        return f"""
            The dashboards are moving to DuckDB, and {SETTINGS} says where they will look. In the Dagster project
            ~/pipelines, write an I/O manager that keeps each asset of the group marts as a table there, instead of as
            a CSV file. A new materialization replaces the table, and assets downstream must still get their input.
            The other assets stay CSV files. Then materialize the marts and everything downstream of them. Leave the
            feeds and the dashboards' settings as they are.
        """

    def solution(self) -> Solution:
        where = editor.shown("the database and the prefix", r"(?s)^database = \S+/(\S+).*table_prefix = (\w+)")
        purpose = "At the end, add an I/O manager DuckTables that writes and reads those tables"
        edits = [
            editor.change(f"Give the {nth} mart the io_manager_key duckdb.", UNKEYED, KEYED)
            for nth in ("first", "next")
        ]
        [(old, new)] = REGISTERED.items()
        return {
            "Point the marts at a new manager": [*edits, editor.save()],
            "Find where the tables belong": [
                editor.open_file(SETTINGS),
                Step("Read the database and the prefix.", where),
            ],
            "Write the manager": [
                ui.open_source("storage.py"),
                editor.append_text(
                    purpose, lambda: appendix(MANAGER.format(file=where.value[1], prefix=where.value[2]))
                ),
                editor.save(),
            ],
            "Register it": [
                ui.open_source("definitions.py"),
                editor.change("Add it to the resources, under the key duckdb.", old, new),
                editor.save(),
            ],
            "Materialize": [
                *ui.load_changes(),
                ui.section("Lineage"),
                ui.select_assets('group:"marts"+', 3),
                *ui.materialize(),
            ],
        }

    def tables(self, company: Company) -> dict[str, list[dict[str, object]]]:
        shipped = [order for order in self.orders(company) if order.status == "shipped"]
        sums = {by: totals(shipped, operator.attrgetter(by)) for by in ("region", "channel")}
        tables = {f"{by}_sales": [{by: key, "amount": sums[by][key]} for key in sums[by]] for by in sums}
        region = max(sums["region"], key=sums["region"].__getitem__)
        return tables | {"best_region": [{"region": region, "amount": sums["region"][region]}]}

    def may_change(self) -> Iterable[str]:
        marts = (f"dagster/materialized/{name}_sales" for name in ("region", "channel"))
        return [f"{DATA}/{self.file}", *marts, *requested("best_region")]

    def scratch(self) -> Iterable[str]:
        code = ("CsvTables", "region_sales/decorators", "channel_sales/decorators")
        return [*ANY_FILE, *(f"dagster/code/{each}" for each in code)]

    def checks(self) -> Iterable[Check]:
        made = f'{MATERIALIZED} | map(.asset) | unique - ["orders"]'
        yield recorded("They were materialized", made, ["best_region", "channel_sales", "region_sales"])
        database, trial = f"{DATA}/{self.file}", self.trial(TRIAL, {SETTINGS: self.settings()})
        for company, rerun, where in ((self.company, None, ""), (self.unseen, trial, " on other data")):
            tables = self.tables(company)
            report = tables.pop("best_region")
            yield has_rows(f"The report is right{where}", "best_region", report, rerun, guard=bool(rerun))
            marts = {self.prefix + name: {"kind": "table", "rows": rows} for name, rows in tables.items()}
            evidence = rerun.file(database) if rerun else database
            yield Check(f"The marts are in DuckDB{where}", evidence, compare_database, marts, tolerance=CENT)
        yield found("Only the other assets are CSV files", trial, "csv", ["best_region", "orders"])
        yield still_defined(trial)

    def install(self, desktop: Desktop, code: str, registered: dict[str, str] = REGISTERED) -> None:
        self.edit(desktop, "storage.py", code)
        self.edit(desktop, "assets.py", changes={UNKEYED: KEYED})
        self.edit(desktop, "definitions.py", changes=registered)
        rebuild(desktop, "orders", "region_sales", "channel_sales", "best_region")

    @near_miss
    def cannot_replace_a_table(self, desktop: Desktop) -> None:
        self.install(desktop, replaced(self.code, "CREATE OR REPLACE", "CREATE"))

    @near_miss
    def keeps_the_first_table_for_good(self, desktop: Desktop) -> None:
        self.install(desktop, replaced(self.code, "OR REPLACE TABLE", "TABLE IF NOT EXISTS"))

    @near_miss
    def moves_every_asset(self, desktop: Desktop) -> None:
        self.install(
            desktop, self.code, {"storage.CsvTables()": 'storage.DuckTables(), "duckdb": storage.DuckTables()'}
        )

    @alternative
    def is_configurable_and_drops_the_table(self, desktop: Desktop) -> None:
        code = replaced(self.code, "dg.IOManager", "dg.ConfigurableIOManager")
        drop = f"DROP TABLE IF EXISTS {self.prefix}{{context.asset_key.path[-1]}}; CREATE"
        self.install(desktop, replaced(code, "CREATE OR REPLACE", drop))
