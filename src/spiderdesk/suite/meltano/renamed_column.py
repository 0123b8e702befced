from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgres
from spiderdesk.company import Company
from spiderdesk.company.files import Records, as_dicts
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor, meltano, windows
from spiderdesk.suite.meltano._orchestrated import JOB, ORDERS, OrchestratedTask, last_run_passed, launch
from spiderdesk.suite.meltano._project import (
    ENVIRONMENT,
    ORDERS_ALONE,
    PLUGINS,
    PROJECT,
    RUN,
    SOURCE,
    incremental,
    settings,
)
from spiderdesk.suite.neighbours import in_page
from spiderdesk.suite.postgres import includes
from spiderdesk.suite.terminal import command, printed
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

PURGED, SYNCED_BEFORE = 60, 240
NEW_NAMES = {
    "channel": "sold_via outlet route medium storefront sale_path touchpoint venue placed_via selling_point",
    "region": "territory sales_area district locale province geography catchment division market sector",
}
SCHEMAS = "filter_schemas: [public]"


class RenamedColumn(OrchestratedTask):
    version = 2
    apps = ("dagster", "meltano", "postgres", "editor", "terminal")
    interface = "cli+gui"
    asset_check = """
        @dg.asset_check(asset=raw_orders)
        def is_complete(context):
            sql = "SELECT DISTINCT key FROM raw.orders o, json_each_text(to_json(o)) WHERE value IS NULL"
            gaps = {"date", "customer_id", "region", "channel", "sku", "amount", "status"} & set(column("shop", sql))
            context.log.info(f"Columns with gaps: {', '.join(gaps) or 'none'}")
            return dg.AssetCheckResult(passed=not gaps)
    """

    def prepare(self) -> None:
        self.old = self.random.choice(list(NEW_NAMES))
        self.new = self.random.choice(NEW_NAMES[self.old].split())

    def source(self, company: Company) -> dict[str, Records]:
        rows = as_dicts(company.orders(300)[PURGED:])
        orders = [{self.new if key == self.old else key: row[key] for key in row} for row in rows]
        return {"orders": orders, "customers": company.customers}

    def landed(self, company: Company) -> dict[str, Records]:
        return {"orders": company.orders(300)[:SYNCED_BEFORE]}

    def bookmark(self, company: Company) -> tuple[str, object]:
        return "order_id", company.orders(300)[SYNCED_BEFORE - 1].order_id

    def elt_files(self) -> dict[str, str]:
        return super().elt_files() | {"meltano.yml": settings(ORDERS_ALONE, incremental("order_id"))}

    def request(self) -> str:
        return f"""
            The check on the last run of Dagster's job {JOB} failed, after a change in the database {SOURCE}. Our
            reports rely on the columns that raw.orders has always had. Fix the Meltano project {PROJECT} so that syncs,
            still incremental, keep filling those. Repair the rows that came in with a gap, ending with a run in Dagster
            that passes. The warehouse has old orders that the webshop no longer has: lose none. Do not change Dagster's
            code.
        """

    def mapped(self, old: str, new: str) -> str:
        return f"{SCHEMAS}\n        stream_maps: {{public-orders: {{{old}: {new}, {new}: __NULL__}}}}"

    def solution(self) -> Solution:
        old = in_page("the column with gaps", r"Columns with gaps: (channel|region)")
        new = printed(
            "the new column",
            r"^ *(?!order_id|date|customer_id|region|channel|sku|quantity|amount|status)([a-z_]+) *\| text",
        )
        sentence = "Add a stream map to the tap's config, which fills the old column from the new one."
        refresh = {"ops": {"raw_orders": {"config": {"full_refresh": True}}}}
        return {
            "Find what changed": [
                ui.open_last_run(),
                Step("Read which column has gaps.", ui.in_log(old)),
                windows.start_terminal(),
                command(
                    "With psql, describe the table orders of the database webshop", f"psql {SOURCE} -c '\\d orders'"
                ),
                Step("Read what that column is called now.", new),
            ],
            "Map it back": [
                windows.start_editor(),
                meltano.open_settings(),
                editor.change(sentence, SCHEMAS, lambda: self.mapped(old.value[1], new.value)),
                editor.save(),
            ],
            "Sync everything again": [
                windows.to_browser(),
                ui.section("Jobs"),
                ui.open_job(JOB),
                *ui.launch_with(refresh, "full_refresh", "turn full_refresh on"),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [*PLUGINS, f"{ORDERS}/rows"]

    def scratch(self) -> Iterable[str]:
        return [*super().scratch(), *ENVIRONMENT]

    def checks(self) -> Iterable[Check]:
        yield last_run_passed()
        yield includes("Every order is there, and whole", "raw.orders", self.company.orders(300))
        # The mark on an order that has been synced would be lost if that order were copied again.
        orders = self.unseen.orders(300)
        marked = orders[PURGED] = replace(orders[PURGED], status="marked")
        mark = f"UPDATE raw.orders SET status = 'marked' WHERE order_id = {marked.order_id}"
        yield self.on_other_data("raw.orders", orders, f'{RUN} && psql -c "{mark}" && {RUN}')

    def patch(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"UPDATE raw.orders SET {self.old} = {self.new} WHERE {self.old} IS NULL")

    @near_miss
    def patches_the_rows_but_not_the_sync(self, desktop: Desktop) -> None:
        self.patch(desktop)
        launch(desktop)

    @near_miss
    def drops_the_table_and_syncs_afresh(self, desktop: Desktop) -> None:
        self.configure(desktop, {SCHEMAS: self.mapped(self.old, self.new)}, "psql -c 'DROP TABLE raw.orders'")
        launch(desktop, full_refresh=True)

    @alternative
    def patches_the_rows_and_keeps_both_columns(self, desktop: Desktop) -> None:
        self.patch(desktop)
        self.configure(
            desktop, {SCHEMAS: f"{SCHEMAS}\n        stream_maps: {{public-orders: {{{self.old}: {self.new}}}}}"}
        )
        launch(desktop)
