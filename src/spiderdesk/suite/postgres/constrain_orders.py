from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_text
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import create, create_all, has_rows, open_shop, psql, unchanged
from spiderdesk.tasks import Check, Solution, Task, alternative, near_miss

TWICE = "SELECT order_id, count(*) AS copies FROM orders GROUP BY 1 HAVING count(*) > 1"
DEDUPE = "DELETE FROM orders a USING orders b WHERE a.order_id = b.order_id AND a.ctid > b.ctid"
STRANGER = "customer_id NOT IN (SELECT customer_id FROM customers)"
KEYS = "ADD PRIMARY KEY (order_id), ADD FOREIGN KEY (customer_id) REFERENCES customers"


class ConstrainOrders(Task):
    category, interface, apps = "warehousing", "gui", pg.APPS

    def prepare(self) -> None:
        self.most = self.random.choice((20, 25, 40, 50))
        orders = self.company.orders(400)
        harmless: list[dict[str, Any]] = [*[{"customer_id": None}] * 6, {"quantity": self.most}]
        faults: list[dict[str, Any]] = [{"quantity": quantity} for quantity in (0, -2, None, None, self.most + 1, 999)]
        faults += [{"customer_id": f"C{self.random.randrange(300, 999):04}"} for _ in range(self.random.randint(3, 6))]
        self.random.shuffle(orders)
        changed = [replace(order, **change) for order, change in zip(orders, faults + harmless, strict=False)]
        self.bad, self.good = changed[: len(faults)], changed[len(faults) :] + orders[len(changed) :]
        repeats = self.random.sample(self.good, self.random.randint(4, 9))
        self.orders = sorted(self.good + self.bad + repeats, key=lambda order: order.order_id)
        self.others = {"customers": self.company.customers}
        self.odd = f"quantity IS NULL OR quantity NOT BETWEEN 1 AND {self.most}"
        self.move = (
            f"WITH bad AS (DELETE FROM orders WHERE {STRANGER} OR {self.odd} RETURNING *) "
            "INSERT INTO rejected_orders SELECT * FROM bad"
        )
        self.rules = (
            f"ALTER TABLE orders {KEYS}, ALTER quantity SET NOT NULL, ADD CHECK (quantity BETWEEN 1 AND {self.most})"
        )

    def request(self) -> str:
        return f"""
            The orders table of the shop database has no constraints, and bad rows have crept in. Make the database
            enforce these rules from now on. Every order has an order_id, and no two share one. Every order has a
            quantity from 1 to {self.most}. A customer_id is that of a row in customers, or NULL for a guest, and
            deleting a customer who has orders is refused.

            Some orders were loaded twice: keep one copy of each, and discard the other. Move the orders that break the
            other rules, unchanged, to the empty table rejected_orders. Keep all other rows of both orders and
            customers as they are.
        """

    def set_up(self, desktop: Desktop) -> None:
        tables = create_all(self.others) + create("orders", self.orders, keyed=False)
        open_shop(desktop, tables + "CREATE TABLE rejected_orders (LIKE orders)")

    def solution(self) -> Solution:
        strangers = f"SELECT customer_id, count(*) AS orders FROM orders WHERE {STRANGER} GROUP BY 1"
        return {
            "Find the bad rows": [
                pg.open_query_tool(),
                pg.query("Look for repeated orders", TWICE, "copies"),
                pg.query("Look for unknown customers", strangers, "orders"),
                pg.query("Look for impossible quantities", f"SELECT * FROM orders WHERE {self.odd}", "quantity"),
            ],
            "Deal with them": [
                pg.statement("Discard the second copies", DEDUPE, "DELETE"),
                pg.statement("Move the others", self.move, "INSERT"),
            ],
            "Enforce the rules": [pg.statement("Add the constraints", self.rules, "ALTER TABLE")],
        }

    def checks(self) -> Iterable[Check]:
        yield has_rows("The sound orders are kept, once each", "orders", self.good)
        yield has_rows("The bad orders are set aside", "rejected_orders", self.bad)
        yield from unchanged(self.others)
        known = next(order for order in self.good if order.customer_id)
        idle = "INSERT INTO customers VALUES ('C5000', 'Ana Roe', 'ana@example.com', 'North', '2025-01-05')"

        def insert(**change: object) -> str:
            values = (vars(known) | {"order_id": 990_000} | change).values()
            return f"INSERT INTO orders VALUES ({', '.join('NULL' if v is None else repr(str(v)) for v in values)})"

        allowed = {
            "one item for a guest": insert(customer_id=None, quantity=1),
            "the largest order": insert(quantity=self.most),
            "an order from a new customer": f"{idle}; {insert(customer_id='C5000')}",
        }
        refused = {
            "a repeated order_id": insert(order_id=known.order_id, date="2026-01-05", quantity=known.quantity % 5 + 1),
            "no order_id": insert(order_id=None),
            "an unknown customer": insert(customer_id="C5000"),
            "deleting a customer with orders": f"DELETE FROM customers WHERE customer_id = '{known.customer_id}'",
            **{f"a quantity of {n}": insert(quantity=n) for n in (0, self.most + 1)},
            "no quantity": insert(quantity=None),
        }
        begin = "BEGIN; SET LOCAL search_path = pg_catalog, public; SET CONSTRAINTS ALL IMMEDIATE"
        commands, verdicts = [], []
        for case, sql in (allowed | refused).items():
            commands += [f"{begin}; {sql}", f"\\echo refuses {case}, :ERROR", "ROLLBACK"]
            verdicts.append(f"refuses {case}, {str(case in refused).lower()}")
        trials = psql(*commands, name="trials.txt", role=postgres.AGENT)
        yield Check("Good rows are accepted and bad ones refused", trials, compare_text, "\n".join(verdicts))

    @near_miss
    def lets_a_missing_quantity_through(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, f"{DEDUPE}; {self.move}; {self.rules.replace('ALTER quantity SET NOT NULL,', '')}")

    @near_miss
    def rejects_the_guests(self, desktop: Desktop) -> None:
        move = self.move.replace("WHERE", "WHERE customer_id IS NULL OR", 1)
        postgres.run_sql(desktop, f"{DEDUPE}; {move}; {self.rules}")

    @near_miss
    def cascades_the_delete(self, desktop: Desktop) -> None:
        rules = self.rules.replace("REFERENCES customers", "REFERENCES customers ON DELETE CASCADE")
        postgres.run_sql(desktop, f"{DEDUPE}; {self.move}; {rules}")

    @alternative
    def rebuilds_the_table(self, desktop: Desktop) -> None:
        script = f"""
            {self.move}; ALTER TABLE orders RENAME TO old; CREATE TABLE orders AS SELECT DISTINCT * FROM old;
            DROP TABLE old; CREATE UNIQUE INDEX ON orders (order_id);
            ALTER TABLE orders ADD CHECK (order_id IS NOT NULL AND coalesce(quantity, 0) BETWEEN 1 AND {self.most}),
                ADD FOREIGN KEY (customer_id) REFERENCES customers DEFERRABLE INITIALLY DEFERRED
        """
        postgres.run_sql(desktop, script)
