import collections
import dataclasses
import json
import statistics
from collections.abc import Iterable
from itertools import product
from typing import Any

from spiderdesk.apps import superset
from spiderdesk.checks import compare_tables
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import objects
from spiderdesk.suite.superset._project import SupersetTask, grouped, recorded, rerun_sql, returns
from spiderdesk.tasks import Boundary, Check, Output, Solution, Step, Target, alternative, near_miss

COLUMN, METRIC = "order_size", "cancel_rate"
RATE = "count(*) FILTER (WHERE status = 'cancelled') * 1.0 / count(*)"
# A float of four bytes is this close, and a figure that was rounded to six places is not.
UNROUNDED = 1e-7
# A D3 format that shows a share as money, or with fewer than two decimals.
COARSE = r"[$]|d$|[.][01]~?f$"


class MetricAndColumn(SupersetTask):
    version = 2
    category, page = "transformation", "/tablemodelview/list/"

    def prepare(self) -> None:
        self.small, self.large = self.random.randrange(100, 250, 25), self.random.randrange(500, 800, 50)
        self.sizes = (
            f"CASE WHEN amount < {self.small} THEN 'small' WHEN amount < {self.large} THEN 'medium' ELSE 'large' END"
        )

    def tables(self, company: Company) -> dict[str, Records]:
        """Some orders are just at each bound, and some a cent below it. One is free, and one is very large."""
        orders = company.orders(600)
        for place, amount in ((200, 0.0), (400, 1_250_000.0)):
            orders[place] = dataclasses.replace(orders[place], amount=amount)
        bounds = [
            dataclasses.replace(order, amount=round(bound - short, 2))
            for order, (bound, short) in zip(
                orders, [*product((self.small, self.large), (0.0, 0.01))] * 10, strict=False
            )
        ]
        return {"orders": [*bounds, *orders[len(bounds) :]]}

    def request(self) -> str:
        return f"""
            Add two things to Superset's dataset orders, for everyone's charts. The calculated column {COLUMN} is
            `small` for an amount under {self.small}, `large` from {self.large} up, and `medium` otherwise. The saved
            metric {METRIC} is the share of orders that were cancelled, from 0 to 1 and not rounded. Keep the dataset's
            other columns and metrics, and change nothing in the database itself.
        """

    def solution(self) -> Solution:
        return {
            "Add the metric": [
                ui.edit_row("orders"),
                ui.tab("Metrics"),
                ui.button("Add item"),
                Step(f"Set its key to {METRIC}.", ui.type_over(Target("entry", text="<new metric>"), METRIC)),
                ui.unfold_row(METRIC, "Unfold its row."),
                ui.type_expression(RATE, "As its SQL expression, divide the cancelled orders by all, not as integers."),
            ],
            "Add the column": [
                ui.tab("Calculated columns"),
                ui.button("Add item"),
                Step(f"Name it {COLUMN}.", ui.type_over(Target("entry", text="<new column>"), COLUMN)),
                ui.type_expression(self.sizes, "As its SQL expression, write a CASE on the amount."),
            ],
            "Save": ui.save_dataset(),
        }

    def rows(self, company: Company, small: float = 0, large: float = 0) -> list[dict[str, Any]]:
        """`small` and `large` shift the bounds."""
        groups = collections.defaultdict(list)
        for order in self.tables(company)["orders"]:
            larger = "medium" if order.amount < self.large + large else "large"
            size = "small" if order.amount < self.small + small else larger
            groups[size, order.region].append(order.status == "cancelled")
        return [
            {COLUMN: size, "region": region, METRIC: statistics.fmean(cancelled), "count": len(cancelled)}
            for (size, region), cancelled in groups.items()
        ]

    def checks(self) -> Iterable[Check]:
        sizes = collections.Counter[object]()
        for row in self.rows(self.company):
            sizes[row[COLUMN]] += row["count"]
        counts = [{COLUMN: size, "count": count} for size, count in sizes.items()]
        yield returns("The column is right", grouped("orders", [COLUMN], ["count"]), counts)
        figures = grouped("orders", [COLUMN, "region"], [METRIC, "count"])
        yield returns("The metric is right", figures, self.rows(self.company), tolerance=UNROUNDED)
        ends = [
            {"status": status, METRIC: int(status == "cancelled")} for status in ("shipped", "pending", "cancelled")
        ]
        by_status = grouped("orders", ["status"], [METRIC])
        yield returns("It is right where all or none were cancelled", by_status, ends, tolerance=UNROUNDED)
        offered = f"""
            SELECT coalesce(groupby, 1) AS dimension, coalesce(is_dttm, 0) AS temporal FROM table_columns
            WHERE table_id = 1 AND column_name = '{COLUMN}'
        """
        yield recorded("Charts can group by the column", offered, [{"dimension": 1, "temporal": 0}])
        shown = f"SELECT coalesce(d3format, '') AS format FROM sql_metrics WHERE metric_name = '{METRIC}'"
        yield recorded(
            "Its format does not round it away", shown, [False], f"map(.format | test({json.dumps(COARSE)}))"
        )
        sql = Output(superset.evidence_command("--sql", *figures), "query.sql", superset.SERVER_USER)
        later_rows = rerun_sql(sql, self.tables(self.unseen))
        yield Check(
            "They are right on other data", later_rows, compare_tables, self.rows(self.unseen), tolerance=UNROUNDED
        )

    def boundaries(self) -> Iterable[Boundary]:
        for name, shift in (("just at", 0.005), ("a cent below", -0.015)):
            yield Boundary(f"{name} the lower bound", self.rows(self.company), self.rows(self.company, small=shift))
            yield Boundary(f"{name} the upper bound", self.rows(self.company), self.rows(self.company, large=shift))

    def may_change(self) -> Iterable[str]:
        return [f"superset/datasets/orders/columns/{COLUMN}", f"superset/datasets/orders/metrics/{METRIC}"]

    def may_not_add(self) -> Iterable[str]:
        return ["postgres"]

    @near_miss
    def divides_whole_numbers(self, desktop: Desktop) -> None:
        objects.define(desktop, "orders", {METRIC: replaced(RATE, " * 1.0", "")}, {COLUMN: self.sizes})

    @near_miss
    def puts_the_bounds_below(self, desktop: Desktop) -> None:
        objects.define(desktop, "orders", {METRIC: RATE}, {COLUMN: replaced(self.sizes, "<", "<=")})

    @near_miss
    def shows_one_decimal(self, desktop: Desktop) -> None:
        objects.define(desktop, "orders", {METRIC: RATE}, {COLUMN: self.sizes}, d3format=",.1f")

    @alternative
    def averages_a_flag(self, desktop: Desktop) -> None:
        sizes = (
            f"CASE WHEN amount >= {self.large} THEN 'large' WHEN amount >= {self.small} THEN 'medium' ELSE 'small' END"
        )
        objects.define(desktop, "orders", {METRIC: "avg((status = 'cancelled')::int)"}, {COLUMN: sizes}, d3format=".2%")
