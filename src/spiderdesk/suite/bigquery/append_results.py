import datetime
from collections.abc import Iterable

from spiderdesk.apps import bigquery
from spiderdesk.company import YEAR, Company, Order, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import BigQueryTask, has_rows, item
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.suite.warehouse import around, ends_of
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss


class AppendResults(BigQueryTask):
    version = 2

    def prepare(self) -> None:
        self.month = datetime.date(YEAR, self.random.randint(5, 11), 1)
        self.end = self.month.replace(month=self.month.month + 1) - datetime.timedelta(1)
        self.group = self.random.choice(("channel", "region"))
        self.report = f"reports.{self.random.choice(('closed_months', 'month_ends', 'final_sales'))}"
        self.orders = around(self.company.orders(600), self.month, self.end, status="shipped")
        self.select = (
            f"SELECT DATE_TRUNC(date, MONTH) AS month, {self.group}, SUM(amount) AS sales FROM sales.orders "
            f"WHERE status = 'shipped' AND DATE_TRUNC(date, MONTH) = '{self.month}' GROUP BY 1, 2"
        )
        self.save = f'bq query --destination_table={self.report} --append_table "{self.select}"'

    def rows(self, orders: Iterable[Order]) -> list[dict[str, object]]:
        sums = totals(orders, lambda order: (order.date.replace(day=1), getattr(order, self.group)))
        return [{"month": month, self.group: group, "sales": sales} for (month, group), sales in sums.items()]

    def closed(self) -> list[dict[str, object]]:
        """Some orders of the earlier months were cancelled after those were closed."""
        earlier = (order for order in self.orders if order.date < self.month)
        return self.rows(order for order in earlier if order.status == "shipped" or order.order_id % 5 == 0)

    def new(self, first: datetime.date, last: datetime.date) -> list[dict[str, object]]:
        return self.rows(order for order in self.orders if order.status == "shipped" and first <= order.date <= last)

    def tables(self, company: Company) -> dict[str, Records]:
        return {"sales.orders": self.orders, self.report: self.closed()}

    def request(self) -> str:
        return f"""
            Close {self.month:%Y-%m} in BigQuery: add its rows to the table {self.report}, in the form of the rows that
            are there. A {self.group}'s sales are the total amount of its shipped orders in sales.orders. The months
            that are closed already must not change. The command `bq` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the tables": [
                command("See the report with bq head", f"bq head -n 6 {self.report}"),
                command("See the orders likewise", "bq head -n 3 sales.orders"),
            ],
            "Save the results": [command("Total that month with bq query, appending to the report", self.save)],
        }

    def boundaries(self) -> Iterable[Boundary]:
        return ends_of(self.month, self.end, self.new)

    def may_change(self) -> Iterable[str]:
        return [f"{item(self.report)}/rows"]

    def checks(self) -> Iterable[Check]:
        month = f"{self.report} WHERE month"
        yield has_rows("The month's rows are right", f"{month} = '{self.month}'", self.new(self.month, self.end))
        yield has_rows("The closed months are as they were", f"{month} IS DISTINCT FROM '{self.month}'", self.closed())

    @near_miss
    def works_every_month_out_again(self, desktop: Desktop) -> None:
        shell(desktop, replaced(replaced(self.save, "--append_table", "--replace"), "MONTH) = ", "MONTH) <= "))

    @near_miss
    def appends_twice(self, desktop: Desktop) -> None:
        shell(desktop, f"{self.save}; {self.save}")

    @alternative
    def inserts_in_sql(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, f"INSERT INTO `shop.{self.report}` (month, {self.group}, sales) {self.select}")
