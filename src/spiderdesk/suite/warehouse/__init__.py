"""What the templates on Snowflake's and BigQuery's emulators share."""

from collections.abc import Iterator

from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.tasks import Check, Task


class WarehouseTask(Task):
    """With Superset among its `apps`, it starts in SQL Lab, and otherwise in the terminal."""

    category, interface = "warehousing", "cli"

    def tables(self, company: Company) -> dict[str, Records]:
        raise NotImplementedError

    def add_tables(self, desktop: Desktop, company: Company) -> None:
        raise NotImplementedError

    def table_has_rows(self, name: str, table: str, records: Records) -> Check:
        raise NotImplementedError

    def show_sql_lab(self, desktop: Desktop) -> None:
        raise NotImplementedError

    def history(self, desktop: Desktop) -> None:
        """What else is there before the request."""

    def set_up(self, desktop: Desktop) -> None:
        self.add_tables(desktop, self.company)
        self.history(desktop)
        if "superset" in self.apps:
            self.show_sql_lab(desktop)
        else:
            desktop.open("~", app="terminal")

    def kept(self, *may_change: str) -> Iterator[Check]:
        for table, records in self.tables(self.company).items():
            if table not in may_change:
                yield self.table_has_rows(f"The table {table} is as it was", table, records)
