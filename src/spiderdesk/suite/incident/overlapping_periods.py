from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import LONG_AGO, ModelFault, Place
from spiderdesk.world import calendar, figures
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import LEDGER, constants


def in_effect(day: str, table: str) -> tuple[str, str, str]:
    """The right condition, one that includes a period's last day, and another right one."""
    return (
        f"{{{{ in_effect('{day}', '{table}.valid_from', '{table}.valid_to') }}}}",
        f"{day} between {table}.valid_from and coalesce({table}.valid_to, 'infinity')",
        f"daterange({table}.valid_from, {table}.valid_to) @> {day}",
    )


class OverlappingPeriods(ModelFault):
    """A period of validity is taken to include its last day, so on the day of a change both periods match."""

    probing = "With psql, look for days on which a model has a row twice"
    fixing = "Make one period end before the next begins"
    days_ago = (48, 40)
    places = (
        Place(
            "fct_sales_lines",
            *in_effect("lines.day", "costs"),
            f"""select count(*) - count(distinct (order_key, line_no)) from core.fct_sales_lines
                where day >= '{LONG_AGO}'""",
        ),
        Place(
            "store_sales_daily",
            *in_effect("takings.day", "managers"),
            "select count(*) - count(distinct (day, store_code)) from marts.store_sales_daily",
        ),
        Place(
            "int_daily_rates",
            "coalesce(valid_to - 1, valid_from + 3)",
            "coalesce(valid_to, valid_from + 3)",
            "coalesce(valid_to, valid_from + 4) - 1",
            "select count(*) - count(distinct (day, currency)) from intermediate.int_daily_rates",
        ),
    )

    def figure(self) -> Figure:
        if self.place.model == "int_daily_rates":
            abroad = [each for each in constants.SUPPLIERS if each.currency != "USD" and each.weekday < 5]
            return figures.PURCHASES.of(*self.spoiled_week(), supplier_code=self.random.choice(abroad).supplier_code)
        if self.place.model == "store_sales_daily":
            changes = "SELECT store_code, valid_from FROM store_managers WHERE valid_from > '2025-01-01' ORDER BY ALL"
            change = self.random.choice(LEDGER.rows(changes))
            return figures.STORE_SALES.of(*calendar.week_of(change["valid_from"]), store_code=change["store_code"])
        worst = f"""
            SELECT day, category FROM lines JOIN prices USING (sku)
            WHERE counts AND day = valid_from AND day >= '{self.since}' GROUP BY ALL
            ORDER BY sum(net) DESC, day LIMIT 12
        """
        change = self.random.choice(LEDGER.rows(worst))
        return figures.CATEGORY_SALES.of(change["day"], category=change["category"])


class OverlappingPeriodsIncident(Incident):
    fault_type = OverlappingPeriods
