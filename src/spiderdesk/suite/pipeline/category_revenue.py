import dataclasses
from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, Order, Product, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor, meltano, pipeline, windows
from spiderdesk.suite import meltano as elt
from spiderdesk.suite.dagster import ANY_FILE, DagsterTask, appendix, found, recorded, still_defined
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.meltano import ASSETS
from spiderdesk.suite.pipeline import _analytics as analytics
from spiderdesk.suite.postgres import includes, save_rows, stored_rows
from spiderdesk.suite.superset import charts, explore, objects, returns, undistorted
from spiderdesk.suite.terminal import write_all
from spiderdesk.tasks import Check, Solution, alternative, near_miss

JOB, SCHEDULE, MODEL, TITLE = "refresh", "every_morning", "category_revenue", "Revenue by category"
MARTS = f'''
    @dg.asset(group_name="analytics", deps=[raw_orders])
    def marts() -> dg.MaterializeResult:
        """Every model of the dbt project ~/analytics."""
        return dg.MaterializeResult(metadata={{"log": run("/opt/dbt/bin/dbt", "build", folder="analytics")}})


    {JOB} = dg.define_asset_job("{JOB}")
'''
SQL = """
    select category, sum(amount) as revenue
    from {{ source('raw', 'orders') }} join {{ source('raw', 'products') }} using (sku)
    where status = 'shipped'
    group by category
"""
TRIAL = f"""
    import itertools, subprocess
    from dagster._utils.schedules import schedule_execution_time_iterator as times

    schedule = shop.get_schedule_def("{SCHEDULE}")
    ticks = list(itertools.islice(times(1719792000, schedule.cron_schedule, schedule.execution_timezone or "UTC"), 400))
    minutes = [int(tick.timestamp() - 1719792000) // 60 for tick in ticks]
    context = dg.build_schedule_context(instance, scheduled_execution_time=ticks[0], repository_def=shop)
    runs = len(schedule.evaluate_tick(context).run_requests or [])
    found["schedule"] = {{"job": schedule.job_name, "on": is_on(schedule), "runs a tick": runs, "minutes": minutes}}
    for day in range(2):
        shop.get_job("{JOB}").execute_in_process(raise_on_error=False)
    subprocess.run(Path("/tmp/save.sh").read_text(), shell=True)
"""
ORDERS, PRODUCTS = "- public-orders.*", "- public-orders.*\n        - public-products.*"


class CategoryRevenue(elt.Elt, DagsterTask):
    version = 2
    category, interface = "orchestration", "gui"
    apps = ("dbt", "dagster", "meltano", "postgres", "superset", "editor")
    automation = SCHEDULE

    def prepare(self) -> None:
        self.hour, self.minute = self.random.randint(3, 8), self.random.randrange(0, 60, 5)
        cron = f"{self.minute} {self.hour} * * *"
        self.schedule = f'{SCHEDULE} = dg.ScheduleDefinition(name="{SCHEDULE}", job={JOB}, cron_schedule="{cron}")'
        count = {"models/order_count.sql": "select count(*) from {{ source('raw', 'orders') }}"}
        self.dbt = analytics.project(("orders",), count)

    def feeds(self, company: Company) -> dict[str, Records]:
        return {}

    def source(self, company: Company) -> dict[str, Records]:
        return super().source(company) | {"orders": self.orders(company), "products": self.products(company)}

    def products(self, company: Company) -> list[Product]:
        """Unseen, there are more categories than a LIMIT that was left in the model lets through."""
        numbers = range(1000, 2000) if company is self.unseen else ()
        more = (dataclasses.replace(company.products[0], sku=f"P-{n}", category=f"Range {n}") for n in numbers)
        return [*company.products, *more]

    def orders(self, company: Company) -> list[Order]:
        """Some had a discount, so an amount is not always the quantity times the price."""
        orders = [
            each if each.order_id % 7 else dataclasses.replace(each, amount=round(each.amount * 0.8, 2))
            for each in company.orders(300)
        ]
        for product in self.products(company)[len(company.products) :]:
            orders.append(
                dataclasses.replace(orders[-1], order_id=orders[-1].order_id + 1, sku=product.sku, status="shipped")
            )
        return orders

    def files(self) -> dict[str, str]:
        sync = dedented(ASSETS).rpartition("\n\n\n")[0]
        return super().files() | {"assets.py": f"{sync}\n{appendix(MARTS)}"}

    def history(self, desktop: Desktop) -> None:
        self.set_up_elt(desktop)
        write_all(desktop, analytics.ANALYTICS, self.dbt)
        objects.stock_warehouse(desktop, {})
        objects.show(desktop, "/tablemodelview/list/")

    def request(self) -> str:
        return f"""
            Dagster's job {JOB} (in ~/pipelines) runs the Meltano project {elt.PROJECT}, and then the dbt project
            {analytics.ANALYTICS}. Extend this pipeline so that it makes a table {MODEL} in the warehouse's schema
            public, with the columns category and revenue: the amount of the webshop's shipped orders, by their
            product's category. Add a schedule {SCHEDULE} for the job, daily at {self.hour:02}:{self.minute:02} UTC,
            switch it on, and run the job once now.

            Then save a pie chart of that table in Superset, named “{TITLE}”, with a slice for each category.
        """

    def solution(self) -> Solution:
        return {
            "Ingest the products": [
                windows.start_editor(),
                meltano.open_settings(),
                editor.change("Add public-products.* to what the tap selects.", ORDERS, PRODUCTS),
                editor.save(),
            ],
            "Model the revenue": [
                editor.open_file(f"{analytics.ANALYTICS}/models/sources.yml"),
                editor.append_text("Add the table products to the source", "      - name: products\n"),
                editor.save(),
                *editor.new_file(
                    f"{analytics.ANALYTICS}/models/{MODEL}.sql",
                    "Write the model, which joins the shipped orders to the products and sums by category",
                    SQL,
                ),
            ],
            "Schedule and run it": [
                ui.open_source("assets.py"),
                editor.append_text("At the end, add a ScheduleDefinition for the job", f"{self.schedule}\n"),
                editor.save(),
                *ui.load_changes(),
                *ui.turn_on(SCHEDULE),
                ui.section("Jobs"),
                ui.open_job(JOB),
                *ui.materialize(),
            ],
            "Chart it": [
                windows.to_tab(1, "Superset"),
                *pipeline.chart_table(objects.WAREHOUSE, MODEL, "Pie Chart"),
                explore.drop("category", "Dimensions"),
                *explore.measure("revenue", name="Metric"),
                *explore.save_new(TITLE),
            ],
        }

    def revenue(self, company: Company) -> list[dict[str, object]]:
        categories = {product.sku: product.category for product in self.products(company)}
        shipped = [order for order in self.orders(company) if order.status == "shipped"]
        sums = totals(shipped, lambda order: categories[order.sku])
        return [{"category": category, "revenue": amount} for category, amount in sums.items()]

    def may_change(self) -> Iterable[str]:
        return [
            *elt.PLUGINS,
            f"dagster/running/{SCHEDULE}",
            f"postgres/shop/public.{MODEL}",
            f"superset/charts/{TITLE}",
        ]

    def scratch(self) -> Iterable[str]:
        dbt = ("models/sources.yml", "dbt_project.yml/models/analytics")
        return [
            *ANY_FILE,
            *elt.ENVIRONMENT,
            f"dagster/code/{JOB}",
            "dagster/code/marts/decorators",
            *(f"{analytics.ANALYTICS}/{each}" for each in dbt),
        ]

    def checks(self) -> Iterable[Check]:
        # A run from before the model was written does not count. An asset of the agent's may make the table instead.
        made = f'any(.metadata.log // "" | contains("{MODEL}")) or any(.asset | IN("raw_orders", "marts") | not)'
        whole = '["raw_orders", "marts"] - map(.asset) == []'
        ran = f'.runs | any(.status == "SUCCESS" and (.materialized | {whole} and ({made})))'
        yield recorded("Dagster ran the extended pipeline", ran, True)
        rows, other = self.revenue(self.company), self.revenue(self.unseen)
        yield Check("The table is right", stored_rows(MODEL), compare_tables, rows, tolerance=0.0051)
        trial = self.trial(TRIAL, {"/tmp/save.sh": save_rows(MODEL, other)})
        trial = dataclasses.replace(
            trial, carry=[*trial.carry, elt.FOLDER, analytics.FOLDER], set_up=self.start_on_unseen, timeout=400
        )
        yield includes("The job is right on other data, run twice", MODEL, other, rerun=trial)
        minutes = [(24 * day + self.hour) * 60 + self.minute for day in range(400)]
        daily = {"job": JOB, "on": True, "runs a tick": 1, "minutes": minutes}
        yield found("The schedule is on, and right", trial, "schedule", daily)
        yield still_defined(trial)
        yield pipeline.chart_of("The chart is a pie of that table", TITLE, "pie", MODEL)
        # A pie's query adds each slice's share as a third column.
        yield returns("Its slices are right", ["chart", TITLE], rows, ".rows | map(.[:2])")
        yield undistorted(TITLE, money=True)

    def extend(self, desktop: Desktop, select: str, sql: str, before: str = "") -> None:
        self.configure(desktop, {ORDERS: select}, before)
        sources = self.dbt["models/sources.yml"] + "      - name: products\n"
        write_all(desktop, analytics.ANALYTICS, {"models/sources.yml": sources, f"models/{MODEL}.sql": sql})
        self.edit(desktop, "assets.py", self.schedule)
        instance.reload(desktop)
        instance.start_schedule(desktop, SCHEDULE)
        instance.launch(desktop, JOB)
        objects.add_dataset(desktop, MODEL)
        objects.add_chart(desktop, TITLE, MODEL, charts.shares("pie", "category", charts.aggregate("MAX", "revenue")))

    @near_miss
    def copies_the_products_by_hand(self, desktop: Desktop) -> None:
        copy = f"pg_dump -Oxt products {elt.SOURCE} | sed s/public.products/raw.products/ | psql"
        self.extend(desktop, ORDERS, SQL, copy)

    @near_miss
    def counts_cancelled_orders(self, desktop: Desktop) -> None:
        self.extend(desktop, PRODUCTS, replaced(SQL, "= 'shipped'", "<> 'pending'"))

    @alternative
    def syncs_every_table_and_names_them_outright(self, desktop: Desktop) -> None:
        self.extend(desktop, '- "*.*"', replaced(SQL, "{{ source('raw', 'products') }}", "raw.products"))
