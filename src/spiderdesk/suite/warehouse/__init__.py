"""What the templates on Snowflake's and BigQuery's emulators share."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from spiderdesk.company import Company, Order
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.tasks import Boundary, Task


class WarehouseTask(Task):
    """With Superset among its `apps`, it starts in SQL Lab, and otherwise in the terminal."""

    category, interface = "warehousing", "cli"

    def tables(self, company: Company) -> dict[str, Records]:
        raise NotImplementedError

    def add_tables(self, desktop: Desktop, company: Company) -> None:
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


def around(orders: Sequence[Order], first: datetime.date, last: datetime.date, **fields: Any) -> list[Order]:
    """The orders, with four of them moved to the two ends of a period and to the days just outside it."""
    day = datetime.timedelta(1)
    days = dict(zip(range(10, len(orders), 10), (first - day, first, last, last + day), strict=False))
    return [replace(each, date=days[at], **fields) if at in days else each for at, each in enumerate(orders)]


def ends_of(
    first: datetime.date, last: datetime.date, answer: Callable[[datetime.date, datetime.date], object]
) -> Iterator[Boundary]:
    """That moving either end of a period by a day, either way, changes the answer."""
    right = answer(first, last)
    for shift in (datetime.timedelta(-1), datetime.timedelta(1)):
        yield Boundary("the period's first day", right, answer(first + shift, last))
        yield Boundary("the period's last day", right, answer(first, last + shift))
