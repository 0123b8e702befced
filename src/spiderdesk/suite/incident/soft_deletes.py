import datetime
from collections.abc import Iterable

from spiderdesk.suite import editor
from spiderdesk.suite.incident import Complaint, Fault, Incident, about, rebuilt, steps
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, models
from spiderdesk.world.estate import Estate
from spiderdesk.world.ledger import LEDGER

FILTER = "where deleted_at is null\n"
SHOWS_IN = {
    "orders": ("orders WHERE status = 'paid' AND NOT is_test", "net", figures.SALES),
    "order_lines": (
        "lines JOIN (SELECT order_key FROM orders WHERE counts) USING (order_key) WHERE true",
        "net",
        figures.CATEGORY_SALES,
    ),
    "refunds": ("refunds WHERE true", "amount", figures.REFUNDS),
}
"""By the shop's table: the ledger's rows, their value, and the measure that they would swell."""


class SoftDeletes(Fault):
    """A staging model has lost its filter, so what the shop has deleted has been counted for some weeks."""

    category, apps = "transformation", ("dbt",)

    def draw(self) -> None:
        self.table = self.random.choice(list(SHOWS_IN))
        self.model = models.healthy().nodes[f"stg_shop__{self.table}"]
        self.since = self.recent_day(26, 14)

    def complaint(self) -> Complaint:
        rows, value, measure = SHOWS_IN[self.table]
        worst = f"""
            SELECT day, channel FROM {rows} AND deleted_at IS NOT NULL AND day BETWEEN '{self.since}' AND '2025-12-05'
            GROUP BY ALL ORDER BY sum({value}) DESC, day, channel LIMIT 4
        """
        where = self.random.choice(LEDGER.rows(worst))
        return about(measure.of(where["day"], channel=where["channel"]), self.random, self.mistaken)

    def plant(self, estate: Estate) -> None:
        estate.edit(self.model.file, FILTER, "")
        estate.rebuild(self.model.name, since=self.since)

    def spoils(self) -> Iterable[str]:
        return [self.model.name]

    def may_change(self) -> Iterable[str]:
        return [self.model.file]

    def checks(self) -> Iterable[Check]:
        yield rebuilt("revenue_daily", since=self.since - datetime.timedelta(20))

    def repair(self) -> Solution:
        table = printed("the table whose deleted rows get through", r"^(\w+)\|[1-9]")
        leaks = " union all ".join(
            f"select '{name}', count(*) from staging.stg_shop__{name} "
            f"join raw_shop.{name} using ({key}) where deleted_at is not null"
            for name, key in (("orders", "order_id"), ("order_lines", "line_id"), ("refunds", "refund_id"))
        )
        first = str(calendar.month_of(calendar.TODAY - datetime.timedelta(30))[0])
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("Compare the shop's raw tables with their staging models", leaks, table),
            ],
            "Fix the model": [
                *steps.open_in_editor(
                    lambda: f"{models.PROJECT}/models/staging/shop/stg_shop__{table.value}.sql",
                    "Open the model that lets too much through.",
                ),
                editor.append_text("Leave out the rows that should not count", FILTER),
                editor.save(),
            ],
            "Repair the data": [
                steps.terminal(),
                steps.dbt(
                    "Build it and all that follows, from before the first wrong day",
                    lambda: f"stg_shop__{table.value}+",
                    first,
                ),
            ],
        }

    def fix(self, estate: Estate, condition: str, since: datetime.date) -> None:
        estate.write(self.model.file, estate.text(self.model.file) + condition)
        estate.rebuild(self.model.name, since=since)

    @near_miss
    def deletes_the_raw_rows(self, estate: Estate) -> None:
        estate.sql(f"DELETE FROM raw_shop.{self.table} WHERE deleted_at IS NOT NULL")
        estate.rebuild(f"raw_shop.{self.table}", since=self.since)

    @near_miss
    def builds_only_the_last_week_again(self, estate: Estate) -> None:
        self.fix(estate, FILTER, calendar.LAST_DAY - datetime.timedelta(7))

    @alternative
    def writes_the_filter_otherwise(self, estate: Estate) -> None:
        self.fix(estate, "-- The shop keeps what it deletes.\nWHERE NOT (deleted_at IS NOT NULL)\n", self.since)


class SoftDeletesIncident(Incident):
    fault_type = SoftDeletes
