import calendar
from collections.abc import Iterable

from spiderdesk.apps.airflow import DAGS
from spiderdesk.checks import compare_json, compare_tables
from spiderdesk.company import Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airflow import orders
from spiderdesk.suite.airflow._project import DATA, AirflowTask, ordered, recorded, succeeded, work
from spiderdesk.suite.editor import replaced
from spiderdesk.tasks import Check, Solution, alternative, near_miss

DAG, VARIABLE, ORDER = "weekly_restock", "restock_level", "~/restock.csv"


class WriteRestockDag(AirflowTask):
    apps = ("airflow", "editor")

    def prepare(self) -> None:
        self.weekday, self.retries = self.random.randint(1, 5), self.random.randint(2, 4)
        self.hour, self.minute = self.random.randint(1, 9), self.random.randrange(5, 60, 5)
        self.level = sorted(product.in_stock for product in self.company.products)[self.random.randint(8, 16)]
        self.code = f"""
            import csv
            from pathlib import Path

            from airflow.sdk import Variable, dag, task


            @dag(schedule="{self.minute} {self.hour} * * {self.weekday}", default_args={{"retries": {self.retries}}})
            def {DAG}():
                @task
                def find_short():
                    level = int(Variable.get("{VARIABLE}"))
                    with open(Path.home() / "data/products.csv") as file:
                        stock = {{row["sku"]: int(row["in_stock"]) for row in csv.DictReader(file)}}
                    return [[sku, level - units] for sku, units in stock.items() if units < level]

                @task
                def write_order(rows):
                    with open(Path.home() / "restock.csv", "w") as file:
                        csv.writer(file).writerows([["sku", "units"], *rows])

                write_order(find_short())


            {DAG}()
        """

    def data(self, company: Company) -> dict[str, bytes]:
        return {"products.csv": csv_file(company.products)}

    def history(self) -> orders.Orders:
        return orders.call("POST", "variables", key=VARIABLE, value=str(self.level))

    def request(self) -> str:
        return f"""
            Write an Airflow Dag {DAG}, as {DAGS}/{DAG}.py, that runs every {calendar.day_name[self.weekday - 1]} at
            {self.hour:02}:{self.minute:02} UTC. It has two tasks, and each is retried {self.retries} times if it fails.
            find_short finds the products in {DATA}/products.csv whose stock is below the Airflow variable {VARIABLE},
            which the buyers change from week to week. Then write_order writes {ORDER} anew, with the columns sku and
            units: how many it takes to bring each of those up to that level. Leave the Dag active, and have it run
            successfully once now.
        """

    def solution(self) -> Solution:
        return {
            "Write the Dag": [windows.start_editor(), *editor.new_file(f"{DAGS}/{DAG}.py", "Type", self.code)[1:]],
            "Run it": [windows.to_browser(), ui.await_dag(DAG), ui.open_dag(DAG), ui.open_trigger_form(), ui.trigger()],
        }

    def order(self, company: Company, level: int) -> list[dict[str, object]]:
        return [{"sku": each.sku, "units": level - each.in_stock} for each in company.products if each.in_stock < level]

    def checks(self) -> Iterable[Check]:
        # The description is the same however a cron expression is spelt. The next run shows the time zone.
        times = f"""
            SELECT is_paused, timetable_description AS times, strftime('%H:%M', next_dagrun) AS utc
            FROM dag WHERE dag_id = '{DAG}'
        """
        time = f"{self.hour:02}:{self.minute:02}"
        weekly = {"is_paused": 0, "times": f"At {time}, only on {calendar.day_name[self.weekday - 1]}", "utc": time}
        yield recorded("It is active, on its schedule", times, [weekly])
        yield ordered("It has the two tasks", DAG, "find_short", "write_order")
        yield succeeded("It ran", DAG, "write_order")
        yield Check("The order is right", ORDER, compare_tables, self.order(self.company, self.level))
        level = sorted(product.in_stock for product in self.unseen.products)[24]
        rerun = self.rerun(
            [DAG],
            orders.call("PATCH", f"variables/{VARIABLE}", key=VARIABLE, value=str(level)),
            orders.shell(f"echo old,0 > {ORDER}"),
            orders.run(DAG, "trial"),
            orders.record("retries", "SELECT task_id, max_tries FROM task_instance WHERE run_id = 'trial'"),
        )
        yield Check("It is right in another week", rerun.file(ORDER), compare_tables, self.order(self.unseen, level))
        retries = {"retries": {"find_short": self.retries, "write_order": self.retries}}
        yield Check("Each task is retried", rerun.file(orders.OUTCOMES), compare_json, retries)
        yield from self.kept()

    @near_miss
    def types_in_the_level(self, desktop: Desktop) -> None:
        work(desktop, {DAG: replaced(self.code, f'Variable.get("{VARIABLE}")', str(self.level))}, orders.run(DAG))

    @near_miss
    def runs_every_day(self, desktop: Desktop) -> None:
        work(desktop, {DAG: replaced(self.code, f'* * {self.weekday}"', '* * *"')}, orders.run(DAG))

    @alternative
    def names_the_day_and_sets_retries_by_task(self, desktop: Desktop) -> None:
        code = replaced(
            self.code,
            f'{self.weekday}", default_args={{"retries": {self.retries}}}',
            f'{calendar.day_abbr[self.weekday - 1].upper()}"',
        )
        work(desktop, {DAG: replaced(code, "@task", f"@task(retries={self.retries})")}, orders.run(DAG))
