import datetime
from collections.abc import Iterable

from spiderdesk.apps import bigquery
from spiderdesk.company import YEAR, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import BigQueryTask, has_rows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Solution, alternative, near_miss

REPORT = "reports.closed_months"


class AppendResults(BigQueryTask):
    def prepare(self) -> None:
        self.month = datetime.date(YEAR, self.random.randint(5, 11), 1)
        self.select = (
            "SELECT DATE_TRUNC(date, MONTH) AS month, channel, SUM(amount) AS sales FROM sales.orders "
            f"WHERE status = 'shipped' AND DATE_TRUNC(date, MONTH) = '{self.month}' GROUP BY 1, 2"
        )
        self.save = f'bq query --destination_table={REPORT} --append_table "{self.select}"'

    def closed(self, company: Company, last: int) -> Records:
        """Some orders of the earlier months were cancelled after those were closed."""
        counted = [
            order
            for order in company.orders(600)
            if order.date.month <= last
            and (order.status == "shipped" or (order.date < self.month and order.order_id % 5 == 0))
        ]
        sums = totals(counted, lambda order: (order.date.replace(day=1), order.channel))
        return [{"month": month, "channel": channel, "sales": sales} for (month, channel), sales in sums.items()]

    def tables(self, company: Company) -> dict[str, Records]:
        return {"sales.orders": company.orders(600), REPORT: self.closed(company, self.month.month - 1)}

    def request(self) -> str:
        return f"""
            Close {self.month:%Y-%m} in BigQuery: add its rows to the table {REPORT}, in the form of the rows that are
            there. A channel's sales are the total amount of its shipped orders in sales.orders. The months that are
            closed already must not change. The command `bq` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the tables": [
                command("See the report", f"bq head -n 6 {REPORT}"),
                command("See the orders", "bq head -n 3 sales.orders"),
            ],
            "Save the results": [command("Append them", self.save)],
        }

    def checks(self) -> Iterable[Check]:
        yield has_rows("The report has its old rows and the new", REPORT, self.closed(self.company, self.month.month))
        yield from self.kept(REPORT)

    @near_miss
    def works_every_month_out_again(self, desktop: Desktop) -> None:
        shell(desktop, replaced(replaced(self.save, "--append_table", "--replace"), "MONTH) = ", "MONTH) <= "))

    @near_miss
    def appends_twice(self, desktop: Desktop) -> None:
        shell(desktop, f"{self.save}; {self.save}")

    @alternative
    def inserts_in_sql(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, f"INSERT INTO `shop.{REPORT}` (month, channel, sales) {self.select}")
