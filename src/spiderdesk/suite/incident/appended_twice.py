import datetime
from collections.abc import Iterable

from spiderdesk.suite.incident import Incident, on_other_data
from spiderdesk.suite.incident._models import LONG_AGO, ModelFault, Place
from spiderdesk.tasks import Check
from spiderdesk.world import calendar, figures, models
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure

STRATEGY = "    incremental_strategy='delete+insert',\n    unique_key='day',\n"
FACTS = {
    "fct_payments": ("payment_id", figures.PAYMENTS),
    "fct_refunds": ("refund_id", figures.REFUNDS),
    "fct_deliveries": ("(delivery_no, sku)", figures.PURCHASES),
    "fct_parcels": ("tracking_no", figures.FREIGHT),
    "fct_orders": ("order_key", figures.SALES),
}
"""Each one's key, and a measure that is made of it."""


def place(model: str, key: str) -> Place:
    return Place(
        model,
        STRATEGY,
        "    incremental_strategy='append',\n",
        "    unique_key=['day'],\n",
        f"select count(*) - count(distinct {key}) from core.{model} where day >= '{LONG_AGO}'",
        fix=("incremental_strategy='append',", "incremental_strategy='delete+insert', unique_key='day',"),
    )


class AppendedTwice(ModelFault):
    """An incremental model appends the days that it looks back over, in place of replacing them, night after night."""

    probing = "With psql, look for keys that a table of facts has more than once"
    fixing = "Make each run replace the days that it builds"
    days_ago = (5, 2)
    places = tuple(place(model, key) for model, (key, _) in FACTS.items())

    def draw(self) -> None:
        super().draw()
        self.nights = list(calendar.days(self.since, calendar.LAST_DAY))
        self.since -= datetime.timedelta(8)

    def figure(self) -> Figure:
        first = self.since - datetime.timedelta(self.random.randint(0, 12))
        return FACTS[self.place.model][1].of(first, self.since + datetime.timedelta(self.random.randint(3, 6)))

    def plant(self, estate: Estate) -> None:
        relation = self.place.node.relation
        estate.edit(self.place.node.file, self.place.right, self.place.wrong)
        nights = f"generate_series(date '{self.nights[0]}', date '{self.nights[-1]}', '1 day') AS night"
        again = f"day >= '{self.since}' AND day BETWEEN night::date - 8 AND night::date - 1"
        estate.sql(f"INSERT INTO {relation} SELECT facts.* FROM {relation} facts, {nights} WHERE {again}")
        estate.rebuild(relation, since=self.since)

    def checks(self) -> Iterable[Check]:
        yield on_other_data(
            f"cd {models.PROJECT} && dbt run --select {self.place.model}", [self.place.node.relation], self.lose_a_day
        )

    def lose_a_day(self, estate: Estate) -> None:
        estate.sql(f"DELETE FROM {self.place.node.relation} WHERE day = '{calendar.LAST_DAY}'")


class AppendedTwiceIncident(Incident):
    fault_type = AppendedTwice
