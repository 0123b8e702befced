import textwrap
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_json, compare_query
from spiderdesk.company import Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import ANY_FILE, DATA, AirflowTask, recorded, succeeded, work
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.tasks import Boundary, Check, Solution, Step, alternative, near_miss, press, write

DAG, CONTRACT, WAREHOUSE = "publish_orders", f"{DATA}/contract.txt", "~/warehouse.db"
SOURCE = '''
    """Stages a delivery of orders from ~/data/deliveries, and adds it to the published table."""

    import csv
    from pathlib import Path

    from airflow.providers.common.sql.operators import sql
    from airflow.providers.sqlite.hooks.sqlite import SqliteHook
    from airflow.sdk import DAG, task

    COLUMNS = "delivery TEXT, order_id INTEGER, customer_id TEXT, quantity INTEGER, amount REAL"

    with DAG("publish_orders", params={"delivery": "none"}, max_active_runs=1, default_args={"conn_id": "warehouse"}):

        @task
        def stage(params):
            with open(Path.home() / f"data/deliveries/{params['delivery']}.csv") as file:
                rows = [[params["delivery"], *(cell or None for cell in row)] for row in csv.reader(file)][1:]
            hook = SqliteHook("warehouse")
            hook.run(["DROP TABLE IF EXISTS staged", f"CREATE TABLE staged ({COLUMNS})"])
            hook.insert_rows("staged", rows)

        staged = stage()
        publish = sql.SQLExecuteQueryOperator(
            task_id="publish",
            sql=[f"CREATE TABLE IF NOT EXISTS orders ({COLUMNS})", "INSERT INTO orders SELECT * FROM staged"],
        )
        staged >> publish
'''
PUBLISHED = "SELECT delivery, order_id, customer_id, quantity, amount FROM orders"
ENDINGS = """
    SELECT run_id, iif(run.state = 'failed' AND EXISTS (
        SELECT 1 FROM task_instance WHERE run_id = run.run_id AND state = 'failed' AND operator LIKE 'SQL%Check%'
    ), 'stopped by an SQL check', run.state) FROM dag_run run
"""
FAULTS = ("repeated", "anonymous", "too_many", "too_few", "uncounted", "short")


def gate(most_units: object, least_rows: object) -> str:
    code = f"""
        columns = sql.SQLColumnCheckOperator(
            task_id="check_columns",
            table="staged",
            column_mapping={{
                "order_id": {{"unique_check": {{"equal_to": 0}}}},
                "customer_id": {{"null_check": {{"equal_to": 0}}}},
                "quantity": {{
                    "null_check": {{"equal_to": 0}}, "min": {{"geq_to": 1}}, "max": {{"leq_to": {most_units}}}
                }},
            }},
        )
        size = sql.SQLTableCheckOperator(
            task_id="check_size", table="staged", checks={{"rows": {{"check_statement": "COUNT(*) >= {least_rows}"}}}}
        )
        staged >> [columns, size] >> publish
    """
    return textwrap.indent(dedented(code), "    ")


class SqlQualityGate(AirflowTask):
    version = 2
    apps = ("airflow", "editor")
    page, editing = f"dags/{DAG}", DAG

    def prepare(self) -> None:
        self.most_units, self.least_rows = self.random.randint(8, 30), self.random.randrange(20, 60, 5)
        self.names = [f"d{number}" for number in sorted(self.random.sample(range(100, 1000), 2))]
        self.good, self.bad = self.random.sample(self.names, 2)
        self.fault = self.random.choice(FAULTS[:3])

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE}

    def delivery(self, company: Company, fault: str = "") -> list[dict[str, Any]]:
        """With no fault, it is at the edge of every rule."""
        columns = ("order_id", "customer_id", "quantity", "amount")
        rows = [{name: getattr(order, name) for name in columns} for order in company.orders(self.least_rows)]
        rows[1]["quantity"], rows[2]["quantity"], rows[3]["amount"] = 1, self.most_units, -rows[3]["amount"]
        rows[7] |= {
            "repeated": {"order_id": rows[12]["order_id"]},
            "anonymous": {"customer_id": None},
            "too_many": {"quantity": self.most_units + 1},
            "too_few": {"quantity": 0},
            "uncounted": {"quantity": None},
        }.get(fault, {})
        return rows[:-1] if fault == "short" else rows

    def ordinary(self) -> list[dict[str, Any]]:
        """It is at no rule's edge, and has oddities that the contract does not forbid."""
        rows = [row | {"quantity": 2 + number % 4} for number, row in enumerate(self.delivery(self.unseen) * 2)]
        rows[4]["amount"], rows[5]["amount"] = 0.0, None
        return [row | {"order_id": 100_000 + number} for number, row in enumerate(rows)]

    def data(self, company: Company) -> dict[str, bytes | str]:
        contract = f"""
            Data contract: deliveries of orders

            A delivery is published whole or not at all.
            - No order_id occurs twice in it.
            - Every order has a customer_id.
            - Every order has a quantity, which is from 1 to {self.most_units}.
            - It has {self.least_rows} orders or more.
            An amount may be negative: that is a credit note.
        """
        faults = (
            {"valid": "", **{fault: fault for fault in FAULTS}}
            if company is self.unseen
            else {self.good: "", self.bad: self.fault}
        )
        deliveries = {
            f"deliveries/{name}.csv": csv_file(self.delivery(company, fault)) for name, fault in faults.items()
        }
        if company is self.unseen:
            deliveries["deliveries/ordinary.csv"] = csv_file(self.ordinary())
        return {"contract.txt": dedented(contract), **deliveries}

    def history(self) -> control.Calls:
        return control.call(
            "POST", "connections", connection_id="warehouse", conn_type="sqlite", host="/home/user/warehouse.db"
        )

    def request(self) -> str:
        return f"""
            The Dag {DAG} publishes whatever it is sent. Between staging and publishing, add tasks with Airflow's SQL
            check operators that enforce {CONTRACT}: a delivery that breaks it must fail its run, with nothing
            published, and any other must be published as before. Then run the Dag for each of the waiting deliveries,
            {" and ".join(self.names)}, and let the runs end. Publish nothing twice, and change nothing in {DATA}.
        """

    def solution(self) -> Solution:
        rules = editor.shown("the contract's limits", r"(?s)from 1 to (\d+).*has (\d+) orders")
        purpose = "At the end of the Dag, add a column check and a table check of those rules, between the two tasks"

        def run(name: str) -> list[Step]:
            field = Step(f"Set delivery to {name}.", hit(level_with("delivery", "entry")), press("ctrl+a"), write(name))
            return [ui.open_trigger_form(), field, ui.trigger("Success" if name == self.good else "Failed")]

        return {
            "Read the contract": [editor.open_file(CONTRACT), Step("Read its rules.", rules)],
            "Add the checks": [
                ui.open_source(DAG),
                editor.append_text(purpose, lambda: gate(*rules.value.groups())),
                editor.save(),
            ],
            "Run the deliveries": [
                windows.to_browser(),
                ui.await_task("check_size"),
                *run(self.names[0]),
                ui.open_dag(DAG),
                *run(self.names[1]),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{WAREHOUSE}/orders"]

    def scratch(self) -> Iterable[str]:
        tasks = ("*/downstream", "publish/sql", "publish/trigger_rule")
        items = ["code/stage/decorators", f"dags/{DAG}/paused", *(f"dags/{DAG}/tasks/{each}" for each in tasks)]
        return [ANY_FILE, WAREHOUSE + "/staged", "airflow/variables/*", *(f"airflow/{each}" for each in items)]

    def boundaries(self) -> Iterable[Boundary]:
        def accepted(fewest: int = 1, most: int = self.most_units, size: int = self.least_rows) -> list[bool]:
            deliveries = [self.delivery(self.unseen, fault) for fault in ("", "too_many", "too_few", "short")]
            return [len(rows) >= size and all(fewest <= row["quantity"] <= most for row in rows) for rows in deliveries]

        for step in (-1, 1):
            yield Boundary(f"the least quantity {step:+}", accepted(), accepted(fewest=1 + step))
            yield Boundary(f"the greatest quantity {step:+}", accepted(), accepted(most=self.most_units + step))
            yield Boundary(f"the least size {step:+}", accepted(), accepted(size=self.least_rows + step))

    def checks(self) -> Iterable[Check]:
        delivery = "json_extract(conf, '$.delivery')"
        yield succeeded("The valid delivery's run succeeded", DAG, "publish", f"{delivery} = '{self.good}'")
        stopped = f"""
            SELECT DISTINCT {delivery} AS delivery FROM dag_run run JOIN task_instance ti USING (dag_id, run_id)
            WHERE {delivery} = '{self.bad}' AND (run.state, ti.state) = ('failed', 'failed')
                AND operator LIKE 'SQL%Check%'
        """
        yield recorded("An SQL check stopped the other", stopped, [{"delivery": self.bad}])
        only = [{"delivery": self.good, **row} for row in self.delivery(self.company)]
        yield Check("Only the valid one is published", WAREHOUSE, compare_query, only, query=PUBLISHED)
        runs = (control.run(DAG, name, delivery=name) for name in ("valid", *FAULTS, "ordinary"))
        rerun = self.rerun([DAG], *runs, control.record("runs", ENDINGS))
        states = {
            "runs": {"valid": "success", "ordinary": "success"} | dict.fromkeys(FAULTS, "stopped by an SQL check")
        }
        yield Check("Each kind of breach fails its run", rerun.file(control.OUTCOMES), compare_json, states)
        only = [{"delivery": "valid", **row} for row in self.delivery(self.unseen)]
        only += [{"delivery": "ordinary", **row} for row in self.ordinary()]
        yield Check("Just the valid ones are published", rerun.file(WAREHOUSE), compare_query, only, query=PUBLISHED)

    def run(self, desktop: Desktop, code: str) -> None:
        work(desktop, {DAG: self.source(DAG) + code}, *(control.run(DAG, delivery=name) for name in self.names))

    @near_miss
    def checks_beside_the_publishing(self, desktop: Desktop) -> None:
        self.run(desktop, replaced(gate(self.most_units, self.least_rows), "size] >> publish", "size]"))

    @near_miss
    def forgets_the_size(self, desktop: Desktop) -> None:
        self.run(desktop, gate(self.most_units, 1))

    @near_miss
    def takes_the_limits_for_exact_values(self, desktop: Desktop) -> None:
        self.run(desktop, replaced(gate(self.most_units, self.least_rows), "leq_to", "equal_to"))

    @alternative
    def asks_it_all_in_one_query(self, desktop: Desktop) -> None:
        rules = f"""
            SELECT count(DISTINCT order_id) = count(*), count(customer_id) = count(*), count(*) >= {self.least_rows},
                min(coalesce(quantity, 0) BETWEEN 1 AND {self.most_units}) FROM staged
        """
        self.run(desktop, f"    staged >> sql.SQLCheckOperator(task_id='contract', sql={rules!r}) >> publish\n")
