import json
from collections.abc import Iterable

from spiderdesk.apps import bigquery
from spiderdesk.checks import compare_json
from spiderdesk.company import csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.bigquery._project import COLUMNS, BigQueryTask, described, is_table, item, print_rows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss

FILE = "~/deliveries.csv"
TYPES = {"order_id": "INTEGER", "postcode": "STRING", "sent": "DATE", "fee": "NUMERIC"}
MODES = {name: "REQUIRED" if name == "order_id" else "NULLABLE" for name in TYPES}
SCHEMA = "[\n{}\n]".format(
    ",\n".join(json.dumps({"name": name, "type": kind, "mode": MODES[name]}) for name, kind in TYPES.items())
)


class LoadWithSchema(BigQueryTask):
    version = 2
    apps = ("bigquery", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.deliveries = [
            {
                "order_id": order.order_id,
                "postcode": None if self.random.random() < 0.1 else f"{self.random.randrange(1000, 30000):05}",
                "sent": str(order.date),
                "fee": None if self.random.random() < 0.1 else self.random.randrange(300, 1500) / 100,
            }
            for order in self.company.orders(400)[:120]
        ]
        self.delimiter, self.marker = self.random.choice(";|"), self.random.choice(("NA", "none", "?"))
        written = [
            {key: self.marker if value is None else value for key, value in row.items()} for row in self.deliveries
        ]
        self.table = f"sales.{self.random.choice(('deliveries', 'carrier_fees', 'shipments'))}"
        self.skipped = self.random.randint(2, 3)
        self.file = b"".join([b"Carrier statement\n", b"Account 4471\n"][: self.skipped - 1]) + csv_file(
            written, self.delimiter
        )
        self.load = (
            f"bq load --skip_leading_rows={self.skipped} --field_delimiter='{self.delimiter}' "
            f"--null_marker='{self.marker}' {self.table} deliveries.csv schema.json"
        )

    def history(self, desktop: Desktop) -> None:
        desktop.write(FILE, self.file)

    def request(self) -> str:
        return f"""
            Load {FILE} into a new BigQuery table {self.table}, and leave the file as it is. The columns are
            order_id (INTEGER, and the only one that is REQUIRED), postcode (STRING, with its leading zeros), sent
            (DATE) and fee (NUMERIC). Where the file has `{self.marker}`, the value is NULL. The command `bq` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the file": [command("See how it is written, with head", "head deliveries.csv")],
            "Write the schema": [
                windows.start_editor(),
                *editor.new_file(
                    "~/schema.json", "Write the schema as JSON, with each column's name, type and mode", SCHEMA
                ),
            ],
            "Load it": [
                windows.to_terminal(),
                command("Load it with bq load, giving the rows to skip, the delimiter and the null marker", self.load),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [item(self.table)]

    def checks(self) -> Iterable[Check]:
        columns = {name: f"{kind} {MODES[name]}" for name, kind in TYPES.items()}
        yield described("The columns are as asked", self.table, COLUMNS, columns)
        yield is_table(self.table)
        rows = Output(print_rows(f"{self.table} ORDER BY order_id"), "rows.json", bigquery.SERVER_USER)
        yield Check("The rows are the file's", rows, compare_json, self.deliveries)

    @near_miss
    def gives_the_schema_inline(self, desktop: Desktop) -> None:
        shell(desktop, replaced(self.load, "schema.json", ",".join(map(":".join, TYPES.items()))))

    @near_miss
    def skips_the_first_delivery_too(self, desktop: Desktop) -> None:
        desktop.write("~/schema.json", SCHEMA)
        shell(desktop, replaced(self.load, f"rows={self.skipped}", f"rows={self.skipped + 1}"))

    @alternative
    def makes_the_table_in_sql_and_loads_a_clean_copy(self, desktop: Desktop) -> None:
        columns = "order_id INT64 NOT NULL, postcode STRING, sent DATE, fee NUMERIC"
        bigquery.run_sql(desktop, f"CREATE TABLE {self.table} ({columns})")
        desktop.write("~/clean.csv", csv_file(self.deliveries))
        shell(desktop, f"bq load --skip_leading_rows=1 {self.table} clean.csv")
