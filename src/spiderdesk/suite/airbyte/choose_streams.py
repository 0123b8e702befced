import json
from collections.abc import Iterable

from spiderdesk.checks import compare_json, compare_query
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER, TABLES, AirbyteTask, run_off_screen, write_and_run
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

DATABASE = f"{FOLDER}/sandbox.duckdb"
# The connector makes its records up, so it is asked again what they should be.
COMPARE = """
import json, subprocess, sys, duckdb
from collections import Counter

names = sys.argv[1:]
streams = [{"stream": {"name": name, "json_schema": {}, "supported_sync_modes": ["full_refresh"]},
            "sync_mode": "full_refresh", "destination_sync_mode": "overwrite"} for name in names]
json.dump({"streams": streams}, open("/tmp/catalog.json", "w"))
said = subprocess.check_output("source-faker read --config /tmp/config.json --catalog /tmp/catalog.json".split())
messages = [json.loads(line) for line in said.splitlines() if line.startswith(b"{")]
database, found = duckdb.connect("sandbox.duckdb"), {}
for name in names:
    records = [each["record"]["data"] for each in messages if each.get("record", {}).get("stream") == name]
    mark = {"users": "email", "products": "model", "purchases": "user_id"}[name]
    sent = Counter((each["id"], each[mark]) for each in records)
    stored = Counter(database.sql(f"SELECT id, {mark} FROM {name} WHERE _airbyte_raw_id IS NOT NULL").fetchall())
    lacking = sorted(records[0].keys() - database.table(name).columns)
    found[name] = {"rows missing": (sent - stored).total(), "other rows": (stored - sent).total(), "lacks": lacking}
found["users"]["count"] = database.table("users").shape[0]
print(json.dumps(found))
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
        purpose = (
            "Write a script that gets the source with that config, selects the streams, and reads into a DuckDBCache"
        )
        listing = "source-faker spec | jq '.spec.connectionSpecification.properties | keys?'"
        return {
            "Look at the connector": [
                command("Read README.md", "cat README.md"),
                command("List the settings in the spec that source-faker prints", listing),
            ],
            "Sync": write_and_run("demo.py", purpose, self.script),
        }

    def may_change(self) -> Iterable[str]:
        return [DATABASE]

    def scratch(self) -> Iterable[str]:
        return [f"{DATABASE}/_airbyte*"]

    def checks(self) -> Iterable[Check]:
        tables = [{"table_name": name} for name in ("users", self.other)]
        yield Check("It has just those tables", DATABASE, compare_query, tables, query=TABLES)
        files = {"/tmp/config.json": json.dumps(self.config), "/tmp/compare.py": COMPARE}
        found = Rerun(f"cd {FOLDER} && python /tmp/compare.py users {self.other} > /tmp/found.json", [DATABASE], files)
        alike = {"rows missing": 0, "other rows": 0, "lacks": []}
        same = {"users": alike | {"count": self.config["count"]}, self.other: alike}
        yield Check("The rows are the connector's", found.file("/tmp/found.json"), compare_json, same)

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
