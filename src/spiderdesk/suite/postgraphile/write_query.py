import json
import shlex
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgraphile, postgres
from spiderdesk.checks import compare_tables
from spiderdesk.company import CHANNELS, REGIONS, Company, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite import postgraphile as ui
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.neighbours import in_page
from spiderdesk.suite.postgraphile._project import APPS, Rows, fill
from spiderdesk.suite.postgres import create_all
from spiderdesk.tasks import Boundary, Check, Rerun, Solution, Task, alternative, near_miss

FILE = "~/top_orders.graphql"
LINK = """
    ALTER TABLE api.orders ADD FOREIGN KEY (customer_id) REFERENCES api.customers;
    GRANT SELECT ON api.orders, api.customers TO graphql
"""
# However the answer is nested, an order is what has an orderId. The name may have an alias, and clients add the ids.
ORDERS = """jq 'walk(if type == "object" then del(.__typename, .nodeId) else . end) | [
    .. | objects | select(has("orderId"))
    | with_entries(select(.value | type != "object")) + {name: ([.[] | objects | .. | scalars] | join(", "))}
] + [
    walk(if type == "object" then select(has("orderId") | not) | del(.cursor, .pageInfo) else . end)
    | .. | strings | {name: "outside the orders: \\(.)"}
][:1]'"""


class WriteQuery(Task):
    version = 2
    category, interface, apps = "warehousing", "gui", (*APPS, "editor")

    def prepare(self) -> None:
        self.count, self.channel = self.random.randint(4, 9), self.random.choice(CHANNELS[:2])
        self.tie = self.random.choice(("lower", "higher"))
        self.by_id = "ORDER_ID_ASC" if self.tie == "lower" else "ORDER_ID_DESC"
        self.query = (
            f'query ($region: String = "North") {{ allOrders(first: {self.count}, '
            f"orderBy: [AMOUNT_DESC, {self.by_id}], "
            f'condition: {{region: $region, status: "shipped", channel: "{self.channel}"}}) '
            "{ nodes { orderId amount customerByCustomerId { name } } } }"
        )

    def tables(self, company: Company) -> dict[str, Records]:
        """In each region, two orders tie for the last place, and the very largest do not count."""
        orders = company.orders(900)
        uncounted = [("pending", self.channel), ("cancelled", self.channel), ("shipped", CHANNELS[-1])]
        for region in REGIONS:
            places = [place for place, order in enumerate(orders) if order.region == region]
            for place, (status, channel) in zip(places[20:], uncounted, strict=False):
                orders[place] = replace(orders[place], status=status, channel=channel, amount=1700.0 + place)
            last, next_one = self.ranked(orders, region, self.tie)[self.count - 1 : self.count + 1]
            orders[orders.index(next_one)] = replace(next_one, amount=last.amount)
        return {"api.customers": company.customers, "api.orders": orders}

    def ranked(self, orders: Iterable[Order], region: str, tie: str) -> list[Order]:
        wanted = [
            each for each in orders if (each.region, each.status, each.channel) == (region, "shipped", self.channel)
        ]
        return sorted(wanted, key=lambda each: (-each.amount, each.order_id if tie == "lower" else -each.order_id))

    def request(self) -> str:
        return f"""
            A page of ours needs a query for the GraphQL API that is open in GraphiQL. Given the variable region, it
            lists that region's {self.count} largest shipped orders of the channel {self.channel}, the largest amount
            first, and the {self.tie} id first among equals. For each it gives just orderId, amount and, nested in it,
            the customer's name. Save it as {FILE}. It must work on the API as it is.
        """

    def set_up(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, create_all(self.tables(self.company)) + LINK)
        desktop.open(postgraphile.ADDRESS)

    def solution(self) -> Solution:
        typed = (
            "Type a query with a variable region, which has a default for this trial. It calls allOrders with first, "
            "orderBy and condition, and reaches the name through customerByCustomerId"
        )
        return {
            "Try it in GraphiQL": ui.ask(typed, self.query, in_page("an order", '"orderId"')),
            "Save it": [windows.start_editor(), *editor.new_file(FILE, "Type the same query", self.query)[1:]],
        }

    def largest(self, region: str, tie: str) -> Rows:
        names = {each.customer_id: each.name for each in self.unseen.customers}
        orders = self.ranked(self.tables(self.unseen)["api.orders"], region, tie)
        return [{"orderId": o.order_id, "amount": o.amount, "name": names[o.customer_id]} for o in orders[: self.count]]

    def checks(self) -> Iterable[Check]:
        regions = REGIONS[1:3]
        asks = [
            f"{shlex.join([postgraphile.QUERY, json.dumps({'region': region})])} < {FILE} | {ORDERS} > {region}.json"
            for region in regions
        ]
        command, tables = " && ".join(["set -o pipefail", *asks]), self.tables(self.unseen)
        rerun = Rerun(command, [FILE], set_up=lambda desktop: fill(desktop, tables, LINK))
        for region in regions:
            found = rerun.file(f"~/{region}.json")
            yield Check(
                f"It is right for {region}, on other data",
                found,
                compare_tables,
                self.largest(region, self.tie),
                ordered=True,
            )

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("a tie for the last place", *(self.largest(REGIONS[1], tie) for tie in ("lower", "higher")))

    def may_change(self) -> Iterable[str]:
        return [FILE]

    @near_miss
    def breaks_ties_the_other_way(self, desktop: Desktop) -> None:
        other = "ORDER_ID_DESC" if self.tie == "lower" else "ORDER_ID_ASC"
        desktop.write(FILE, replaced(self.query, self.by_id, other))

    @near_miss
    def counts_every_status(self, desktop: Desktop) -> None:
        desktop.write(FILE, replaced(self.query, 'status: "shipped", ', ""))

    @near_miss
    def has_no_variable(self, desktop: Desktop) -> None:
        desktop.write(FILE, replaced(replaced(self.query, '($region: String = "North")', ""), "$region", '"South"'))

    @near_miss
    def gives_the_customers_address_too(self, desktop: Desktop) -> None:
        desktop.write(FILE, replaced(self.query, "{ name }", "{ name email }"))

    @near_miss
    def lists_every_customer_too(self, desktop: Desktop) -> None:
        desktop.write(FILE, f"{self.query.removesuffix('}')} allCustomers {{ nodes {{ email }} }} }}")

    @alternative
    def goes_through_edges_and_requires_the_variable(self, desktop: Desktop) -> None:
        query = replaced(replaced(self.query, "nodes {", "edges { node {"), 'String = "North"', "String!")
        query = replaced(query, "customerByCustomerId { name }", "customer: customerByCustomerId { fullName: name }")
        query = replaced(query, "orderId", "__typename orderId")
        desktop.write(FILE, f"# The largest orders.\n{query} }}")
