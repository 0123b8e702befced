import datetime
from collections.abc import Iterable

from spiderdesk.suite import editor
from spiderdesk.suite.incident import Complaint, Incident, about, steps
from spiderdesk.suite.incident._sync import SETTINGS, SYNC, SyncFault, sync_again
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Solution, alternative, near_miss
from spiderdesk.world import calendar, figures
from spiderdesk.world.estate import Estate

COLUMNS = (
    ("orders", "shipping", figures.SHIPPING),
    ("orders", "promo_code", figures.DISCOUNTS),
    ("order_lines", "tax", figures.SALES_TAX),
    ("payments", "fee", figures.FEES),
    ("refunds", "amount", figures.REVENUE),
)
LAST = "        - public-suppliers.*\n"


class DeselectedColumn(SyncFault):
    """A column has been left out of the sync's selection, so it has been empty in every row since."""

    def draw(self) -> None:
        super().draw()
        self.table, self.column, self.measure = self.random.choice(COLUMNS)
        self.rule = f'        - "!public-{self.table}.{self.column}"\n'

    def complaint(self) -> Complaint:
        first = self.since - datetime.timedelta(self.random.randint(0, 20))
        return about(self.measure.of(first, calendar.LAST_DAY - datetime.timedelta(1)), self.random, self.mistaken)

    def spoil(self, estate: Estate, since: datetime.date) -> None:
        estate.sql(f"UPDATE raw_shop.{self.table} SET {self.column} = NULL WHERE created_at >= '{since} 07:00'")

    def plant(self, estate: Estate) -> None:
        estate.edit(SETTINGS, LAST, LAST + self.rule)
        self.spoil(estate, self.since)
        self.build(estate)

    def may_change(self) -> Iterable[str]:
        return [f"{SETTINGS}/plugins/extractors/tap-postgres/select"]

    def repair(self) -> Solution:
        table, column = (
            printed(what, pattern)
            for what, pattern in (("the table", r"^(\w+)\|\w+\|"), ("its column", r"^\w+\|(\w+)\|"))
        )
        day = printed("its last day with a value", r"\|(20[\d-]+)$")
        emptied = " union all ".join(
            f"""select '{name}', '{field}', max(created_at)::date - 1 from raw_shop.{name} where {field} is not null
            having max(created_at) < '2025-11-28'"""
            for name, field, _ in COLUMNS
        )
        change = steps.change(
            "Take out the rule that leaves it out.", lambda: f'- "!public-{table.value}.{column.value}"', ""
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for a raw column that has gone empty", emptied, table, column, day),
            ],
            "Fix the sync": [*steps.open_in_editor(SETTINGS, "Open Meltano's settings."), change, editor.save()],
            "Repair the data": [steps.terminal(), *sync_again(lambda: table.value, lambda: day.value)],
        }

    @near_miss
    def fills_the_column_and_leaves_the_rule(self, estate: Estate) -> None:
        self.copy_by_hand(estate)

    @near_miss
    def syncs_from_the_old_bookmark(self, estate: Estate) -> None:
        estate.edit(SETTINGS, self.rule, "")
        estate.run(SYNC)
        self.build(estate)

    @alternative
    def selects_the_column_by_name(self, estate: Estate) -> None:
        estate.edit(SETTINGS, self.rule, self.rule.replace("!", ""))
        self.copy_by_hand(estate)


class DeselectedColumnIncident(Incident):
    fault_type = DeselectedColumn
