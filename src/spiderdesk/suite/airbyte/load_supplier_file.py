from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_file_unchanged
from spiderdesk.company import Company, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER, SCRIPTS, WAREHOUSE, AirbyteTask, run_off_screen, write_and_run
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.postgres import includes, save_rows
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

FILE, SCRIPT, TABLE = "/home/user/inbox/costs.csv", "costs.py", "raw.costs"


class LoadSupplierFile(AirbyteTask):
    version = 2
    apps = ("airbyte", "postgres", "terminal", "editor")

    def prepare(self) -> None:
        self.delimiter = self.random.choice(";|")
        self.script = f"""
            import json

            import airbyte as ab
            from airbyte.caches import PostgresCache

            options = {{"sep": "{self.delimiter}", "decimal": ","}}
            config = {{"dataset_name": "costs", "format": "csv", "url": "{FILE}"}}
            config |= {{"provider": {{"storage": "local"}}, "reader_options": json.dumps(options)}}
            source = ab.get_source("source-file", config=config, local_executable="source-file", streams="*")
            source.read({WAREHOUSE}, write_strategy="replace", force_full_refresh=True)
        """

    def costs(self, company: Company) -> list[dict[str, object]]:
        return [{"sku": each.sku, "name": each.name, "cost": round(each.price * 0.55, 2)} for each in company.products]

    def file(self, company: Company) -> bytes:
        rows: Records = [row | {"cost": str(row["cost"]).replace(".", ",")} for row in self.costs(company)]
        return csv_file(rows, self.delimiter)

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(FILE, self.file(self.company))
        postgres.await_server(desktop)
        super().set_up(desktop)

    def request(self) -> str:
        return f"""
            A supplier overwrites {FILE} each week. Write {FOLDER}/{SCRIPT}, which uses Airbyte's connector source-file
            to replace the PostgreSQL table {TABLE} with that file's rows, and run it. The cost must arrive as a number.
            The database is shop, on 127.0.0.1, and the user analyst gets in with any password. Leave the file as it is.
            See {FOLDER}/README.md.
        """

    def solution(self) -> Solution:
        return {
            "Look at the file": [command("Read the notes", "cat README.md"), command("See its form", f"head {FILE}")],
            "Sync": write_and_run(SCRIPT, self.script),
        }

    def checks(self) -> Iterable[Check]:
        # The comparison fails for a column of text.
        synced = "_airbyte_raw_id IS NOT NULL AND cost > 0"
        yield includes("The connector loaded the costs", TABLE, self.costs(self.company), synced)
        other = self.costs(self.unseen)
        stale = f"psql -c 'INSERT INTO {TABLE} (sku) VALUES ($$stale$$)'"
        again = f"cd {FOLDER} && python {SCRIPT} && {stale} && python {SCRIPT} && {save_rows(TABLE, other)}"
        rerun = Rerun(again, [SCRIPTS], {FILE: self.file(self.unseen)}, set_up=postgres.start_server)
        yield includes("It replaces the rows with another week's", TABLE, other, rerun=rerun)
        yield Check("The file is as it was", FILE, compare_file_unchanged, self.file(self.company))

    def sync(self, desktop: Desktop, old: str, new: str) -> None:
        run_off_screen(desktop, SCRIPT, replaced(dedented(self.script), old, new))

    @near_miss
    def keeps_the_costs_as_text(self, desktop: Desktop) -> None:
        self.sync(desktop, ', "decimal": ","', "")

    @near_miss
    def appends_each_week(self, desktop: Desktop) -> None:
        self.sync(desktop, '"replace"', '"append"')

    @alternative
    def lets_the_library_choose_how_to_write(self, desktop: Desktop) -> None:
        self.sync(desktop, ', write_strategy="replace", force_full_refresh=True', "")
