import datetime
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from spiderdesk.apps.calc.validation_probe import REFUSED
from spiderdesk.checks import Comparison, judged
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.ranges import address, parse_range
from spiderdesk.checks.workbooks.rules import read_validations
from spiderdesk.company import REGIONS, YEAR, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Finding, Solution, Step, Task, alternative, near_miss, write

BOOK, SKUS, QUANTITIES = "~/Documents/restock.xlsx", "A2:A200", "B2:B200"
PRODUCTS = "Products!$A$2:$A$61"


@judged
def compare_reach(path: Path, ranges: list[str]) -> Comparison:
    """Rules that refuse cover the drop-down list's range and the quantities', and no column after those."""
    rules = [rule for rule in read_validations(read_workbook(path).sheet("Form")) if rule.meaning["rejects"]]
    lists = [rule for rule in rules if rule.meaning["kind"] == "list" and rule.meaning["drop_down"]]
    for cells, some, what in zip(ranges, (lists, rules), ("a drop-down list", "a rule"), strict=True):
        for position in parse_range(cells).positions():
            if not any(part.contains(position) for rule in some for part in rule.ranges):
                return Comparison(False, f"{address(position)}: expected {what} that refuses bad entries, found none")
    for part in (part for rule in rules for part in rule.ranges if part.right > parse_range(ranges[-1]).right):
        return Comparison(False, f"expected rules on the sku and the quantity alone, found one on {part}")
    return Comparison(True, "the rules cover their cells")


@judged
def compare_refusals(page: Path, trials: list[list[Any]], column: int) -> Comparison:
    """`trials` gives the value in each row of the column from the second, and whether it must be refused."""
    rows = calc.backgrounds(page, "Form")[1:]
    for number, (value, bad) in enumerate(trials):
        if (number < len(rows) and rows[number][column : column + 1] == [REFUSED]) != bad:
            wanted, found = ("refused", "accepted") if bad else ("accepted", "refused")
            return Comparison(
                False, f"{address((number + 2, column + 1))}: expected {value!r} {wanted}, found it {found}"
            )
    return Comparison(True, "the right entries are refused")


class GuardRestockForm(Task):
    category, interface, apps = "processing", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.region = self.random.choice(REGIONS)
        days = self.random.sample(range(365), 3 * len(REGIONS))
        minimums, maximums = (
            self.random.sample(range(2, 30), len(days)),
            self.random.sample(range(100, 900, 10), len(days)),
        )
        self.policy: list[dict[str, Any]] = [
            {"region": region, "issued": datetime.date(YEAR, 1, 1) + datetime.timedelta(day), "least": low, "most": top}
            for region, day, low, top in zip(REGIONS * 3, days, minimums, maximums, strict=True)
        ]
        ours = [rule for rule in self.policy if rule["region"] == self.region]
        self.superseded, _, self.current = sorted(ours, key=lambda rule: rule["issued"])
        form = [{"sku": None, "quantity": None, "requested_by": None}]
        self.sheets: dict[str, Any] = {"Form": form, "Products": self.company.products, "Policy": self.policy}

    def request(self) -> str:
        return f"""
            The {self.region} region's stores keep mistyping their requests in restock.xlsx. Make rows 2 to 200 of the
            Form sheet refuse bad entries. The sku must be picked from a drop-down list of the SKUs on the Products
            sheet. The quantity must be a whole number from the least to the most, both included, that the region's
            latest rule on the Policy sheet allows. Change no cell's content, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook(self.sheets))
        desktop.open(BOOK)

    def latest_limits(self, seen: Observation) -> list[str] | None:
        rules = [row for row in calc.visible_rows(seen) if row[0] == self.region]
        return max(rules, key=lambda row: row[1])[2:] if rules else None

    def solution(self) -> Solution:
        limits = Finding("the region's rules", self.latest_limits)

        def field(label: str, what: str, text: Any) -> Step:
            return Step(f"Type {what} as the {label}.", calc.click_beside(f"{label}*", "text"), write(text))

        return {
            "Find the limits": [
                calc.show_sheet("Policy"),
                Step("Note the region's latest limits, and click the Form tab.", limits, calc.show_sheet("Form").moves),
            ],
            "Guard the SKUs": [
                calc.selecting(SKUS),
                *calc.menu("Data", "Validity..."),
                *calc.pick("Allow", "Cell range"),
                field("Source", "the absolute range of the SKUs on the Products sheet", "$Products.$A$2:$A$61"),
                calc.confirm("Validity"),
            ],
            "Guard the quantities": [
                calc.selecting(QUANTITIES),
                *calc.menu("Data", "Validity..."),
                *calc.pick("Allow", "Whole Numbers"),
                *calc.pick("Data", "valid range"),
                field("Minimum", "the rule's least", lambda: limits.value[0]),
                field("Maximum", "the rule's most", lambda: limits.value[1]),
                calc.confirm("Validity"),
            ],
            "Save": [calc.save()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Form/validation"]

    def checks(self) -> Iterable[Check]:
        products, least, most = self.company.products, self.current["least"], self.current["most"]
        wrong_skus = ("P-999", "P-10", f"{products[0].sku}1", "sku", products[0].name)
        skus = [[sku, True] for sku in wrong_skus] + [[product.sku, False] for product in products]
        wrong_quantities = (least - 1, most + 1, least + 0.5, 0, -least, "ten")
        quantities = [[each, True] for each in wrong_quantities] + [[each, False] for each in (least, most, most - 1)]
        skus, quantities = (list(itertools.islice(itertools.cycle(each), 199)) for each in (skus, quantities))
        form = [
            {"sku": one[0], "quantity": other[0], "requested_by": "Noor"}
            for one, other in zip(skus, quantities, strict=True)
        ]
        page = calc.rendered(BOOK, "Form", workbook({"Form": form}), refusals=True)
        yield Check("The rules cover their cells", BOOK, compare_reach, [SKUS, QUANTITIES])
        yield Check("Only listed SKUs are accepted", page, compare_refusals, skus, column=0)
        yield Check("Only allowed quantities are accepted", page, compare_refusals, quantities, column=1)

    def guarded(
        self, source: str, kind: Literal["whole", "custom"], *formulas: object, cells: str = QUANTITIES
    ) -> bytes:
        from openpyxl.worksheet.datavalidation import DataValidation

        def guard(book: Any) -> None:
            add, (first, second, *_) = book["Form"].add_data_validation, [*map(str, formulas), None]
            add(DataValidation("list", source, showErrorMessage=True, sqref=SKUS))
            add(DataValidation(kind, first, second, showErrorMessage=True, sqref=cells))

        return workbook(self.sheets, guard)

    def save_with(self, desktop: Desktop, source: str, least: object, most: object, cells: str = QUANTITIES) -> None:
        desktop.write(BOOK, self.guarded(source, "whole", least, most, cells=cells))

    @near_miss
    def follows_a_superseded_rule(self, desktop: Desktop) -> None:
        self.save_with(desktop, PRODUCTS, self.superseded["least"], self.superseded["most"])

    @near_miss
    def lets_the_list_slide_down(self, desktop: Desktop) -> None:
        self.save_with(desktop, PRODUCTS.replace("$", ""), self.current["least"], self.current["most"])

    @near_miss
    def refuses_names_too(self, desktop: Desktop) -> None:
        self.save_with(desktop, PRODUCTS, self.current["least"], self.current["most"], "B2:C200")

    @alternative
    def computes_the_list_and_the_limits(self, desktop: Desktop) -> None:
        latest = f'_xlfn.MAXIFS(Policy!$B$2:$B$16,Policy!$A$2:$A$16,"{self.region}")'
        least, most = (f"INDEX(Policy!${each}:${each},MATCH({latest},Policy!$B:$B,0))" for each in "CD")
        self.save_with(desktop, "OFFSET(Products!$A$2,0,0,COUNTA(Products!$A:$A)-1,1)", least, most)

    @alternative
    def uses_a_custom_rule(self, desktop: Desktop) -> None:
        rule = f"AND(ISNUMBER(B2),B2=INT(B2),B2>={self.current['least']},B2<={self.current['most']})"
        calc.write_as_calc(desktop, BOOK, self.guarded(PRODUCTS, "custom", rule))
