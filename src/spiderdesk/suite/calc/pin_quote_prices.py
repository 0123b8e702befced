from collections.abc import Iterable, Sequence
from typing import Any

from spiderdesk.checks import compare_workbook_unchanged
from spiderdesk.company import workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Solution, Task, alternative, near_miss

BOOK, LINES = "~/Documents/quote.xlsx", 24
ROWS = range(2, LINES + 2)
LIVE_PRICES = [f"=ROUND(VLOOKUP(A{row},Prices!$A$2:$B$61,2,0)*(1-Terms!$A$2),2)" for row in ROWS]
LIVE_TOTALS = [f"=C{row}*D{row}" for row in ROWS]


class PinQuotePrices(Task):
    category, interface, apps = "processing", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.percent_off = self.random.randint(6, 22)
        # Half a cent could round either way in floating point.
        clear = [each for each in self.company.products if round(each.price * 100) * self.percent_off % 100 != 50]
        self.products = self.random.sample(clear, LINES)
        self.quantities = [self.random.randint(2, 40) for _ in ROWS]
        self.agreed = [round(product.price * (1 - self.percent_off / 100), 2) for product in self.products]
        self.accepted = range(self.random.randint(3, 10), self.random.randint(15, ROWS[-1]))
        self.cells = f"D{self.accepted[0]}:D{self.accepted[-1]}"

    def pinned(self, prices: Sequence[float]) -> list[float | str]:
        both = zip(ROWS, prices, LIVE_PRICES, strict=True)
        return [price if row in self.accepted else live for row, price, live in both]

    def book(self, prices: Sequence[float | str], line_totals: Sequence[float | str] = LIVE_TOTALS) -> bytes:
        lines = [
            {"sku": each.sku, "name": each.name, "quantity": quantity, "unit_price": price, "line_total": total}
            for each, quantity, price, total in zip(self.products, self.quantities, prices, line_totals, strict=True)
        ]
        listed = [{"sku": product.sku, "price": product.price} for product in self.company.products]
        sheets: dict[str, Any] = {"Quote": lines, "Prices": listed, "Terms": [{"discount": self.percent_off / 100}]}

        def show_cents(book: Any) -> None:
            for price, total in book["Quote"][f"D2:E{ROWS[-1]}"]:
                price.number_format = total.number_format = "#,##0.00"
            book["Quote"].column_dimensions["D"].width = 15

        return workbook(sheets, show_cents)

    def request(self) -> str:
        return f"""
            The customer has accepted the unit prices in rows {self.accepted[0]} to {self.accepted[-1]} of the Quote
            sheet of quote.xlsx, and our price list changes next week. Turn just those unit prices into plain numbers,
            at what they are now. Quantities may still change, so the line totals must keep their formulas. Keep all
            other cells and all formats as they are, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(LIVE_PRICES))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        return {
            "Pin the prices": [calc.selecting(self.cells), *calc.menu("Data", "Calculate", "Formula to Value")],
            "Save": [calc.save()],
        }

    def may_change(self) -> Iterable[str]:
        return calc.items(BOOK, "Quote", self.cells)

    def checks(self) -> Iterable[Check]:
        rest = ["A:C", "E:XFD", f"1:{self.accepted[0] - 1}", f"{self.accepted[-1] + 1}:1048576"]
        only: dict[str, Any] = {
            "sheets": ["Quote"],
            "may_change": [f"Quote!{cells}" for cells in rest],
            "ignore": ["formats", "layout"],
        }
        pinned = self.book(self.pinned(self.agreed))
        yield Check("The accepted prices are plain numbers", BOOK, compare_workbook_unchanged, pinned, **only)

    @near_miss
    def pins_the_line_totals_too(self, desktop: Desktop) -> None:
        line_totals = [price * quantity for price, quantity in zip(self.agreed, self.quantities, strict=True)]
        desktop.write(BOOK, self.book(self.pinned(self.agreed), line_totals))

    @near_miss
    def pastes_the_list_prices(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.pinned([product.price for product in self.products])))

    @near_miss
    def converts_the_whole_column(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.agreed))

    @alternative
    def writes_the_numbers_with_a_script(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.pinned(self.agreed)))
