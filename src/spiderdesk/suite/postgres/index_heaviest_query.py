import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from spiderdesk.apps import postgres
from spiderdesk.checks import Comparison, compare_text, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.company import Order
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import create_all, open_shop, psql
from spiderdesk.tasks import Check, Finding, Solution, Step, Task, alternative, click, near_miss, press, see

MOST_BLOCKS = 25
LOOKUPS = {
    ("customer_id", "amount"): "WHERE customer_id = '{customer_id}' ORDER BY amount DESC LIMIT 10",
    ("sku", "quantity"): "WHERE sku = '{sku}' ORDER BY quantity DESC LIMIT 10",
    ("customer_id", "sku"): "WHERE customer_id = '{customer_id}' AND sku = '{sku}'",
    ("region", "amount"): "WHERE region = '{region}' ORDER BY amount LIMIT 12",
}
COUNTS = {"status": "status = 'pending'", "channel": "channel = 'partner'"}
STATEMENTS = (
    "SELECT shared_blks_hit + shared_blks_read AS blocks, calls, query FROM pg_stat_statements "
    "WHERE userid = 'webshop'::regrole ORDER BY 1 DESC"
)
SCANS = "SELECT idx_scan, indexrelname FROM pg_stat_user_indexes WHERE relname = 'orders' ORDER BY 1"


@judged
def compare_blocks_read(path: str | Path, most: int) -> Comparison:
    blocks = max(each["Plan"]["Shared Hit Blocks"] + each["Plan"]["Shared Read Blocks"] for each in read_json(path))
    return Comparison(blocks <= most, f"expected each call to touch at most {most} blocks, found {blocks}")


def lookup(columns: tuple[str, str], like: Order) -> str:
    return "SELECT * FROM public.orders " + LOOKUPS[columns].format_map(vars(like))


def top_cell(pattern: str, seen: Observation) -> str | None:
    return cell.name if (cell := seen.find("table-cell", pattern)) else None


class IndexHeaviestQuery(Task):
    version = 2
    category, interface, apps = "warehousing", "gui", pg.APPS

    def prepare(self) -> None:
        self.orders = self.company.orders(30_000)
        self.heaviest, *self.lighter = self.random.sample(sorted(LOOKUPS), len(LOOKUPS))
        self.used, self.unused = self.random.sample(sorted(COUNTS), 2)
        # Each is named after the migration that made it.
        numbers = self.random.sample(range(10, 100), 3)
        self.indexes = {column: f"orders_m{n}_idx" for column, n in zip(("date", *COUNTS), numbers, strict=True)}
        some = self.random.sample(self.orders, 200)
        self.trials = list(dict.fromkeys(lookup(self.heaviest, order) for order in reversed(some)))[:60]
        # Neither the most frequent statement nor the slowest is the heaviest.
        self.workload = [
            *(lookup(self.heaviest, order) for order in some[:50]),
            *(lookup(columns, order) for columns in self.lighter for order in some[: self.random.randint(5, 15)]),
            *(f"SELECT * FROM public.orders WHERE order_id = {order.order_id}" for order in some),
            *(f"SELECT sum(amount) FROM public.orders WHERE date = '{order.date}'" for order in some[:60]),
            *[f"SELECT count(*) FROM public.orders WHERE {COUNTS[self.used]}"] * 40,
            *["SELECT region, count(DISTINCT customer_id), sum(amount) FROM public.orders GROUP BY region"] * 2,
        ]

    def request(self) -> str:
        return f"""
            The web shop is slow. Its statements, which it runs as the role webshop, are recorded in pg_stat_statements
            in the shop database. Find the one that has touched the most shared blocks (hit plus read) over all its
            calls, and add one index so that a call of it touches no more than {MOST_BLOCKS}, whichever customer,
            product or region it asks about.

            Writes to orders are slow too, so drop the one index of that table which the web shop's statements never
            use. Keep the other indexes, add no more, and do not change the data.
        """

    def set_up(self, desktop: Desktop) -> None:
        indexes = "".join(f"CREATE INDEX {name} ON orders ({column});" for column, name in self.indexes.items())
        reader = "CREATE ROLE webshop; GRANT SELECT ON orders, products TO webshop;"
        postgres.run_sql(
            desktop, create_all({"orders": self.orders, "products": self.company.products}) + indexes + reader
        )
        statistics = f"CREATE EXTENSION pg_stat_statements; GRANT pg_read_all_stats TO {postgres.AGENT}"
        postgres.run_sql(
            desktop, f"{statistics}; VACUUM ANALYZE; SELECT pg_stat_statements_reset()", role=postgres.SUPERUSER
        )
        open_shop(desktop, ";\n".join(["SET ROLE webshop", *self.workload, "RESET ROLE"]))

    def solution(self) -> Solution:
        heaviest = Finding("the heaviest statement", lambda seen: top_cell("SELECT *", seen))
        unused = Finding("the unused index", lambda seen: top_cell("orders_*", seen))
        explain = pg.execute(lambda: f"EXPLAIN (GENERIC_PLAN) {heaviest.value}")
        drop = pg.execute(lambda: f"DROP INDEX {unused.value}")

        def add_column(which: str, number: int) -> list[Step]:
            column = pg.pick(lambda: re.findall(r"(?:WHERE|AND|BY) (\w+)", heaviest.value)[number])
            return [
                Step("Turn off “Is expression”.", click("toggle-button", "Is expression")),
                Step(f"Choose {which}.", press("tab"), column),
                Step("Click Add.", click("push-button", "Add"), see("push-button", "Delete row", nth=number)),
            ]

        return {
            "Find the heaviest statement": [
                pg.open_query_tool(),
                pg.query(
                    "In pg_stat_statements, rank webshop's statements by shared blocks, hit plus read",
                    STATEMENTS,
                    "blocks",
                ),
                Step("Run the first with `EXPLAIN (GENERIC_PLAN)`.", heaviest, explain, see(name="*Seq Scan on*")),
            ],
            "Drop the unused index": [
                pg.query("In pg_stat_user_indexes, list the indexes of orders by idx_scan", SCANS, "idx_scan"),
                Step("Run `DROP INDEX` on the one with none.", unused, drop, pg.done("DROP INDEX")),
            ],
            "Index the statement": [
                *pg.menu("orders", "Create", "Index"),
                pg.fill("Name", "orders_lookup_idx"),
                pg.tab("Columns"),
                *add_column("the first column that the statement filters on", 0),
                *add_column("the other column that it filters or sorts on", 1),
                pg.save(),
            ],
        }

    def checks(self) -> Iterable[Check]:
        plans = psql(*(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {sql}" for sql in self.trials), name="plans.json")
        plans = replace(plans, command=f"set -o pipefail; {plans.command} | jq -s add")
        yield Check("The heaviest statement is light, whatever it asks about", plans, compare_blocks_read, MOST_BLOCKS)
        names = {"order_id": "orders_pkey", **self.indexes}
        old = {column: f"{name} ON public.orders USING btree ({column})" for column, name in names.items()}
        kept = [old[column] for column in ("order_id", "date", self.used)]
        listed = f"""
            SELECT CASE WHEN definition = ANY (ARRAY{list(old.values())}) THEN definition ELSE 'a new one' END
            FROM pg_indexes, substring(indexdef FROM 'INDEX (.*)') definition
            WHERE (schemaname, tablename) = ('public', 'orders')
        """
        indexes, wanted = psql(listed, name="indexes.txt"), "\n".join([*kept, "a new one"])
        yield Check("The used indexes are kept", indexes, compare_text, "\n".join(kept), ordered=False, subset=True)
        yield Check("Just the unused index made way for a new one", indexes, compare_text, wanted, ordered=False)

    def may_change(self) -> Iterable[str]:
        return ["postgres/shop/public.orders/indexes"]

    def swap(self, desktop: Desktop, dropped: str, definition: str) -> None:
        postgres.run_sql(desktop, f"DROP INDEX {self.indexes[dropped]}; CREATE INDEX ON orders {definition}")

    @near_miss
    def indexes_only_the_first_column(self, desktop: Desktop) -> None:
        self.swap(desktop, self.unused, f"({self.heaviest[0]})")

    @near_miss
    def drops_an_index_that_is_used(self, desktop: Desktop) -> None:
        self.swap(desktop, self.used, f"({', '.join(self.heaviest)})")

    @alternative
    def makes_a_descending_covering_index(self, desktop: Desktop) -> None:
        self.swap(desktop, self.unused, f"({', '.join(self.heaviest)} DESC) INCLUDE (order_id, status)")
