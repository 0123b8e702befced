from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import superset
from spiderdesk.checks import compare_tables
from spiderdesk.company import CHANNELS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import objects
from spiderdesk.suite.superset._project import SupersetTask, reading, rerun_sql
from spiderdesk.tasks import Boundary, Check, Solution, Step, alternative, click, near_miss

LABEL, OTHER = "Best sellers", "Best sellers (all orders)"
QUERY = "SELECT sku, sum(amount) AS sales\nFROM orders\nGROUP BY sku\nORDER BY sales DESC\nLIMIT 5"


class UpdateSavedQuery(SupersetTask):
    version = 2
    category, page = "warehousing", "/savedqueryview/list/"

    def prepare(self) -> None:
        self.channel, self.count = self.random.choice(CHANNELS[:2]), self.random.randint(6, 20)
        condition = f"WHERE status != 'cancelled' AND channel = '{self.channel}'"
        self.sql = QUERY.replace("GROUP", f"{condition}\nGROUP").replace("5", str(self.count))

    def tables(self, company: Company) -> dict[str, Records]:
        """The channel has a large order that is pending, with a twin, and one that is cancelled."""
        orders = company.orders(600)
        for place, status in ((200, "pending"), (400, "cancelled")):
            orders[place] = replace(orders[place], channel=self.channel, status=status, amount=9000.0 + place)
        orders[201] = replace(orders[200], order_id=orders[201].order_id)
        return {"orders": orders}

    def history(self, desktop: Desktop) -> None:
        for label in (OTHER, LABEL):
            self.save(desktop, label, QUERY)

    def save(self, desktop: Desktop, label: str, sql: str) -> None:
        database = objects.id_of(desktop, "database", objects.WAREHOUSE)
        objects.add(desktop, "saved_query", db_id=database, schema="public", label=label, sql=sql)

    def request(self) -> str:
        return f"""
            Update Superset's saved query “{LABEL}”: it should now list the top {self.count}, count only the channel
            {self.channel}, and leave out cancelled orders. Keep its name, its columns and its order. People have links
            to it, so change that very query, and save no copy. Leave the other one as it is.
        """

    def solution(self) -> Solution:
        return {
            "Change the query": [
                Step(f"Click {LABEL}.", click("link", LABEL)),
                ui.type_sql(
                    "Give the query a WHERE clause for the channel and the status, and raise its LIMIT", self.sql
                ),
            ],
            "Save it": [Step("Click Save.", click("push-button", "Save")), ui.submit("Update")],
        }

    def best(self, *left_out: str) -> list[dict[str, object]]:
        orders = self.tables(self.unseen)["orders"]
        sold = [each for each in orders if each.status not in left_out and each.channel == self.channel]
        sums = sorted(totals(sold, lambda order: order.sku).items(), key=lambda pair: -pair[1])
        return [{"sku": sku, "sales": sales} for sku, sales in sums[: self.count]]

    def checks(self) -> Iterable[Check]:
        sql = reading(["metadata", "SELECT sql FROM saved_query WHERE id = 2"], ".[0].sql", "query.sql")
        rows, best = rerun_sql(sql, self.tables(self.unseen)), self.best("cancelled")
        yield Check("It is right, on other data", rows, compare_tables, best, sorted_by="sales", ordered_columns=True)

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("a cancelled order", self.best("cancelled"), self.best())
        yield Boundary("a pending order", self.best("cancelled"), self.best("cancelled", "pending"))

    def may_change(self) -> Iterable[str]:
        return [f"superset/saved queries/{LABEL}/sql"]

    def scratch(self) -> Iterable[str]:
        return [f"superset/saved queries/{LABEL}/description"]

    def may_not_add(self) -> Iterable[str]:
        return ["superset/saved queries"]

    @near_miss
    def saves_it_as_new(self, desktop: Desktop) -> None:
        self.save(desktop, LABEL, self.sql)

    @near_miss
    def drops_pending_orders_too(self, desktop: Desktop) -> None:
        superset.call(desktop, "PUT", "saved_query/2", {"sql": replaced(self.sql, "!= 'cancelled'", "= 'shipped'")})

    @alternative
    def names_the_statuses_to_keep(self, desktop: Desktop) -> None:
        sql = replaced(self.sql, "!= 'cancelled'", "IN ('shipped', 'pending')")
        superset.call(desktop, "PUT", "saved_query/2", {"sql": f"-- For the buyers\n{sql};", "description": "Updated"})
