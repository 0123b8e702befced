import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from spiderdesk.checks import compare_cells, compare_tables
from spiderdesk.company import Company, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Finding, Solution, Step, Task, alternative, click, near_miss, press, write

BOOK, ROWS = "~/Documents/margins.xlsx", range(2, 32)
FORMULAS = {"B": "=Sales!B#*Sales!C#", "C": "=Sales!B#*Sales!D#", "D": "=B#*Sales!E#", "E": "=B#-C#-D#"}
LOG = (f"{BOOK}/Log/values/A", f"{BOOK}/Log/new cells/A")
HEADINGS = ("revenue", "cost", "fees", "margin")


def sales(company: Company, lowest_fee: int = 20) -> list[dict[str, Any]]:
    """No two fee rates are the same, so that a formula that reads another row's is wrong."""
    draw = company.random("sales")
    fees = draw.sample(range(lowest_fee, 150, 2), len(ROWS))
    return [
        {"sku": product.sku, "units": draw.randint(20, 900), "price": product.price}
        | {"unit_cost": round(product.price * draw.uniform(0.4, 0.7), 2), "fee_rate": fee / 1000}
        for product, fee in zip(company.products, fees, strict=False)
    ]


def figures(sale: dict[str, Any]) -> list[float]:
    revenue, cost = sale["units"] * sale["price"], sale["units"] * sale["unit_cost"]
    return [revenue, cost, revenue * sale["fee_rate"], revenue - cost - revenue * sale["fee_rate"]]


def odd_cells(seen: Observation) -> list[str] | None:
    """The cells that differ from most of their column, by their formulas as spelt out in G to J."""
    shapes = {}
    for cell in seen.find_all("table-cell", "[G-J][0-9]*", text="?*"):
        column, row = "BCDE"["GHIJ".index(cell.name[0])], cell.name[1:]
        shapes[column + row] = column, re.sub(rf"(?<=[A-E]){row}\b", "#", cell.text)
    counts = Counter(shapes.values())
    usual = [shape for shape, count in counts.items() if count > len(ROWS) / 2]
    return [name for name, shape in shapes.items() if shape not in usual] if len(usual) == len(FORMULAS) else None


class FixMargins(Task):
    category, interface, apps = "processing", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.sales = sales(self.company)
        pasted, typed, slipped, anchored, wrong, short = self.random.sample(ROWS[1:], 6)
        # The first two show the right figure today.
        self.faults: dict[str, str | float] = {
            f"B{pasted}": round(figures(self.sales[pasted - 2])[0], 2),
            f"D{typed}": f"=B#*{self.sales[typed - 2]['fee_rate']}",
            f"C{slipped}": f"=Sales!B#*Sales!D{slipped - 1}",
            f"D{anchored}": "=B#*Sales!$E$2",
            f"B{wrong}": "=Sales!B#*Sales!D#",
            f"E{short}": "=B#-C#+D#",
        }

    def book(self, sold: list[dict[str, Any]], odd: Mapping[str, str | float], log: Iterable[str] = ()) -> bytes:
        def enter_formulas(book: Any) -> None:
            for column, formula in FORMULAS.items():
                book["Margins"].column_dimensions[column].width = 26
                for row in ROWS:
                    cell, content = book["Margins"][f"{column}{row}"], odd.get(f"{column}{row}", formula)
                    cell.value = content.replace("#", str(row)) if isinstance(content, str) else content
                    cell.number_format = "#,##0.00"
            for row in ROWS:
                book["Sales"][f"E{row}"].number_format = "0.000"

        margins = [{"sku": sale["sku"], **dict.fromkeys(HEADINGS)} for sale in sold]
        logged: list[dict[str, Any]] = [{"cell": cell} for cell in log] or [{"cell": None}]
        return workbook({"Margins": margins, "Sales": sold, "Log": logged}, enter_formulas)

    def request(self) -> str:
        return """
            The auditors distrust the Margins sheet of margins.xlsx. Each of its calculated columns should use one
            formula all the way down, but some cells have been tampered with, and not all of them show a wrong figure
            yet. Fix every such cell, so that it follows the Sales sheet as its neighbours do. List their addresses,
            such as C40, under the heading on the Log sheet, one to a row. Change no other cell, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.sales, self.faults))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        odd = Finding("the formulas", odd_cells)

        def fix(index: int) -> list[Step]:
            return [
                Step("Click the next odd cell from the top.", lambda seen: click("table-cell", odd.value[index])(seen)),
                Step("Fill it from the cell above with Ctrl+D.", press("ctrl+d")),
            ]

        return {
            "Find the odd cells": [
                *calc.fill(
                    "G2:J31",
                    "spells out B2's formula with FORMULA, or says that it has none",
                    '=IFNA(FORMULA(B2),"typed in")',
                ),
                Step("Note which cells' formulas are odd, and undo the fill with Ctrl+Z.", odd, press("ctrl+z")),
            ],
            "Fix them": [step for index in range(len(self.faults)) for step in fix(index)],
            "Log them and save": [
                calc.show_sheet("Log"),
                Step("Click A2.", click("table-cell", "A2")),
                Step("Enter the addresses, one to a row.", write(lambda: "\n".join(odd.value) + "\n")),
                calc.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [*(item for cell in self.faults for item in calc.items(BOOK, "Margins", cell)), *LOG]

    def checks(self) -> Iterable[Check]:
        later = sales(self.unseen, lowest_fee=21)
        again, right = calc.recalculated(BOOK, "Sales", self.book(later, {})), [figures(sale) for sale in later]
        yield Check("Every figure follows the sales", again, compare_cells, {"B2:E31": right}, sheet="Margins")
        yield Check("The log is complete", BOOK, compare_tables, [{"cell": cell} for cell in self.faults], sheet="Log")

    @near_miss
    def leaves_what_looks_right_today(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.sales, dict(list(self.faults.items())[:2]), self.faults))

    @near_miss
    def refills_the_columns_and_logs_too_few(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.sales, {}, list(self.faults)[1:]))

    @alternative
    def words_the_formulas_differently(self, desktop: Desktop) -> None:
        reworded = {cell: f"=SUM({FORMULAS[cell[0]][1:]})" for cell in self.faults}
        desktop.write(BOOK, self.book(self.sales, reworded, sorted(self.faults)))
