import json
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgres
from spiderdesk.company import Company, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER, SCRIPTS, WAREHOUSE, AirbyteTask, run_off_screen, write_and_run
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.postgres import includes, save_rows
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

NAMES = ("costs", "supplier_costs", "cost_list", "buying_prices", "quotes")


class LoadSupplierFile(AirbyteTask):
    version = 2
    apps = ("airbyte", "postgres", "terminal", "editor")

    def prepare(self) -> None:
        self.delimiter = self.random.choice(";|\t")
        name, self.titles = self.random.choice(NAMES), self.random.randint(0, 2)
        self.path, self.name, self.table = f"/home/user/inbox/{name}.csv", f"{name}.py", f"raw.{name}"
        self.script = f"""
            import json

            import airbyte as ab
            from airbyte.caches import PostgresCache

            options = {{"sep": {json.dumps(self.delimiter)}, "skiprows": {self.titles}, "decimal": ","}}
            config = {{"dataset_name": "{name}", "format": "csv", "url": "{self.path}"}}
            config |= {{"provider": {{"storage": "local"}}, "reader_options": json.dumps(options)}}
            source = ab.get_source("source-file", config=config, local_executable="source-file", streams="*")
            source.read({WAREHOUSE}, write_strategy="replace", force_full_refresh=True)
        """

    def costs(self, company: Company) -> list[dict[str, object]]:
        """The list is far longer in the other week, and some names have a comma that is no decimal mark."""
        more = [replace(company.products[0], sku=f"P-{number}") for number in range(1000, 2000)]
        products = company.products[:48] if company is self.company else [*company.products, *more]
        return [
            {"sku": each.sku, "name": each.name + ", large" * (number % 9 == 2), "cost": round(each.price * 0.55, 2)}
            for number, each in enumerate(products)
        ]

    def file(self, company: Company) -> bytes:
        rows: Records = [row | {"cost": str(row["cost"]).replace(".", ",")} for row in self.costs(company)]
        return b"".join([b"Weekly cost list\n", b"Prices exclude tax\n"][: self.titles]) + csv_file(
            rows, self.delimiter
        )

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(self.path, self.file(self.company))
        postgres.await_server(desktop)
        super().set_up(desktop)

    def request(self) -> str:
        return f"""
            A supplier overwrites {self.path} each week, always in the same layout. Write {FOLDER}/{self.name}, which
            uses Airbyte's connector source-file to replace the PostgreSQL table {self.table} with that file's rows, and
            run it. The cost must arrive as a number. The database is shop, on 127.0.0.1, and the user analyst gets in
            with any password. Leave the file as it is. See {FOLDER}/README.md.
        """

    def solution(self) -> Solution:
        purpose = (
            "Write a script that gets source-file with local storage, and reader_options that suit the file's layout "
            "and its decimals. It reads into a PostgresCache for the schema raw, replacing the table"
        )
        return {
            "Look at the file": [
                command("Read README.md", "cat README.md"),
                command("With head, see the file's layout", f"head {self.path}"),
            ],
            "Sync": write_and_run(self.name, purpose, self.script),
        }

    def may_change(self) -> Iterable[str]:
        return [f"{FOLDER}/{self.name}", f"postgres/shop/{self.table}"]

    def checks(self) -> Iterable[Check]:
        # The comparison fails for a column of text.
        synced = "_airbyte_raw_id IS NOT NULL AND cost > 0"
        yield includes("The connector loaded the costs", self.table, self.costs(self.company), synced)
        other = self.costs(self.unseen)
        stale = f"psql -c 'INSERT INTO {self.table} (sku) VALUES ($$stale$$)'"
        # It fails unless the connector loaded the table, and the costs are numbers.
        sync, loaded = f"python {self.name}", f"psql -c 'SELECT sum(cost), max(_airbyte_raw_id) FROM {self.table}'"
        again = f"cd {FOLDER} && {sync} && {stale} && {sync} && {loaded} && {save_rows(self.table, other)}"
        rerun = Rerun(again, [SCRIPTS], {self.path: self.file(self.unseen)}, set_up=postgres.start_server)
        yield includes("It replaces the rows with another week's", self.table, other, rerun=rerun)

    def sync(self, desktop: Desktop, old: str, new: str) -> None:
        run_off_screen(desktop, self.name, replaced(dedented(self.script), old, new))

    @near_miss
    def keeps_the_costs_as_text(self, desktop: Desktop) -> None:
        self.sync(desktop, ', "decimal": ","', "")

    @near_miss
    def appends_each_week(self, desktop: Desktop) -> None:
        self.sync(desktop, '"replace"', '"append"')

    @alternative
    def lets_the_library_choose_how_to_write(self, desktop: Desktop) -> None:
        self.sync(desktop, ', write_strategy="replace", force_full_refresh=True', "")
