import operator
from collections.abc import Iterable
from typing import ClassVar

from spiderdesk.company import totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import ChartTask, drawn, returns
from spiderdesk.tasks import Check, Solution, alternative, near_miss

# A row for each bar's part, from a result that has a column for each series.
PARTS = """.columns as $names | [
    .rows[] as $bar | range(1; $bar | length) | [$bar[0], ($names[.] | split(", ")[-1]), $bar[.]] | select(.[2])
]"""


class StackedBar(ChartTask):
    version = 2
    unavailable_in: ClassVar = {"shell": "its check reads the series from a query that only Superset's pages build"}

    def prepare(self) -> None:
        self.bars, self.parts = self.random.sample(("region", "channel", "status"), 2)
        self.title = f"{self.random.choice(('Units', 'Volume', 'Items', 'Demand'))} by {self.bars} and {self.parts}"

    def request(self) -> str:
        return f"""
            Save a bar chart named “{self.title}” in Superset, on the dataset orders. It has one bar for each
            {self.bars}, whose height is the number of units in all its orders, stacked from one part for each
            {self.parts}. Leave the data as it is.
        """

    def solution(self) -> Solution:
        return {
            "Start the chart": explore.start("orders", "Bar Chart"),
            "Give it its data": [
                explore.drop(self.bars, "X-axis"),
                *explore.measure("quantity"),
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
        facts = '{kind, dataset, stacked: (.settings.stack | . == "Stack" or . == true)}'
        yield drawn(
            "It is a stacked bar chart", self.title, facts, {"kind": charts.BAR, "dataset": "orders", "stacked": True}
        )
        units = totals(self.company.orders(600), operator.attrgetter(self.bars, self.parts), of="quantity")
        rows = [{"bar": bar, "part": part, "units": count} for (bar, part), count in units.items()]
        yield returns("Its parts are right", ["chart", self.title], rows, PARTS)

    def save(self, desktop: Desktop, metric: charts.Metric, **settings: object) -> None:
        chart = charts.series(charts.BAR, self.bars, metric, by=self.parts).set(**settings)
        objects.add_chart(desktop, self.title, "orders", chart)

    @near_miss
    def sets_the_parts_side_by_side(self, desktop: Desktop) -> None:
        self.save(desktop, charts.aggregate("SUM", "quantity"))

    @near_miss
    def counts_orders(self, desktop: Desktop) -> None:
        self.save(desktop, "count", stack="Stack")

    @near_miss
    def leaves_a_wrong_one_of_the_same_name(self, desktop: Desktop) -> None:
        self.counts_orders(desktop)
        self.save(desktop, charts.aggregate("SUM", "quantity"), stack="Stack")

    @alternative
    def lays_it_on_its_side_with_a_labelled_metric(self, desktop: Desktop) -> None:
        self.save(desktop, charts.custom("sum(quantity)", "Units"), stack="Stack", orientation="horizontal")
