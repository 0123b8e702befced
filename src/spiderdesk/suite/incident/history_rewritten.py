import datetime

from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.world import calendar, figures
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import LEDGER, constants

LATEST = "(select max(day) from {{ ref('int_daily_rates') }})"


class HistoryRewritten(ModelFault):
    """A fact is joined to what holds today, in place of what held on its own day."""

    probing = "With psql, compare what the models hold with what was in effect on the day"
    fixing = "Join what was in effect on the row's own day"
    days_ago = (66, 56)
    places = (
        Place(
            "fct_sales_lines",
            "{{ in_effect('lines.day', 'costs.valid_from', 'costs.valid_to') }}",
            "costs.valid_to is null",
            "daterange(costs.valid_from, costs.valid_to) @> lines.day",
            """select count(*) from core.fct_sales_lines join intermediate.int_product_costs using (sku)
                where day = '2025-10-15' and daterange(valid_from, valid_to) @> day and cost <> quantity * unit_cost""",
        ),
        Place(
            "store_sales_daily",
            "{{ in_effect('takings.day', 'managers.valid_from', 'managers.valid_to') }}",
            "managers.valid_to is null",
            "daterange(managers.valid_from, managers.valid_to) @> takings.day",
            """select count(*) from marts.store_sales_daily join intermediate.int_store_managers
                using (store_code, manager) where day < valid_from""",
        ),
        Place(
            "fct_deliveries",
            "rates.day = deliveries.day",
            f"rates.day = {LATEST}",
            "deliveries.day = rates.day",
            """select count(*) from core.fct_deliveries join intermediate.int_daily_rates using (day, currency)
                where value_usd <> round(amount * rate, 2)""",
        ),
    )

    def figure(self) -> Figure:
        if self.place.model == "store_sales_daily":
            managers = "SELECT manager, valid_from FROM store_managers WHERE valid_to IS NULL ORDER BY ALL"
            now = self.random.choice(LEDGER.rows(managers))
            first = now["valid_from"] - datetime.timedelta(self.random.randint(4, 12))
            return figures.STORE_SALES.of(first, calendar.LAST_DAY, manager=now["manager"])
        if self.place.model == "fct_deliveries":
            worst = f"""
                SELECT DISTINCT day, supplier_code, abs(was.rate / now.rate - 1) AS gap
                FROM deliveries JOIN rates was USING (day, currency)
                JOIN (SELECT currency, rate FROM rates WHERE day = '{calendar.LAST_DAY}') now USING (currency)
                WHERE day >= '{self.since}' ORDER BY gap DESC, day, supplier_code LIMIT 5
            """
            where = self.random.choice(LEDGER.rows(worst))
            return figures.PURCHASES.of(*calendar.week_of(where["day"]), supplier_code=where["supplier_code"])
        week = calendar.week_of(self.since + datetime.timedelta(6))
        return figures.MARGIN.of(*week, category=self.random.choice(list(constants.GOODS)))


class HistoryRewrittenIncident(Incident):
    fault_type = HistoryRewritten
