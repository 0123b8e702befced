from collections import Counter
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from spiderdesk.checks import Comparison, compare_chart, judged
from spiderdesk.checks.values import shown
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.charts import Chart, read_charts
from spiderdesk.company import totals, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss, see_gone

BOOK = "~/Documents/revenue.xlsx"
GROUPS = ("region", "channel", "category")


@judged
def compare_pie(path: Path, expected: Chart, by: str) -> Comparison:
    """It needs no title, but one that it has must not be another table's or another column's."""
    if not (drawn := compare_chart(path, expected, sheet="Summary", ordered=False, only=True, tolerance=0.001)):
        return drawn
    for chart in read_charts(read_workbook(path).sheet("Summary")):
        title = chart.title.lower()
        groups = [group for group in GROUPS if group[:-1] in title]
        if (groups and by not in groups) or ("orders" in title and "revenue" not in title):
            return Comparison(False, f"expected no title or one of revenue by {by}, found {shown(chart.title)}")
    return drawn


class RevenuePie(Task):
    category, interface, apps = "visualization", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        categories = {product.sku: product.category for product in self.company.products}
        orders = [SimpleNamespace(**vars(each), category=categories[each.sku]) for each in self.company.orders(800)]
        self.by = self.random.choice(GROUPS)
        self.rows: list[list[object]] = []
        for by in self.random.sample(GROUPS, len(GROUPS)):
            self.rows += [[]] * self.random.randint(1, 4)
            revenue = totals(orders, by=attrgetter(by))
            counts = Counter(map(attrgetter(by), orders))
            if by == self.by:
                self.revenue, self.top = revenue, len(self.rows) + 1
                self.last_row = self.top + len(revenue)
            self.rows += [[by, "revenue", "orders"], *([name, total, counts[name]] for name, total in revenue.items())]
            self.rows.append(["Total", round(sum(revenue.values()), 2), len(orders)])

    def book(self, draw: Callable[[Any], None] = lambda sheet: None) -> bytes:
        def lay_out(book: Any) -> None:
            sheet = book["Summary"]
            for row in self.rows:
                sheet.append(row)
            for column in "ABC":
                sheet.column_dimensions[column].width = 14
            draw(sheet)

        return workbook({"Summary": []}, lay_out)

    def request(self) -> str:
        return f"""
            For a slide, I need to see each {self.by}'s share of the revenue. Add a pie chart of just that to the
            Summary sheet of revenue.xlsx, with one slice for each {self.by} and a legend that names them. Leave the
            tables as they are, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book())
        desktop.open(BOOK)

    def solution(self) -> Solution:
        return {
            "Draw the pie": [
                calc.selecting(f"A{self.top}:B{self.last_row}"),
                calc.toolbar("Chart"),
                Step("Choose Pie.", click("table-cell", "Pie")),
                Step("Click Finish.", click("push-button", "Finish"), see_gone("push-button", "Finish")),
            ],
            "Save": [calc.save()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Summary/charts"]

    def scratch(self) -> Iterable[str]:
        return [f"{BOOK}/Summary/new cells"]

    def checks(self) -> Iterable[Check]:
        slices = {"categories": list(self.revenue), "series": [{"values": list(self.revenue.values())}]}
        pie = {"kind": "pie", "legend": True, **slices}
        yield Check("A pie shows the shares", BOOK, compare_pie, pie, by=self.by)

    def save_with(self, desktop: Desktop, column: int, last_row: int, title: str | None = None) -> None:
        from openpyxl.chart import PieChart, Reference

        def draw(sheet: Any) -> None:
            pie = PieChart()
            pie.add_data(Reference(sheet, column, self.top + 1, column, last_row))
            pie.set_categories(Reference(sheet, 1, self.top + 1, 1, last_row))
            pie.title = title
            sheet.add_chart(pie, "E2")

        desktop.write(BOOK, self.book(draw))

    @near_miss
    def gives_the_total_a_slice(self, desktop: Desktop) -> None:
        self.save_with(desktop, 2, self.last_row + 1)

    @near_miss
    def plots_the_number_of_orders(self, desktop: Desktop) -> None:
        self.save_with(desktop, 3, self.last_row)

    @near_miss
    def titles_it_as_another_chart(self, desktop: Desktop) -> None:
        self.save_with(desktop, 2, self.last_row, "Number of orders")

    @alternative
    def adds_a_title_and_names_no_series(self, desktop: Desktop) -> None:
        self.save_with(desktop, 2, self.last_row, "Share of revenue")

    @alternative
    def plots_shares_from_helper_cells(self, desktop: Desktop) -> None:
        from openpyxl.chart import PieChart, Reference

        def draw(sheet: Any) -> None:
            for row in range(self.top + 1, self.last_row + 1):
                sheet.cell(row, 6, f"=A{row}")
                sheet.cell(row, 7, f"=B{row}/B${self.last_row + 1}")
            pie = PieChart()
            pie.add_data(Reference(sheet, 7, self.top + 1, 7, self.last_row))
            pie.set_categories(Reference(sheet, 6, self.top + 1, 6, self.last_row))
            sheet.add_chart(pie, "I2")

        calc.write_as_calc(desktop, BOOK, self.book(draw))
