import datetime
from collections.abc import Callable, Iterable
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from spiderdesk.checks import compare_cells, compare_formats, compare_formulas
from spiderdesk.company import REGIONS, YEAR, Company, Order, totals, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Boundary, Check, Solution, Step, Task, alternative, click, near_miss, press, write

BOOK, REVENUE = "~/Documents/orders.xlsx", "B2:B13"
MONTHS = [datetime.date(YEAR, month, 1) for month in range(1, 13)]
DAY = datetime.timedelta(1)
EDGES = [day for month in [*MONTHS, datetime.date(YEAR + 1, 1, 1)] for day in (month - DAY, month)]


class MonthlyTotals(Task):
    category, interface, apps = "processing", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.region = self.random.choice(REGIONS)
        self.orders = self.orders_of(self.company)
        first, *others = vars(self.orders[0])
        self.columns = dict(zip([first, *self.random.sample(others, len(others))], ascii_uppercase, strict=False))

    def orders_of(self, company: Company) -> list[Order]:
        """The region has orders on both sides of each month's end, of each status, and in the first and last rows."""
        orders = company.orders(600)
        for index, day in zip(range(1, 600, 23), EDGES, strict=False):
            orders[index] = replace(orders[index], date=day, region=self.region, status="shipped")
        for index, status in ((0, "shipped"), (310, "cancelled"), (-1, "pending")):
            orders[index] = replace(orders[index], region=self.region, status=status)
        return orders

    def book(self, orders: list[Order], adjust: Callable[[Any], None] | None = None) -> bytes:
        rows = [{column: getattr(order, column) for column in self.columns} for order in orders]
        return workbook({"Orders": rows, "Summary": [{"month": month, "revenue": None} for month in MONTHS]}, adjust)

    def revenue(self, orders: list[Order]) -> list[float]:
        counted = [order for order in orders if order.region == self.region and order.status != "cancelled"]
        by_month = totals(counted, by=lambda order: order.date.replace(day=1))
        return [by_month.get(month, 0.0) for month in MONTHS]

    def letters(self) -> list[str]:
        return [self.columns[name] for name in ("amount", "date", "region", "status")]

    def request(self) -> str:
        return f"""
            In orders.xlsx, the Summary sheet lists the months by their first days. Fill its revenue column with each
            month's total amount for the {self.region} region, leaving out cancelled orders. Use formulas, so that the
            totals follow when rows of the Orders sheet are corrected, and show them with a thousands separator and
            two decimals. Change nothing else, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.orders))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        amount, date, region, status = (f"$Orders.{letter}:{letter}" for letter in self.letters())
        formula = (
            f'=SUMIFS({amount},{date},">="&A2,{date},"<="&EOMONTH(A2,0),'
            f'{region},"{self.region}",{status},"<>cancelled")'
        )
        sentence = "Enter a SUMIFS of the amounts, with conditions on the month's two ends, the region and the status."
        return {
            "Total the months": [
                calc.show_sheet("Summary"),
                Step("Click B2.", click("table-cell", "B2")),
                Step(sentence, write(f"{formula}\n")),
                Step(f"Select {REVENUE} through the Name Box.", calc.select(REVENUE)),
                Step("Fill down with Ctrl+D.", press("ctrl+d")),
            ],
            "Format and save": [Step("Click Number on the toolbar.", click("push-button", "Number")), calc.save()],
        }

    def boundaries(self) -> Iterable[Boundary]:
        right = self.revenue(self.orders)
        for day in EDGES[1:-1]:
            without = [order for order in self.orders if order.date != day]
            yield Boundary(f"an order on {day}", right, self.revenue(without))
        later = self.orders_of(self.unseen)
        for name, fewer in (("the first row", later[1:]), ("the last row", later[:-1])):
            yield Boundary(name, self.revenue(later), self.revenue(fewer))
        yield Boundary("a cancelled order", right, self.revenue([replace(each, status="") for each in self.orders]))

    def may_change(self) -> Iterable[str]:
        return calc.items(BOOK, "Summary", REVENUE)

    def scratch(self) -> Iterable[str]:
        return [f"{BOOK}/names", f"{BOOK}/Orders/filter"]

    def may_not_add(self) -> Iterable[str]:
        return [BOOK]

    def checks(self) -> Iterable[Check]:
        on_summary = {"sheet": "Summary", "tolerance": 0.005}
        yield Check(
            "Each month has its total", BOOK, compare_formulas, {REVENUE: self.revenue(self.orders)}, **on_summary
        )
        corrected = self.orders_of(self.unseen)
        recalculated = calc.recalculated(BOOK, "Orders", self.book(corrected))
        yield Check(
            "The totals follow the orders",
            recalculated,
            compare_cells,
            {REVENUE: self.revenue(corrected)},
            **on_summary,
        )
        look = {"thousands": True, "decimals": 2}
        yield Check("The totals are formatted", BOOK, compare_formats, {REVENUE: look}, sheet="Summary")

    def save_with(self, desktop: Desktop, formula: str, number_format: str = "#,##0.00") -> None:
        """`formula` may use {row}, and {total} for that row's right answer."""

        def fill(sheets: Any) -> None:
            for row, total in enumerate(self.revenue(self.orders), 2):
                sheets["Summary"].cell(row, 2, formula.format(row=row, total=total)).number_format = number_format

        calc.write_as_calc(desktop, BOOK, self.book(self.orders, fill))

    def sumproduct(self, counted: str) -> str:
        amount, date, region, status = (f"Orders!{letter}2:{letter}601" for letter in self.letters())
        in_month = f"({date}-DAY({date})+1=A{{row}})"
        return f'=SUMPRODUCT({in_month}*({region}="{self.region}")*({status}{counted})*{amount})'

    @near_miss
    def leaves_out_pending_orders_too(self, desktop: Desktop) -> None:
        self.save_with(desktop, self.sumproduct('="shipped"'))

    @near_miss
    def disguises_pasted_totals(self, desktop: Desktop) -> None:
        self.save_with(desktop, "={total}+0*SUM(Orders!A2:I601)")

    @near_miss
    def has_no_thousands_separator(self, desktop: Desktop) -> None:
        self.save_with(desktop, self.sumproduct('<>"cancelled"'), "0.00")

    @near_miss
    def stops_one_row_short(self, desktop: Desktop) -> None:
        self.save_with(desktop, self.sumproduct('<>"cancelled"').replace("601", "600"))

    @alternative
    def uses_sumproduct_and_dollars(self, desktop: Desktop) -> None:
        self.save_with(desktop, self.sumproduct('<>"cancelled"'), '"$"#,##0.00')
