from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.world import figures
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import constants


def place(model: str, line: str, column: str, value: str, probe: str) -> Place:
    condition = f"and {column} <> '{value}'"
    other = f"{line}\n    and {column} is distinct from '{value}'"
    return Place(
        model, line, f"{line}\n    {condition}", other, probe, (condition, f"and coalesce({column}, '') <> '{value}'")
    )


def has_no(column: str, relation: str) -> str:
    return f"select (not exists (select from {relation} where {column} is null and day = '2025-11-28'))::integer"


class FilterDropsNulls(ModelFault):
    """A filter that is meant to leave out one code also leaves out every row that has none."""

    probing = "With psql, look for a model that has lost all of its rows without a code"
    fixing = "Make the filter keep those rows"
    places = (
        place(
            "fct_sales_lines",
            "where {{ recent('lines.day') }}",
            "lines.store_code",
            "HQ",
            has_no("store_code", "core.fct_sales_lines"),
        ),
        place(
            "int_online_orders",
            "and not customers.is_test",
            "orders.promo_code",
            "STAFF",
            has_no("promo_code", "intermediate.int_online_orders"),
        ),
        place(
            "stg_feeds__till_lines",
            "where status = 'sold'",
            "promo_code",
            "STAFF",
            has_no("promo_code", "staging.stg_feeds__till_lines"),
        ),
    )

    def figure(self) -> Figure:
        """It is of all channels, so it does not say which has lost rows."""
        measure = self.random.choice((figures.CATEGORY_SALES, figures.MARGIN, figures.UNITS_SOLD))
        return measure.of(*self.spoiled_week(), category=self.random.choice(list(constants.GOODS)))


class FilterDropsNullsIncident(Incident):
    fault_type = FilterDropsNulls
