from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, json_lines
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.bigquery._project import BigQueryTask, has_rows, item, print_rows
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

FILE = "~/load_stock.py"
CLIENT = "client = bigquery.Client()"
SCRIPT = f'''
    """Loads one {{site}}'s stock count, such as `python load_stock.py counts/East.jsonl`."""

    import sys
    from pathlib import Path

    from google.cloud import bigquery

    path = Path(sys.argv[1])
    {CLIENT}
    settings = bigquery.LoadJobConfig(source_format="NEWLINE_DELIMITED_JSON", write_disposition="WRITE_APPEND")
    with path.open("rb") as file:
        client.load_table_from_file(file, "{{table}}", job_config=settings).result()
'''
DELETE = """
site = bigquery.QueryJobConfig(query_parameters=[bigquery.ScalarQueryParameter("site", "STRING", path.stem)])
client.query("DELETE FROM {table} WHERE {site} = @site", job_config=site).result()"""
DEPOTS = ("North", "South", "East", "West")


class FixLoader(BigQueryTask):
    version = 2
    apps = ("bigquery", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.depot, self.other_depot = self.random.sample(DEPOTS, 2)
        self.site = self.random.choice(("depot", "warehouse", "store", "branch"))
        self.table = (
            f"{self.random.choice(('logistics', 'supply'))}.{self.random.choice(('stock', 'counts', 'levels'))}"
        )
        self.script, self.delete = (each.format(site=self.site, table=self.table) for each in (SCRIPT, DELETE))

    def count(self, company: Company, depot: str, when: str) -> list[dict[str, Any]]:
        draw = company.random(f"{depot} {when}")
        return [
            {self.site: depot, "sku": each.sku, "units": draw.randrange(90)}
            for each in draw.sample(company.products, 25)
        ]

    def stock(self, company: Company, recounted: str = "") -> Records:
        return [row for depot in DEPOTS for row in self.count(company, depot, "now" if depot == recounted else "then")]

    def tables(self, company: Company) -> dict[str, Records]:
        return {self.table: self.stock(company)}

    def history(self, desktop: Desktop) -> None:
        desktop.write(FILE, dedented(self.script))
        desktop.write(f"~/counts/{self.depot}.jsonl", json_lines(self.count(self.company, self.depot, "now")))

    def request(self) -> str:
        return f"""
            {FILE} loads a {self.site}'s stock count into BigQuery's table {self.table}, but it leaves that
            {self.site}'s last count there too. Change it so that a new count wholly replaces its {self.site}'s rows,
            and no other {self.site}'s. A count's file is named after its {self.site}. Then load the count that is
            waiting in ~/counts.
        """

    def solution(self) -> Solution:
        return {
            "Look at the count": [command("See its first lines", "head -n 3 counts/*")],
            "Change the script": [
                windows.start_editor(),
                editor.open_file(FILE),
                editor.change(
                    f"After the client is made, delete the {self.site}'s rows.", CLIENT, CLIENT + self.delete
                ),
                editor.save(),
            ],
            "Load the count": [
                windows.to_terminal(),
                command("Run the script on the waiting file", "python load_stock.py counts/*.jsonl"),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return FILE, f"{item(self.table)}/rows"

    def checks(self) -> Iterable[Check]:
        yield has_rows("The table has the new count", self.table, self.stock(self.company, self.depot))
        count = f"counts/{self.other_depot}.jsonl"
        files = {f"~/{count}": json_lines(self.count(self.unseen, self.other_depot, "now"))}
        # It was not named, so it must not be loaded.
        files[f"~/counts/{self.depot}.jsonl"] = json_lines(self.count(self.unseen, self.depot, "now"))
        load = f"python load_stock.py {count} && {print_rows(self.table)} > rows.json"
        found = Rerun(load, [FILE], files, set_up=self.start_on_unseen).file("~/rows.json")
        yield Check(
            "The script is right on other data", found, compare_tables, self.stock(self.unseen, self.other_depot)
        )

    def load(self, desktop: Desktop, old: str, new: str) -> None:
        desktop.write(FILE, replaced(dedented(self.script), old, new))
        shell(desktop, "python load_stock.py counts/*.jsonl")

    @near_miss
    def truncates_the_table(self, desktop: Desktop) -> None:
        self.load(desktop, "WRITE_APPEND", "WRITE_TRUNCATE")

    @near_miss
    def always_deletes_this_depot(self, desktop: Desktop) -> None:
        self.load(desktop, CLIENT, CLIENT + replaced(self.delete, "path.stem", repr(self.depot)))

    @alternative
    def reads_the_depot_from_the_file(self, desktop: Desktop) -> None:
        depot = f"import json\ndepot = json.loads(path.read_text().splitlines()[0])['{self.site}']"
        delete = f"""client.query_and_wait(f"DELETE `shop.{self.table}` WHERE {self.site} = '{{depot}}'")"""
        self.load(desktop, CLIENT, f"{CLIENT}\n{depot}\n{delete}")
