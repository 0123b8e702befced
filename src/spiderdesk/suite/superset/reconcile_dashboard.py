import operator
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.company import CHANNELS, Company, Order, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import SupersetTask, grouped, returns, undistorted
from spiderdesk.tasks import Boundary, Check, Solution, Step, Target, alternative, click, near_miss, scroll_to, see

DASHBOARD, METRIC = "Revenue", "revenue"
RIGHT = "SUM(CASE WHEN status = 'shipped' AND amount >= {} THEN amount END)"
WRONG = (
    "SUM(CASE WHEN status = 'shipped' AND amount >= {} THEN amount * quantity END)",
    "SUM(CASE WHEN status != 'cancelled' AND amount >= {} THEN amount END)",
    "SUM(DISTINCT CASE WHEN status = 'shipped' AND amount >= {} THEN amount END)",
)
TOTAL, REGIONAL, BY_CHANNEL = "Total revenue", "Revenue by region", "Revenue by channel"
CHARTS = {
    TOTAL: charts.big_number(METRIC),
    REGIONAL: charts.table(["region"], METRIC),
    BY_CHANNEL: charts.table(["channel"], METRIC),
}


class ReconcileDashboard(SupersetTask):
    version = 2
    page = "/superset/dashboard/1/"

    def prepare(self) -> None:
        self.least = self.random.randint(20, 60)
        self.right, self.wrong = RIGHT.format(self.least), self.random.choice(WRONG).format(self.least)
        self.left_out, self.limit = self.random.choice(CHANNELS[1:]), self.random.randint(3, 4)

    def tables(self, company: Company) -> dict[str, Records]:
        """One shipped order is just large enough, and one is a cent short. Another has a twin."""
        orders = company.orders(600)
        for place, amount in ((200, float(self.least)), (400, round(self.least - 0.01, 2))):
            orders[place] = replace(orders[place], amount=amount, status="shipped")
        orders[201] = replace(orders[200], order_id=orders[201].order_id)
        return {"orders": orders}

    def counted(self, least: float) -> list[Order]:
        return [
            each for each in self.tables(self.company)["orders"] if each.status == "shipped" and each.amount >= least
        ]

    def history(self, desktop: Desktop) -> None:
        objects.define(desktop, "orders", {METRIC: self.wrong})
        faulty = {
            TOTAL: CHARTS[TOTAL].where("channel", "NOT IN", self.left_out),
            REGIONAL: CHARTS[REGIONAL].limit(self.limit),
        }
        for name, chart in (CHARTS | faulty).items():
            objects.add_chart(desktop, name, "orders", chart)
        objects.add_dashboard(desktop, DASHBOARD, [list(CHARTS)])

    def request(self) -> str:
        return f"""
            The three charts on Superset's dashboard {DASHBOARD} agree neither with each other nor with finance, for
            whom revenue is the total amount of the shipped orders of {self.least} or more, since smaller ones are
            samples. Find out why, and fix them where they are, so that each accounts for all of it. Whatever is wrong
            in the saved metric must be fixed there, since new charts will use it. Keep the charts' names and kinds,
            and change nothing in the database itself.
        """

    def solution(self) -> Solution:
        def open_chart(name: str) -> Step:
            return Step(
                f"Click {name}, and read its settings.", click("link", name), see("push-button", "Update chart")
            )

        stray = level_with(Target("static", "channel NOT IN*"), "push-button", "close")
        limit = explore.control("Row limit", "combo-box")
        return {
            "Fix the total": [
                open_chart(TOTAL),
                Step("Remove the filter that does not belong.", hit(stray)),
                *explore.overwrite(),
            ],
            "Fix the regions": [
                ui.menu("Charts"),
                open_chart(REGIONAL),
                Step(
                    "Scroll down, and raise the setting that cuts it short.",
                    scroll_to(limit, over=Target("push-button", "Filters")),
                    ui.select(limit, "1000"),
                ),
                *explore.overwrite(),
            ],
            "Fix the metric": [
                ui.menu("Datasets"),
                ui.edit_row("orders"),
                ui.tab("Metrics"),
                ui.unfold_row(METRIC, "Unfold the row of the charts' metric."),
                ui.type_expression(self.right, "Make its SQL expression say what finance means."),
                *ui.save_dataset(),
            ],
        }

    def checks(self) -> Iterable[Check]:
        shipped = self.counted(self.least)

        def by(column: str) -> list[dict[str, object]]:
            return [{column: key, METRIC: sum_} for key, sum_ in totals(shipped, operator.attrgetter(column)).items()]

        yield returns(
            "The saved metric is right",
            grouped("orders", ["sku"], [METRIC]),
            by("sku"),
            ".rows | map(select((.[1] // 0) != 0))",
        )
        figures: dict[str, list[dict[str, object]]] = {
            TOTAL: [{METRIC: sum(order.amount for order in shipped)}],
            REGIONAL: by("region"),
            BY_CHANNEL: by("channel"),
        }
        for name, rows in figures.items():
            yield returns(f"{name} is right", ["chart", name, DASHBOARD], rows)
            yield undistorted(name, money=True, dashboard=DASHBOARD)

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("an order of just that amount", self.counted(self.least), self.counted(self.least + 0.005))
        yield Boundary("an order a cent below it", self.counted(self.least), self.counted(self.least - 0.015))

    def may_change(self) -> Iterable[str]:
        queries = [f"superset/charts/{name}/query" for name in CHARTS]
        return [*queries, f"superset/datasets/orders/metrics/{METRIC}/expression"]

    def scratch(self) -> Iterable[str]:
        """How a chart looks, and the words that explain it or the metric."""
        words = [f"superset/datasets/orders/metrics/{METRIC}/{part}" for part in ("description", "verbose_name")]
        return [*(f"superset/charts/{name}/{part}" for name in CHARTS for part in ("looks", "description")), *words]

    def may_not_add(self) -> Iterable[str]:
        return ["postgres"]

    def fix(self, desktop: Desktop, metric: str, fixed: dict[str, charts.Chart]) -> None:
        objects.define(desktop, "orders", {METRIC: metric})
        for name, chart in fixed.items():
            objects.overwrite_chart(desktop, name, "orders", chart)

    @near_miss
    def overlooks_the_row_limit(self, desktop: Desktop) -> None:
        self.fix(desktop, self.right, {TOTAL: CHARTS[TOTAL]})

    @near_miss
    def works_round_the_metric(self, desktop: Desktop) -> None:
        own = charts.custom(self.right, "Revenue")
        tables = {REGIONAL: charts.table(["region"], own), BY_CHANNEL: charts.table(["channel"], own)}
        self.fix(desktop, self.wrong, {TOTAL: charts.big_number(own), **tables})

    @alternative
    def filters_the_sum_and_just_fits_the_regions(self, desktop: Desktop) -> None:
        metric = f"coalesce(sum(amount) FILTER (WHERE status = 'shipped' AND NOT amount < {self.least}), 0)"
        self.fix(desktop, metric, CHARTS | {REGIONAL: CHARTS[REGIONAL].limit(5)})
