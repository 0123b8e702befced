import re
from collections.abc import Iterable

from spiderdesk.apps import bigquery
from spiderdesk.checks import compare_json
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import COLUMNS, BigQueryTask, described, has_rows, item
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss

DESCRIPTION = "One row for each customer. Owned by the service team."
DOMAIN = "SPLIT(email, '@')[OFFSET(1)]"


class ChangeSchema(BigQueryTask):
    version = 2

    def prepare(self) -> None:
        self.new_name = self.random.choice(("joined_on", "member_since", "first_seen"))
        self.column = self.random.choice(("mail_domain", "provider", "mail_host", "domain_name"))
        self.table = self.random.choice(("sales.customers", "sales.members", "sales.contacts"))
        alter = f"ALTER TABLE {self.table}"
        self.statements = {
            "Add the new column with bq query": f"{alter} ADD COLUMN {self.column} STRING",
            "UPDATE it, splitting at the @": f"UPDATE {self.table} SET {self.column} = {DOMAIN} WHERE TRUE",
            "Drop the addresses' column": f"{alter} DROP COLUMN email",
            "Rename the date's column": f"{alter} RENAME COLUMN signed_up TO {self.new_name}",
        }

    def tables(self, company: Company) -> dict[str, Records]:
        return {self.table: company.customers, "sales.orders": company.orders(100)}

    def history(self, desktop: Desktop) -> None:
        details = {"description": DESCRIPTION, "labels": {"owner": "service"}}
        bigquery.call(desktop, "PATCH", "datasets/" + self.table.replace(".", "/tables/"), details)

    def request(self) -> str:
        return f"""
            BigQuery's table {self.table} may no longer have mail addresses. Replace its column email with a
            STRING column {self.column}, which has what came after the @. Also rename signed_up to {self.new_name}. Keep
            the rest, with the table's description and labels, and leave no copy of the addresses in the project. The
            command `bq` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the table": [command("Show it with bq show", f"bq show {self.table}")],
            "Change it": [command(purpose, f'bq query "{sql}"') for purpose, sql in self.statements.items()],
            "Check it": [command("See its first rows", f"bq head -n 5 {self.table}")],
        }

    def may_change(self) -> Iterable[str]:
        columns = ("email", "signed_up", self.column, self.new_name)
        return [f"{item(self.table)}/rows", *(f"{item(self.table)}/columns/{name}" for name in columns)]

    def checks(self) -> Iterable[Check]:
        rows = [
            {"customer_id": each.customer_id, "name": each.name, "region": each.region, self.new_name: each.signed_up}
            | {self.column: each.email.partition("@")[2]}
            for each in self.company.customers
        ]
        columns = dict.fromkeys(rows[0], "STRING NULLABLE") | {self.new_name: "DATE NULLABLE"}
        yield described("The columns are as asked", self.table, COLUMNS, columns)
        yield has_rows("The rows are right", self.table, rows)
        owners = "|".join(re.escape(each.email.partition("@")[0]) for each in self.company.customers)
        copies = Output(bigquery.evidence_command("holding", owners), "tables.json", bigquery.SERVER_USER)
        yield Check("No table has the addresses", copies, compare_json, [])

    def rebuild(self, desktop: Desktop) -> None:
        columns = f"* EXCEPT (email, signed_up), signed_up AS {self.new_name}, {DOMAIN} AS {self.column}"
        bigquery.run_sql(desktop, f"CREATE OR REPLACE TABLE {self.table} AS SELECT {columns} FROM {self.table}")

    @near_miss
    def rebuilds_it_without_its_description(self, desktop: Desktop) -> None:
        self.rebuild(desktop)

    @near_miss
    def leaves_a_backup(self, desktop: Desktop) -> None:
        shell(desktop, f"bq cp {self.table} sales.backup")
        for sql in self.statements.values():
            bigquery.run_sql(desktop, sql)

    @near_miss
    def keeps_the_addresses_under_another_name(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, f"CREATE TABLE sales.keys AS SELECT customer_id, UPPER(email) AS k FROM {self.table}")
        for sql in self.statements.values():
            bigquery.run_sql(desktop, sql)

    @alternative
    def rebuilds_it_and_describes_it_again(self, desktop: Desktop) -> None:
        self.rebuild(desktop)
        shell(desktop, f"bq update --description '{DESCRIPTION}' --set_label owner:service {self.table}")
