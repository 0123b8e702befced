from collections.abc import Iterable
from typing import Any

from spiderdesk.apps import snowflake
from spiderdesk.company import Company
from spiderdesk.company.files import Records, as_dicts
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import PUBLIC, SnowflakeTask, has_rows
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Solution, alternative, near_miss

LAST = "SELECT * FROM {log} QUALIFY row_number() OVER (PARTITION BY sku ORDER BY {number} DESC) = 1"
MERGE = """
    MERGE INTO products p USING ({last}) c ON p.sku = c.sku
    WHEN MATCHED AND c.op = '{deleted}' THEN DELETE
    WHEN MATCHED THEN UPDATE SET name = c.name, category = c.category, price = c.price, in_stock = c.in_stock
    WHEN NOT MATCHED AND c.op != '{deleted}' THEN INSERT (sku, name, category, price, in_stock)
        VALUES (c.sku, c.name, c.category, c.price, c.in_stock);
"""
OPS = (("I", "U", "D"), ("A", "C", "R"), ("N", "M", "X"), ("new", "edit", "drop"))
LISTED = 45


class MergeChanges(SnowflakeTask):
    version = 2
    apps = ("snowflake", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.ops = dict(zip("IUD", self.random.choice(OPS), strict=True))
        self.log = self.random.choice(("product_changes", "product_log", "catalogue_feed"))
        self.number = self.random.choice(("change_no", "log_no", "revision"))
        self.last = LAST.format(log=self.log, number=self.number)
        self.merge = MERGE.format(last=self.last, deleted=self.ops["D"])

    def changes(self, company: Company) -> list[dict[str, Any]]:
        """Among them are products that come and go, and products that go and come back."""
        draw, products = company.random("changes"), as_dicts(company.products)
        histories = [
            *zip(draw.sample(products[:LISTED], 16), ("U", "UU", "D", "UD", "DI", "UUU", "U", "DIU") * 2, strict=True),
            *zip(products[LISTED:], ("I", "IU", "ID") * 3, strict=False),
        ]
        steps = [(product, op) for turn in range(3) for product, ops in histories for op in ops[turn : turn + 1]]
        changes = [
            {self.number: number, "op": self.ops[op], **product}
            | {"price": draw.randrange(900, 32000) / 100, "in_stock": draw.randrange(400)}
            | ({"name": f"{product['name']} II", "category": "Clearance"} if number % 3 == 0 else {})
            for number, (product, op) in enumerate(steps, 501)
        ]
        draw.shuffle(changes)
        return changes

    def tables(self, company: Company) -> dict[str, Records]:
        return {"products": company.products[:LISTED], self.log: self.changes(company)}

    def request(self) -> str:
        return f"""
            Bring Snowflake's table PRODUCTS up to date with the log in {self.log.upper()}. A change's op is
            {self.ops["I"]} (inserted), {self.ops["U"]} (updated) or {self.ops["D"]} (deleted), its other columns are
            the product's values from then on, and a higher {self.number} is later. Leave the log as it is. The command
            `snow` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the log": [
                snow("List some changes with snow sql", f"SELECT * FROM {self.log} ORDER BY sku LIMIT 15")
            ],
            "Write the merge": [
                windows.start_editor(),
                *editor.new_file("~/merge.sql", "Write a MERGE of each product's last change", self.merge),
            ],
            "Run it": [windows.to_terminal(), command("Run the file with snow sql", "snow sql -f merge.sql")],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{PUBLIC}/PRODUCTS/rows"]

    def checks(self) -> Iterable[Check]:
        products = {product["sku"]: product for product in as_dicts(self.company.products[:LISTED])}
        for change in sorted(self.changes(self.company), key=lambda change: change[self.number]):
            products[change["sku"]] = {key: value for key, value in change.items() if key not in (self.number, "op")}
            if change["op"] == self.ops["D"]:
                del products[change["sku"]]
        yield has_rows("The products are up to date", "products", list(products.values()))

    @near_miss
    def takes_each_products_first_change(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.merge, " DESC", ""))

    @near_miss
    def inserts_what_came_and_went(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, replaced(self.merge, f" AND c.op != '{self.ops['D']}'", ""))

    @alternative
    def deletes_and_inserts(self, desktop: Desktop) -> None:
        sql = f"""
            DELETE FROM products WHERE sku IN (SELECT sku FROM {self.log});
            INSERT INTO products SELECT sku, name, category, price, in_stock
            FROM ({self.last}) WHERE op != '{self.ops["D"]}'
        """
        snowflake.run_sql(desktop, sql)
