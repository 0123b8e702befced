from collections.abc import Iterable

from spiderdesk.checks import compare_text
from spiderdesk.company import Company
from spiderdesk.company.files import Records, as_dicts
from spiderdesk.desktop import Desktop
from spiderdesk.suite import meltano
from spiderdesk.suite.meltano._project import FOLDER, PLUGINS, PROJECT, RUN, SYNCED, MeltanoTask, settings
from spiderdesk.suite.postgres import includes, psql
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

COLUMNS = """
    SELECT relname || '.' || attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relnamespace = 'raw'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
        AND attname !~ '^_sdc'
"""
SELECT = "meltano select tap-postgres"


class SelectStreams(MeltanoTask):
    version = 2

    def prepare(self) -> None:
        self.table, tables = self.random.choice(("orders", "refunds")), self.source(self.company)
        rows = {table: as_dicts(tables[table]) for table in (self.table, "customers")}
        self.left_out = {table: self.random.choice(list(rows[table][0])[1:]) for table in rows}
        self.wanted = {
            table: [{key: value for key, value in row.items() if key != column} for row in rows[table]]
            for table, column in self.left_out.items()
        }
        self.commands = [f"{SELECT} public-{table} '*'" for table in self.wanted]
        self.commands.append("; ".join(f"{SELECT} --exclude public-{each} {self.left_out[each]}" for each in rows))

    def source(self, company: Company) -> dict[str, Records]:
        """Later, the webshop has more tables, whose names a loose pattern would match."""
        tables = super().source(company)
        if company is self.unseen:
            tables |= {form.format(name): tables[name] for name in tables for form in ("{}_archive", "old_{}")}
            tables["products"] = company.products
        return tables

    def elt_files(self) -> dict[str, str]:
        return super().elt_files() | {"meltano.yml": settings()}

    def request(self) -> str:
        return f"""
            The Meltano project {PROJECT} has never been run. Make it copy the webshop's tables {self.table} and
            customers with all their columns, except {self.table}.{self.left_out[self.table]} and
            customers.{self.left_out["customers"]}. Nothing else may reach the warehouse, even when the webshop gains
            tables. Then run it, from tap-postgres to target-postgres.
        """

    def solution(self) -> Solution:
        purposes = (
            f"Select every column of the stream of {self.table}",
            "Do the same for the customers",
            "Exclude the two columns",
        )
        return {
            "Choose the streams": [
                command(
                    "With meltano select, list all the streams and columns of tap-postgres", f"{SELECT} --list --all"
                ),
                *map(command, purposes, self.commands),
            ],
            "Sync": [meltano.sync()],
        }

    def may_change(self) -> Iterable[str]:
        return [*PLUGINS, *(f"postgres/shop/raw.{table}" for table in self.wanted)]

    def may_not_add(self) -> Iterable[str]:
        return ["postgres"]

    def checks(self) -> Iterable[Check]:
        for table, rows in self.wanted.items():
            yield includes(f"The {table} were synced", f"raw.{table}", rows, SYNCED)
        names = "\n".join(f"{table}.{column}" for table, rows in self.wanted.items() for column in rows[0])
        yield Check("Nothing else arrived", psql(COLUMNS, name="columns.txt"), compare_text, names, ordered=False)
        again = f'cd {PROJECT} && {RUN} && psql -XAtc "{COLUMNS}" > /tmp/columns.txt'
        later = Rerun(again, [FOLDER], set_up=self.start_on_unseen).file("/tmp/columns.txt")
        yield Check("The same arrives once there are new tables", later, compare_text, names, ordered=False)

    def select(self, desktop: Desktop, *commands: str) -> None:
        shell(desktop, "\n".join([f"cd {PROJECT}", *commands]))

    @near_miss
    def drops_the_columns_after_the_sync(self, desktop: Desktop) -> None:
        drops = (f"psql -c 'ALTER TABLE raw.{table} DROP {column}'" for table, column in self.left_out.items())
        self.select(desktop, *self.commands[:2], RUN, *drops)

    @near_miss
    def selects_all_but_what_is_unwanted_today(self, desktop: Desktop) -> None:
        other = "refunds" if self.table == "orders" else "orders"
        self.select(desktop, f"{SELECT} --all", f"{SELECT} --exclude public-{other} '*'", self.commands[2], RUN)

    @alternative
    def lists_each_column_in_the_file(self, desktop: Desktop) -> None:
        patterns = [f"public-{table}.{column}" for table, rows in self.wanted.items() for column in rows[0]]
        desktop.write(f"{PROJECT}/meltano.yml", settings(f"select: {patterns}"))
        self.select(desktop, RUN)
