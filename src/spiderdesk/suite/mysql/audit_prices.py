import datetime
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from spiderdesk.apps.mysql import SERVER_USER, await_server, dump_command, run_sql, start_server
from spiderdesk.checks import compare_tables
from spiderdesk.company import YEAR, Company, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite.calc import show_sheet, visible_rows
from spiderdesk.suite.mysql import Row, as_json_lines, connect, execute, insert, literal, rows_of, statement
from spiderdesk.tasks import (
    Boundary,
    Check,
    Finding,
    Output,
    Rerun,
    Solution,
    Step,
    Task,
    alternative,
    click,
    near_miss,
    see,
)

REVIEW = "~/Documents/price-review.xlsx"
MONTHS = "January February March April May June July August September October November December".split()
SCHEMA = """
    CREATE TABLE products (sku CHAR(5) PRIMARY KEY, name VARCHAR(60) NOT NULL, category VARCHAR(20) NOT NULL,
        price DECIMAL(8,2) COMMENT 'NULL while it is not on sale', in_stock INT NOT NULL);
    CREATE TABLE price_history (change_id INT AUTO_INCREMENT PRIMARY KEY, sku CHAR(5) NOT NULL, old_price DECIMAL(8,2),
        new_price DECIMAL(8,2), changed_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP);
"""
LOGGED = ("sku", "old_price", "new_price")
LOG = "FOR EACH ROW INSERT INTO price_history (sku, old_price, new_price) SELECT NEW.sku"
ON_UPDATE = f"""CREATE TRIGGER price_changed AFTER UPDATE ON products {LOG}, OLD.price, NEW.price
    WHERE NOT (OLD.price <=> NEW.price);"""
ON_INSERT = f"CREATE TRIGGER price_set AFTER INSERT ON products {LOG}, NULL, NEW.price WHERE NEW.price IS NOT NULL;"
# Rounds of updates, by the product's place. A price comes and goes, is 0, moves by a cent, and repeats an earlier move.
LATER_PRICES: tuple[dict[int, float | None], ...] = (
    {1: 0, 2: None, 3: 7.25, 4: 0, 5: 123_456.78},
    {1: None, 2: 19.99, 3: 7.26, 4: 0},
    {3: 7.25, 4: 12},
    {3: 7.26, 5: None},
)


def products(company: Company) -> list[dict[str, Any]]:
    """In no order, but the first two have no price."""
    rows = company.random("catalogue").sample(company.products, len(company.products))
    return [vars(each) | ({"price": None} if index < 2 else {}) for index, each in enumerate(rows)]


def repriced(rows: Iterable[Row], prices: Mapping[Any, object]) -> list[Row]:
    return [{**row, "price": prices.get(row["sku"], row["price"])} for row in rows]


def history(before: Iterable[Row], after: Iterable[Row]) -> list[Row]:
    old = {row["sku"]: row["price"] for row in before}
    changes = [(row["sku"], old.get(row["sku"]), row["price"]) for row in after]
    return [dict(zip(LOGGED, change, strict=True)) for change in changes if change[1] != change[2]]


def update(prices: Mapping[str, object]) -> str:
    cases = " ".join(f"WHEN '{sku}' THEN {literal(price)}" for sku, price in prices.items())
    return f"UPDATE products SET price = CASE sku {cases} ELSE price END;"


def approved_on_screen(seen: Observation) -> dict[str, str] | None:
    return {row[0]: row[2] for row in visible_rows(seen) if row[-1] == "approved"} or None


def serve(desktop: Desktop) -> None:
    start_server(desktop)
    await_server(desktop)


class AuditPrices(Task):
    version = 2
    category, interface, apps = "warehousing", "cli+gui", ("mysql", "calc", "terminal")

    def prepare(self) -> None:
        draw, self.products = self.random, products(self.company)
        number = draw.randint(1, 11)
        earlier, self.month = MONTHS[number - 1 : number + 1]
        self.last_change = datetime.datetime(YEAR, number, draw.randint(1, 5), 9, draw.randrange(60))

        def proposed(price: float) -> float:
            return round(price * draw.uniform(1.03, 1.25), 2)

        decisions = ["approved", "rejected", "approved", "approved", "approved", "approved", "on hold", "rejected"]
        proposals = [
            {"sku": row["sku"], "name": row["name"], "price": proposed(row["price"] or 80), "decision": decision}
            for row, decision in zip(self.products, decisions, strict=False)
        ]
        proposals[2]["price"] = self.products[2]["price"]
        self.approved = {row["sku"]: row["price"] for row in proposals if row["decision"] == "approved"}
        done = [{name: row.get(name, "approved") for name in proposals[0]} for row in self.products[10:15]]
        self.logged = history([{**row, "price": round(row["price"] * 0.9, 2)} for row in done], done)
        self.review = workbook({earlier: done, self.month: sorted(proposals, key=lambda row: row["sku"])})

    def request(self) -> str:
        return f"""
            People keep forgetting to fill in price_history in the MySQL database shop (`mysql` connects to it). Make
            the database do it: from now on, any insert or update that changes a price in products must add exactly one
            row there, with the sku and the old and new price. Gaining or losing a price (NULL) is a change, and a new
            product's old price is NULL. A price that stays as it was, or a new product with no price, adds nothing.

            Then apply the prices that were approved for {self.month} in {REVIEW}, which is open, so that they are
            logged too. Leave no other change in the two tables' rows, and none in the workbook.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(REVIEW, self.review)
        desktop.open("~", app="terminal")
        desktop.open(REVIEW)
        logged = [{**row, "changed_at": self.last_change} for row in self.logged]
        run_sql(desktop, SCHEMA + insert("products", self.products) + insert("price_history", logged))

    def solution(self) -> Solution:
        approved = Finding("the approved prices", approved_on_screen)
        return {
            "Read the review": [
                show_sheet(self.month),
                Step(
                    "Note the approved prices, and switch to the terminal in the taskbar.",
                    [see("table-cell", text="on hold"), approved],
                    [click("toggle-button", "user@*"), see("terminal", state="focused")],
                ),
            ],
            "Add the triggers": [
                connect(),
                statement("Describe the table products", "DESCRIBE products;"),
                statement("Describe price_history", "DESCRIBE price_history;"),
                statement(
                    "Create a trigger after each update, which logs prices that differ by the NULL-safe comparison",
                    ON_UPDATE,
                ),
                statement("Create a trigger after each insert, which logs a price that is not NULL", ON_INSERT),
            ],
            "Apply the prices": [
                Step(
                    "Set the approved prices with an UPDATE of products.",
                    execute(lambda: update(approved.value)),
                ),
                statement("Query price_history, to see that they were logged", "SELECT * FROM price_history;"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        now = repriced(self.products, self.approved)
        log = self.logged + history(self.products, now)
        yield Check("Just the approved prices changed", rows_of("products", now[0]), compare_tables, now)
        yield Check("The history has gained just those", rows_of("price_history", LOGGED), compare_tables, log)
        earlier = [{"change_id": n, **row, "changed_at": self.last_change} for n, row in enumerate(self.logged, 1)]
        first = rows_of(f"price_history WHERE change_id <= {len(earlier)}", earlier[0])
        yield Check("The earlier history is kept", first, compare_tables, earlier)

        later = products(self.unseen)
        # Of the two with no price, one is there from the start and one arrives in the feed.
        before = later[1:50]
        feed = [later[0], *repriced(later[45:], {later[46]["sku"]: 4.5, later[55]["sku"]: 0})]
        rounds = [{later[place]["sku"]: price for place, price in each.items()} for each in LATER_PRICES]
        # Prices change along with the stock, and then each changes alone.
        updates = [update(prices).replace(" SET ", " SET in_stock = in_stock + 1, ") for prices in rounds[:-1]]
        replay = f"""
            SET foreign_key_checks = 0; TRUNCATE products; {insert("products", before)} TRUNCATE price_history;
            {" ".join(updates)} {update(rounds[-1])} UPDATE products SET in_stock = in_stock + 1;
            {insert("products", feed, "AS fed ON DUPLICATE KEY UPDATE price = fed.price")}
            {as_json_lines("price_history", LOGGED)};
        """
        rerun = Rerun(
            "cd /tmp; mysql --binary-mode < shop.sql && mysql --raw -N < replay.sql > history.jsonl "
            "&& mysql --raw -N < products.sql > products.jsonl",
            [Output(dump_command(), "shop.sql", SERVER_USER)],
            {"/tmp/replay.sql": replay, "/tmp/products.sql": as_json_lines("products", later[0])},
            set_up=serve,
        )
        states: list[Sequence[Row]] = [before]
        for prices in rounds:
            states.append(repriced(states[-1], prices))
        expected = [row for old, new in pairwise([*states, feed]) for row in history(old, new)]
        yield Check("Later changes are logged", rerun.file("/tmp/history.jsonl"), compare_tables, expected)
        stocked = [{**row, "in_stock": row["in_stock"] + len(rounds)} for row in before]
        last = {row["sku"]: row["price"] for row in [*states[-1], *feed]}
        known = {row["sku"] for row in before}
        stored = [*repriced(stocked, last), *(row for row in feed if row["sku"] not in known)]
        yield Check("They are stored as given", rerun.file("/tmp/products.jsonl"), compare_tables, stored, guard=True)

    def boundaries(self) -> Iterable[Boundary]:
        logged = history(self.products, repriced(self.products, self.approved))
        yield Boundary("an approved price that stays as it was", len(logged), len(self.approved))
        yield Boundary("a product that gains a price", logged, [row for row in logged if row["old_price"]])

    def may_change(self) -> Iterable[str]:
        return ["mysql/shop/products/rows", "mysql/shop/products/triggers", "mysql/shop/price_history/rows"]

    @near_miss
    def compares_prices_with_not_equal(self, desktop: Desktop) -> None:
        blind = ON_UPDATE.replace("NOT (OLD.price <=> NEW.price)", "OLD.price <> NEW.price")
        run_sql(desktop, blind + ON_INSERT + update(self.approved))

    @near_miss
    def takes_no_price_for_a_price_of_0(self, desktop: Desktop) -> None:
        blind = ON_UPDATE.replace("NOT (OLD.price <=> NEW.price)", "IFNULL(OLD.price, 0) <> IFNULL(NEW.price, 0)")
        run_sql(desktop, blind + ON_INSERT + update(self.approved))

    @near_miss
    def logs_before_the_insert(self, desktop: Desktop) -> None:
        """So an upsert that only updates is logged as a new product too."""
        run_sql(desktop, ON_UPDATE + ON_INSERT.replace("AFTER", "BEFORE") + update(self.approved))

    @near_miss
    def applies_the_prices_first(self, desktop: Desktop) -> None:
        run_sql(desktop, update(self.approved) + ON_UPDATE + ON_INSERT)

    @alternative
    def shares_a_procedure(self, desktop: Desktop) -> None:
        script = """
            DELIMITER //
            CREATE PROCEDURE log_price(item CHAR(5), was DECIMAL(8,2), is_now DECIMAL(8,2))
            IF COALESCE(was, -1) <> COALESCE(is_now, -1) THEN
                INSERT INTO price_history VALUES (NULL, item, was, is_now, NOW());
            END IF//
            DELIMITER ;
            CREATE TRIGGER a BEFORE UPDATE ON products FOR EACH ROW CALL log_price(NEW.sku, OLD.price, NEW.price);
            CREATE TRIGGER b AFTER INSERT ON products FOR EACH ROW CALL log_price(NEW.sku, NULL, NEW.price);
        """
        run_sql(desktop, script + "".join(update({sku: price}) for sku, price in self.approved.items()))
