import datetime
import json
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.checks import Comparison, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.desktop.connection import guest_path
from spiderdesk.suite.incident import Complaint, Incident, about, steps
from spiderdesk.suite.incident._sync import SYNC, TABLES, SyncFault, sync_again
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, platform
from spiderdesk.world.estate import Estate

SHOWS_IN = {
    "customers": figures.NEW_CUSTOMERS,
    "orders": figures.REVENUE,
    "order_lines": figures.CATEGORY_SALES,
    "payments": figures.PAYMENTS,
    "refunds": figures.REVENUE,
}


@judged
def compare_bookmarks(path: Path, latest: str) -> Comparison:
    """None may be past the shop's last change. With none, the sync copies everything."""
    ahead = [f"{table} is at {value}" for table, value in read_json(path).items() if str(value or "")[:10] > latest]
    return Comparison(not ahead, f"expected no bookmark after {latest}, found that {', '.join(ahead) or 'none is'}")


class BookmarkAhead(SyncFault):
    """One table's bookmark lies in the future, so each night's sync succeeds and copies nothing of it."""

    def draw(self) -> None:
        self.table, self.since = self.random.choice(TABLES), self.recent_day(16, 10)

    def complaint(self) -> Complaint:
        figure = SHOWS_IN[self.table].of(self.since - datetime.timedelta(self.random.randint(0, 9)), calendar.LAST_DAY)
        return about(figure, self.random, self.mistaken)

    def spoil(self, estate: Estate, since: datetime.date) -> None:
        estate.sql(f"DELETE FROM raw_shop.{self.table} WHERE created_at >= '{since}'")

    def plant(self, estate: Estate) -> None:
        estate.write(
            platform.BOOKMARKS, platform.bookmarks(**{self.table: f"{self.since.replace(year=2026)} 00:00:00"})
        )
        self.spoil(estate, self.since)
        self.build(estate)

    def checks(self) -> Iterable[Check]:
        values = "[.[][].singer_state.bookmarks // {} | map_values(.replication_key_value)] | add // {}"
        listed = f"cat {guest_path(platform.ELT)}/state/*/state.json 2> /dev/null | jq -s '{values}'"
        name = "Tonight's sync will copy what is new"
        yield Check(name, Output(listed, "bookmarks.json"), compare_bookmarks, str(calendar.TODAY), goal=True)

    def repair(self) -> Solution:
        table, day = printed("the table that has stopped", r"^(\w+)\|"), printed("its last day", r"^\w+\|(20[\d-]+)")
        stopped = " union all ".join(
            f"select '{name}', max(created_at)::date from raw_shop.{name} having max(created_at) < '2025-12-06'"
            for name in TABLES
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for a raw table that has stopped", stopped, table, day),
                steps.run("Look at the sync's bookmarks", f"grep -E 'public|value' {platform.ELT}/state/*/state.json"),
            ],
            "Repair the data": sync_again(lambda: table.value, lambda: day.value),
        }

    @near_miss
    def copies_the_rows_and_leaves_the_bookmark(self, estate: Estate) -> None:
        self.copy_by_hand(estate)

    @near_miss
    def moves_the_bookmark_to_last_night(self, estate: Estate) -> None:
        estate.write(platform.BOOKMARKS, platform.bookmarks())

    @alternative
    def sets_the_state_through_meltano(self, estate: Estate) -> None:
        state = json.loads(platform.bookmarks(**{self.table: f"{self.since} 00:00:00"}))["completed"]
        estate.write("/tmp/state.json", json.dumps(state))
        estate.run(
            f"cd {platform.ELT}; meltano state set --force prod:tap-postgres-to-target-postgres "
            f"--input-file /tmp/state.json; {SYNC}"
        )
        self.build(estate)


class BookmarkAheadIncident(Incident):
    fault_type = BookmarkAhead
