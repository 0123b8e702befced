"""Faults in the Meltano project that copies the shop."""

import datetime
from collections.abc import Iterable

from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.incident._reruns import on_other_data
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Step
from spiderdesk.world import calendar, platform, warehouse
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import tables

SETTINGS = f"{platform.ELT}/meltano.yml"
SYNC = f"cd {platform.ELT} && meltano run nightly"
TABLES = [table.name for table in tables.INCREMENTAL]


def sync_again(table: Text, day: Text) -> list[Step]:
    """From the terminal: move one bookmark back, sync, and build what follows."""

    def moved() -> str:
        place = f'.completed.singer_state.bookmarks["public-{now(table)}"]'
        value = f'{{replication_key: "updated_at", replication_key_value: "{now(day)}T00:00:00+00:00"}}'
        return (
            f"f=$(echo {platform.ELT}/state/*/state.json); jq '{place} = {value}' $f > /tmp/state && cp /tmp/state $f"
        )

    def before() -> str:
        return str(datetime.date.fromisoformat(now(day)) - datetime.timedelta(7))

    return [
        steps.run("Move that table's bookmark back to before the first wrong row", moved),
        steps.run("Run the sync", f"({SYNC}) 2>&1 | tail -n 3", printed("that it has ended", r"(Run completed)")),
        steps.dbt(
            "Build what follows from that table, for every day that is wrong",
            lambda: f"source:shop.{now(table)}+",
            before,
        ),
    ]


class SyncFault(Fault):
    category, apps = "ingestion", ("meltano",)
    table: str

    def draw(self) -> None:
        self.since = self.recent_day(24, 14)

    def spoiled_week(self) -> tuple[datetime.date, datetime.date]:
        return calendar.week_of(self.since + datetime.timedelta(6))

    def spoil(self, estate: Estate, since: datetime.date) -> None:
        """Leave the raw table as the faulty sync would have, from that day on."""
        raise NotImplementedError

    def build(self, estate: Estate) -> None:
        estate.rebuild(f"raw_shop.{self.table}", since=self.since - datetime.timedelta(1))

    def spoils(self) -> Iterable[str]:
        return [f"raw_shop.{self.table}"]

    def checks(self) -> Iterable[Check]:
        """The other tables lack their last day, so that they must be copied too."""
        since = calendar.LAST_DAY - datetime.timedelta(3)

        def prepare(estate: Estate) -> None:
            self.spoil(estate, since)
            estate.sql(
                "".join(f"DELETE FROM raw_shop.{name} WHERE updated_at >= '{calendar.LAST_DAY}';" for name in TABLES)
            )
            estate.sql("TRUNCATE raw_shop.products, raw_shop.promotions, raw_shop.stores")
            estate.write(platform.BOOKMARKS, platform.bookmarks(**dict.fromkeys(TABLES, f"{since} 00:00:00")))

        yield on_other_data(SYNC, [f"raw_shop.{table.name}" for table in tables.SHOP], prepare)

    def copy_by_hand(self, estate: Estate) -> None:
        """The rows as a right sync leaves them, in a fraction of its time."""
        changed = f"updated_at >= '{self.since}'"
        estate.run(f"""
            psql -qc "DELETE FROM raw_shop.{self.table} WHERE {changed} OR created_at >= '{self.since}'"
            psql {warehouse.SHOP} -c "COPY (SELECT * FROM {self.table} WHERE {changed}) TO STDOUT" |
                psql -qc "COPY raw_shop.{self.table} FROM STDIN"
        """)
        self.build(estate)
