from collections.abc import Iterable
from pathlib import Path
from string import ascii_uppercase

from spiderdesk.checks import Comparison, compare_layout, compare_pivot
from spiderdesk.checks.workbooks.pivots import Pivot
from spiderdesk.company import totals, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.tasks import (
    Check,
    Finding,
    Solution,
    Step,
    Target,
    Task,
    alternative,
    click,
    drag,
    near_miss,
    perform,
    press,
    see,
    see_gone,
    write,
)

BOOK, LAYOUT = "~/Documents/refunds.xlsx", "Pivot Table Layout"


def costliest(seen: Observation) -> str | None:
    """The label of the pivot table's row with the largest total."""
    rows = calc.visible_rows(seen)
    if not rows or rows[-1][0] != "Total Result":
        return None
    figures = [row for row in rows[:-1] if row[-1].replace(".", "").isdigit()]
    return max(figures, key=lambda row: float(row[-1]))[0]


def compare_shown_pivot(path: Path, expected: Pivot) -> Comparison:
    pivot = compare_pivot(path, expected, sheet="Overview", only=True, tolerance=0.005)
    return pivot and compare_layout(path, calc.ALL_SHOWN, sheet="Overview")


class RefundPivot(Task):
    category, interface, apps = "visualization", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.refunds = self.company.refunds(300)
        self.down, self.across = self.random.sample(("category", "channel", "reason"), 2)
        sums = totals(self.refunds, by=lambda refund: getattr(refund, self.down))
        self.cheapest, *_, self.costliest = sorted(sums, key=sums.__getitem__)

    def request(self) -> str:
        return f"""
            Finance wants to know where refunds come from. In refunds.xlsx, add a pivot table on a new sheet named
            Overview that sums the amount, with a row for each {self.down} and a column for each {self.across}. Then
            filter the Refunds sheet so that it shows only the {self.down} with the largest total; delete and reorder
            nothing. Save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Refunds": self.refunds}))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        largest = Finding("the pivot table's totals", costliest)
        return {
            "Build the pivot table": self.pivot(self.down, self.across),
            "Filter the refunds": self.filter(largest),
            "Save": [calc.save()],
        }

    def pivot(self, rows: str, columns: str) -> list[Step]:
        places = {rows: "Row Fields", columns: "Column Fields", "amount": "Data Fields"}
        return [
            *calc.menu("Insert", "Pivot Table..."),
            calc.confirm("Select Source", "Keep the current selection as the source, and click OK."),
            *(
                Step(
                    f"Drag {field} to {place}.",
                    drag(Target("table-cell", field, window=LAYOUT), Target("*table", f"{place}*")),
                )
                for field, place in places.items()
            ),
            calc.confirm(LAYOUT),
            Step("Double-click the new sheet's tab.", click("page-tab", "Pivot Table*", count=2)),
            Step("Type Overview as its name.", see("text", window="Rename Sheet", state="focused"), write("Overview")),
            calc.confirm("Rename Sheet"),
        ]

    def filter(self, largest: Finding[str]) -> list[Step]:
        return [
            Step(
                f"Note the {self.down} with the largest total, and click the Refunds tab.",
                largest,
                click("page-tab", "Refunds"),
            ),
            Step(f"Click the {self.down} heading.", click("table-cell", text=self.down)),
            Step("Click AutoFilter on the toolbar.", click("push-button", "AutoFilter")),
            Step("Open the column's filter with Alt+Down.", press("alt+down")),
            Step(f"Click that {self.down} in the list.", lambda seen: click("table-cell", largest.value)(seen)),
            Step("Click “Show only the current item”.", click("push-button", "Show only the current item.")),
            Step("Click OK.", click("push-button", "OK"), see_gone("push-button", "OK")),
        ]

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Overview", f"{BOOK}/Refunds/hidden rows", f"{BOOK}/Refunds/filter"]

    def checks(self) -> Iterable[Check]:
        sums = totals(self.refunds, by=lambda refund: (getattr(refund, self.down), getattr(refund, self.across)))
        pivot = {
            "rows": [self.down],
            "columns": [self.across],
            "values": [{"field": "amount", "function": "sum"}],
            "figures": [[*labels, amount] for labels, amount in sums.items()],
        }
        yield Check("The pivot table has every sum", BOOK, compare_shown_pivot, pivot)
        hidden = [row for row, refund in enumerate(self.refunds, 2) if getattr(refund, self.down) != self.costliest]
        column = ascii_uppercase[list(vars(self.refunds[0])).index(self.down)]
        filtered = {"hidden_rows": hidden, "filtered_columns": [column]}
        yield Check("Only the costliest refunds show", BOOK, compare_layout, filtered, sheet="Refunds")

    @near_miss
    def filters_to_the_cheapest(self, desktop: Desktop) -> None:
        cheapest = Finding("", lambda _: self.cheapest)
        perform(desktop, [*self.pivot(self.down, self.across), *self.filter(cheapest), calc.save()])

    @near_miss
    def swaps_rows_and_columns(self, desktop: Desktop) -> None:
        right = Finding("", lambda _: self.costliest)
        perform(desktop, [*self.pivot(self.across, self.down), *self.filter(right), calc.save()])

    @alternative
    def filters_first(self, desktop: Desktop) -> None:
        right = Finding("", lambda _: self.costliest)
        perform(desktop, [*self.filter(right), *self.pivot(self.down, self.across), calc.save()])
