from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.world import figures
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import LEDGER

SHOWS_IN = {
    "orders": (figures.SALES, "placed_at", "net", "counts"),
    "payments": (figures.PAYMENTS, "paid_at", "amount", "status = 'captured'"),
    "refunds": (figures.REFUNDS, "refunded_at", "amount", "counts"),
}
"""By table: the measure, and the ledger's time, value and condition."""


def place(table: str, time: str) -> Place:
    local = f"({time} at time zone 'UTC' at time zone 'America/Denver')::date"
    return Place(
        f"stg_shop__{table}",
        "{{ business_day('created_at') }} as day",
        "created_at::date as day",
        "{{ office_time('created_at') }}::date as day",
        f"select count(*) from staging.stg_shop__{table} where day <> {local}",
    )


class DaysInUtc(ModelFault):
    """A staging model takes its day from UTC, so each evening's business counts towards the next day."""

    probing = "With psql, compare each staging model's day with the head office's"
    fixing = "Take the day in the head office's time"
    strands_rows = True
    places = tuple(place(table, time) for table, (_, time, _, _) in SHOWS_IN.items())

    def figure(self) -> Figure:
        table = self.place.model.removeprefix("stg_shop__")
        measure, time, value, condition = SHOWS_IN[table]
        worst = f"""
            SELECT day, channel FROM (
                SELECT day, channel, {value} AS moved FROM {table} WHERE {condition} AND channel IN ('web', 'app')
                UNION ALL SELECT {time}::DATE, channel, -{value}
                FROM {table} WHERE {condition} AND channel IN ('web', 'app')
            ) WHERE day > '{self.since}' AND day < '2025-12-01' GROUP BY ALL ORDER BY abs(sum(moved)) DESC, day LIMIT 5
        """
        where = self.random.choice(LEDGER.rows(worst))
        return measure.of(where["day"], channel=where["channel"])


class DaysInUtcIncident(Incident):
    fault_type = DaysInUtc
