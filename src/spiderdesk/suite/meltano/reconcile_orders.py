import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgres
from spiderdesk.company import YEAR, Company, Order
from spiderdesk.company.files import Records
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
from spiderdesk.suite.terminal import enter
from spiderdesk.tasks import Boundary, Check, Solution, Step, alternative, near_miss

ARCHIVED, SYNCED_BEFORE = 60, 260
BY_DATE = "replication-key: date"


class ReconcileOrders(OrchestratedTask):
    version = 2
    apps = ("dagster", "meltano", "postgres", "editor", "terminal")
    interface = "cli+gui"
    seed_changes_work = True
    asset_check = """
        @dg.asset_check(asset=raw_orders)
        def matches_the_source(context):
            source = set(map(int, column("webshop", "SELECT order_id FROM orders")))
            copy = set(map(int, column("shop", f"SELECT order_id FROM raw.orders WHERE order_id >= {min(source)}")))
            context.log.info(f"Only in the webshop: {sorted(source - copy)}")
            context.log.info(f"Only in the warehouse: {sorted(copy - source)}")
            return dg.AssetCheckResult(passed=source == copy)
    """

    def orders(self, company: Company) -> list[Order]:
        """The last of them were entered late."""
        *orders, late, later = company.orders(300)
        orders += [replace(each, date=datetime.date(YEAR, 6, 30)) for each in (late, later)]
        # The tap fails on a key that is a plain date.
        return [replace(each, date=datetime.datetime.combine(each.date, datetime.time(12))) for each in orders]

    def deleted(self, company: Company) -> list[Order]:
        second, *later = self.orders(company)[ARCHIVED + 1 : SYNCED_BEFORE]
        return [second, *company.random("deleted").sample(later, 2)]

    def remaining(self, company: Company) -> list[Order]:
        deleted = self.deleted(company)
        return [order for order in self.orders(company) if order not in deleted]

    def source(self, company: Company) -> dict[str, Records]:
        return {"orders": self.remaining(company)[ARCHIVED:], "customers": company.customers}

    def landed(self, company: Company) -> dict[str, Records]:
        return {"orders": (self.orders if company is self.company else self.remaining)(company)[:SYNCED_BEFORE]}

    def bookmark(self, company: Company) -> tuple[str, object]:
        return "date", max(order.date for order in self.orders(company)[:SYNCED_BEFORE])

    def elt_files(self) -> dict[str, str]:
        return super().elt_files() | {"meltano.yml": settings(ORDERS_ALONE, incremental("date"))}

    def start_on_unseen(self, desktop: Desktop) -> None:
        super().start_on_unseen(desktop)
        postgres.run_sql(desktop, f"GRANT ALL ON orders TO {postgres.AGENT}", role=postgres.SUPERUSER, database=SOURCE)

    def request(self) -> str:
        return f"""
            The check on the last run of Dagster's job {JOB} says that raw.orders, in the database shop, differs from
            the webshop's orders. Reconcile them. Orders that the webshop has deleted must go, but those numbered below
            its lowest were only archived there, and must stay. Fix the Meltano project {PROJECT} so that no later sync
            misses a new order. End with a run in Dagster that passes, and do not change Dagster's code.
        """

    def solution(self) -> Solution:
        extra = in_page("the deleted orders", r"Only in the warehouse: \[([\d, ]+)\]")
        delete = enter(lambda: f"psql -c 'DELETE FROM raw.orders WHERE order_id IN ({extra.value[1]})'")
        return {
            "Read the differences": [
                ui.open_last_run(),
                Step("Read which orders only one side has.", ui.in_log(extra)),
            ],
            "Remove the deleted orders": [
                windows.start_terminal(),
                Step("With psql, delete those that only the warehouse has.", delete),
            ],
            "Fix the sync": [
                windows.start_editor(),
                meltano.open_settings(),
                editor.change("Choose a replication key that only grows.", BY_DATE, "replication-key: order_id"),
                editor.save(),
            ],
            "Run it": [
                windows.to_browser(),
                ui.section("Jobs"),
                ui.open_job(JOB),
                *ui.launch_with(
                    {"ops": {"raw_orders": {"config": {"full_refresh": True}}}}, "full_refresh", "turn full_refresh on"
                ),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [*PLUGINS, f"{ORDERS}/rows"]

    def scratch(self) -> Iterable[str]:
        return [*super().scratch(), *ENVIRONMENT]

    def boundaries(self) -> Iterable[Boundary]:
        listed = {order.order_id for order in self.source(self.company)["orders"]}

        def kept(below: int) -> list[Order]:
            return [each for each in self.orders(self.company) if each.order_id < below or each.order_id in listed]

        yield Boundary("the order just below the webshop's lowest", kept(min(listed)), kept(min(listed) - 1))
        yield Boundary("the order just above it", kept(min(listed)), kept(min(listed) + 2))

    def checks(self) -> Iterable[Check]:
        yield last_run_passed()
        yield includes("The warehouse has the right orders", "raw.orders", self.remaining(self.company))
        orders = self.remaining(self.unseen)
        late = replace(orders[-1], order_id=orders[-1].order_id + 1)
        entered = f"INSERT INTO orders VALUES {tuple(map(str, vars(late).values()))}"
        yield self.on_other_data("raw.orders", [*orders, late], f'{RUN} && psql {SOURCE} -c "{entered}" && {RUN}')

    def reconcile(self, desktop: Desktop, changes: dict[str, str], condition: str = "") -> None:
        listed = f"order_id IN {tuple(order.order_id for order in self.deleted(self.company))}"
        self.configure(desktop, changes, f"psql -c 'DELETE FROM raw.orders WHERE {condition or listed}'")
        launch(desktop, full_refresh=True)

    @near_miss
    def refreshes_but_keeps_the_key(self, desktop: Desktop) -> None:
        self.reconcile(desktop, {})

    @near_miss
    def empties_the_table_first(self, desktop: Desktop) -> None:
        self.reconcile(desktop, {BY_DATE: "replication-key: order_id"}, "true")

    @alternative
    def copies_the_whole_table_each_time(self, desktop: Desktop) -> None:
        self.reconcile(desktop, {"INCREMENTAL": "FULL_TABLE", BY_DATE: ""})
