import dataclasses
import datetime
import re
import statistics
from collections.abc import Iterable
from typing import Any

from spiderdesk.company import CHANNELS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import ChartTask, drawn, returns, undistorted
from spiderdesk.tasks import Boundary, Check, Finding, Solution, Step, alternative, click, near_miss


class SmoothedSales(ChartTask):
    version = 2

    def prepare(self) -> None:
        self.weeks = self.random.randint(3, 8)
        self.robot = self.random.choice(("qa_robot", "smoke_test", "sandbox", "load_test"))
        self.measure = self.random.choice(("amount", "quantity"))
        self.title = f"{self.random.choice(('Sales', 'Demand', 'Order', 'Weekly'))} trend"

    def tables(self, company: Company) -> dict[str, Records]:
        orders = company.orders(1200)
        return {
            "orders": [
                dataclasses.replace(each, channel=self.robot) if each.order_id % 23 == 0 else each for each in orders
            ]
        }

    def request(self) -> str:
        return f"""
            Save a line chart named “{self.title}” in Superset, on the dataset orders. It sums the {self.measure} of the
            orders, of any status, by week (starting on Monday), and its one line is the rolling mean of {self.weeks}
            such weeks. The line starts with the first week that has a full window. The orders that IT's automatic
            tests place have a channel of their own, and must be left out. Leave the data as it is.
        """

    def solution(self) -> Solution:
        def odd_channel(seen: Observation) -> str | None:
            options = [found.name for nth in range(5) if (found := ui.Option(nth=nth).find(seen))]
            return next((name for name in options if name not in CHANNELS and re.fullmatch("[a-z_]+", name)), None)

        robot = Finding("the tests' channel", odd_channel)
        *opening, choice, accept = explore.keep("channel", lambda: robot.value, "Choose that channel.", out=True)
        values = Step(
            "Open the list of values, and find the tests' channel.",
            click("combo-box", "Comparator option"),
            robot,
            click("page-tab", "Simple"),
        )
        return {
            "Start the chart": explore.start("orders", "Line Chart"),
            "Sum by week": [
                explore.drop("date", "X-axis"),
                explore.choose("Time Grain", "Week"),
                *explore.measure(self.measure),
            ],
            "Leave out the tests": [*opening, values, choice, accept],
            "Smooth it": [
                explore.section("Query", "Fold the section Query."),
                explore.section("Advanced analytics", "Unfold Advanced analytics."),
                explore.choose("Rolling function", "mean"),
                explore.fill("Periods", str(self.weeks)),
                explore.fill("Min periods", str(self.weeks)),
            ],
            "Save it": explore.save_new(self.title),
        }

    def checks(self) -> Iterable[Check]:
        facts = '{kind: (.kind | sub("_(smooth|step)$"; "_line")), dataset}'
        yield drawn("It is a line chart", self.title, facts, {"kind": charts.LINE, "dataset": "orders"})
        yield returns("Its line is right", ["chart", self.title], self.means(self.weeks), ".rows | map(select(.[1]))")
        heights = [row["mean"] for row in self.means(self.weeks)]
        yield undistorted(self.title, money=self.measure == "amount", span=(min(heights), max(heights)))

    def means(self, least: int, first_day: int = 0) -> list[dict[str, Any]]:
        """Of the windows that have `least` weeks or more. `first_day` counts from Monday."""
        real = [order for order in self.tables(self.company)["orders"] if order.channel != self.robot]
        weekly = totals(
            real, lambda order: order.date - datetime.timedelta((order.date.weekday() - first_day) % 7), self.measure
        )
        weeks, sums = list(weekly), list(weekly.values())
        return [
            {"week": weeks[last - 1], "mean": statistics.fmean(sums[:last][-self.weeks :])}
            for last in range(least, len(weeks) + 1)
        ]

    def boundaries(self) -> Iterable[Boundary]:
        right, sundays = ([row["mean"] for row in self.means(self.weeks, day)] for day in (0, 6))
        yield Boundary("an order on a Sunday", right, sundays)
        yield Boundary("the first full window", self.means(self.weeks), self.means(self.weeks - 1))

    def line(self, least: int) -> charts.Chart:
        sales = charts.aggregate("SUM", self.measure)
        return charts.series(charts.LINE, "date", sales, grain="P1W", rolling=("mean", self.weeks, least))

    @near_miss
    def keeps_the_tests(self, desktop: Desktop) -> None:
        objects.add_chart(desktop, self.title, "orders", self.line(self.weeks))

    @near_miss
    def starts_with_part_of_a_window(self, desktop: Desktop) -> None:
        objects.add_chart(desktop, self.title, "orders", self.line(1).where("channel", "NOT IN", self.robot))

    @near_miss
    def smooths_only_the_saved_query(self, desktop: Desktop) -> None:
        right = self.line(self.weeks).where("channel", "NOT IN", self.robot)
        objects.add_chart(desktop, self.title, "orders", right.set(rolling_type="None"))

    @alternative
    def names_the_real_channels(self, desktop: Desktop) -> None:
        objects.add_chart(desktop, self.title, "orders", self.line(self.weeks).where("channel", "IN", *CHANNELS))
