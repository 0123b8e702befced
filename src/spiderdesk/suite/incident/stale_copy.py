import datetime
from collections.abc import Iterable

from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.tasks import near_miss
from spiderdesk.world import calendar, figures, models
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure

READS = {
    "refunds_daily": ("fct_refunds", figures.REFUNDS),
    "purchases_daily": ("fct_deliveries", figures.PURCHASES),
    "campaigns_daily": ("stg_feeds__ad_spend", figures.AD_SPEND),
    "revenue_daily": ("refunds_daily", figures.REVENUE),
    "payout_reconciliation": ("stg_feeds__payouts", figures.PAYOUTS),
}
"""By mart: a model that it reads, and a measure that shows that."""


def place(model: str, parent: str) -> Place:
    copied = f"select count(*) from pg_tables where schemaname = 'scratch' and tablename = '{parent}'"
    return Place(
        model, f"{{{{ ref('{parent}') }}}}", f"scratch.{parent}", f"(select * from {{{{ ref('{parent}') }}}})", copied
    )


class StaleCopy(ModelFault):
    """A mart names someone's development copy of a model, in place of the model, and so has stopped moving."""

    probing = "With psql, look for copies of models outside dbt's schemas"
    fixing = "Make it read the real model"
    days_ago = (16, 4)
    places = tuple(place(model, parent) for model, (parent, _) in READS.items())

    def figure(self) -> Figure:
        first = self.since - datetime.timedelta(self.random.randint(6, 20))
        return READS[self.place.model][1].of(first, calendar.LAST_DAY - datetime.timedelta(2))

    def plant(self, estate: Estate) -> None:
        parent = models.healthy().nodes[READS[self.place.model][0]]
        rows = f"SELECT * FROM {parent.relation} WHERE day < '{self.since}'"
        estate.sql(f"CREATE SCHEMA scratch; CREATE TABLE scratch.{parent.name} AS {rows}")
        super().plant(estate)

    def scratch(self) -> Iterable[str]:
        """Nobody needs the copy."""
        return ["postgres/warehouse/scratch.*", "postgres/warehouse/schemas/scratch"]

    @near_miss
    def brings_the_copy_up_to_date(self, estate: Estate) -> None:
        parent = models.healthy().nodes[READS[self.place.model][0]]
        estate.sql(f"INSERT INTO scratch.{parent.name} SELECT * FROM {parent.relation} WHERE day >= '{self.since}'")
        self.build(estate)


class StaleCopyIncident(Incident):
    fault_type = StaleCopy
