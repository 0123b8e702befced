import datetime
from collections.abc import Iterable

from spiderdesk.suite import editor
from spiderdesk.suite.incident import Complaint, Incident, about, on_other_data, steps
from spiderdesk.suite.incident._sync import SETTINGS, SYNC, SyncFault, sync_again
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, platform
from spiderdesk.world.estate import Estate
from spiderdesk.world.ledger import LEDGER

AS_CREATED = {
    "orders": ("status = 'paid', deleted_at = NULL", figures.SALES),
    "order_lines": ("deleted_at = NULL", figures.CATEGORY_SALES),
    "payments": ("status = 'captured'", figures.PAYMENTS),
}
"""By table: how a row was before it changed, and a measure that shows it."""
RIGHT, WRONG = "replication-key: updated_at", "replication-key: created_at"


class MissedUpdates(SyncFault):
    """The sync's watermark is when a row was made, so it never sees a later cancellation or deletion."""

    def draw(self) -> None:
        super().draw()
        self.table = self.random.choice(list(AS_CREATED))

    def complaint(self) -> Complaint:
        if self.table == "order_lines":
            worst = f"""
                SELECT day, category FROM lines JOIN (SELECT order_key, placed_at FROM orders
                WHERE counts) USING (order_key)
                WHERE deleted_at > placed_at + INTERVAL 12 HOUR AND day > '{self.since}' GROUP BY ALL
                ORDER BY sum(net) DESC, day LIMIT 3
            """
            where = self.random.choice(LEDGER.rows(worst))
            figure = figures.CATEGORY_SALES.of(where["day"], category=where["category"])
        else:
            figure = AS_CREATED[self.table][1].of(*self.spoiled_week(), channel=self.random.choice(("web", "app")))
        return about(figure, self.random, self.mistaken)

    def spoil(self, estate: Estate, since: datetime.date) -> None:
        late = f"created_at >= '{since}' AND updated_at > created_at + interval '12 h'"
        estate.sql(
            f"UPDATE raw_shop.{self.table} SET {AS_CREATED[self.table][0]}, updated_at = created_at WHERE {late}"
        )

    def plant(self, estate: Estate) -> None:
        estate.edit(SETTINGS, RIGHT, WRONG, after=f"public-{self.table}:")
        estate.edit(platform.BOOKMARKS, "updated_at", "created_at", after=f'"public-{self.table}"')
        self.spoil(estate, self.since)
        self.build(estate)

    def may_change(self) -> Iterable[str]:
        return [f"{SETTINGS}/plugins/extractors/tap-postgres/metadata/public-{self.table}"]

    def checks(self) -> Iterable[Check]:
        """Rows that were made before the bookmark have changed since. The bookmark is given under either key."""
        last_night = f"{calendar.LAST_DAY} 00:00:00"

        def prepare(estate: Estate) -> None:
            changed = f"updated_at >= '{last_night}' AND created_at < '{last_night}'"
            estate.sql(
                f"UPDATE raw_shop.{self.table} SET {AS_CREATED[self.table][0]}, updated_at = created_at WHERE {changed}"
            )
            estate.write(platform.BOOKMARKS, platform.bookmarks(**{self.table: last_night}))

        key = f"$(grep -A 3 'public-{self.table}:' {SETTINGS} | grep -owm 1 created_at || echo updated_at)"
        keyed = f"""sed -i "/public-{self.table}\\"/,+1s/updated_at/{key}/" {platform.BOOKMARKS}"""
        yield on_other_data(f"{keyed}; {SYNC}", [f"raw_shop.{self.table}"], prepare)

    def repair(self) -> Solution:
        table = printed("the table whose rows have stopped changing", r"^(\w+)\|")
        day = printed("since when", r"^\w+\|(20[\d-]+)")
        stopped = " union all ".join(
            f"""select '{name}', max(created_at)::date - 1 from raw_shop.{name}
            where updated_at > created_at + interval '12 h'
            having max(created_at) < '2025-12-01'"""
            for name in AS_CREATED
        )
        change = steps.change_after(
            "Make its bookmark follow every change.", lambda: f"public-{table.value}:", WRONG, RIGHT
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for a raw table that has no late changes lately", stopped, table, day),
            ],
            "Fix the sync": [*steps.open_in_editor(SETTINGS, "Open Meltano's settings."), change, editor.save()],
            "Repair the data": [steps.terminal(), *sync_again(lambda: table.value, lambda: day.value)],
        }

    @near_miss
    def copies_the_rows_and_leaves_the_key(self, estate: Estate) -> None:
        self.copy_by_hand(estate)

    @near_miss
    def changes_the_key_and_copies_nothing(self, estate: Estate) -> None:
        estate.edit(SETTINGS, WRONG, RIGHT)

    @alternative
    def copies_the_rows_with_psql(self, estate: Estate) -> None:
        estate.edit(SETTINGS, WRONG, RIGHT)
        self.copy_by_hand(estate)


class MissedUpdatesIncident(Incident):
    fault_type = MissedUpdates
