import calendar
from collections.abc import Iterable

from spiderdesk.company import YEAR, Company, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import (
    MATERIALIZED,
    DagsterTask,
    already_built,
    assets_file,
    found,
    has_rows,
    rebuild,
    recorded,
)
from spiderdesk.tasks import Check, Solution, Step, Work, alternative, click, near_miss, press, write

ASSET = "sales_summary"
SOURCE = """
    @dg.asset(group_name="sales")
    def sales_summary(orders):
        shipped = orders[orders.status == "shipped"]
        return shipped.groupby("{by}", as_index=False).amount.sum().round(2)
"""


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

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", more=SOURCE.format(by=self.by))}

    def history(self, desktop: Desktop) -> None:
        already_built(desktop, {"orders": self.company.orders(400)})

    def request(self) -> str:
        return f"""
            The asset {ASSET} in the Dagster project ~/pipelines sums up all orders at once. Partition it by month,
            from {calendar.month_name[self.first]} to December {YEAR} and no further, with each month's first day
            (YYYY-MM-DD) as its key. A partition holds the same summary, of the orders dated in that month. The asset
            orders stays unpartitioned. Then materialize {calendar.month_name[self.month]}, and no other month. Leave
            the feeds as they are.
        """

    def solution(self) -> Solution:
        edits = [
            editor.change(f"Replace `{old}` with:\n```\n{new}\n```", old, new) for old, new in self.changes.items()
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

    def summary_of(self, company: Company, month: int) -> list[dict[str, object]]:
        sold = [order for order in company.orders(400) if (order.status, order.date.month) == ("shipped", month)]
        return [
            {self.by: key, "amount": sum_} for key, sum_ in totals(sold, lambda each: getattr(each, self.by)).items()
        ]

    def checks(self) -> Iterable[Check]:
        months = f'{MATERIALIZED} | map(select(.asset == "{ASSET}").partition // empty) | unique'
        yield recorded("Just that month was materialized", months, [self.key])
        yield has_rows("It has that month's orders", f"{ASSET}/{self.key}", self.summary_of(self.company, self.month))
        script = f"""
            partitions = asset("{ASSET}").partitions_def
            found["keys"] = partitions.get_partition_keys()[:20]
            materialize("orders")
            materialize("{ASSET}", partition_key="{YEAR}-12-01")
        """
        trial, keys = self.trial(script), [f"{YEAR}-{month:02}-01" for month in range(self.first, 13)]
        yield found("It has the right partitions", trial, "keys", keys)
        yield has_rows(
            "December is right on other data", f"{ASSET}/{keys[-1]}", self.summary_of(self.unseen, 12), trial
        )
        yield from self.kept("assets.py")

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
