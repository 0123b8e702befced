import datetime
from collections.abc import Iterable

from spiderdesk.suite.incident import Complaint, Incident, about, steps
from spiderdesk.suite.incident._sync import SETTINGS, SyncFault, sync_again
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Solution, alternative, near_miss
from spiderdesk.world import figures
from spiderdesk.world.estate import Estate
from spiderdesk.world.ledger import constants

FILTERS = (
    ("orders", "channel", ("app", "phone", "marketplace"), figures.CATEGORY_SALES),
    ("customers", "region", constants.REGIONS, figures.NEW_CUSTOMERS),
    ("payments", "method", ("wallet",), figures.PAYMENTS),
    ("refunds", "reason", ("damaged", "wrong_size", "changed_mind"), figures.REFUNDS),
)
SCHEMAS = "        filter_schemas: [public]\n"


class FilteredStream(SyncFault):
    """A stream map that someone tried out is still in the sync, and drops some of one table's rows on their way."""

    def draw(self) -> None:
        super().draw()
        self.table, self.column, values, self.measure = self.random.choice(FILTERS)
        self.value = self.random.choice(values)
        self.condition = f"{self.column} != '{self.value}'"
        self.map = f"        stream_maps:\n          public-{self.table}:\n            __filter__: {self.condition}\n"

    def complaint(self) -> Complaint:
        return about(self.measure.of(*self.spoiled_week()), self.random, self.mistaken)

    def spoil(self, estate: Estate, since: datetime.date) -> None:
        estate.sql(
            f"DELETE FROM raw_shop.{self.table} WHERE {self.column} = '{self.value}' AND created_at >= '{since} 07:00'"
        )

    def plant(self, estate: Estate) -> None:
        estate.edit(SETTINGS, SCHEMAS, SCHEMAS + self.map)
        self.spoil(estate, self.since)
        self.build(estate)

    def may_change(self) -> Iterable[str]:
        return [f"{SETTINGS}/plugins/extractors/tap-postgres/config/stream_maps"]

    def repair(self) -> Solution:
        table, day = printed("the table that lacks some rows", r"^(\w+)\|"), printed("since when", r"\|(20[\d-]+)$")
        stopped = " union all ".join(
            f"""select '{name}', {column}, max(created_at)::date - 1 from raw_shop.{name} group by 2
            having max(created_at) < '2025-11-28'"""
            for name, column, _, _ in FILTERS
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for a kind of row that has stopped coming", stopped, table, day),
                steps.run(
                    "Look for that table in Meltano's settings",
                    lambda: f"grep -n -B 1 -A 1 public-{table.value} {SETTINGS}",
                ),
            ],
            "Fix the sync": [steps.run("Take out what drops the rows", f"sed -i '/^ *stream_maps:/,+2d' {SETTINGS}")],
            "Repair the data": sync_again(lambda: table.value, lambda: day.value),
        }

    @near_miss
    def copies_the_rows_and_leaves_the_map(self, estate: Estate) -> None:
        self.copy_by_hand(estate)

    @near_miss
    def takes_the_map_out_and_copies_nothing(self, estate: Estate) -> None:
        estate.edit(SETTINGS, self.map, "")

    @alternative
    def makes_the_filter_keep_everything(self, estate: Estate) -> None:
        estate.edit(SETTINGS, self.condition, '"True"')
        self.copy_by_hand(estate)


class FilteredStreamIncident(Incident):
    fault_type = FilteredStream
