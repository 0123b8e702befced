from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass

from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import ChartTask, drawn, returns, undistorted
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

STAGES = ("browse", "basket", "address", "payment", "thanks")
SEGMENTS = {
    "device": ("phone", "laptop", "tablet"),
    "source": ("search", "newsletter", "advert", "direct"),
    "country": ("Austria", "Denmark", "France", "Ireland"),
}


@dataclass(frozen=True)
class PageView:
    view_id: int
    visitor: str
    device: str
    source: str
    country: str
    stage: str


class CheckoutFunnel(ChartTask):
    version = 2
    datasets = ("page_views",)

    def prepare(self) -> None:
        self.column = self.random.choice(sorted(SEGMENTS))
        self.value = self.random.choice(SEGMENTS[self.column])
        self.title = f"{self.random.choice(('Checkout', 'Drop-off', 'Conversion'))} for {self.value}"

    def views(self, company: Company) -> list[PageView]:
        """People reload a page, and most of all the page of payment."""
        draw, views = company.random("page views"), list[PageView]()
        for number in range(300):
            segments = {column: draw.choice(values) for column, values in SEGMENTS.items()}
            # The first visitor is of the segment, and sees each page twice.
            if not number:
                segments[self.column] = self.value
            for stage in STAGES[: draw.choices(range(1, 6), (6, 4, 3, 2, 3))[0] if number else None]:
                for _ in range(draw.randint(1, 5 if stage == "payment" else 2) if number else 2):
                    views.append(PageView(len(views) + 1, f"v{number:03}", stage=stage, **segments))
        return views

    def tables(self, company: Company) -> dict[str, Records]:
        return {"page_views": self.views(company)}

    def request(self) -> str:
        return f"""
            Save a funnel chart named “{self.title}” in Superset, on the dataset page_views. For the {self.column}
            {self.value} alone, it shows how many visitors reached each stage of the checkout. A visitor counts once in
            a stage, however often they saw its page. Leave the data as it is.
        """

    def solution(self) -> Solution:
        return {
            "Start the chart": explore.start("page_views", "Funnel Chart"),
            "Give it its data": [
                explore.drop("stage", "Dimensions"),
                *explore.measure("visitor", "COUNT_DISTINCT", "Metric"),
                *explore.keep(self.column, self.value),
            ],
            "Save it": explore.save_new(self.title),
        }

    def checks(self) -> Iterable[Check]:
        yield drawn("It is a funnel", self.title, "{kind, dataset}", {"kind": "funnel", "dataset": "page_views"})
        yield returns("Its stages are right", ["chart", self.title], self.stages(set))
        yield undistorted(self.title, money=False)

    def stages(self, gather: Callable[[Iterable[str]], Sized]) -> list[dict[str, object]]:
        views = [view for view in self.views(self.company) if getattr(view, self.column) == self.value]
        return [
            {"stage": stage, "visitors": len(gather(view.visitor for view in views if view.stage == stage))}
            for stage in STAGES
        ]

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("a page that is seen twice", self.stages(set), self.stages(list))

    def save(self, desktop: Desktop, kind: str, metric: charts.Metric) -> None:
        chart = charts.shares(kind, "stage", metric).where(self.column, "IN", self.value)
        objects.add_chart(desktop, self.title, "page_views", chart)

    @near_miss
    def counts_views(self, desktop: Desktop) -> None:
        self.save(desktop, "funnel", "count")

    @near_miss
    def draws_a_pie(self, desktop: Desktop) -> None:
        self.save(desktop, "pie", charts.aggregate("COUNT_DISTINCT", "visitor"))

    @near_miss
    def draws_the_views_but_saves_the_right_query(self, desktop: Desktop) -> None:
        right = charts.shares("funnel", "stage", charts.aggregate("COUNT_DISTINCT", "visitor"))
        objects.add_chart(
            desktop, self.title, "page_views", right.where(self.column, "IN", self.value).set(metric="count")
        )

    @alternative
    def filters_within_the_metric(self, desktop: Desktop) -> None:
        metric = charts.custom(f"count(DISTINCT visitor) FILTER (WHERE {self.column} = '{self.value}')", "Visitors")
        objects.add_chart(desktop, self.title, "page_views", charts.shares("funnel", "stage", metric))
