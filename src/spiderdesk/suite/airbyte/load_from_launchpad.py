from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.apps.dagster import instance
from spiderdesk.company import REGIONS, Company, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import windows
from spiderdesk.suite.airbyte._project import WAREHOUSE
from spiderdesk.suite.dagster import DagsterTask, recorded
from spiderdesk.suite.postgres import includes
from spiderdesk.suite.terminal import command, write_all
from spiderdesk.tasks import Check, Solution, alternative, near_miss

JOB, INBOX = "load_file", "/home/user/inbox"
ASSETS = f'''
    import json
    import subprocess

    import dagster as dg
    from pydantic import Field


    class Source(dg.Config):
        path: str = Field(description="The whole path of a CSV file.")
        table: str = Field(description="Its name in the warehouse's schema raw. A table of that name is replaced.")
        reader_options: dict = Field({{}}, description="Airbyte's source-file gives these to pandas.read_csv.")


    @dg.asset(group_name="ingestion")
    def raw_file(config: Source) -> None:
        settings = {{"dataset_name": config.table, "format": "csv", "url": config.path}}
        settings |= {{"provider": {{"storage": "local"}}, "reader_options": json.dumps(config.reader_options)}}
        subprocess.run(["/opt/airbyte/bin/python", "connector/sync.py", json.dumps(settings)], check=True)


    {JOB} = dg.define_asset_job("{JOB}", selection=[raw_file])
'''
SYNC = f"""
    import json
    import sys

    import airbyte as ab
    from airbyte.caches import PostgresCache

    source = ab.get_source("source-file", config=json.loads(sys.argv[1]), local_executable="source-file", streams="*")
    source.read({WAREHOUSE}, write_strategy="replace", force_full_refresh=True)
"""


class LoadFromLaunchpad(DagsterTask):
    version = 2
    category, apps, page = "ingestion", ("dagster", "airbyte", "postgres", "terminal"), "jobs"

    def prepare(self) -> None:
        self.region, self.marker = self.random.choice(REGIONS), self.random.choice(("missing", "uncounted", "tbc"))
        self.table, self.delimiter = f"{self.region.lower()}_stock", self.random.choice(";|")
        skipped = self.random.sample(self.company.products, 6)
        self.rows = [
            {"sku": each.sku, "units": None if each in skipped else each.in_stock} for each in self.company.products
        ]
        written = [row | {"units": self.marker} if row["units"] is None else row for row in self.rows]
        title = f"Stock count\nSite: {self.region}\n".encode()
        self.file = {f"{self.table}.txt": title + csv_file(written, self.delimiter)}
        self.options = {"sep": self.delimiter, "skiprows": 2, "na_values": [self.marker]}

    def feeds(self, company: Company) -> dict[str, Records]:
        return {}

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": ASSETS, "connector/sync.py": SYNC}

    def history(self, desktop: Desktop) -> None:
        write_all(desktop, INBOX, self.file)

    def request(self) -> str:
        return f"""
            Dagster's job {JOB} runs Airbyte's file connector. Use it to load the stock count in ~/inbox into the table
            raw.{self.table}, with the columns sku and units. Units are numbers, and NULL where the file says
            {self.marker}. Let the run finish. Use its configuration, and change neither the code nor the file.
        """

    def config(self, **changes: object) -> dict[str, object]:
        source = {"path": f"{INBOX}/{self.table}.txt", "table": self.table, "reader_options": self.options | changes}
        return {"ops": {"raw_file": {"config": source}}}

    def solution(self) -> Solution:
        purpose = "set the path, the table, and reader_options for the separator, the title lines and the marker"
        return {
            "Look at the file": [
                windows.start_terminal(),
                command("With head, see how the file in ~/inbox is written", "head -v inbox/*"),
            ],
            "Load it": [
                windows.to_browser(),
                ui.open_job(JOB),
                *ui.launch_with(self.config(), "reader_options", purpose),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"postgres/shop/raw.{self.table}"]

    def checks(self) -> Iterable[Check]:
        last = ".runs | map(select(.materialized != []))[-1:] | map(.config.ops.raw_file.config)"
        inbox = f'.path | endswith("inbox/{self.table}.txt")'
        marker = f'.reader_options | tojson | contains("{self.marker}")'
        loaded = f"{last} | map({{table, from_the_inbox: ({inbox}), knows_the_marker: ({marker})}})"
        run = {"table": self.table, "from_the_inbox": True, "knows_the_marker": True}
        yield recorded("A run loaded that file and table", loaded, [run])
        synced = "_airbyte_raw_id IS NOT NULL AND coalesce(units, 0) >= 0"
        yield includes("Its rows are right", f"raw.{self.table}", self.rows, synced)

    def launch(self, desktop: Desktop, **changes: object) -> None:
        postgres.await_server(desktop)
        instance.launch(desktop, JOB, self.config(**changes))

    @near_miss
    def keeps_the_marker_as_text(self, desktop: Desktop) -> None:
        self.launch(desktop, na_values=[])

    @near_miss
    def takes_the_first_row_for_the_header(self, desktop: Desktop) -> None:
        self.launch(desktop, skiprows=3, names=["sku", "units"], header=0)

    @alternative
    def names_the_columns_itself(self, desktop: Desktop) -> None:
        self.launch(desktop, skiprows=3, names=["sku", "units"])
