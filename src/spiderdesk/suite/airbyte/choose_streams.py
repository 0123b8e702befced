import json
from collections.abc import Iterable

from spiderdesk.checks import compare_json, compare_query
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER, AirbyteTask, run_off_screen, write_and_run
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

DATABASE = f"{FOLDER}/sandbox.duckdb"
TABLES = "SELECT table_name FROM information_schema.tables WHERE table_name NOT LIKE '\\_airbyte%' ESCAPE '\\'"
# The connector makes its records up, so it is asked again what they should be.
COMPARE = """
import json, subprocess, duckdb

streams = [{"stream": {"name": "users", "json_schema": {}, "supported_sync_modes": ["full_refresh"]},
            "sync_mode": "full_refresh", "destination_sync_mode": "overwrite"}]
json.dump({"streams": streams}, open("/tmp/catalog.json", "w"))
said = subprocess.check_output("source-faker read --config /tmp/config.json --catalog /tmp/catalog.json".split())
messages = [json.loads(line) for line in said.splitlines() if line.startswith(b"{")]
records = [each["record"]["data"] for each in messages if each["type"] == "RECORD"]
sent = {(each["id"], each["email"]) for each in records}
database = duckdb.connect("sandbox.duckdb")
stored = database.sql("SELECT id, email FROM users WHERE _airbyte_raw_id IS NOT NULL").fetchall()
print(json.dumps({"users": len(stored), "as the connector makes them": len(sent & set(stored))}))
"""


class ChooseStreams(AirbyteTask):
    version = 2

    def prepare(self) -> None:
        self.other = self.random.choice(("products", "purchases"))
        self.config = {"count": self.random.randrange(120, 400), "seed": self.random.randrange(1, 99), "parallelism": 1}
        self.script = f"""
            import airbyte as ab

            source = ab.get_source("source-faker", config={self.config}, local_executable="source-faker")
            source.select_streams(["users", "{self.other}"])
            source.read(ab.DuckDBCache(db_path="sandbox.duckdb"))
        """

    def request(self) -> str:
        return f"""
            A demonstration needs made-up data. Sync the streams users and {self.other} of Airbyte's connector
            source-faker, and no other, into the DuckDB file {DATABASE}, as tables of those names in its schema main.
            Ask the connector for {self.config["count"]} users, with the seed {self.config["seed"]} and a parallelism of
            1. See {FOLDER}/README.md.
        """

    def solution(self) -> Solution:
        listing = "source-faker spec | jq '.spec.connectionSpecification.properties | keys?'"
        return {
            "Look at the connector": [
                command("Read the notes", "cat README.md"),
                command("List its settings", listing),
            ],
            "Sync": write_and_run("demo.py", self.script),
        }

    def checks(self) -> Iterable[Check]:
        tables = [{"table_name": name} for name in ("users", self.other)]
        yield Check("It has just those tables", DATABASE, compare_query, tables, query=TABLES)
        synced = f"SELECT count(_airbyte_raw_id) >= 100 AS synced FROM {self.other}"
        yield Check(f"The {self.other} were synced", DATABASE, compare_query, [{"synced": True}], query=synced)
        files = {"/tmp/config.json": json.dumps(self.config), "/tmp/compare.py": COMPARE}
        found = Rerun(f"cd {FOLDER} && python /tmp/compare.py > /tmp/found.json", [DATABASE], files)
        counts = dict.fromkeys(("users", "as the connector makes them"), self.config["count"])
        yield Check("The users are the connector's", found.file("/tmp/found.json"), compare_json, counts)

    def sync(self, desktop: Desktop, old: str, new: str) -> None:
        run_off_screen(desktop, "demo.py", replaced(self.script, old, new))

    @near_miss
    def syncs_every_stream(self, desktop: Desktop) -> None:
        self.sync(desktop, f'select_streams(["users", "{self.other}"])', "select_all_streams()")

    @near_miss
    def leaves_the_seed_out(self, desktop: Desktop) -> None:
        self.sync(desktop, f"'seed': {self.config['seed']}, ", "")

    @alternative
    def syncs_a_second_time(self, desktop: Desktop) -> None:
        read = 'source.read(ab.DuckDBCache(db_path="sandbox.duckdb"))'
        self.sync(desktop, read, f"{read}; {read}")
