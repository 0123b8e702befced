import itertools
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_layout
from spiderdesk.company import workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss

BOOK = "~/Documents/stock.xlsx"
FIGURES = ("price", "in_stock", "on_order", "reserved", "sold", "returned", "reviews", "on_loan")


class SortStock(Task):
    category, interface, apps = "processing", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        figures = self.random.sample(FIGURES, len(FIGURES))
        self.products: list[dict[str, Any]] = []
        for product in self.company.products:
            row = {name: self.random.randrange(400) for name in FIGURES} | vars(product)
            self.products.append({name: row[name] for name in ("sku", "name", *figures)})
        self.column = self.random.choice(FIGURES)
        self.descending = self.random.choice((True, False))
        self.ranked = sorted(self.products, key=lambda each: each[self.column], reverse=self.descending)

    def request(self) -> str:
        return f"""
            Get stock.xlsx ready for the buyers' meeting: put the products in order of {self.column},
            {"highest" if self.descending else "lowest"} first, and make the header row, and nothing else, stay in view
            when the sheet is scrolled. Keep the formatting, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Stock": self.products}))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        sort = "Sort Descending" if self.descending else "Sort Ascending"
        return {
            "Sort the products": [
                Step(f"Click the {self.column} heading.", click("table-cell", text=self.column)),
                Step(f"Click {sort} on the toolbar.", click("push-button", sort)),
            ],
            "Freeze the header and save": [
                Step("Click A2.", click("table-cell", "A2")),
                Step("Click Freeze Rows and Columns on the toolbar.", click("push-button", "Freeze Rows and Columns")),
                calc.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Stock/values"]

    def checks(self) -> Iterable[Check]:
        whole_rows = {"sheet": "Stock", "sorted_by": self.column, "ordered_columns": True, "strict": True}
        yield Check("The products are whole and in order", BOOK, calc.compare_whole_table, self.ranked, **whole_rows)
        frozen = {"frozen_rows": 1, "frozen_columns": 0}
        yield Check("Only the header row is frozen", BOOK, compare_layout, frozen, sheet="Stock")

    def save(self, desktop: Desktop, products: list[dict[str, Any]], frozen_at: str = "A2") -> None:
        desktop.write(
            BOOK, workbook({"Stock": products}, lambda book: setattr(book["Stock"], "freeze_panes", frozen_at))
        )

    @near_miss
    def sorts_one_column_alone(self, desktop: Desktop) -> None:
        pairs = zip(self.products, self.ranked, strict=True)
        self.save(desktop, [row | {self.column: other[self.column]} for row, other in pairs])

    @near_miss
    def sorts_the_other_way(self, desktop: Desktop) -> None:
        self.save(desktop, self.ranked[::-1])

    @near_miss
    def freezes_a_column_too(self, desktop: Desktop) -> None:
        self.save(desktop, self.ranked, "B2")

    @near_miss
    def loses_the_formats_as_pandas_does(self, desktop: Desktop) -> None:
        def plain(book: Any) -> None:
            book["Stock"].freeze_panes = "A2"
            for cell in itertools.chain(*book["Stock"].iter_rows()):
                cell.style = "Normal"

        desktop.write(BOOK, workbook({"Stock": self.ranked}, plain))

    @alternative
    def breaks_ties_by_name(self, desktop: Desktop) -> None:
        self.save(
            desktop,
            sorted(self.ranked, key=lambda each: (each[self.column], each["name"]), reverse=self.descending),
        )
