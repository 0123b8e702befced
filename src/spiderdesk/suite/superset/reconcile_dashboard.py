import operator
from collections.abc import Iterable

from spiderdesk.company import CHANNELS, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import SupersetTask, grouped, recorded, returns
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, click, near_miss, scroll_to, see

DASHBOARD, METRIC = "Revenue", "revenue"
RIGHT = "SUM(CASE WHEN status = 'shipped' THEN amount END)"
WRONG = (
    "SUM(CASE WHEN status = 'shipped' THEN amount * quantity END)",
    "SUM(CASE WHEN status != 'cancelled' THEN amount END)",
    "SUM(DISTINCT CASE WHEN status = 'shipped' THEN amount END)",
)
TOTAL, REGIONAL, BY_CHANNEL = "Total revenue", "Revenue by region", "Revenue by channel"
CHARTS = {
    TOTAL: charts.big_number(METRIC),
    REGIONAL: charts.table(["region"], METRIC),
    BY_CHANNEL: charts.table(["channel"], METRIC),
}


class ReconcileDashboard(SupersetTask):
    page = "/superset/dashboard/1/"

    def prepare(self) -> None:
        self.wrong, self.left_out = self.random.choice(WRONG), self.random.choice(CHANNELS[1:])
        self.limit = self.random.randint(3, 4)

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
            whom revenue is the total amount of all shipped orders. Find out why, and mend them where they are, so that
            each accounts for all of it. Whatever is wrong in the saved metric must be mended there, since new charts
            will use it. Keep the charts' names and kinds, and change nothing in the database itself.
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
                ui.type_expression(RIGHT, "Make its SQL expression say what finance means."),
                *ui.save_dataset(),
            ],
        }

    def checks(self) -> Iterable[Check]:
        shipped = [order for order in self.company.orders(600) if order.status == "shipped"]

        def by(column: str) -> list[dict[str, object]]:
            return [{column: key, METRIC: sum_} for key, sum_ in totals(shipped, operator.attrgetter(column)).items()]

        yield returns(
            "The saved metric is right",
            grouped("orders", ["sku"], [METRIC]),
            by("sku"),
            ".rows | map(select(.[1] // 0 > 0))",
        )
        figures: dict[str, list[dict[str, object]]] = {
            TOTAL: [{METRIC: sum(order.amount for order in shipped)}],
            REGIONAL: by("region"),
            BY_CHANNEL: by("channel"),
        }
        for name, rows in figures.items():
            yield returns(f"{name} is right", ["chart", name, DASHBOARD], rows)
        kinds = [{"slice_name": name, "viz_type": chart.kind} for name, chart in CHARTS.items()]
        shown = "SELECT slice_name, viz_type FROM slices s JOIN dashboard_slices ON slice_id = s.id ORDER BY s.id"
        yield recorded("It has the same charts", shown, kinds)
        yield from self.kept()

    def fix(self, desktop: Desktop, metric: str, fixed: dict[str, charts.Chart]) -> None:
        objects.define(desktop, "orders", {METRIC: metric})
        for name, chart in fixed.items():
            objects.overwrite_chart(desktop, name, "orders", chart)

    @near_miss
    def overlooks_the_row_limit(self, desktop: Desktop) -> None:
        self.fix(desktop, RIGHT, {TOTAL: CHARTS[TOTAL]})

    @near_miss
    def works_round_the_metric(self, desktop: Desktop) -> None:
        own = charts.custom(RIGHT, "Revenue")
        tables = {REGIONAL: charts.table(["region"], own), BY_CHANNEL: charts.table(["channel"], own)}
        self.fix(desktop, self.wrong, {TOTAL: charts.big_number(own), **tables})

    @alternative
    def filters_the_sum_and_just_fits_the_regions(self, desktop: Desktop) -> None:
        self.fix(
            desktop, "sum(amount) FILTER (WHERE status = 'shipped')", CHARTS | {REGIONAL: CHARTS[REGIONAL].limit(5)}
        )
