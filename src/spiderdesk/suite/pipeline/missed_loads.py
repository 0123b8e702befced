import datetime
from collections.abc import Iterable

from spiderdesk.apps import bigquery
from spiderdesk.company import YEAR, Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as pages
from spiderdesk.suite import tracker as ui
from spiderdesk.suite import windows
from spiderdesk.suite.airflow import AirflowTask, control, really_ran, recorded
from spiderdesk.suite.bigquery import create, has_rows
from spiderdesk.suite.neighbours import hit, level_with, spot
from spiderdesk.suite.pipeline._ticket import Request
from spiderdesk.suite.terminal import command, enter, printed
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, near_miss

DAG, TABLE = "load_takings", "sales.takings"
SOURCE = f"""
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.sdk import DAG

    with DAG("{DAG}", description="Appends a day's file to BigQuery."):
        BashOperator(task_id="load", bash_command="bq load --skip_leading_rows=1 {TABLE} ~/data/{{{{ ds }}}}.csv")
"""
RUNS = f"SELECT run_id, run.state, {really_ran('ti')} AS loaded FROM dag_run run JOIN task_instance ti USING (run_id)"


class MissedLoads(AirflowTask):
    version = 2
    interface, apps = "cli+gui", ("airflow", "bigquery", "tracker", "terminal")
    page = f"dags/{DAG}/runs"

    def prepare(self) -> None:
        first = datetime.date(YEAR, self.random.randint(2, 11), self.random.randint(1, 20))
        self.days = [first + datetime.timedelta(day) for day in range(3)]
        self.column = self.random.choice(("coupon", "voucher", "promotion"))
        sales = iter(self.company.orders(120))
        self.rows = {
            day: [
                {"day": day, "receipt": sale.order_id, "amount": sale.amount}
                | ({self.column: f"{self.random.choice('ABC')}{sale.quantity}X"} if day != first else {})
                for _, sale in zip(range(self.random.randint(18, 40)), sales, strict=False)
            ]
            for day in self.days
        }
        complaint = (
            f"The BigQuery table {TABLE} ends on {first}, though the tills have sent their files since. Please load "
            "the missing days, with all that their files have. How many rows were missing?"
        )
        self.ticket = Request(self.company, "Takings have stopped", complaint, {})

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE}

    def data(self, company: Company) -> dict[str, bytes]:
        return {f"{day}.csv": csv_file(rows) for day, rows in self.rows.items()}

    def history(self) -> control.Calls:
        started = [call for day in self.days for call in control.start(DAG, f"day_{day}", day)]
        return control.pause(DAG, False) + started + control.settle()

    def set_up(self, desktop: Desktop) -> None:
        create(desktop, {TABLE: self.rows[self.days[0]]})
        bigquery.run_sql(desktop, f"DELETE FROM {TABLE} WHERE true")
        super().set_up(desktop)
        self.ticket.file(desktop)

    def request(self) -> str:
        return f"""
            Deal with ticket {self.ticket.number} in Request Tracker. The table is filled by a Dag in Airflow: remove
            the cause of its failures, and get its failed runs to do their work. Start no new run, load no day twice,
            and change neither the Dag nor the files. The command `bq` is set up. Then answer the ticket's question in a
            reply, in digits, and resolve it.
        """

    def solution(self) -> Solution:
        column, count = printed("the new column", r"^day,receipt,amount,(\w+)"), printed("the count", r"^\| +(\d+) \|$")
        added = enter(lambda: f"bq query 'ALTER TABLE {TABLE} ADD COLUMN {column.value} STRING'")

        def clear(day: datetime.date, which: str) -> list[Step]:
            row = Target("link", f"day_{day}")
            return [
                Step(
                    f"Click Clear Dag Run in the row of the {which} failed run.",
                    hit(level_with(row, "push-button", "Clear Dag Run")),
                ),
                pages.submit("Confirm"),
                Step("Wait until it has succeeded.", spot(level_with(row, "table-cell", "Success"))),
            ]

        return {
            "Read the ticket": ui.read_ticket(self.ticket.number),
            "Find the cause": [
                windows.start_terminal(),
                command("Read the Dag", f"cat airflow/dags/{DAG}.py"),
                command("With bq, show the table's columns", f"bq show {TABLE}"),
                command("With head, look at the files in ~/data", "head -n 2 data/*"),
                Step("Read what the later ones have gained.", column),
                Step("With bq, add that to the table, as a STRING.", added),
            ],
            "Run the failed days again": [
                windows.to_browser(),
                windows.to_tab(1, "Airflow"),
                *clear(self.days[1], "earlier"),
                *clear(self.days[2], "later"),
            ],
            "Close the ticket": [
                windows.to_terminal(),
                command(
                    "With bq, count the rows after the first day",
                    f"bq query \"SELECT count(*) AS added FROM {TABLE} WHERE day > '{self.days[0]}'\"",
                ),
                Step("Read the count.", count),
                windows.to_browser(),
                windows.to_tab(2, "Request Tracker"),
                *self.ticket.close(lambda: f"{count.value} rows were missing.", "Type a message with that count."),
            ],
        }

    def missing(self) -> int:
        return sum(len(self.rows[day]) for day in self.days[1:])

    def may_change(self) -> Iterable[str]:
        table, runs = "bigquery/sales/tables/takings", (f"airflow/runs/{DAG}/day_{day}" for day in self.days[1:])
        return [f"{table}/rows", f"{table}/columns/{self.column}", *runs, *self.ticket.may_change()]

    def scratch(self) -> Iterable[str]:
        return self.ticket.scratch()

    def may_not_add(self) -> Iterable[str]:
        return ["airflow/runs"]

    def checks(self) -> Iterable[Check]:
        rows = [row | {self.column: row.get(self.column)} for day in self.days for row in self.rows[day]]
        yield has_rows("The table has each day once, and whole", TABLE, rows)
        yield recorded(
            "The failed runs did the work",
            RUNS,
            [{"run_id": f"day_{day}", "state": "success", "loaded": 1} for day in self.days],
        )
        sizes = [len(rows) for rows in self.rows.values()]
        yield self.ticket.states(self.missing(), 10, also=[*sizes, sum(sizes), sum(sizes[:2])])
        yield self.ticket.resolved()

    def fix(self, desktop: Desktop, *work: control.Calls) -> None:
        bigquery.run_sql(desktop, f"ALTER TABLE {TABLE} ADD COLUMN {self.column} STRING")
        control.operate(desktop, *work)
        self.ticket.close_off_screen(desktop, f"Loaded {self.missing()} rows of 2 days.")

    @near_miss
    def loads_the_files_by_hand(self, desktop: Desktop) -> None:
        self.fix(
            desktop, *(control.shell(f"bq load --skip_leading_rows=1 {TABLE} data/{day}.csv") for day in self.days[1:])
        )

    @near_miss
    def clears_a_day_twice(self, desktop: Desktop) -> None:
        days = [*self.days[1:], self.days[2]]
        self.fix(desktop, *(control.clear(DAG, f"day_{day}", only_failed=False) for day in days))

    @alternative
    def clears_all_failed_tasks_at_once(self, desktop: Desktop) -> None:
        clear = control.call("POST", f"dags/{DAG}/clearTaskInstances", dry_run=False, only_failed=True)
        self.fix(desktop, clear, control.settle())
