import operator
from collections.abc import Iterable
from typing import ClassVar

from spiderdesk.company import totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import ChartTask, drawn, returns, undistorted
from spiderdesk.tasks import Check, Solution, alternative, near_miss

MEASURES = {"quantity": "the number of units in", "amount": "the total amount of"}
# A stack that is split by its own dimension has its parts side by side.
FACTS = """{
    kind, dataset, stacked: (.settings | (.stack | . == "Stack" or . == true) and (.stackDimension // "") == "")
}"""
# A row for each bar's part, from a result that has a column for each series.
PARTS = """.columns as $names | [
    .rows[] as $bar | range(1; $bar | length) | [$bar[0], ($names[.] | split(", ")[-1]), $bar[.]] | select(.[2])
]"""


class StackedBar(ChartTask):
    version = 2
    unavailable_in: ClassVar = {"shell": "its check reads the series from a query that only Superset's pages build"}

    def prepare(self) -> None:
        self.bars, self.parts = self.random.sample(("region", "channel", "status"), 2)
        self.measure = self.random.choice(sorted(MEASURES))
        self.title = f"{self.random.choice(('Sales', 'Volume', 'Trade', 'Demand'))} by {self.bars} and {self.parts}"

    def request(self) -> str:
        return f"""
            Save a bar chart named “{self.title}” in Superset, on the dataset orders. It has one bar for each
            {self.bars}, whose height is {MEASURES[self.measure]} all its orders, stacked from one part for each
            {self.parts}. Leave the data as it is.
        """

    def solution(self) -> Solution:
        return {
            "Start the chart": explore.start("orders", "Bar Chart"),
            "Give it its data": [
                explore.drop(self.bars, "X-axis"),
                *explore.measure(self.measure),
                explore.drop(self.parts, "Dimensions"),
            ],
            "Stack it": [
                ui.tab("Customize"),
                explore.section("Chart Orientation", "Fold Chart Orientation."),
                explore.section("Chart Title", "Fold Chart Title."),
                explore.choose("Stacked Style", "Stack"),
            ],
            "Save it": explore.save_new(self.title),
        }

    def checks(self) -> Iterable[Check]:
        yield drawn(
            "It is a stacked bar chart", self.title, FACTS, {"kind": charts.BAR, "dataset": "orders", "stacked": True}
        )
        orders = self.company.orders(600)
        sums = totals(orders, operator.attrgetter(self.bars, self.parts), of=self.measure)
        rows = [{"bar": bar, "part": part, "height": height} for (bar, part), height in sums.items()]
        yield returns("Its parts are right", ["chart", self.title], rows, PARTS)
        tallest = max(totals(orders, operator.attrgetter(self.bars), of=self.measure).values())
        yield undistorted(self.title, money=self.measure == "amount", span=(0, tallest))

    def save(self, desktop: Desktop, metric: charts.Metric, **settings: object) -> None:
        chart = charts.series(charts.BAR, self.bars, metric, by=self.parts).set(**settings)
        objects.add_chart(desktop, self.title, "orders", chart)

    @near_miss
    def sets_the_parts_side_by_side(self, desktop: Desktop) -> None:
        self.save(desktop, charts.aggregate("SUM", self.measure))

    @near_miss
    def splits_the_stack_by_its_parts(self, desktop: Desktop) -> None:
        self.save(desktop, charts.aggregate("SUM", self.measure), stack="Stack", stackDimension=self.parts)

    @near_miss
    def counts_orders(self, desktop: Desktop) -> None:
        self.save(desktop, "count", stack="Stack")

    @near_miss
    def leaves_a_wrong_one_of_the_same_name(self, desktop: Desktop) -> None:
        self.counts_orders(desktop)
        self.save(desktop, charts.aggregate("SUM", self.measure), stack="Stack")

    @alternative
    def lays_it_on_its_side_with_a_labelled_metric(self, desktop: Desktop) -> None:
        self.save(desktop, charts.custom(f"sum({self.measure})", "Sold"), stack="Stack", orientation="horizontal")
