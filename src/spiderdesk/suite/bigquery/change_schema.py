from collections.abc import Iterable

from spiderdesk.apps import bigquery
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import COLUMNS, BigQueryTask, described, has_rows
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Solution, alternative, near_miss

TABLE = "sales.customers"
DESCRIPTION = "One row for each customer. Owned by the service team."
DOMAIN = "SPLIT(email, '@')[OFFSET(1)]"


class ChangeSchema(BigQueryTask):
    def prepare(self) -> None:
        self.new_name = self.random.choice(("joined_on", "member_since", "first_seen"))
        self.statements = {
            "Add the column": f"ALTER TABLE {TABLE} ADD COLUMN mail_domain STRING",
            "Fill it": f"UPDATE {TABLE} SET mail_domain = {DOMAIN} WHERE TRUE",
            "Drop the addresses": f"ALTER TABLE {TABLE} DROP COLUMN email",
            "Rename the date": f"ALTER TABLE {TABLE} RENAME COLUMN signed_up TO {self.new_name}",
        }

    def tables(self, company: Company) -> dict[str, Records]:
        return {TABLE: company.customers, "sales.orders": company.orders(100)}

    def history(self, desktop: Desktop) -> None:
        details = {"description": DESCRIPTION, "labels": {"owner": "service"}}
        bigquery.call(desktop, "PATCH", "datasets/sales/tables/customers", details)

    def request(self) -> str:
        return f"""
            BigQuery's table {TABLE} may no longer hold mail addresses. Replace its column email with a STRING column
            mail_domain, which holds what came after the @. Also rename signed_up to {self.new_name}. Keep the rest,
            with the table's description and labels, and leave no copy of the addresses in the project. The command
            `bq` is set up.
        """

    def solution(self) -> Solution:
        return {
            "Look at the table": [command("Show it", f"bq show {TABLE}")],
            "Change it": [command(purpose, f'bq query "{sql}"') for purpose, sql in self.statements.items()],
            "Check it": [command("See its first rows", f"bq head -n 5 {TABLE}")],
        }

    def checks(self) -> Iterable[Check]:
        rows = [
            {"customer_id": each.customer_id, "name": each.name, "region": each.region, self.new_name: each.signed_up}
            | {"mail_domain": each.email.partition("@")[2]}
            for each in self.company.customers
        ]
        columns = dict.fromkeys(rows[0], "STRING NULLABLE") | {self.new_name: "DATE NULLABLE"}
        yield described("The columns are as asked", TABLE, COLUMNS, columns)
        yield has_rows("The rows are right", TABLE, rows)
        details = {"description": DESCRIPTION, "labels": {"owner": "service"}}
        yield described("Its description and labels are kept", TABLE, "{description, labels}", details)
        with_addresses = '[to_entries[] | select(any(.value.schema.fields[]?; .name == "email")).key]'
        yield described("No copy of the addresses is left", "", with_addresses, [])
        yield from self.kept(TABLE)

    def rebuild(self, desktop: Desktop) -> None:
        columns = f"* EXCEPT (email, signed_up), signed_up AS {self.new_name}, {DOMAIN} AS mail_domain"
        bigquery.run_sql(desktop, f"CREATE OR REPLACE TABLE {TABLE} AS SELECT {columns} FROM {TABLE}")

    @near_miss
    def rebuilds_it_without_its_description(self, desktop: Desktop) -> None:
        self.rebuild(desktop)

    @near_miss
    def leaves_a_backup(self, desktop: Desktop) -> None:
        shell(desktop, f"bq cp {TABLE} sales.backup")
        for sql in self.statements.values():
            bigquery.run_sql(desktop, sql)

    @alternative
    def rebuilds_it_and_describes_it_again(self, desktop: Desktop) -> None:
        self.rebuild(desktop)
        shell(desktop, f"bq update --description '{DESCRIPTION}' --set_label owner:service {TABLE}")
