from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_text
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import create, has_rows, open_shop, psql
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss

ORDERS = "postgres/shop/public.orders"
TWICE = "SELECT order_id, count(*) AS copies FROM orders GROUP BY 1 HAVING count(*) > 1"
DEDUPE = "DELETE FROM orders a USING orders b WHERE a.order_id = b.order_id AND a.ctid > b.ctid"
STRANGER = "customer_id NOT IN (SELECT customer_id FROM customers)"
KEYS = "ADD PRIMARY KEY (order_id), ADD FOREIGN KEY (customer_id) REFERENCES customers"
# The columns with a rule that nobody asked for.
FURTHER_RULES = """
    SELECT coalesce(string_agg(attname, ', '), 'none') FROM pg_attribute
    WHERE attrelid = 'public.orders'::regclass AND attnum > 0 AND NOT attisdropped AND CASE
        WHEN attname IN ('order_id', 'customer_id', 'quantity') THEN attname = 'quantity' AND atthasdef
        ELSE EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND attnum = ANY (conkey)) END
"""


class ConstrainOrders(Task):
    version = 2
    category, interface, apps = "warehousing", "gui", pg.APPS

    def prepare(self) -> None:
        self.most = self.random.randrange(12, 61)
        orders = self.company.orders(400)
        harmless: list[dict[str, Any]] = [*[{"customer_id": None}] * 6, {"quantity": self.most}, {"quantity": 1}]
        faults: list[dict[str, Any]] = [{"quantity": quantity} for quantity in (0, -2, None, None, self.most + 1, 999)]
        faults += [{"customer_id": f"C{self.random.randrange(300, 999):04}"} for _ in range(self.random.randint(3, 6))]
        faults += [{"customer_id": "C0999", "quantity": 0}, {"customer_id": None, "quantity": -1}]
        self.random.shuffle(orders)
        changed = [replace(order, **change) for order, change in zip(orders, faults + harmless, strict=False)]
        self.bad, self.good = changed[: len(faults)], changed[len(faults) :] + orders[len(changed) :]
        repeats = self.random.sample(self.good, self.random.randint(4, 9))
        self.orders = sorted(self.good + self.bad + repeats, key=lambda order: order.order_id)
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
            The orders table of the shop database has no constraints, and bad rows have crept in. Add constraints that
            enforce these rules from now on. Every order has an order_id, and no two share one. Every order has a
            quantity from 1 to {self.most}. A customer_id is that of a row in customers, or NULL for a guest, and
            deleting a customer who has orders is refused.

            Some orders were loaded twice: keep one copy of each, and discard the other. Move the orders that break the
            other rules, unchanged, to the empty table rejected_orders. Keep all other rows of both orders and
            customers as they are.
        """

    def set_up(self, desktop: Desktop) -> None:
        tables = create("customers", self.company.customers) + create("orders", self.orders, keyed=False)
        open_shop(desktop, tables + "CREATE TABLE rejected_orders (LIKE orders)")

    def solution(self) -> Solution:
        strangers = f"SELECT customer_id, count(*) AS orders FROM orders WHERE {STRANGER} GROUP BY 1"
        enforce = "With ALTER TABLE, add a primary key, a foreign key, and NOT NULL and a CHECK for quantity"
        return {
            "Find the bad rows": [
                pg.open_query_tool(),
                pg.query("Run a query that counts the copies of each repeated order_id", TWICE, "copies"),
                pg.query("Query the orders whose customer_id is not in customers", strangers, "orders"),
                pg.query(
                    "Query the orders whose quantity is NULL or out of range",
                    f"SELECT * FROM orders WHERE {self.odd}",
                    "quantity",
                ),
            ],
            "Deal with them": [
                pg.statement("Delete the second copies, which ctid tells from the first", DEDUPE, "DELETE"),
                pg.statement(
                    "Delete the other bad orders with RETURNING, and insert them into rejected_orders",
                    self.move,
                    "INSERT",
                ),
            ],
            "Enforce the rules": [pg.statement(enforce, self.rules, "ALTER TABLE")],
        }

    def checks(self) -> Iterable[Check]:
        yield has_rows("The good orders are kept, once each", "orders", self.good)
        yield has_rows("The bad orders are set aside", "rejected_orders", self.bad)
        yield Check("No other column has a rule", psql(FURTHER_RULES, name="further.txt"), compare_text, "none")
        known = next(order for order in self.good if order.customer_id)
        guests = {"date": "2026-01-05", "customer_id": None, "quantity": known.quantity % 5 + 1}
        idle = "INSERT INTO customers VALUES ('C5000', 'Ana Roe', 'ana@example.com', 'North', '2025-01-05')"

        def insert(**change: object) -> str:
            values = (vars(known) | {"order_id": 990_000} | change).values()
            return f"INSERT INTO orders VALUES ({', '.join('NULL' if v is None else repr(str(v)) for v in values)})"

        def update(column: str, value: object) -> str:
            return f"UPDATE orders SET {column} = {value!r} WHERE order_id = {known.order_id}"

        allowed = {
            "one item for a guest": insert(customer_id=None, quantity=1),
            "the largest order": insert(quantity=self.most),
            "the same purchase again": insert(),
            "an amended order": update("quantity", self.most - 1),
            "deleting a customer with no orders": f"{idle}; DELETE FROM customers WHERE customer_id = 'C5000'",
            "an order from a new customer": f"{idle}; {insert(customer_id='C5000')}",
        }
        refused = {
            "a repeated order_id": insert(order_id=known.order_id, **guests),
            "no order_id": insert(order_id=None),
            "an unknown customer": insert(customer_id="C5000"),
            "deleting a customer with orders": f"DELETE FROM customers WHERE customer_id = '{known.customer_id}'",
            **{f"a quantity of {n}": insert(quantity=n) for n in (-1, 0, 1.5, self.most + 1)},
            "no quantity": insert(quantity=None),
            "an update to an unknown customer": update("customer_id", "C5000"),
            "an update to too large a quantity": update("quantity", self.most + 1),
            # The division fails if the orders have followed their customer, which is right too.
            "a new id for a customer, if that would orphan orders": (
                f"UPDATE customers SET customer_id = 'C5000' WHERE customer_id = '{known.customer_id}'; "
                "SELECT 1 / (1 - sign(count(*))) FROM orders WHERE customer_id = 'C5000'"
            ),
        }
        begin = "BEGIN; SET LOCAL search_path = pg_catalog, public; SET CONSTRAINTS ALL IMMEDIATE"
        commands = []
        for case, sql in (allowed | refused).items():
            commands += [f"{begin}; {sql}", f"\\echo refuses {case}, :ERROR", "ROLLBACK"]
        trials = psql(*commands, name="trials.txt", role=postgres.AGENT)
        accepted = "\n".join(f"refuses {case}, false" for case in allowed)
        yield Check("Good changes are accepted", trials, compare_text, accepted, subset=True)
        for case in refused:
            yield Check(f"It refuses {case}", trials, compare_text, f"refuses {case}, true", subset=True)

    def boundaries(self) -> Iterable[Boundary]:
        def kept(least: int, most: int) -> set[int]:
            return {each.order_id for each in self.orders if each.quantity in range(least, most + 1)}

        yield Boundary("a quantity of 1", kept(1, self.most), kept(2, self.most))
        yield Boundary("a quantity of 0", kept(1, self.most), kept(0, self.most))
        yield Boundary("the largest quantity", kept(1, self.most), kept(1, self.most - 1))
        yield Boundary("one more than the largest", kept(1, self.most), kept(1, self.most + 1))
        yield Boundary("a guest's order", self.good, [each for each in self.good if each.customer_id])

    def may_change(self) -> Iterable[str]:
        parts = ("rows", "constraints", "columns/order_id", "columns/quantity")
        return [*(f"{ORDERS}/{part}" for part in parts), "postgres/shop/public.rejected_orders/rows"]

    def scratch(self) -> Iterable[str]:
        """A unique index can enforce a rule too, and the trials judge what it does."""
        return [f"{ORDERS}/indexes"]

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

    @near_miss
    def uses_triggers_that_miss_a_customers_new_id(self, desktop: Desktop) -> None:
        script = f"""
            {DEDUPE}; {self.move}; {self.rules.replace("ADD FOREIGN KEY (customer_id) REFERENCES customers,", "")};
            CREATE FUNCTION known() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF EXISTS (SELECT FROM orders WHERE {STRANGER}) THEN RAISE 'no such customer'; END IF; RETURN NULL;
            END $$;
            CREATE TRIGGER known AFTER INSERT OR UPDATE ON orders EXECUTE FUNCTION known();
            CREATE TRIGGER known AFTER DELETE ON customers EXECUTE FUNCTION known()
        """
        postgres.run_sql(desktop, script)

    @alternative
    def rebuilds_the_table(self, desktop: Desktop) -> None:
        script = f"""
            {self.move}; ALTER TABLE orders RENAME TO old; CREATE TABLE orders AS SELECT DISTINCT * FROM old;
            DROP TABLE old; CREATE UNIQUE INDEX ON orders (order_id);
            ALTER TABLE orders ADD CHECK (order_id IS NOT NULL AND coalesce(quantity, 0) BETWEEN 1 AND {self.most}),
                ADD FOREIGN KEY (customer_id) REFERENCES customers ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED
        """
        postgres.run_sql(desktop, script)
