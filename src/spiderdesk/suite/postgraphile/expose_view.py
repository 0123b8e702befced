from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgraphile, postgres
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgraphile as ui
from spiderdesk.suite import windows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.neighbours import in_page
from spiderdesk.suite.postgraphile._project import APPS, GRANTS, Rows, offers_only, serves
from spiderdesk.suite.postgres import create_all
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss

VIEW = "api.shortages"
OLDER = (
    "CREATE VIEW api.categories AS SELECT DISTINCT category FROM products; GRANT SELECT ON api.categories TO graphql"
)
GRANT = f"GRANT SELECT ON {VIEW} TO graphql"


class ExposeView(Task):
    version = 2
    category, interface, apps = "warehousing", "cli+gui", (*APPS, "terminal")

    def prepare(self) -> None:
        self.level = self.random.randrange(60, 140)
        self.view = f"CREATE VIEW {VIEW} AS SELECT sku, name, {self.level} - in_stock AS units_short FROM products"
        self.view += f" WHERE in_stock < {self.level}"

    def tables(self, company: Company) -> dict[str, Records]:
        """Products are just at the level, a unit below it, sold out and oversold. Two differ only in their sku."""
        products = list(company.products)
        *places, twin = company.random("levels").sample(range(len(products)), 5)
        for place, stock in zip(places, (self.level, self.level - 1, 0, -3), strict=True):
            products[place] = replace(products[place], in_stock=stock)
        products[twin] = replace(products[places[1]], sku=products[twin].sku)
        if company is self.unseen:
            # More than a LIMIT that was left in the query lets through.
            products += [replace(products[twin], sku=f"P-{number}") for number in range(1000, 2000)]
        return {"products": products, "customers": company.customers}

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
                command(
                    "With psql, list the privileges in the schema api, to see how another view is exposed",
                    "psql -c '\\dp api.*'",
                ),
                command(
                    "Create a view api.shortages of those products, whose third column is units_short",
                    f"psql -c '{self.view}'",
                ),
                command("Let the API's role read it", f"psql -c '{GRANT}'"),
            ],
            "Try it": [
                windows.to_browser(),
                *ui.ask("Type a query for the nodes of allShortages", query, in_page("a product", r'"P-1\d\d"')),
            ],
        }

    def short(self, company: Company, shift: int = 0) -> Rows:
        short = [each for each in self.tables(company)["products"] if each.in_stock < self.level + shift]
        return [{"sku": each.sku, "name": each.name, "unitsShort": self.level - each.in_stock} for each in short]

    def checks(self) -> Iterable[Check]:
        rows = self.short(self.company)
        yield from serves("allShortages", rows, self.short(self.unseen), self.tables(self.unseen))
        yield from offers_only("allShortages", rows[0], ["allCategories"])

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("a stock of just the level", self.short(self.company), self.short(self.company, 1))
        yield Boundary("a stock one below it", self.short(self.company), self.short(self.company, -1))
        shortfalls = [row["unitsShort"] for row in self.short(self.unseen)]
        yield Boundary("a product that is sold out", shortfalls, [each for each in shortfalls if each != self.level])

    def may_change(self) -> Iterable[str]:
        return ["postgres/shop/api.shortage*", *GRANTS]

    @near_miss
    def lists_those_just_at_the_level(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{replaced(self.view, 'in_stock <', 'in_stock <=')}; {GRANT}")

    @near_miss
    def leaves_out_what_is_sold_out(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.view} AND in_stock <> 0; {GRANT}")

    @near_miss
    def grants_everything_on_it(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.view}; {replaced(GRANT, 'SELECT', 'ALL')}")

    @near_miss
    def copies_todays_rows_into_a_table(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{replaced(self.view, 'VIEW', 'TABLE')}; {GRANT}")

    @alternative
    def names_the_view_in_the_singular(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, replaced(f"{self.view}; {GRANT}", VIEW, "api.shortage"))

    @alternative
    def serves_a_function_over_a_view_elsewhere(self, desktop: Desktop) -> None:
        function = """
            CREATE FUNCTION api.all_shortages() RETURNS TABLE (sku text, name text, units_short int)
            STABLE SECURITY DEFINER LANGUAGE sql AS 'TABLE public.low_stock'
        """
        postgres.run_sql(desktop, f"{replaced(self.view, VIEW, 'low_stock')}; {function}")

    @alternative
    def grants_it_column_by_column(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{self.view}; {replaced(GRANT, 'SELECT', 'SELECT (sku, name, units_short)')}")
