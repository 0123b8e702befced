from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgraphile, postgres
from spiderdesk.company import CATEGORIES, Company, Product
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgraphile as graphiql
from spiderdesk.suite import tracker as ui
from spiderdesk.suite import windows
from spiderdesk.suite.neighbours import in_page
from spiderdesk.suite.pipeline._ticket import Request
from spiderdesk.suite.postgraphile import GRANTS, Rows, offers_only, serves
from spiderdesk.suite.postgres import create_all
from spiderdesk.suite.terminal import command, enter
from spiderdesk.tasks import Boundary, Check, Solution, Step, Task, alternative, near_miss

ARTICLE, VIEW, OLD = "Sharing data with partners", "api.offers", "api.stock_lists"
SIZES = ("S", "M", "L", "XL")
OLDER = f"""
    CREATE VIEW {OLD} AS TABLE products; CREATE VIEW api.categories AS SELECT DISTINCT category FROM products;
    GRANT SELECT ON {OLD}, api.categories TO graphql
"""


class PartnerFeed(Task):
    version = 2
    category, interface = "it-service", "cli+gui"
    apps = ("postgres", "postgraphile", "tracker", "terminal")

    def prepare(self) -> None:
        self.kind, self.reserve = self.random.choice(CATEGORIES), self.random.randrange(60, 160, 10)
        wish = (
            f"A partner wants to sell our category {self.kind}. Please add a query allOffers to the GraphQL API, "
            "with the sku, name, price and in_stock of its products as they are at any time, as far as our rules "
            "allow. It replaces allStockLists, which nobody may read any longer. How many products does it list today?"
        )
        rules = (
            "The API serves the schema api of the database shop, as the role graphql, which may only read.\n"
            "A partner never gets the column in_stock.\n"
            f"A partner sees a product only while we have more than {self.reserve} units of it."
        )
        self.ticket = Request(self.company, "Product feed for a partner", wish, {ARTICLE: rules})

    def products(self, company: Company) -> list[Product]:
        """In four sizes, so that the count is unlike a ticket's number. Two stocks are at the reserve's edge."""
        draw = company.random("sizes")
        sized = [replace(each, sku=f"{each.sku}-{size}") for each in company.products for size in SIZES]
        ours = [each.sku for each in sized if each.category == self.kind]
        listed = draw.randint(26, 34)
        stocks = [self.reserve + 1, *draw.sample(range(self.reserve + 2, 400), listed - 1), self.reserve]
        stocks += draw.sample(range(45, self.reserve), len(ours) - len(stocks))
        planted = dict(zip(draw.sample(ours, len(ours)), stocks, strict=True))
        products = [replace(each, in_stock=planted.get(each.sku, draw.randrange(400))) for each in sized]
        if company is self.unseen:
            # More than a LIMIT that was left in the query lets through.
            plentiful = replace(products[0], category=self.kind, in_stock=500)
            products += [replace(plentiful, sku=f"P-{number}") for number in range(1000, 2000)]
        return products

    def tables(self, company: Company) -> dict[str, Records]:
        return {"products": self.products(company)}

    def set_up(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, create_all(self.tables(self.company)) + OLDER)
        desktop.open(postgraphile.ADDRESS)
        self.ticket.file(desktop)

    def request(self) -> str:
        return f"""
            Do what ticket {self.ticket.number} in Request Tracker asks, within the rules of the article “{ARTICLE}”.
            Change no data. Then answer its question in a reply, in digits, and resolve it.
        """

    def view(self, kind: str, reserve: object, columns: str = "sku, name, price") -> str:
        return (
            f"CREATE VIEW {VIEW} AS SELECT {columns} FROM products WHERE category = '{kind}' AND in_stock > {reserve}"
        )

    def solution(self) -> Solution:
        kind, reserve = (
            in_page("the category", r"category (\w+)\."),
            in_page("the reserve", r"than (\d+) units"),
        )
        count = in_page("the count", r'"totalCount": ?(\d+)')
        made = enter(lambda: f'psql -c "{self.view(kind.value[1], reserve.value[1])}"')
        return {
            "Read the request": [*ui.read_ticket(self.ticket.number, kind), *ui.read_article(ARTICLE, reserve)],
            "Change the API": [
                windows.start_terminal(),
                command("With psql, describe the table products", "psql -c '\\d products'"),
                command("List the schema api, with its rights", "psql -c '\\dp api.*'"),
                Step(f"With psql, make the view {VIEW} of what the partner may have.", made),
                command("Look at its rows", f"psql -P pager=off -c 'TABLE {VIEW}'"),
                command("Grant the role graphql the right to read it", f"psql -c 'GRANT SELECT ON {VIEW} TO graphql'"),
                command("Revoke that role's rights on the old view", f"psql -c 'REVOKE ALL ON {OLD} FROM graphql'"),
                command("See that the rights are right", "psql -c '\\dp api.*'"),
            ],
            "Try it": [
                windows.to_browser(),
                windows.to_tab(1, "GraphiQL"),
                *graphiql.ask(
                    "Ask for the totalCount and the nodes of allOffers",
                    "{ allOffers { totalCount nodes { sku name price } } }",
                    [],
                ),
                Step("Read the count.", count),
            ],
            "Close the ticket": [
                windows.to_tab(2, "Request Tracker"),
                *self.ticket.close(lambda: f"It lists {count.value[1]} products.", "Type a message with that count."),
            ],
        }

    def offers(self, company: Company, margin: int = 0) -> Rows:
        over = self.reserve + margin
        offered = [each for each in self.products(company) if each.category == self.kind and each.in_stock > over]
        return [{"sku": each.sku, "name": each.name, "price": each.price} for each in offered]

    def may_change(self) -> Iterable[str]:
        return ["postgres/shop/api.offer*", *GRANTS, *self.ticket.may_change()]

    def scratch(self) -> Iterable[str]:
        return [f"postgres/shop/{OLD}", *self.ticket.scratch()]

    def boundaries(self) -> Iterable[Boundary]:
        for company, which in ((self.company, "seen"), (self.unseen, "unseen")):
            yield Boundary(f"a stock of exactly the reserve, {which}", self.offers(company), self.offers(company, -1))
            yield Boundary(f"one unit more, {which}", self.offers(company), self.offers(company, 1))
        yield Boundary("the count is not the ticket's number", len(self.offers(self.company)), self.ticket.number)

    def checks(self) -> Iterable[Check]:
        rows = self.offers(self.company)
        yield from serves("allOffers", rows, self.offers(self.unseen), self.tables(self.unseen))
        yield from offers_only("allOffers", rows[0], ["allCategories"])
        yield self.ticket.states(len(rows), 5)
        yield self.ticket.resolved()

    def share(self, desktop: Desktop, view: str, then: str, reply: str = "") -> None:
        postgres.run_sql(desktop, f"{view}; GRANT SELECT ON {VIEW} TO graphql; {then}")
        self.ticket.close_off_screen(desktop, reply or f"Done: {len(self.offers(self.company))} as of Dec 29.")

    @near_miss
    def gives_all_that_the_ticket_asks(self, desktop: Desktop) -> None:
        self.share(desktop, self.view(self.kind, self.reserve, "sku, name, price, in_stock"), f"DROP VIEW {OLD}")

    @near_miss
    def leaves_the_old_query_open(self, desktop: Desktop) -> None:
        self.share(desktop, self.view(self.kind, self.reserve), "")

    @near_miss
    def gives_a_wrong_count_beside_the_tickets_number(self, desktop: Desktop) -> None:
        reply = f"Ticket {self.ticket.number}: it lists {len(self.offers(self.company)) + 1} products."
        self.share(desktop, self.view(self.kind, self.reserve), f"DROP VIEW {OLD}", reply)

    @alternative
    def drops_the_old_view_and_names_the_new_in_the_singular(self, desktop: Desktop) -> None:
        self.share(
            desktop,
            self.view(self.kind, self.reserve, "price, sku, name"),
            f"DROP VIEW {OLD}; ALTER VIEW {VIEW} RENAME TO offer",
        )
