import collections
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from spiderdesk.company import CHANNELS, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import ChartTask, drawn, returns
from spiderdesk.tasks import Check, Solution, alternative, near_miss


class OrderSizeHistogram(ChartTask):
    version = 2
    unavailable_in: ClassVar = {"shell": "its check reads the bins from a query that only Superset's pages build"}

    def prepare(self) -> None:
        self.channel, self.bins = self.random.choice(CHANNELS[:2]), self.random.randint(6, 20)
        self.title = f"Size of {self.channel} orders"

    def tables(self, company: Company) -> dict[str, Records]:
        """No amount is just on an edge between bins, where floating point would decide."""
        orders = company.orders(600)
        cents = [round(order.amount * 100) for order in orders if order.channel == self.channel]
        least, span = min(cents), max(cents) - min(cents)
        edges = {(least + span * number / self.bins) / 100 for number in range(1, self.bins)}
        return {"orders": [replace(o, amount=round(o.amount + 0.01, 2)) if o.amount in edges else o for o in orders]}

    def request(self) -> str:
        return f"""
            Marketing wants to see how large our {self.channel} orders are. Save a histogram named “{self.title}” in
            Superset, on the dataset orders. It counts all the orders of that channel by their amount, in {self.bins}
            bins of equal width, as one series. Leave the data as it is.
        """

    def solution(self) -> Solution:
        return {
            "Start the chart": explore.start("orders", "Histogram"),
            "Give it its data": [
                explore.drop("amount", "Column"),
                *explore.keep("channel", self.channel),
                explore.choose("Bins", str(self.bins)),
            ],
            "Save it": explore.save_new(self.title),
        }

    def checks(self) -> Iterable[Check]:
        yield drawn("It is a histogram", self.title, "{kind, dataset}", {"kind": "histogram_v2", "dataset": "orders"})
        orders = self.tables(self.company)["orders"]
        cents = [round(order.amount * 100) for order in orders if order.channel == self.channel]
        least, span = min(cents), max(cents) - min(cents)
        counts = collections.Counter(min((each - least) * self.bins // span, self.bins - 1) for each in cents)
        rows = [{"bin": number + 1, "orders": counts[number]} for number in range(self.bins)]
        # With the channel as a dimension, the one series starts with its name.
        bins = "[.rows[] | map(numbers) | to_entries[] | [.key + 1, .value]]"
        yield returns("Its bins are right", ["chart", self.title], rows, bins)

    def save(self, desktop: Desktop, chart: charts.Chart) -> None:
        objects.add_chart(desktop, self.title, "orders", chart)

    @near_miss
    def takes_every_channel(self, desktop: Desktop) -> None:
        self.save(desktop, charts.histogram("amount", self.bins, 10_000))

    @near_miss
    def stops_at_a_row_limit(self, desktop: Desktop) -> None:
        self.save(desktop, charts.histogram("amount", self.bins, 100).where("channel", "IN", self.channel))

    @alternative
    def leaves_out_the_other_channels(self, desktop: Desktop) -> None:
        others = [channel for channel in CHANNELS if channel != self.channel]
        self.save(desktop, charts.histogram("amount", self.bins, 1000).where("channel", "NOT IN", *others))
