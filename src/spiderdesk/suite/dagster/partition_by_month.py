import calendar
import datetime
import functools
import itertools
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.company import YEAR, Company, Order, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    MATERIALIZED,
    DagsterTask,
    already_built,
    assets_file,
    found,
    has_rows,
    rebuild,
    recorded,
    requested,
    still_defined,
)
from spiderdesk.tasks import Boundary, Check, Solution, Step, Work, alternative, click, near_miss, press, write

ASSET, DAY = "sales_summary", datetime.timedelta(1)
TRIED = (6, 12)
"""The months of the trial: one of 30 days, and the one that ends the year."""
SOURCE = """
    @dg.asset(group_name="sales")
    def sales_summary(orders):
        shipped = orders[orders.status == "shipped"]
        return shipped.groupby("{by}", as_index=False).amount.sum().round(2)
"""


def span(month: int) -> tuple[datetime.date, datetime.date]:
    """Its first and its last day."""
    return datetime.date(YEAR, month, 1), datetime.date(YEAR, month, calendar.monthrange(YEAR, month)[1])


class PartitionByMonth(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    editing = "assets.py"

    def prepare(self) -> None:
        self.by, self.first = self.random.choice(("region", "channel")), self.random.randint(2, 5)
        self.month = self.random.randint(self.first + 1, 11)
        self.key = f"{YEAR}-{self.month:02}-01"
        months = f'dg.MonthlyPartitionsDefinition("{YEAR}-{self.first:02}-01", end_date="{YEAR + 1}-01-01")'
        self.changes = {
            'group_name="sales"': f'group_name="sales", partitions_def={months}',
            "sales_summary(orders):": "sales_summary(context, orders):\n"
            "    orders = orders[orders.date.str.startswith(context.partition_key[:7])]",
        }

    def months(self, company: Company) -> tuple[int, ...]:
        """Those that are checked."""
        return (self.month,) if company is self.company else TRIED

    def orders(self, company: Company) -> list[Order]:
        """Some are at each side of those months' edges, and some are a year older."""
        orders, days = super().orders(company), list[datetime.date]()
        for first, last in map(span, self.months(company)):
            days += [first - DAY, first, last, last + DAY, first.replace(year=YEAR - 1)]
        for index, day in zip(company.random("edges").sample(range(len(orders)), len(days)), days, strict=True):
            orders[index] = replace(orders[index], date=day, status="shipped")
        return orders

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", more=SOURCE.format(by=self.by))}

    def history(self, desktop: Desktop) -> None:
        already_built(desktop, {"orders": self.orders(self.company)})

    def request(self) -> str:
        return f"""
            The asset {ASSET} in the Dagster project ~/pipelines sums up all orders at once. Partition it by month,
            from {calendar.month_name[self.first]} to December {YEAR} and no further, with each month's first day
            (YYYY-MM-DD) as its key. A partition has the same summary, of the orders dated in that month. The asset
            orders stays unpartitioned. Then materialize {calendar.month_name[self.month]}, and no other month. Leave
            the feeds as they are.
        """

    def solution(self) -> Solution:
        sentences = (
            "Give the asset a MonthlyPartitionsDefinition, whose end_date is the day after the last month.",
            "Have it take the context, and keep the orders of the month of its partition_key.",
        )
        edits = [
            editor.change(sentence, *change) for sentence, change in zip(sentences, self.changes.items(), strict=True)
        ]
        choose: Work = [click("entry", "ex: *"), press("ctrl+a"), write(self.key), press("enter")]
        return {
            "Partition the asset": [*edits, editor.save()],
            "Materialize the month": [
                *ui.load_changes(),
                ui.open_asset(ASSET),
                Step("Click Materialize….", click("push-button", "*Materialize…")),
                Step(f"Type {self.key} as the partition.", choose),
                Step("Click Launch 1 run.", click("push-button", "Launch 1 run")),
                ui.view_run(),
            ],
        }

    def summary_of(self, company: Company, month: int, earlier: int = 0, later: int = 0) -> list[dict[str, object]]:
        first, last = span(month)
        dated = [order for order in self.orders(company) if first - earlier * DAY <= order.date <= last + later * DAY]
        sold = [order for order in dated if order.status == "shipped"]
        return [
            {self.by: key, "amount": sum_} for key, sum_ in totals(sold, lambda each: getattr(each, self.by)).items()
        ]

    def may_change(self) -> Iterable[str]:
        return [f"dagster/code/{ASSET}", *requested(f"{ASSET}/{self.key}")]

    def scratch(self) -> Iterable[str]:
        return ANY_FILE

    def boundaries(self) -> Iterable[Boundary]:
        for company, which in ((self.company, "seen"), (self.unseen, "unseen")):
            for month, step in itertools.product(self.months(company), (-1, 1)):
                summary = functools.partial(self.summary_of, company, month)
                yield Boundary(f"the start of month {month} {step:+}, {which}", summary(), summary(earlier=-step))
                yield Boundary(f"the end of month {month} {step:+}, {which}", summary(), summary(later=step))

    def checks(self) -> Iterable[Check]:
        months = f'{MATERIALIZED} | map(select(.asset == "{ASSET}").partition // empty) | unique'
        yield recorded("Just that month was materialized", months, [self.key])
        yield has_rows("It has that month's orders", f"{ASSET}/{self.key}", self.summary_of(self.company, self.month))
        script = f"""
            partitions = asset("{ASSET}").partitions_def
            found["keys"] = partitions.get_partition_keys()[:20]
            materialize("orders")
            for month in {TRIED}:
                materialize("{ASSET}", partition_key=f"{YEAR}-{{month:02}}-01")
        """
        trial, keys = self.trial(script), [f"{YEAR}-{month:02}-01" for month in range(self.first, 13)]
        yield found("It has the right partitions", trial, "keys", keys)
        for month in TRIED:
            name, table = calendar.month_name[month], f"{ASSET}/{YEAR}-{month:02}-01"
            yield has_rows(f"{name} is right on other data", table, self.summary_of(self.unseen, month), trial)
        yield still_defined(trial)

    def vary(self, desktop: Desktop, old: str, new: str) -> None:
        self.edit(desktop, "assets.py", changes=self.changes | {old: new})
        rebuild(desktop, ASSET, partition=self.key)

    @near_miss
    def never_ends(self, desktop: Desktop) -> None:
        self.vary(desktop, f', end_date="{YEAR + 1}-01-01"', ", end_offset=1")

    @near_miss
    def types_in_the_month(self, desktop: Desktop) -> None:
        self.vary(desktop, "context.partition_key[:7]", repr(self.key[:7]))

    @alternative
    def uses_the_time_window(self, desktop: Desktop) -> None:
        window = 'between(*(f"{edge:%F}" for edge in context.partition_time_window), inclusive="left")'
        self.vary(desktop, "str.startswith(context.partition_key[:7])", window)
