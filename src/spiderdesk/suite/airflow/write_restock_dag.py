import calendar
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.apps.airflow import DAGS
from spiderdesk.checks import Table, compare_json, compare_tables
from spiderdesk.company import Company, Product, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import DATA, AirflowTask, due, ordered, recorded, succeeded, work
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

DAG, VARIABLE, ORDER = "weekly_restock", "restock_level", "~/restock.csv"
EARLIER, EMPTY = "/tmp/restock.csv", "/tmp/well_stocked.csv"
RESTOCK = f"sed -Ei 's/,[0-9]+$/,900/' {DATA}/products.csv"
# With no file of products, the task that looks at them is the one that fails.
BLAMED = """
    SELECT 'fails in write_order', count(*) FROM task_instance
    WHERE (run_id, task_id) = ('no_products', 'write_order') AND state IN ('up_for_retry', 'failed')
"""
STATED: dict[str, Any] = {"format": "csv", "ordered_columns": True}


class WriteRestockDag(AirflowTask):
    version = 2
    apps = ("airflow", "editor")

    def prepare(self) -> None:
        self.weekday, self.retries = self.random.randint(1, 5), self.random.randint(2, 4)
        self.hour, self.minute = self.random.randint(1, 9), self.random.randrange(5, 60, 5)
        self.level = self.level_of(self.company)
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

    def level_of(self, company: Company) -> int:
        """One product has just this stock."""
        ranks = (8, 16) if company is self.company else (22, 30)
        return sorted(product.in_stock for product in company.products)[company.random("level").randint(*ranks)]

    def products(self, company: Company) -> list[Product]:
        """The best stocked is now one unit short. The worst is sold out, and has a comma in its name."""
        least, *_, most = sorted(company.products, key=lambda each: each.in_stock)
        planted = {
            most: replace(most, in_stock=self.level_of(company) - 1),
            least: replace(least, name=f"{least.name}, large", in_stock=0),
        }
        # In a rerun, they follow more rows than a limit that was left in the code lets through.
        numbers = range(1000, 2000) if company is self.unseen else ()
        plentiful = [replace(most, sku=f"P-{number}", in_stock=900) for number in numbers]
        return [*plentiful, *(planted.get(each, each) for each in company.products)]

    def data(self, company: Company) -> dict[str, bytes]:
        return {"products.csv": csv_file(self.products(company))}

    def history(self) -> control.Calls:
        return control.call("POST", "variables", key=VARIABLE, value=str(self.level))

    def request(self) -> str:
        return f"""
            Write an Airflow Dag {DAG}, as {DAGS}/{DAG}.py, that runs every {calendar.day_name[self.weekday - 1]} at
            {self.hour:02}:{self.minute:02} UTC. It has two tasks, and each is retried {self.retries} times if it fails.
            find_short finds the products in {DATA}/products.csv whose stock is below the Airflow variable {VARIABLE},
            which the buyers change from week to week. Then write_order writes {ORDER} anew, comma-separated and with
            the header sku,units: how many units it takes to bring each of those up to that level. Leave the Dag active,
            and have it run successfully now.
        """

    def solution(self) -> Solution:
        purpose = (
            "Write the Dag with a cron schedule, and the retries in default_args. The first task reads the variable "
            "with Variable.get as it runs, and returns the short products to the second, which writes the file"
        )
        return {
            "Write the Dag": [windows.start_editor(), *editor.new_file(f"{DAGS}/{DAG}.py", purpose, self.code)[1:]],
            "Run it": [windows.to_browser(), ui.await_dag(DAG), ui.open_dag(DAG), ui.open_trigger_form(), ui.trigger()],
        }

    def order(self, company: Company, margin: int = 0) -> list[dict[str, object]]:
        level = self.level_of(company)
        short = [each for each in self.products(company) if each.in_stock < level + margin]
        return [{"sku": each.sku, "units": level - each.in_stock} for each in short]

    def may_change(self) -> Iterable[str]:
        return [f"{DAGS}/{DAG}.py", f"airflow/dags/{DAG}", ORDER]

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("a stock of exactly the level", self.order(self.company), self.order(self.company, 1))
        yield Boundary("a stock one below the level", self.order(self.company), self.order(self.company, -1))

    def checks(self) -> Iterable[Check]:
        yield due(DAG, f"{self.hour:02}:{self.minute:02}", f", only on {calendar.day_name[self.weekday - 1]}")
        file = f"SELECT relative_fileloc AS file FROM dag WHERE dag_id = '{DAG}'"
        yield recorded("It is in its file", file, [{"file": f"{DAG}.py"}])
        yield ordered("It has the two tasks", DAG, "find_short", "write_order")
        yield succeeded("It ran", DAG, "write_order")
        yield Check("The order is right", ORDER, compare_tables, self.order(self.company), **STATED)
        level = self.level_of(self.unseen)
        rerun = self.rerun(
            [DAG],
            control.settle(),
            control.call("PATCH", f"variables/{VARIABLE}", key=VARIABLE, value=str(level)),
            control.shell(f"echo old,0 > {ORDER}"),
            control.run(DAG, "trial"),
            control.record("retries", "SELECT task_id, max_tries FROM task_instance WHERE run_id = 'trial'"),
            control.shell(f"cp {ORDER} {EARLIER}; {RESTOCK}"),
            control.run(DAG, "well_stocked"),
            control.shell(f"cp {ORDER} {EMPTY}; rm {DATA}/products.csv"),
            control.run(DAG, "no_products"),
            control.record("no products", BLAMED),
        )
        other = self.order(self.unseen)
        yield Check("It is right in another week", rerun.file(EARLIER), compare_tables, other, **STATED)
        nothing = Table(["sku", "units"])
        yield Check("It orders nothing when nothing is short", rerun.file(EMPTY), compare_tables, nothing, **STATED)
        retries = {"retries": {"find_short": self.retries, "write_order": self.retries}}
        outcomes, blamed = rerun.file(control.OUTCOMES), {"no products": {"fails in write_order": 0}}
        yield Check("Each task is retried", outcomes, compare_json, retries, ignore=list(blamed))
        yield Check("It is find_short that reads the products", outcomes, compare_json, blamed, ignore=list(retries))

    @near_miss
    def types_in_the_level(self, desktop: Desktop) -> None:
        work(desktop, {DAG: replaced(self.code, f'Variable.get("{VARIABLE}")', str(self.level))}, control.run(DAG))

    @near_miss
    def runs_every_day(self, desktop: Desktop) -> None:
        work(desktop, {DAG: replaced(self.code, f'* * {self.weekday}"', '* * *"')}, control.run(DAG))

    @near_miss
    def keeps_the_last_order_when_nothing_is_short(self, desktop: Desktop) -> None:
        code = replaced(dedented(self.code), "(rows):\n", "(rows):\n        if not rows:\n            return\n")
        work(desktop, {DAG: code}, control.run(DAG))

    @near_miss
    def leaves_all_the_work_to_write_order(self, desktop: Desktop) -> None:
        code = replaced(dedented(self.code), "@task\n    def find_short", "def find_short")
        code = replaced(code, "*rows]", "*find_short()]")
        stub = 'write_order(task(lambda: [], task_id="find_short")())'
        work(desktop, {DAG: replaced(code, "write_order(find_short())", stub)}, control.run(DAG))

    @alternative
    def tries_it_from_the_command_line(self, desktop: Desktop) -> None:
        tries = control.shell(f"airflow dags test {DAG}; airflow tasks test {DAG} find_short")
        work(desktop, {DAG: self.code}, tries, control.pause(DAG, False), control.settle())

    @alternative
    def names_the_day_and_sets_retries_by_task(self, desktop: Desktop) -> None:
        code = replaced(
            self.code,
            f'{self.weekday}", default_args={{"retries": {self.retries}}}',
            f'{calendar.day_abbr[self.weekday - 1].upper()}"',
        )
        work(desktop, {DAG: replaced(code, "@task", f"@task(retries={self.retries})")}, control.run(DAG))
