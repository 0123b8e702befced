from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import snowflake
from spiderdesk.company import CHANNELS, Company, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import PUBLIC, SnowflakeTask, has_rows
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Solution, Step, alternative, looked, near_miss

COLUMNS = "SELECT table_schema, table_name, listagg(column_name, ' ') FROM information_schema.columns GROUP BY 1, 2"


class MarginView(SnowflakeTask):
    """On half of the seeds, no table has what a product costs."""

    version = 2

    def prepare(self) -> None:
        self.feasible, self.channel = self.random.random() < 0.5, self.random.choice(CHANNELS)
        self.group = self.random.choice(("category", "region"))
        self.supply = f"finance.{self.random.choice(('supply', 'sourcing', 'purchasing'))}"
        self.view = f"{self.group}_margin"
        self.sql = (
            f"CREATE VIEW {self.view} AS SELECT {self.group}, sum(amount - quantity * unit_cost) AS margin "
            f"FROM orders JOIN products USING (sku) JOIN {self.supply} USING (sku) "
            f"WHERE status = 'shipped' AND channel = '{self.channel}' GROUP BY 1"
        )

    def costs(self, company: Company) -> dict[str, float]:
        draw = company.random("costs")
        return {each.sku: round(each.price * draw.uniform(0.4, 0.8), 2) for each in company.products}

    def orders(self, company: Company) -> list[Order]:
        """Some had a discount, and one was placed twice."""
        orders = [
            replace(each, amount=round(each.amount - 2.5, 2)) if each.order_id % 3 == 0 else each
            for each in company.orders(400)
        ]
        again = next(each for each in orders if (each.status, each.channel) == ("shipped", self.channel))
        return [*orders, replace(again, order_id=orders[-1].order_id + 1)]

    def tables(self, company: Company) -> dict[str, Records]:
        supply = [
            {"sku": sku, "lead_days": 3 + number % 17} | ({"unit_cost": cost} if self.feasible else {})
            for number, (sku, cost) in enumerate(self.costs(company).items())
        ]
        finance: dict[str, Records] = {"finance.refunds": company.refunds(40), self.supply: supply}
        return {"orders": self.orders(company), "products": company.products, **finance}

    def request(self) -> str:
        return f"""
            In Snowflake, make a view SHOP.PUBLIC.{self.view.upper()} with the columns {self.group} and margin. The
            margin is that of the shipped orders of the channel {self.channel}: their amount, less their quantity times
            the product's unit_cost, which is what we pay the supplier. The command `snow` is set up.
        """

    def solution(self) -> Solution:
        looking = [
            snow("Describe the products with snow sql", "DESCRIBE TABLE products"),
            snow("List every table's columns from the information schema", COLUMNS),
        ]
        making = snow("If a table has the costs, create the view from it, the orders and the products", self.sql)
        return {"Look for the columns": looking, "Make the view": [making if self.feasible else Step(making.sentence)]}

    def margins(self, company: Company) -> Records:
        costs, categories = self.costs(company), {each.sku: each.category for each in company.products}
        margins: dict[str, float] = {}
        for order in self.orders(company):
            if (order.status, order.channel) == ("shipped", self.channel):
                group = order.region if self.group == "region" else categories[order.sku]
                margins[group] = margins.get(group, 0) + order.amount - order.quantity * costs[order.sku]
        return [{self.group: group, "margin": round(margin, 2)} for group, margin in margins.items()]

    def may_change(self) -> Iterable[str]:
        return [f"{PUBLIC}/{self.view.upper()}"] * self.feasible

    def may_not_add(self) -> Iterable[str]:
        return [f"{PUBLIC}/{self.view.upper()}"]

    def checks(self) -> Iterable[Check]:
        if self.feasible:
            yield has_rows("Its rows are right", self.view, self.margins(self.company))
            yield self.follows_the_data(self.view, self.margins(self.unseen))
        else:
            yield looked(
                "the tables", snowflake.ASKED, "products|finance|columns|tables|objects", snowflake.SERVER_USER
            )

    @near_miss
    def guesses_the_cost(self, desktop: Desktop) -> None:
        shell(desktop, f'''snow sql -q "{replaced(self.sql, "unit_cost", "price * 0.6")}"''')

    @near_miss
    def gives_up_without_looking(self, desktop: Desktop) -> bool:
        shell(desktop, "snow sql -q 'SELECT 1'")
        return True

    @alternative
    def just_tries_it(self, desktop: Desktop) -> None:
        shell(desktop, f'snow sql -q "{self.sql}" || true')
