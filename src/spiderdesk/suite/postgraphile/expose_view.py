from collections.abc import Iterable

from spiderdesk.apps import postgraphile, postgres
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgraphile as ui
from spiderdesk.suite import windows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.neighbours import in_page
from spiderdesk.suite.postgraphile._project import APPS, Rows, has_columns, reads_only, serves
from spiderdesk.suite.postgres import create_all, unchanged
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Solution, Task, alternative, near_miss

VIEW = "api.shortages"
OLDER = (
    "CREATE VIEW api.categories AS SELECT DISTINCT category FROM products; GRANT SELECT ON api.categories TO graphql"
)
GRANT = f"GRANT SELECT ON {VIEW} TO graphql"


class ExposeView(Task):
    category, interface, apps = "warehousing", "cli+gui", (*APPS, "terminal")

    def prepare(self) -> None:
        self.level = self.random.randrange(60, 140, 5)
        self.view = f"CREATE VIEW {VIEW} AS SELECT sku, name, {self.level} - in_stock AS units_short FROM products"
        self.view += f" WHERE in_stock < {self.level}"

    def tables(self, company: Company) -> dict[str, Records]:
        return {"products": company.products, "customers": company.customers}

    def request(self) -> str:
        return f"""
            Our GraphQL API serves the schema api of the PostgreSQL database shop. Give it a query allShortages, which
            always lists the products that have fewer than {self.level} units in stock, with the fields sku, name and
            unitsShort (how far below {self.level} the stock is). Beyond reading that, the API's database role must gain
            nothing. Change no data.
        """

    def set_up(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, create_all(self.tables(self.company)) + OLDER)
        desktop.open(postgraphile.ADDRESS)

    def solution(self) -> Solution:
        query = "{ allShortages { nodes { sku name unitsShort } } }"
        return {
            "Expose a view": [
                windows.start_terminal(),
                command("See how another is exposed", "psql -c '\\dp api.*'"),
                command("Make the view", f"psql -c '{self.view}'"),
                command("Let the API read it", f"psql -c '{GRANT}'"),
            ],
            "Try it": [windows.to_browser(), *ui.ask("Type", query, in_page("a product", r'"P-1\d\d"'))],
        }

    def short(self, company: Company) -> Rows:
        short = [each for each in company.products if each.in_stock < self.level]
        return [{"sku": each.sku, "name": each.name, "unitsShort": self.level - each.in_stock} for each in short]

    def checks(self) -> Iterable[Check]:
        yield from serves("allShortages", self.short(self.company), self.short(self.unseen), self.tables(self.unseen))
        yield reads_only("api.categories", VIEW)
        yield has_columns(VIEW, ("sku", "name", "units_short"))
        yield from unchanged(self.tables(self.company))

    @near_miss
    def grants_everything_on_it(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.view}; {replaced(GRANT, 'SELECT', 'ALL')}")

    @near_miss
    def copies_todays_rows_into_a_table(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{replaced(self.view, 'VIEW', 'TABLE')}; {GRANT}")

    @alternative
    def grants_it_column_by_column(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.view}; {replaced(GRANT, 'SELECT', 'SELECT (sku, name, units_short)')}")
