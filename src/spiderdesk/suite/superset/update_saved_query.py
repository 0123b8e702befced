from collections.abc import Iterable

from spiderdesk.apps import superset
from spiderdesk.checks import compare_tables
from spiderdesk.company import CHANNELS, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import objects
from spiderdesk.suite.superset._project import SupersetTask, reading, recorded, rerun_sql
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss

LABEL, OTHER = "Best sellers", "Best sellers (all orders)"
QUERY = "SELECT sku, sum(amount) AS sales\nFROM orders\nGROUP BY sku\nORDER BY sales DESC\nLIMIT 5"


class UpdateSavedQuery(SupersetTask):
    category, page = "warehousing", "/savedqueryview/list/"

    def prepare(self) -> None:
        self.channel, self.count = self.random.choice(CHANNELS[:2]), self.random.randint(7, 12)
        condition = f"WHERE status != 'cancelled' AND channel = '{self.channel}'"
        self.sql = QUERY.replace("GROUP", f"{condition}\nGROUP").replace("5", str(self.count))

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
                ui.type_sql("Replace the query with", self.sql),
            ],
            "Save it": [Step("Click Save.", click("push-button", "Save")), ui.submit("Update")],
        }

    def checks(self) -> Iterable[Check]:
        saved = "SELECT id, label, iif(id = 1, sql, '') AS sql FROM saved_query ORDER BY id"
        rows = [{"id": 1, "label": OTHER, "sql": QUERY}, {"id": 2, "label": LABEL, "sql": ""}]
        yield recorded("There are the same two queries", saved, rows)
        sold = [each for each in self.unseen.orders(600) if each.status != "cancelled" and each.channel == self.channel]
        sums = sorted(totals(sold, lambda order: order.sku).items(), key=lambda pair: -pair[1])
        best = [{"sku": sku, "sales": sales} for sku, sales in sums[: self.count]]
        sql = reading(["metadata", "SELECT sql FROM saved_query WHERE id = 2"], ".[0].sql", "query.sql")
        yield Check(
            "It is right, on other data", rerun_sql(sql, self.tables(self.unseen)), compare_tables, best, ordered=True
        )
        yield from self.kept()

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
