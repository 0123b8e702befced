import datetime
from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.company import YEAR, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite.dagster._project import (
    FEEDS,
    MATERIALIZED,
    TABLES,
    DagsterTask,
    assets_file,
    deliver,
    has_rows,
    recorded,
    requested,
)
from spiderdesk.tasks import Boundary, Check, Solution, Step, alternative, click, near_miss, press, see, write

ASSET = "daily_sales"
SOURCE = f"""
    days = dg.DailyPartitionsDefinition(start_date="{YEAR}-01-01", end_date="{YEAR}-07-01")


    @dg.asset(partitions_def=days, group_name="sales")
    def {ASSET}(context):
        orders = read_feed("orders")
        sold = orders[(orders.date == context.partition_key) & (orders.status == "shipped")]
        return sold.groupby("channel", as_index=False).amount.sum().round(2)
"""
DAYS = [str(datetime.date(YEAR, 1, 1) + datetime.timedelta(number)) for number in range(181)]


class BackfillDays(DagsterTask):
    version = 2

    def prepare(self) -> None:
        self.shipped = [order for order in self.company.orders(2000) if order.status == "shipped"]
        busy = sorted({str(order.date) for order in self.shipped} & set(DAYS[1:-1]))
        first = self.random.randrange(len(busy) - 30)
        self.first, *between, self.last = busy[first : first + self.random.randint(15, 30)]
        self.gaps = [self.random.choice(between), self.first, self.last]
        self.outside = [DAYS[DAYS.index(self.first) - 1], DAYS[DAYS.index(self.last) + 1]]

    def feeds(self, company: Company) -> dict[str, Records]:
        return {"orders": company.orders(2000)}

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file(more=SOURCE)}

    def history(self, desktop: Desktop) -> None:
        instance.report_materialized(desktop, ASSET, [day for day in DAYS if day not in self.gaps + self.outside])
        desktop.run(f"rm {FEEDS}/orders.csv")
        instance.materialize(desktop, [ASSET], self.gaps[0])
        deliver(desktop, self.feeds(self.company))

    def request(self) -> str:
        return f"""
            Finance is closing the period from {self.first} to {self.last}, both included, but Dagster's asset {ASSET}
            has holes in it: some days failed, and some never ran. The cause has been fixed. Materialize those days, and
            let that finish. Days that are already materialized have been signed off, so do not rebuild them, and leave
            the holes outside the period alone. Change no code or feed.
        """

    def solution(self) -> Solution:
        span = f"[{self.first}...{self.last}]"
        field = click("entry", "ex: *")
        return {
            "Choose the days": [
                ui.open_asset(ASSET),
                Step("Click Materialize….", click("push-button", "*Materialize…")),
                Step(f"Type {span} as the partitions.", field, press("ctrl+a"), write(span), press("enter")),
                Step("Tick the box for only failed and missing partitions.", click("static", "Backfill only failed*")),
            ],
            "Run the backfill": [
                Step("Click Launch backfill.", click("push-button", "Launch backfill")),
                Step("Click View, and wait until it has succeeded.", click("link", "View"), see("static", "Succeeded")),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return requested(*(f"{ASSET}/{day}" for day in self.gaps))

    def may_not_add(self) -> Iterable[str]:
        return ["dagster/materialized", TABLES]

    def boundaries(self) -> Iterable[Boundary]:
        def holes(earlier: int = 0, later: int = 0) -> set[str]:
            period = DAYS[DAYS.index(self.first) - earlier : DAYS.index(self.last) + 1 + later]
            return set(period) & {*self.gaps, *self.outside}

        for step in (-1, 1):
            yield Boundary(f"the period's start {step:+}", holes(), holes(earlier=-step))
            yield Boundary(f"the period's end {step:+}", holes(), holes(later=step))

    def checks(self) -> Iterable[Check]:
        yield recorded("Just those days ran", f"{MATERIALIZED} | map(.partition) | unique", sorted(self.gaps))
        for day in sorted(self.gaps):
            sums = totals([order for order in self.shipped if str(order.date) == day], lambda order: order.channel)
            yield has_rows(f"{day} is built", f"{ASSET}/{day}", [{"channel": key, "amount": sums[key]} for key in sums])

    @near_miss
    def overlooks_the_failed_day(self, desktop: Desktop) -> None:
        instance.backfill(desktop, ASSET, self.gaps[1:])

    @near_miss
    def fills_the_day_before_too(self, desktop: Desktop) -> None:
        instance.backfill(desktop, ASSET, [*self.gaps, self.outside[0]])

    @alternative
    def runs_them_one_by_one(self, desktop: Desktop) -> None:
        for day in self.gaps:
            instance.materialize(desktop, [ASSET], day)
