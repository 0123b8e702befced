import datetime

from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.tasks import near_miss
from spiderdesk.world import figures
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure

CLOCKS_WENT_BACK = (datetime.date(2024, 11, 3), datetime.date(2025, 11, 2))


def place(model: str, facts: str, time: str) -> Place:
    hour = "day, hour_utc, {{ office_time('hour_utc') }} as office_hour"
    hours = f"select count(distinct date_trunc('hour', {time})) from core.{facts}"
    return Place(
        model,
        f"select {hour}",
        f"select distinct on (office_hour)\n    {hour}",
        f"select distinct on (hour_utc) {hour}",
        f"({hours}) - (select count(*) from marts.{model})",
        fix=(" distinct on (office_hour)", ""),
    )


class RepeatedHour(ModelFault):
    """An hourly table keeps one row for each hour of the clock, and so loses the hour that daylight saving repeats."""

    probing = "With psql, compare the hours of each hourly table with those of its facts"
    fixing = "Keep each real hour"
    places = (
        place("online_sales_hourly", "fct_orders", "placed_at"),
        place("payments_hourly", "fct_payments", "paid_at"),
    )

    def figure(self) -> Figure:
        measure = figures.HOURLY_SALES if self.place.model == "online_sales_hourly" else figures.HOURLY_PAYMENTS
        return measure.of(self.random.choice(CLOCKS_WENT_BACK))

    @near_miss
    def adds_the_two_hours_up(self, estate: Estate) -> None:
        """The day's total is then right, but one row has two hours' figures."""
        self.put(estate, self.place.right)
        merged = "date_trunc('hour', {{ office_time('TIME') }}) at time zone 'America/Denver' at time zone 'UTC'"
        time = "placed_at" if self.place.model == "online_sales_hourly" else "paid_at"
        estate.edit(self.place.node.file, f"date_trunc('hour', {time})", merged.replace("TIME", time))
        self.build(estate)


class RepeatedHourIncident(Incident):
    fault_type = RepeatedHour
