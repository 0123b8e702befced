from collections.abc import Iterable

from spiderdesk.apps.airflow import DAGS
from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import ANY_FILE, AirflowTask, paths, recorded, succeeded, work
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, near_miss

DAG, REPORT = "net_sales", "~/net_sales.csv"
LOADER = '''
    """Takes in the {feed}. They are fit to read once they are published."""

    import shutil
    from pathlib import Path

    from airflow.sdk import Asset, dag, task


    @dag(tags=["ingestion"], is_paused_upon_creation=False)
    def load_{feed}():
        @task
        def fetch():
            return shutil.copy(Path.home() / "data/{feed}.csv", "/tmp/{feed}.csv")

        @task({outlets})
        def publish(fetched):
            (Path.home() / "warehouse").mkdir(exist_ok=True)
            shutil.move(fetched, Path.home() / "warehouse/{feed}.csv")

        publish(fetch())


    load_{feed}()
'''
CONSUMER = '''
    """Sets the refunds against the sales."""

    import csv
    from pathlib import Path

    from airflow.sdk import Asset, dag, task


    def read(feed):
        with open(Path.home() / f"warehouse/{feed}.csv") as table:
            return list(csv.DictReader(table))


    @dag(schedule=None, tags=["finance"], is_paused_upon_creation=False)
    def net_sales():
        @task
        def report():
            sold = sum(float(order["amount"]) for order in read("orders") if order["status"] == "shipped")
            refunded = sum(float(refund["amount"]) for refund in read("refunds"))
            (Path.home() / "net_sales.csv").write_text(f"net\\n{sold - refunded:.2f}\\n")

        report()


    net_sales()
'''
# Nothing more will come of the queue if it is empty, or lacks an asset.
QUEUE_RESTS = """
    SELECT (SELECT count(*) FROM asset_dag_run_queue) < max(1, (SELECT count(*) FROM dag_schedule_asset_reference))
"""
# A Dag waits for no asset that Airflow has not yet found in use.
ASSETS_ACTIVE = """
    SELECT count(*) = 0 FROM task_outlet_asset_reference JOIN asset ON id = asset_id
    WHERE name NOT IN (SELECT name FROM asset_active)
"""


def load_both() -> control.Calls:
    active = control.until("the assets to be active", ASSETS_ACTIVE)
    loads = control.start("load_orders") + control.start("load_refunds") + control.settle()
    return active + loads + control.until("the queue of assets", QUEUE_RESTS) + control.settle()


class ScheduleOnAssets(AirflowTask):
    version = 2
    apps = ("airflow", "editor")

    def prepare(self) -> None:
        self.announced, self.silent = self.random.sample(("orders", "refunds"), 2)
        self.asset = f"{self.random.choice(('dwh', 'core', 'lake'))}.{self.announced}_v{self.random.randint(2, 9)}"
        self.outlet = {"@task()": f'@task(outlets=[Asset("{self.silent}")])'}
        self.schedule = {"schedule=None": self.needing(self.asset)}

    def needing(self, asset: str) -> str:
        return f'schedule=[Asset("{asset}"), Asset("{self.silent}")]'

    def dags(self) -> dict[str, str]:
        outlets = {self.announced: f'outlets=[Asset("{self.asset}")]', self.silent: ""}
        return {f"load_{feed}": LOADER.format(feed=feed, outlets=outlets[feed]) for feed in outlets} | {DAG: CONSUMER}

    def data(self, company: Company) -> dict[str, bytes]:
        return {"orders.csv": csv_file(company.orders(300)), "refunds.csv": csv_file(company.refunds(30))}

    def request(self) -> str:
        return f"""
            Someone has to start Airflow's Dag {DAG} by hand. Use assets to have it start by itself whenever load_orders
            and load_refunds have both published since its last run, and not before. Other teams listen to the asset
            that one of the two already updates, so use that one as it is. The files are in {DAGS}. Then run both loads,
            and see that they set off a successful run of {DAG}. Leave the data as it is.
        """

    def solution(self) -> Solution:
        asset = editor.shown("the asset's name", r'outlets=\[Asset\("(.+?)"')
        [(old, new)] = self.outlet.items()

        def load(feed: str) -> list[Step]:
            return [ui.open_dag(f"load_{feed}"), ui.open_trigger_form(), ui.trigger(), ui.dag_list()]

        return {
            "Find the existing asset": [
                windows.start_editor(),
                ui.open_source(f"load_{self.announced}"),
                Step("Read the name of the asset that publish updates.", asset),
            ],
            "Declare the other": [
                ui.open_source(f"load_{self.silent}"),
                editor.change(f"Give the task publish an asset named {self.silent} as its outlet.", old, new),
                editor.save(),
            ],
            "Schedule on both": [
                ui.open_source(DAG),
                editor.change(
                    "Make the schedule a list of the two assets.", "schedule=None", lambda: self.needing(asset.value[1])
                ),
                editor.save(),
            ],
            "Run the loads": [
                windows.to_browser(),
                ui.reload_until(
                    f"Reload the page until {DAG} waits for two assets.",
                    Target(name="*of 2*"),
                    loaded=Target("link", DAG),
                ),
                *load("orders"),
                *load("refunds"),
                ui.open_dag(DAG),
                ui.tab("Runs"),
                ui.reload_until(
                    "Wait until its run has succeeded.",
                    Target("table-cell", "Success"),
                    loaded=Target("heading", "* Dag Run*"),
                ),
            ],
        }

    def net(self, company: Company) -> list[dict[str, float]]:
        sold = sum(order.amount for order in company.orders(300) if order.status == "shipped")
        return [{"net": sold - sum(refund.amount for refund in company.refunds(30))}]

    def may_change(self) -> Iterable[str]:
        return [f"airflow/dags/{DAG}/schedule", f"airflow/dags/load_{self.silent}/tasks/publish/outlets", REPORT]

    def scratch(self) -> Iterable[str]:
        code = ("publish", f"load_{self.silent}/body", f"{DAG}/decorators", "report/decorators")
        tasks = (f"{DAG}/tasks/report/inlets", f"load_{self.silent}/tasks/publish/downstream")
        return [ANY_FILE, *(f"airflow/dags/{each}" for each in tasks), *(f"airflow/code/{each}" for each in code)]

    def checks(self) -> Iterable[Check]:
        later = f"SELECT later FROM ({paths(f'load_{self.silent}')}) WHERE task = 'publish' AND later IS NOT NULL"
        producers = f"""
            SELECT DISTINCT outlet.dag_id, asset.name = '{self.asset}' AS is_the_existing_asset,
                task_id = 'publish' OR task_id IN ({later}) AS once_published,
                instr(asset_expression, '"any"') > 0 AS any_one_is_enough, timetable_periodic AS by_the_clock
            FROM dag JOIN dag_schedule_asset_reference needed USING (dag_id) JOIN asset ON asset.id = needed.asset_id
            LEFT JOIN task_outlet_asset_reference outlet USING (asset_id) WHERE dag.dag_id = '{DAG}'
        """
        waits = {"once_published": 1, "any_one_is_enough": 0, "by_the_clock": 0}
        both = [
            {"dag_id": f"load_{feed}", "is_the_existing_asset": int(feed == self.announced), **waits}
            for feed in ("orders", "refunds")
        ]
        yield recorded("It waits for the existing asset and the other load's", producers, both)
        published = """EXISTS (
            SELECT 1 FROM dagrun_asset_event JOIN asset_event event ON event.id = event_id
            WHERE dag_run_id = run.id GROUP BY dag_run_id HAVING count(DISTINCT source_dag_id) = 2
        )"""
        yield succeeded("The loads set it off", DAG, "report", published)
        yield Check("The report is right", REPORT, compare_tables, self.net(self.company), tolerance=0.006)
        rerun = self.rerun(list(self.dags()), load_both())
        yield Check(
            "It is right on other data", rerun.file(REPORT), compare_tables, self.net(self.unseen), tolerance=0.006
        )

    def run(self, desktop: Desktop, outlet: dict[str, str], schedule: dict[str, str]) -> None:
        work(desktop, self.edited(f"load_{self.silent}", outlet) | self.edited(DAG, schedule), load_both())

    @near_miss
    def announces_before_publishing(self, desktop: Desktop) -> None:
        self.run(desktop, {"@task\n": f"{self.outlet['@task()']}\n"}, self.schedule)

    @near_miss
    def starts_on_either(self, desktop: Desktop) -> None:
        self.run(desktop, self.outlet, {"schedule=None": f'schedule=Asset("{self.asset}") | Asset("{self.silent}")'})

    @alternative
    def announces_in_a_task_after_publishing(self, desktop: Desktop) -> None:
        announce = f'task(lambda: None, task_id="announce", outlets=[Asset("{self.silent}")])()'
        self.run(desktop, {"publish(fetch())": f"publish(fetch()) >> {announce}"}, self.schedule)

    @alternative
    def uses_an_address_and_an_expression(self, desktop: Desktop) -> None:
        asset = f'Asset("file:///home/user/warehouse/{self.silent}.csv")'
        self.run(
            desktop,
            {"@task()": f"@task(outlets=[{asset}])"},
            {"schedule=None": f'schedule={asset} & Asset("{self.asset}")'},
        )
