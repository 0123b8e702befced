import itertools
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.checks import compare_tables
from spiderdesk.company import REGIONS, YEAR, Company, Customer, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import CENT, SnowflakeTask
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

SCRIPT = '''
    import csv
    import sys

    import snowflake.connector

    QUERY = """
        SELECT order_id, date, {detail}, amount FROM orders o JOIN customers c USING (customer_id)
        WHERE status = '{status}' AND o.region = %s ORDER BY amount {direction}
    """
    region = sys.argv[1]
    with snowflake.connector.connect() as connection, open(f"/home/user/{status}_{{region}}.csv", "w") as file:
        csv.writer(file).writerow(["order_id", "date", "{detail}", "amount"])
        csv.writer(file).writerows(connection.cursor().execute(QUERY, [region]))
'''


class ExportScript(SnowflakeTask):
    version = 2
    apps = ("snowflake", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.region, self.other_region = self.random.sample(REGIONS, 2)
        self.status = self.random.choice(("pending", "cancelled", "shipped"))
        self.detail, self.direction = self.random.choice(("email", "name")), self.random.choice(("ASC", "DESC"))
        self.file = f"export_{self.status}.py"
        self.script = SCRIPT.format(status=self.status, detail=self.detail, direction=self.direction)

    def customers(self, company: Company) -> list[Customer]:
        """Some names need quoting in a CSV file."""
        endings = itertools.cycle(("", "", ", Jr.", "", "", ', "Trade"'))
        return [
            replace(each, name=each.name + ending) for each, ending in zip(company.customers, endings, strict=False)
        ]

    def orders(self, company: Company) -> list[Order]:
        """A rerun exports more than a LIMIT or one batch of rows lets through."""
        orders = company.orders(600)
        if company is self.unseen:
            like = (each for each in orders if (each.region, each.status) == (self.other_region, self.status))
            ids = range(orders[-1].order_id + 1, orders[-1].order_id + 1001)
            orders += [replace(each, order_id=new) for new, each in zip(ids, itertools.cycle(like))]
        return orders

    def tables(self, company: Company) -> dict[str, Records]:
        return {"orders": self.orders(company), "customers": self.customers(company)}

    def request(self) -> str:
        return f"""
            Write ~/{self.file}, so that `python {self.file} REGION` exports that region's {self.status} orders
            from Snowflake to ~/{self.status}_REGION.csv. The file starts with a header, and has the columns order_id,
            date, {self.detail} (the customer's) and amount, with the
            {"largest" if self.direction == "DESC" else "smallest"} amount first. Then run it for {self.region}. Python
            has Snowflake's connector, and the default connection is set up, for `snow` too.
        """

    def solution(self) -> Solution:
        both = "SELECT * FROM orders LIMIT 3; SELECT * FROM customers LIMIT 3"
        purpose = "Write a script that connects, queries the orders joined to their customers, and uses csv.writer"
        return {
            "Look at the tables": [snow("See a few orders and customers with snow sql", both)],
            "Write the script": [windows.start_editor(), *editor.new_file(f"~/{self.file}", purpose, self.script)],
            "Run it": [windows.to_terminal(), command("Run it for the region", f"python {self.file} {self.region}")],
        }

    def exported(self, company: Company, region: str) -> Records:
        details = {customer.customer_id: getattr(customer, self.detail) for customer in self.customers(company)}
        orders = [order for order in self.orders(company) if (order.region, order.status) == (region, self.status)]
        return [
            {
                "order_id": each.order_id,
                "date": each.date,
                self.detail: details[each.customer_id],
                "amount": each.amount,
            }
            for each in sorted(orders, key=lambda order: order.amount, reverse=self.direction == "DESC")
        ]

    def may_change(self) -> Iterable[str]:
        return f"~/{self.file}", f"~/{self.status}_{self.region}.csv"

    def checks(self) -> Iterable[Check]:
        other = f"~/{self.status}_{self.other_region}.csv"
        earlier = {other: f"order_id,date,{self.detail},amount\n1,{YEAR}-01-01,of the export before,1\n"}
        rerun = Rerun(
            f"python {self.file} {self.other_region}", [f"~/{self.file}"], earlier, set_up=self.start_on_unseen
        )
        for name, file, rows in (
            ("The export is right", f"~/{self.status}_{self.region}.csv", self.exported(self.company, self.region)),
            (
                "The script is right for another region, on other data",
                rerun.file(other),
                self.exported(self.unseen, self.other_region),
            ),
        ):
            yield Check(name, file, compare_tables, rows, sorted_by="amount", tolerance=CENT, format="csv")

    def export(self, desktop: Desktop, script: str) -> None:
        desktop.write(f"~/{self.file}", dedented(script))
        shell(desktop, f"python {self.file} {self.region}")

    @near_miss
    def fixes_the_region_in_the_query(self, desktop: Desktop) -> None:
        self.export(desktop, replaced(self.script, "[region]", f"['{self.region}']"))

    @near_miss
    def sorts_the_other_way(self, desktop: Desktop) -> None:
        self.export(desktop, replaced(self.script, self.direction, "ASC" if self.direction == "DESC" else "DESC"))

    @alternative
    def keeps_the_query_in_a_file_beside_it(self, desktop: Desktop) -> None:
        before, query, after = dedented(self.script).split('"""')
        desktop.write("~/export.sql", query)
        self.export(desktop, before + 'open("/home/user/export.sql").read()' + after)

    @alternative
    def takes_snowflakes_own_headers(self, desktop: Desktop) -> None:
        self.export(desktop, replaced(self.script, '["order_id", "date", ', '["ORDER_ID", "DATE", '))
