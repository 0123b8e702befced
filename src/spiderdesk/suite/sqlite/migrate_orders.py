import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from spiderdesk.checks import compare_database, compare_database_unchanged, compare_query
from spiderdesk.company import Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import (
    Boundary,
    Check,
    Rerun,
    Solution,
    Step,
    Task,
    alternative,
    click,
    near_miss,
    press,
    see,
    write,
)

STORE, SCRIPT = "~/till/store.db", "~/till/migrate.sql"
RUN = "sqlite3 -bail {} 'PRAGMA foreign_keys = ON' '.read migrate.sql'"
INDEXES = (
    "CREATE INDEX orders_by_date ON orders (date);\nCREATE INDEX orders_by_customer ON orders (customer_id, date);\n"
)
SCHEMA = f"""
CREATE TABLE customers (customer_id TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (order_id INTEGER PRIMARY KEY, date TEXT NOT NULL, customer_id TEXT, amount REAL NOT NULL);
{INDEXES}
CREATE TABLE pickups (order_id INTEGER NOT NULL REFERENCES orders (order_id) ON DELETE CASCADE, locker INTEGER);
CREATE VIEW daily_orders AS SELECT date, count(*) AS orders FROM orders GROUP BY date;
"""
DETAILS = """
SELECT 'the index ' || list.name || iif(list."unique", ', unique', '') || iif(list.partial, ', partial', '') || ' on '
    || (SELECT group_concat(name || iif(desc, ' DESC', '')) FROM pragma_index_xinfo(list.name) WHERE key) AS detail
FROM pragma_index_list('orders') list WHERE list.name IN ('orders_by_date', 'orders_by_customer') OR list."unique"
UNION ALL SELECT 'a default for ' || name FROM pragma_table_info('orders')
WHERE name IN ('order_id', 'date', 'customer_id') AND upper(dflt_value) <> 'NULL'
UNION ALL SELECT 'orders that are deleted with their customer' FROM pragma_foreign_key_list('orders')
WHERE on_delete = 'CASCADE'
"""
"""What the rows and columns do not show. A key that no longer numbers new rows by itself appears as a unique index."""
KNOWN_CUSTOMER = "(SELECT c.customer_id FROM customers c WHERE c.customer_id = orders.customer_id)"


class Store:
    """One store's database. Some orders are of passers-by, and some of customers who have since been erased."""

    def __init__(self, company: Company, version: int) -> None:
        draw = company.random("store")
        self.customers = {each.customer_id: each.name for each in draw.sample(company.customers, 185)}
        self.orders = [
            (each.order_id, str(each.date), each.customer_id if draw.random() < 0.9 else None, each.amount)
            for each in company.orders(400)
        ]
        # A passer-by's order whose cents are lost by truncation, and one of an erased customer.
        erased = next(each.customer_id for each in company.customers if each.customer_id not in self.customers)
        self.orders[:2] = (*self.orders[0][:2], None, 19.99), (*self.orders[1][:2], erased, 64.1)
        # A free order.
        self.orders[2] = (*self.orders[2][:3], 0.0)
        pickups = [(order[0], draw.randint(1, 40)) for order in draw.sample(self.orders, 90)]
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(f"{SCHEMA} PRAGMA user_version = {version};")
            database.executemany("INSERT INTO customers VALUES (?, ?)", self.customers.items())
            database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?)", self.orders)
            database.executemany("INSERT INTO pickups VALUES (?, ?)", pickups)
            database.commit()
            self.file = database.serialize()

    def migrated(self, cents: str) -> dict[str, Any]:
        rows = [
            {"order_id": key, "date": date, "customer_id": who if who in self.customers else None}
            | {cents: round(amount * 100)}
            for key, date, who, amount in self.orders
        ]
        free = {"order_id": 1, "date": "2026-01-02", "customer_id": None, cents: 0}
        return {
            "kind": "table",
            "columns": {"order_id": "integer", "date": "text", "customer_id": "text", cents: "integer"},
            "primary_key": ["order_id"],
            "not_null": ["date", cents],
            "indexes": [["date"], ["customer_id", "date"]],
            "foreign_keys": [{"columns": ["customer_id"], "table": "customers", "references": ["customer_id"]}],
            "accepts": [free],
            "rejects": [free | {cents: -1}],
            "rows": rows,
        }


class MigrateOrders(Task):
    category, interface, apps = "warehousing", "cli+gui", ("sqlite", "editor", "terminal")
    version = 2

    def prepare(self) -> None:
        self.release = self.random.randint(4, 30)
        self.cents = self.random.choice(("amount_cents", "total_cents", "cents"))
        self.store = Store(self.company, self.release - 1)
        self.opening = "PRAGMA foreign_keys = OFF;\nPRAGMA legacy_alter_table = ON;\nBEGIN;\n"
        self.copy = (
            "CREATE TABLE new_orders (order_id INTEGER PRIMARY KEY, date TEXT NOT NULL, customer_id TEXT REFERENCES"
            f" customers (customer_id), {self.cents} INTEGER NOT NULL CHECK ({self.cents} >= 0));\n"
            f"INSERT INTO new_orders SELECT order_id, date, {KNOWN_CUSTOMER}, round(amount * 100) FROM orders;\n"
        )
        self.swap = f"DROP TABLE orders;\nALTER TABLE new_orders RENAME TO orders;\n{INDEXES}"
        self.closing = f"PRAGMA user_version = {self.release};\nCOMMIT;\n"

    def request(self) -> str:
        return f"""
            Every store's till has a SQLite database with the same schema as {STORE}. Write their next migration in
            {SCRIPT}, which is open in the editor. Each till will run it as `{RUN.format("store.db")}`.

            In orders, amount gives way to {self.cents}: the same money in cents, an INTEGER that cannot be NULL or
            negative. customer_id becomes a foreign key to customers; an order whose customer is not there stays, with
            NULL for its customer. The user_version becomes {self.release}. Every other row, column, constraint, index
            and view must come through as it is, with no table left over. Migrate our own store.db with it too.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(STORE, self.store.file)
        desktop.write(SCRIPT, f"-- Migration {self.release}: money in cents, and real customers.\n")
        desktop.open(SCRIPT)
        desktop.open("~/till", app="terminal")

    def solution(self) -> Solution:
        def add(purpose: str, sql: str) -> Step:
            typed = see("text", text=f"*{sql.splitlines()[-1].replace('*', '?')}*", window="*Mousepad")
            return Step(f"At the end, {purpose}.", press("ctrl+end"), write(sql), typed)

        def switch(name: str, title: str, role: str) -> Step:
            focused = see(role, window=title, state="focused")
            return Step(f"Switch to the {name} in the taskbar.", click("toggle-button", title), focused)

        inspect = "'PRAGMA foreign_key_check' 'SELECT count(*) FROM pickups' 'SELECT * FROM orders LIMIT 5' .schema"
        return {
            "Read the schema": [
                command("Read the schema with sqlite3, to see what depends on orders", "sqlite3 store.db .schema")
            ],
            "Write the migration": [
                switch("editor", "*Mousepad", "text"),
                add("turn foreign_keys off and legacy_alter_table on, and begin a transaction", self.opening),
                add("copy the rows into a table of the new shape, rounding the cents", self.copy),
                add("put it in the old one's place, and make the indexes again", self.swap),
                add("set the version and commit", self.closing),
                Step("Save with Ctrl+S.", press("ctrl+s"), see("text", window="[!*]*Mousepad")),
            ],
            "Try it, then run it": [
                switch("terminal", "user@*", "terminal"),
                command("Make a copy to try it on", "cp store.db /tmp/trial.db"),
                command("Migrate the copy as a till would", RUN.format("/tmp/trial.db")),
                command("Inspect the copy", f"sqlite3 /tmp/trial.db {inspect}"),
                command("Migrate the real database", RUN.format("store.db")),
            ],
        }

    def boundaries(self) -> Iterable[Boundary]:
        rows = self.store.migrated(self.cents)["rows"]
        as_they_were = [who for _, _, who, _ in self.store.orders]
        yield Boundary("an erased customer", [row["customer_id"] for row in rows], as_they_were)
        truncated = [int(amount * 100) for *_, amount in self.store.orders]
        yield Boundary("cents that need rounding", [row[self.cents] for row in rows], truncated)

    def may_change(self) -> Iterable[str]:
        return [SCRIPT, f"{STORE}/orders"]

    def may_not_add(self) -> Iterable[str]:
        return [STORE]

    def checks(self) -> Iterable[Check]:
        other = Store(self.unseen, self.release - 1)
        rerun = Rerun(f"cd ~/till && {RUN.format('store.db')}", [SCRIPT], {STORE: other.file})
        version = [{"user_version": self.release}]
        details = [
            {"detail": f"the index orders_by_{each}"} for each in ("date on date", "customer on customer_id,date")
        ]
        for whose, file, store in (("Our", STORE, self.store), ("Another store's", rerun.file(STORE), other)):
            yield Check(f"{whose} orders are migrated", file, compare_database, {"orders": store.migrated(self.cents)})
            yield Check(f"{whose} version is raised", file, compare_query, version, query="PRAGMA user_version")
            yield Check(
                f"{whose} orders keep their indexes and rules", file, compare_query, details, query=DETAILS, guard=True
            )
        name, kept = "Another store's other objects are as they were", compare_database_unchanged
        yield Check(name, rerun.file(STORE), kept, other.file, may_change=["orders"], new_objects=False, guard=True)

    def migrate(self, desktop: Desktop, script: str, run: str = RUN) -> None:
        desktop.write(SCRIPT, script + self.closing)
        shell(desktop, f"cd ~/till && {run.format('store.db')}")

    @near_miss
    def relies_on_foreign_keys_being_off(self, desktop: Desktop) -> None:
        """In a till, dropping the old table then deletes the pickups."""
        opening = self.opening.replace("PRAGMA foreign_keys = OFF;", "")
        self.migrate(desktop, opening + self.copy + self.swap, run="sqlite3 {} < migrate.sql")

    @near_miss
    def truncates_the_cents(self, desktop: Desktop) -> None:
        copy = self.copy.replace("round(amount * 100)", "CAST(amount * 100 AS INTEGER)")
        self.migrate(desktop, self.opening + copy + self.swap)

    @near_miss
    def forgets_the_indexes(self, desktop: Desktop) -> None:
        self.migrate(desktop, self.opening + self.copy + self.swap.replace(INDEXES, ""))

    @near_miss
    def renames_the_indexes(self, desktop: Desktop) -> None:
        self.migrate(desktop, self.opening + self.copy + self.swap.replace("orders_by_", "idx_orders_"))

    @alternative
    def swaps_columns_in_place(self, desktop: Desktop) -> None:
        script = f"""
            BEGIN;
            ALTER TABLE orders ADD {self.cents} INT NOT NULL DEFAULT 0 CHECK (NOT {self.cents} < 0);
            ALTER TABLE orders ADD buyer TEXT REFERENCES customers;
            UPDATE orders SET {self.cents} = CAST(amount * 100 + 0.5 AS INT), buyer = {KNOWN_CUSTOMER};
            DROP INDEX orders_by_customer;
            ALTER TABLE orders DROP amount;
            ALTER TABLE orders DROP customer_id;
            ALTER TABLE orders RENAME buyer TO customer_id;
            CREATE INDEX orders_by_customer ON orders (customer_id, date);
        """
        self.migrate(desktop, script)
