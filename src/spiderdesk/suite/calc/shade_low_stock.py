from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, judged
from spiderdesk.company import Company, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Boundary, Check, Solution, Step, Task, alternative, click, near_miss, write

BOOK, TABLE, DIALOG = "~/Documents/reorder.xlsx", "A2:E61", "Conditional Formatting*"


def stock(company: Company, margin: int) -> list[dict[str, Any]]:
    """Of every ten products, three are at the limit or one unit from it, and one has just enough on order.

    The first has sold out, and the last is low too.
    """
    draw = company.random("reorder levels")
    rows = []
    for index, product in enumerate(company.products):
        on_order, level = draw.choice((0, 0, 50, 100)), draw.randrange(40, 260, 10)
        if index % 10 in (1, 4, 7):
            on_order = max(on_order, 100 * (product.in_stock < 100))
            level = product.in_stock + on_order - margin + index % 10 // 3 - 1
        if index % 10 == 5:
            on_order, level = 100, product.in_stock + draw.randint(1, 40)
        counts = {"in_stock": product.in_stock, "on_order": on_order, "reorder_level": level}
        if index in (0, len(company.products) - 1):
            counts |= {"in_stock": index // 2, "on_order": 0}
        rows.append({"sku": product.sku, "name": product.name, **counts})
    return rows


@judged
def compare_shading(page: Path, expected: list[int]) -> Comparison:
    """On the page that Calc made of the sheet, these rows have a background in columns A to E, and no others do."""
    rows = calc.backgrounds(page, "Stock")
    if len(rows) < max(expected):
        return Comparison(False, f"expected at least {max(expected)} rows, found {len(rows)}")
    for number, row in enumerate(rows, 1):
        found = sum(color != "FFFFFF" for color in row[:5])
        if found != (wanted := 5 if number in expected else 0):
            return Comparison(False, f"on other stock, row {number}: expected {wanted} shaded cells, found {found}")
    if illegible := calc.illegible_rows(page, "Stock"):
        return Comparison(False, f"row {illegible[0]}: expected text that can be read, found it lost in its background")
    return Comparison(True, "the right rows are shaded")


class ShadeLowStock(Task):
    category, interface, apps = "visualization", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.margin = self.random.randrange(5, 55, 5)
        self.stock = stock(self.company, self.margin)
        self.sign = self.random.choice(("<", "<="))

    def low_rows(self, products: list[dict[str, Any]], error: int = 0) -> list[int]:
        spare = (each["in_stock"] + each["on_order"] - each["reorder_level"] for each in products)
        limit = self.margin + (self.sign == "<=") + error
        return [row for row, units in enumerate(spare, 2) if units < limit]

    def request(self) -> str:
        return f"""
            The buyers keep missing products that need reordering. In reorder.xlsx, give a product's row a coloured
            background, across all five columns, whenever its units in stock and on order together are
            {"below" if self.sign == "<" else "at or below"} its reorder level plus a margin of {self.margin}. The
            colour must come and go by itself as the numbers change, and no other row may have one. Change no cell's
            content, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Stock": self.stock}))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        formula = f"$C2+$D2{self.sign}$E2+{self.margin}"
        return {
            "Add the rule": [
                calc.selecting(TABLE),
                *calc.menu("Format", "Conditional", "Condition..."),
                Step("Open the list that says Cell value.", click("toggle-button", window=DIALOG, state="focused")),
                calc.choose("Formula is"),
                Step(
                    "Type the condition for row 2, with its columns anchored.",
                    click("text", "", window=DIALOG),
                    write(formula),
                ),
                *calc.pick("Apply Style", "Bad"),
                calc.confirm(DIALOG),
            ],
            "Save": [calc.save()],
        }

    def boundaries(self) -> Iterable[Boundary]:
        later = stock(self.unseen, self.margin)
        for name, error in (("the last product within the limit", -1), ("the first one beyond it", 1)):
            yield Boundary(name, self.low_rows(later), self.low_rows(later, error))

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Stock/conditional formats"]

    def checks(self) -> Iterable[Check]:
        later = stock(self.unseen, self.margin)
        # The page ends at the last filled cell, so a mark makes it show some empty rows too.
        page = calc.rendered(BOOK, "Stock", workbook({"Stock": later}, lambda book: book["Stock"].cell(64, 7, "end")))
        yield Check("The shading follows the numbers", page, compare_shading, self.low_rows(later))

    def save_with(self, desktop: Desktop, cells: str, formula: str, fill: str = "FFEB9C") -> None:
        from openpyxl.formatting.rule import Rule
        from openpyxl.styles import Font, PatternFill
        from openpyxl.styles.differential import DifferentialStyle

        style = DifferentialStyle(font=Font(color="FF000000"), fill=PatternFill("solid", bgColor=f"FF{fill}"))
        rule = Rule("expression", formula=[formula], dxf=style)
        sheets: dict[str, Any] = {"Notes": [{"margin": self.margin}], "Stock": self.stock}
        desktop.write(BOOK, workbook(sheets, lambda book: book["Stock"].conditional_formatting.add(cells, rule)))

    @near_miss
    def leaves_the_columns_unanchored(self, desktop: Desktop) -> None:
        self.save_with(desktop, TABLE, f"C2+D2{self.sign}E2+{self.margin}")

    @near_miss
    def mistakes_the_boundary(self, desktop: Desktop) -> None:
        self.save_with(desktop, TABLE, f"$C2+$D2{'<=' if self.sign == '<' else '<'}$E2+{self.margin}")

    @near_miss
    def shades_the_rows_that_are_low_today(self, desktop: Desktop) -> None:
        self.save_with(desktop, " ".join(f"A{row}:E{row}" for row in self.low_rows(self.stock)), "1=1")

    @near_miss
    def shades_the_empty_rows_below(self, desktop: Desktop) -> None:
        self.save_with(desktop, "A2:E1000", f"$C2+$D2{self.sign}$E2+{self.margin}")

    @near_miss
    def shades_black_text_in_black(self, desktop: Desktop) -> None:
        self.save_with(desktop, TABLE, f"$C2+$D2{self.sign}$E2+{self.margin}", "000000")

    @alternative
    def subtracts_and_shades_in_yellow(self, desktop: Desktop) -> None:
        self.save_with(desktop, "A2:E1000", f'AND($A2<>"",SUM($C2:$D2)-$E2{self.sign}Notes!$A$2)')
