from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any

from spiderdesk.checks import compare_chart
from spiderdesk.company import CHANNELS, REGIONS, YEAR, totals, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss, see, see_gone, write

BOOK = "~/Documents/channels.xlsx"
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


def next_page(title: str) -> Step:
    return Step("Click Next.", click("push-button", "Next >"), see(window=title))


class ChannelMixChart(Task):
    category, interface, apps = "visualization", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        region = self.random.choice(REGIONS)
        orders = [order for order in self.company.orders(3000) if order.region == region]
        sums = totals(orders, by=lambda order: (order.channel, MONTHS[order.date.month - 1]))
        self.revenue = {channel: {month: sums.get((channel, month), 0.0) for month in MONTHS} for channel in CHANNELS}
        self.table = [
            {"channel": channel, **months, "Year": round(sum(months.values()), 2)}
            for channel, months in self.revenue.items()
        ]
        self.percent = self.random.choice((True, False))
        self.months = MONTHS[: self.random.randint(6, 12)]
        self.title, self.y_title = f"{region} channel mix {YEAR}", "Share of revenue" if self.percent else "Revenue"

    def request(self) -> str:
        height = "every column reaching 100%" if self.percent else "so that its height is the month's revenue"
        return f"""
            Show how our sales channels made up each month. On the Revenue sheet of channels.xlsx, add a chart with one
            upright column for each month from Jan to {self.months[-1]}, stacked by channel, {height}. Title it
            “{self.title}”, title the vertical axis “{self.y_title}”, and have a legend name the channels. Leave the
            table as it is, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Revenue": self.table}))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        stacking = "Percent Stacked" if self.percent else "Stacked"
        return {
            "Choose the data and the kind": [
                calc.selecting(f"A1:{ascii_uppercase[len(self.months)]}5"),
                calc.toolbar("Chart"),
                Step(f"Choose {stacking}.", click("list-item", stacking)),
                next_page("Data Range"),
                Step("Choose “Data series in rows”.", click("radio-button", "Data series in rows")),
            ],
            "Add the titles": [
                next_page("Data Series"),
                next_page("Chart Elements"),
                Step(f"Type {self.title} as the title.", click("text", "Title"), write(self.title)),
                Step(f"Type {self.y_title} for the Y axis.", click("text", "Y axis"), write(self.y_title)),
                Step("Click Finish.", click("push-button", "Finish"), see_gone("push-button", "Finish")),
            ],
            "Save": [calc.save()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Revenue/charts"]

    def scratch(self) -> Iterable[str]:
        return [f"{BOOK}/Revenue/new cells"]

    def checks(self) -> Iterable[Check]:
        series = [{"name": name, "values": [sums[each] for each in self.months]} for name, sums in self.revenue.items()]
        chart = {"kind": "column", "categories": self.months, "series": series}
        chart["stacking"] = "percent" if self.percent else "stacked"
        rules: dict[str, Any] = {"sheet": "Revenue", "tolerance": 0.001}
        yield Check("The chart stacks the channels by month", BOOK, compare_chart, chart, **rules)
        labels = {"title": self.title, "y_title": self.y_title, "legend": True}
        yield Check("It is labelled, with no draft beside it", BOOK, compare_chart, chart | labels, only=True, **rules)

    def save_with(self, desktop: Desktop, percent: bool, extra: int = 0, rows: Iterable[int] = range(2, 6)) -> None:
        from openpyxl.chart import BarChart, Reference

        last_column = len(self.months) + 1 + extra

        def draw(book: Any) -> None:
            sheet, chart = book["Revenue"], BarChart(grouping="percentStacked" if percent else "stacked", overlap=100)
            for row in rows:
                chart.add_data(Reference(sheet, 1, row, last_column, row), from_rows=True, titles_from_data=True)
            chart.set_categories(Reference(sheet, 2, 1, last_column, 1))
            chart.title, chart.y_axis.title = self.title, self.y_title
            chart.x_axis.delete = chart.y_axis.delete = False
            sheet.add_chart(chart, "B8")

        desktop.write(BOOK, workbook({"Revenue": self.table}, draw))

    @near_miss
    def plots_one_column_too_many(self, desktop: Desktop) -> None:
        self.save_with(desktop, self.percent, extra=1)

    @near_miss
    def stacks_the_other_way(self, desktop: Desktop) -> None:
        self.save_with(desktop, not self.percent)

    @alternative
    def stacks_the_channels_in_reverse(self, desktop: Desktop) -> None:
        self.save_with(desktop, self.percent, rows=(5, 4, 3, 2))
