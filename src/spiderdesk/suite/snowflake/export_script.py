from collections.abc import Iterable

from spiderdesk.checks import compare_tables
from spiderdesk.company import REGIONS, Company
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
        SELECT order_id, date, email, amount FROM orders o JOIN customers c USING (customer_id)
        WHERE status = 'pending' AND o.region = %s ORDER BY amount DESC
    """
    region = sys.argv[1]
    with snowflake.connector.connect() as connection, open(f"/home/user/pending_{region}.csv", "w") as file:
        csv.writer(file).writerow(["order_id", "date", "email", "amount"])
        csv.writer(file).writerows(connection.cursor().execute(QUERY, [region]))
'''


class ExportScript(SnowflakeTask):
    apps = ("snowflake", "terminal", "editor")
    interface = "cli+gui"

    def prepare(self) -> None:
        self.region, self.other_region = self.random.sample(REGIONS, 2)

    def tables(self, company: Company) -> dict[str, Records]:
        return {"orders": company.orders(600), "customers": company.customers}

    def request(self) -> str:
        return f"""
            Write ~/export_pending.py, so that `python export_pending.py REGION` exports that region's pending orders
            from Snowflake to ~/pending_REGION.csv. The file has a header, and the columns order_id, date, email (the
            customer's) and amount, with the largest amount first. Then run it for {self.region}. Python has Snowflake's
            connector, and the default connection is set up, for `snow` too.
        """

    def solution(self) -> Solution:
        return {
            "Look at the tables": [snow("See both", "SELECT * FROM orders LIMIT 3; SELECT * FROM customers LIMIT 3")],
            "Write the script": [windows.start_editor(), *editor.new_file("~/export_pending.py", "Type", SCRIPT)],
            "Run it": [windows.to_terminal(), command("Export the region", f"python export_pending.py {self.region}")],
        }

    def pending(self, company: Company, region: str) -> Records:
        emails = {customer.customer_id: customer.email for customer in company.customers}
        orders = [order for order in company.orders(600) if (order.region, order.status) == (region, "pending")]
        return [
            {"order_id": each.order_id, "date": each.date, "email": emails[each.customer_id], "amount": each.amount}
            for each in sorted(orders, key=lambda order: -order.amount)
        ]

    def checks(self) -> Iterable[Check]:
        rerun = Rerun(
            f"python export_pending.py {self.other_region}", ["~/export_pending.py"], set_up=self.start_on_unseen
        )
        for name, file, rows in (
            ("The export is right", f"~/pending_{self.region}.csv", self.pending(self.company, self.region)),
            (
                "The script is right for another region, on other data",
                rerun.file(f"~/pending_{self.other_region}.csv"),
                self.pending(self.unseen, self.other_region),
            ),
        ):
            yield Check(name, file, compare_tables, rows, sorted_by="amount", tolerance=CENT)
        yield from self.kept()

    def export(self, desktop: Desktop, script: str) -> None:
        desktop.write("~/export_pending.py", dedented(script))
        shell(desktop, f"python export_pending.py {self.region}")

    @near_miss
    def fixes_the_region_in_the_query(self, desktop: Desktop) -> None:
        self.export(desktop, replaced(SCRIPT, "[region]", f"['{self.region}']"))

    @near_miss
    def puts_the_smallest_first(self, desktop: Desktop) -> None:
        self.export(desktop, replaced(SCRIPT, " DESC", ""))

    @alternative
    def takes_snowflakes_own_headers(self, desktop: Desktop) -> None:
        self.export(desktop, replaced(SCRIPT, '["order_id", "date", "email", ', '["ORDER_ID", "DATE", "EMAIL", '))
