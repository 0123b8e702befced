from collections.abc import Iterable
from dataclasses import dataclass

from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import SupersetTask, drawn, returns
from spiderdesk.tasks import Check, Solution, alternative, near_miss

STAGES = ("browse", "basket", "address", "payment", "thanks")
DEVICES = ("phone", "laptop", "tablet")


@dataclass(frozen=True)
class PageView:
    view_id: int
    visitor: str
    device: str
    stage: str


class CheckoutFunnel(SupersetTask):
    page, datasets = explore.NEW_CHART, ("page_views",)

    def prepare(self) -> None:
        self.device = self.random.choice(DEVICES)
        self.title = f"Checkout by {self.device}"

    def views(self, company: Company) -> list[PageView]:
        """People reload a page, and most of all the page of payment."""
        draw, views = company.random("page views"), list[PageView]()
        for number in range(300):
            device = draw.choice(DEVICES)
            for stage in STAGES[: draw.choices(range(1, 6), (6, 4, 3, 2, 3))[0]]:
                for _ in range(draw.randint(1, 5 if stage == "payment" else 2)):
                    views.append(PageView(len(views) + 1, f"v{number:03}", device, stage))
        return views

    def tables(self, company: Company) -> dict[str, Records]:
        return {"page_views": self.views(company)}

    def request(self) -> str:
        return f"""
            Save a funnel chart named “{self.title}” in Superset, on the dataset page_views. For the device
            {self.device} alone, it shows how many visitors reached each stage of the checkout. A visitor counts once in
            a stage, however often they saw its page. Leave the data as it is.
        """

    def solution(self) -> Solution:
        return {
            "Start the chart": explore.start("page_views", "Funnel Chart"),
            "Give it its data": [
                explore.drop("stage", "Dimensions"),
                *explore.measure("visitor", "COUNT_DISTINCT", "Metric"),
                *explore.keep("device", self.device),
            ],
            "Save it": explore.save_new(self.title),
        }

    def checks(self) -> Iterable[Check]:
        yield drawn("It is a funnel", self.title, "{kind, dataset}", {"kind": "funnel", "dataset": "page_views"})
        reached = {(view.stage, view.visitor) for view in self.views(self.company) if view.device == self.device}
        rows = [{"stage": stage, "visitors": sum(each == stage for each, _ in reached)} for stage in STAGES]
        yield returns("Its stages are right", ["chart", self.title], rows)
        yield from self.kept()

    def save(self, desktop: Desktop, kind: str, metric: charts.Metric) -> None:
        chart = charts.shares(kind, "stage", metric).where("device", "IN", self.device)
        objects.add_chart(desktop, self.title, "page_views", chart)

    @near_miss
    def counts_views(self, desktop: Desktop) -> None:
        self.save(desktop, "funnel", "count")

    @near_miss
    def draws_a_pie(self, desktop: Desktop) -> None:
        self.save(desktop, "pie", charts.aggregate("COUNT_DISTINCT", "visitor"))

    @alternative
    def filters_within_the_metric(self, desktop: Desktop) -> None:
        metric = charts.custom(f"count(DISTINCT visitor) FILTER (WHERE device = '{self.device}')", "Visitors")
        objects.add_chart(desktop, self.title, "page_views", charts.shares("funnel", "stage", metric))
