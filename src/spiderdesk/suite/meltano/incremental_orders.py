import datetime
from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_query
from spiderdesk.company import Company
from spiderdesk.company.files import Records, as_dicts
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, meltano, windows
from spiderdesk.suite.meltano._project import (
    ORDERS_ALONE,
    PLUGINS,
    PROJECT,
    RUN,
    SOURCE,
    SYNCED,
    UNSELECTED,
    MeltanoTask,
    incremental,
    settings,
)
from spiderdesk.suite.postgres import includes
from spiderdesk.suite.terminal import command, printed, shell
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

CHANGES = ("touched", "modified", "last_edit", "changed", "updated", "revised", "amended", "saved")
BOOKMARK = """
    SELECT DISTINCT json_extract(completed_state, '$.singer_state.bookmarks."public-orders".replication_key') AS key
    FROM state WHERE key IS NOT NULL
"""


class IncrementalOrders(MeltanoTask):
    version = 2
    apps = ("meltano", "postgres", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.key = f"{self.random.choice(CHANGES)}_{self.random.choice(('at', 'time', 'ts'))}"

    def source(self, company: Company) -> dict[str, Records]:
        draw, rows = company.random("edits"), as_dicts(company.orders(300))
        for row in rows:
            row["entered_at"] = datetime.datetime.combine(row["date"], datetime.time(draw.randint(8, 19)))
            row[self.key] = row["entered_at"] + datetime.timedelta(hours=draw.choice((0, 30, 200)))
        return {"orders": rows, "customers": company.customers}

    def start_on_unseen(self, desktop: Desktop) -> None:
        super().start_on_unseen(desktop)
        postgres.run_sql(desktop, f"GRANT ALL ON orders TO {postgres.AGENT}", role=postgres.SUPERUSER, database=SOURCE)

    def request(self) -> str:
        return f"""
            The Meltano project {PROJECT} copies all of the webshop's orders on every run. Make each run copy just those
            that were entered or edited since the run before, so that an old order that is cancelled still reaches the
            warehouse, with all its columns. Then run it once, from tap-postgres to target-postgres.
        """

    def solution(self) -> Solution:
        key = printed("the last column", r"^ *(\w+) *\| timestamp")

        def lines() -> str:
            return "public-orders.*\n" + "\n".join(f"      {line}" for line in incremental(key.value).splitlines())

        sentence = "Under the tap, add metadata that makes public-orders INCREMENTAL, with that column as its key."
        return {
            "Find the key": [
                command(
                    "With psql, describe the table orders of the database webshop", f"psql {SOURCE} -c '\\d orders'"
                ),
                Step("Read which column says when an order last changed.", key),
            ],
            "Set it": [
                windows.start_editor(),
                meltano.open_settings(),
                editor.change(sentence, "public-orders.*", lines),
                editor.save(),
            ],
            "Sync": [windows.to_terminal(), meltano.sync()],
        }

    def may_change(self) -> Iterable[str]:
        return [*PLUGINS, "postgres/shop/raw.orders"]

    def may_not_add(self) -> Iterable[str]:
        return [UNSELECTED]

    def checks(self) -> Iterable[Check]:
        yield includes("The orders were synced", "raw.orders", self.source(self.company)["orders"], SYNCED)
        state = f"{PROJECT}/.meltano/meltano.db"
        yield Check("Meltano remembers where it got to", state, compare_query, [{"key": self.key}], query=BOOKMARK)
        # The mark on an order that nobody edited would be lost if that order were copied again.
        first, second, *rest = self.source(self.unseen)["orders"]
        later = datetime.datetime(2040, 1, 1)
        edited = first | {"status": "disputed", self.key: later}
        new = rest[-1] | {"order_id": rest[-1]["order_id"] + 1, "entered_at": later, self.key: later}
        changes = (
            f"UPDATE orders SET status = 'disputed', {self.key} = '{later}' WHERE order_id = {first['order_id']};"
            f"INSERT INTO orders VALUES {tuple(map(str, new.values()))}"
        )
        mark = f"UPDATE raw.orders SET status = 'marked' WHERE order_id = {second['order_id']}"
        rows = [edited, second | {"status": "marked"}, *rest, new]
        yield self.on_other_data(
            "raw.orders", rows, f'{RUN} && psql {SOURCE} -c "{changes}" && psql -c "{mark}" && {RUN}'
        )

    def sync_by(self, desktop: Desktop, key: str) -> None:
        desktop.write(f"{PROJECT}/meltano.yml", settings(ORDERS_ALONE, incremental(key)))
        shell(desktop, f"cd {PROJECT}; {RUN}")

    @near_miss
    def goes_by_the_time_of_entry(self, desktop: Desktop) -> None:
        self.sync_by(desktop, "entered_at")

    @near_miss
    def names_the_key_but_keeps_copying_everything(self, desktop: Desktop) -> None:
        self.sync_by(desktop, self.key)
        self.configure(desktop, {})

    @near_miss
    def copies_only_three_columns(self, desktop: Desktop) -> None:
        columns = [f"public-orders.{column}" for column in ("order_id", "status", self.key)]
        desktop.write(f"{PROJECT}/meltano.yml", settings(f"select: {columns}", incremental(self.key)))
        shell(desktop, f"cd {PROJECT}; {RUN}")

    @alternative
    def sets_it_from_the_command_line(self, desktop: Desktop) -> None:
        start = "meltano config set tap-postgres _metadata 'public-*'"
        script = f"{start} replication-method INCREMENTAL; {start} replication-key {self.key}; {RUN}"
        shell(desktop, f"cd {PROJECT}; {script}")
