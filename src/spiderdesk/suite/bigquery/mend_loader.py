from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, json_lines
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.bigquery._project import BigQueryTask, has_rows, print_rows
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

FILE, TABLE = "~/load_stock.py", "depot.stock"
CLIENT = "client = bigquery.Client()"
SCRIPT = f'''
    """Loads one depot's stock count, such as `python load_stock.py counts/East.jsonl`."""

    import sys
    from pathlib import Path

    from google.cloud import bigquery

    path = Path(sys.argv[1])
    {CLIENT}
    settings = bigquery.LoadJobConfig(source_format="NEWLINE_DELIMITED_JSON", write_disposition="WRITE_APPEND")
    with path.open("rb") as file:
        client.load_table_from_file(file, "{TABLE}", job_config=settings).result()
'''
DELETE = f"""
depot = bigquery.QueryJobConfig(query_parameters=[bigquery.ScalarQueryParameter("depot", "STRING", path.stem)])
client.query("DELETE FROM {TABLE} WHERE depot = @depot", job_config=depot).result()"""
DEPOTS = ("North", "South", "East", "West")


class FixLoader(BigQueryTask):
    apps = ("bigquery", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.depot, self.other_depot = self.random.sample(DEPOTS, 2)

    def count(self, company: Company, depot: str, when: str) -> list[dict[str, Any]]:
        draw = company.random(f"{depot} {when}")
        return [
            {"depot": depot, "sku": each.sku, "units": draw.randrange(90)} for each in draw.sample(company.products, 25)
        ]

    def stock(self, company: Company, recounted: str = "") -> Records:
        return [row for depot in DEPOTS for row in self.count(company, depot, "now" if depot == recounted else "then")]

    def tables(self, company: Company) -> dict[str, Records]:
        return {TABLE: self.stock(company)}

    def history(self, desktop: Desktop) -> None:
        desktop.write(FILE, dedented(SCRIPT))
        desktop.write(f"~/counts/{self.depot}.jsonl", json_lines(self.count(self.company, self.depot, "now")))

    def request(self) -> str:
        return f"""
            {FILE} loads a depot's stock count into BigQuery's table {TABLE}, but it leaves that depot's last count
            there too. Change it so that a new count wholly replaces its depot's rows, and no other depot's. A count's
            file is named after its depot. Then load the count that is waiting in ~/counts.
        """

    def solution(self) -> Solution:
        return {
            "Look at the count": [command("See its first lines", "head -n 3 counts/*")],
            "Change the script": [
                windows.start_editor(),
                editor.open_file(FILE),
                editor.change("After the client is made, delete the depot's rows.", CLIENT, CLIENT + DELETE),
                editor.save(),
            ],
            "Load the count": [windows.to_terminal(), command("Run it", "python load_stock.py counts/*.jsonl")],
        }

    def checks(self) -> Iterable[Check]:
        yield has_rows("The table has the new count", TABLE, self.stock(self.company, self.depot))
        count = f"counts/{self.other_depot}.jsonl"
        files = {f"~/{count}": json_lines(self.count(self.unseen, self.other_depot, "now"))}
        load = f"python load_stock.py {count} && {print_rows(TABLE)} > rows.json"
        found = Rerun(load, [FILE], files, set_up=self.start_on_unseen).file("~/rows.json")
        yield Check(
            "The script is right on other data", found, compare_tables, self.stock(self.unseen, self.other_depot)
        )

    def load(self, desktop: Desktop, old: str, new: str) -> None:
        desktop.write(FILE, replaced(dedented(SCRIPT), old, new))
        shell(desktop, "python load_stock.py counts/*.jsonl")

    @near_miss
    def truncates_the_table(self, desktop: Desktop) -> None:
        self.load(desktop, "WRITE_APPEND", "WRITE_TRUNCATE")

    @near_miss
    def always_deletes_this_depot(self, desktop: Desktop) -> None:
        self.load(desktop, CLIENT, CLIENT + replaced(DELETE, "path.stem", repr(self.depot)))

    @alternative
    def reads_the_depot_from_the_file(self, desktop: Desktop) -> None:
        depot = "import json\ndepot = json.loads(path.read_text().splitlines()[0])['depot']"
        delete = f"""client.query_and_wait(f"DELETE `shop.{TABLE}` WHERE depot = '{{depot}}'")"""
        self.load(desktop, CLIENT, f"{CLIENT}\n{depot}\n{delete}")
