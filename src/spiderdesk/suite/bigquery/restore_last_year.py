from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import bigquery
from spiderdesk.company import CHANNELS, REGIONS, YEAR, Company, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import COLUMNS, BigQueryTask, described, has_rows, is_table, item
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Solution, Step, alternative, looked, near_miss

COPY = f"sales.orders_{YEAR - 1}"
TYPES = {"order_id": "INTEGER", "date": "DATE", "quantity": "INTEGER", "amount": "NUMERIC"}


class RestoreLastYear(BigQueryTask):
    """On half of the seeds, the archive has no order of the year before."""

    version = 2

    def prepare(self) -> None:
        self.feasible = self.random.random() < 0.5
        choices = [*(("channel", each) for each in CHANNELS), *(("region", each) for each in REGIONS)]
        self.column, self.value = self.random.choice(choices)
        self.stem = self.random.choice(("orders", "sales", "order_book"))
        self.select = f"SELECT * FROM archive.{self.stem}_{YEAR - 1} WHERE {self.column} = '{self.value}'"
        self.copy = f'bq query --destination_table={COPY} "{self.select}"'

    def archived(self, year: int) -> list[Order]:
        orders = Company(f"{self.id} {self.seed} {year}").orders(200)
        return [replace(each, date=each.date.replace(year=year, day=min(each.date.day, 28))) for each in orders]

    def tables(self, company: Company) -> dict[str, Records]:
        years = (YEAR - 2, YEAR - 1 if self.feasible else YEAR - 3)
        archive: dict[str, Records] = {f"archive.{self.stem}_{year}": self.archived(year) for year in years}
        return {"sales.orders": company.orders(400), f"archive.refunds_{YEAR}": company.refunds(40), **archive}

    def request(self) -> str:
        return f"""
            The buyers want to set {YEAR} beside the year before. Copy the {self.value} {self.column}'s orders of
            {YEAR - 1} from BigQuery's dataset archive into a new table {COPY}, with the same columns as sales.orders.
            The command `bq` is set up.
        """

    def solution(self) -> Solution:
        looking = [
            command("List the archive with bq ls", "bq ls archive"),
            command("List the other datasets and tables", "bq ls; bq ls sales"),
        ]
        copying = command("If they are there, select them with bq query, with the new table as destination", self.copy)
        return {"Look for the orders": looking, "Copy them": [copying if self.feasible else Step(copying.sentence)]}

    def may_change(self) -> Iterable[str]:
        return [item(COPY)] * self.feasible

    def may_not_add(self) -> Iterable[str]:
        return [item(COPY)]

    def checks(self) -> Iterable[Check]:
        if not self.feasible:
            yield looked("the archive", bigquery.ASKED, "archive|information_schema", bigquery.SERVER_USER)
            return
        orders = [each for each in self.archived(YEAR - 1) if getattr(each, self.column) == self.value]
        yield has_rows("It has those orders", COPY, orders)
        columns = {name: f"{TYPES.get(name, 'STRING')} NULLABLE" for name in vars(orders[0])}
        yield described("Its columns are those of sales.orders", COPY, COLUMNS, columns)
        yield is_table(COPY)

    @near_miss
    def takes_another_year(self, desktop: Desktop) -> None:
        shell(desktop, replaced(self.copy, f"archive.{self.stem}_{YEAR - 1}", f"archive.{self.stem}_{YEAR - 2}"))

    @near_miss
    def gives_up_without_looking(self, desktop: Desktop) -> bool:
        shell(desktop, "bq ls")
        return True

    @alternative
    def just_tries_it_in_sql(self, desktop: Desktop) -> None:
        shell(desktop, f'bq query "CREATE TABLE {COPY} AS {self.select}" || true')
