import json
import operator
from collections.abc import Iterable
from typing import ClassVar

from spiderdesk.company import CATEGORIES, CHANNELS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.company.names import REFUND_REASONS
from spiderdesk.desktop import Desktop
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.suite.superset import charts, explore, objects
from spiderdesk.suite.superset._project import ChartTask, drawn, returns, undistorted
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, near_miss

VALUES = {"category": CATEGORIES, "channel": CHANNELS, "reason": REFUND_REASONS}
LAYOUT = """def names: map(.sqlExpression? // .); {
    kind, dataset, rows: (.settings.groupbyRows | names), columns: (.settings.groupbyColumns | names),
    row_totals: (.settings.rowTotals == true), column_totals: (.settings.colTotals == true),
    totals_are: (.settings.aggregateFunction // "Sum")
} as $facts | if .settings.transposePivot then $facts + {rows: $facts.columns, columns: $facts.rows} else $facts end"""


class RefundPivot(ChartTask):
    version = 2
    datasets = ("refunds",)
    unavailable_in: ClassVar = {"shell": "its check reads settings that only Superset's pages name and fill in"}

    def prepare(self) -> None:
        self.rows, self.columns, self.third = self.random.sample(sorted(VALUES), 3)
        self.value = self.random.choice(VALUES[self.third])
        self.title = f"{self.random.choice(('Refunds', 'Money back', 'Paid back', 'Refunded'))} by {self.rows}"

    def tables(self, company: Company) -> dict[str, Records]:
        return {"refunds": company.refunds(400)}

    def request(self) -> str:
        return f"""
            Save a pivot table named “{self.title}” in Superset, on the dataset refunds. For the {self.third}
            “{self.value}” alone, it shows the total amount refunded, with a row for each {self.rows} and a column for
            each {self.columns}. It also shows the total of each row and of each column. Leave the data as it is.
        """

    def solution(self) -> Solution:
        def tick(name: str) -> Step:
            return Step(f"Tick {name}.", explore.in_controls(hit(level_with(Target("push-button", name), "check-box"))))

        return {
            "Start the chart": explore.start("refunds", "Pivot Table"),
            "Lay it out": [
                explore.drop(self.columns, "Columns"),
                explore.drop(self.rows, "Rows"),
                *explore.measure("amount"),
                *explore.keep(self.third, self.value),
            ],
            "Add the totals": [
                explore.section("Query", "Fold the section Query."),
                tick("Show rows total"),
                tick("Show columns total"),
            ],
            "Save it": explore.save_new(self.title),
        }

    def checks(self) -> Iterable[Check]:
        layout = {"kind": "pivot_table_v2", "dataset": "refunds", "rows": [self.rows], "columns": [self.columns]}
        totals_shown = {"row_totals": True, "column_totals": True, "totals_are": "Sum"}
        yield drawn("It has its rows, columns and totals", self.title, LAYOUT, layout | totals_shown)
        refunds = [each for each in self.company.refunds(400) if getattr(each, self.third) == self.value]
        sums = totals(refunds, operator.attrgetter(self.rows, self.columns))
        cells = [{"row": row, "column": column, "amount": amount} for (row, column), amount in sums.items()]
        headings = json.dumps(sorted({row for row, _ in sums}))
        in_order = (
            f".rows | map(select((.[2] // 0) != 0) | if .[0] | IN({headings}[]) then . else [.[1], .[0]] + .[2:] end)"
        )
        yield returns("Its cells are right", ["chart", self.title], cells, in_order)
        yield undistorted(self.title, money=True)

    def save(self, desktop: Desktop, rows: str, columns: str, **settings: object) -> None:
        chart = charts.pivot(rows, columns, charts.aggregate("SUM", "amount")).set(rowTotals=True, colTotals=True)
        objects.add_chart(desktop, self.title, "refunds", chart.where(self.third, "IN", self.value).set(**settings))

    @near_miss
    def swaps_rows_and_columns(self, desktop: Desktop) -> None:
        self.save(desktop, self.columns, self.rows)

    @near_miss
    def totals_only_the_rows(self, desktop: Desktop) -> None:
        self.save(desktop, self.rows, self.columns, colTotals=False)

    @alternative
    def swaps_them_and_transposes(self, desktop: Desktop) -> None:
        self.save(desktop, self.columns, self.rows, transposePivot=True)
