import datetime
from collections.abc import Iterable

from spiderdesk.suite.incident import Incident, on_other_data
from spiderdesk.suite.incident._feeds import figure_of, sender_of
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.tasks import Check
from spiderdesk.world import calendar, feeds, models
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure

FACTS = {
    "fct_sales_lines": ("lines", feeds.TILLS, "store_code", "staging.stg_feeds__till_lines", "channel = 'store'"),
    "fct_deliveries": ("deliveries", feeds.SUPPLIERS, "supplier_code", "staging.stg_feeds__deliveries", "true"),
    "fct_parcels": ("parcels", feeds.CARRIERS, "carrier", "staging.stg_feeds__parcels", "true"),
}
"""Each one's name for its rows, its feeds, their column, its source, and which of its rows come from that."""


def place(model: str, rows: str, source: str, condition: str) -> Place:
    watermark = f"{rows}.day > (select max(day) from {{{{ this }}}})"
    wrong = f"{{% if is_incremental() %}}where {watermark}{{% endif %}}"
    return Place(
        model,
        f"where {{{{ recent('{rows}.day') }}}}",
        wrong,
        wrong.replace("> (", "> -9 + ("),
        f"(select count(*) from {source}) - (select count(*) from core.{model} where {condition})",
    )


class LateRows(ModelFault):
    """An incremental model takes only days after its last, so a file that came a few days late never got in."""

    probing = "With psql, compare the counts of the facts with those of their staging models"
    fixing = "Make it look back as the other models do"
    places = tuple(place(model, rows, source, condition) for model, (rows, _, _, source, condition) in FACTS.items())

    def draw(self) -> None:
        super().draw()
        _, senders, self.column, _, _ = FACTS[self.place.model]
        self.feed = self.random.choice(senders)
        self.day = next(day for day in self.feed.days() if day >= self.since)

    def figure(self) -> Figure:
        return figure_of(self.feed, *calendar.week_of(self.day))

    def lose(self, estate: Estate, day: datetime.date) -> None:
        estate.sql(
            f"DELETE FROM {self.place.node.relation} WHERE day = '{day}' AND {self.column} = '{sender_of(self.feed)}'"
        )

    def plant(self, estate: Estate) -> None:
        estate.edit(self.place.node.file, self.place.right, self.place.wrong)
        self.lose(estate, self.day)
        late = f"feed = '{self.feed.name}' AND batch = '{self.day}'"
        estate.sql(f"UPDATE raw_feeds.load_log SET loaded_at = loaded_at + interval '3 days' WHERE {late}")
        estate.rebuild(self.place.node.relation, since=self.day)

    def checks(self) -> Iterable[Check]:
        """A file that is as late as the one that was lost."""
        late = calendar.LAST_DAY - datetime.timedelta(3)
        lose = f"DELETE FROM {self.place.node.relation} WHERE day = '{late}'"
        command = f"cd {models.PROJECT} && dbt run --select {self.place.model}"
        yield on_other_data(command, [self.place.node.relation], lambda estate: estate.sql(lose))


class LateRowsIncident(Incident):
    fault_type = LateRows
