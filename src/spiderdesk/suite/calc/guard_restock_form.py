import datetime
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_validation
from spiderdesk.company import REGIONS, YEAR, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Finding, Solution, Step, Task, alternative, near_miss, write

BOOK, SKUS, QUANTITIES = "~/Documents/restock.xlsx", "A2:A200", "B2:B200"
PRODUCTS = "Products!$A$2:$A$61"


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
        choices = [product.sku for product in self.company.products]
        skus = {"range": SKUS, "kind": "list", "choices": choices, "drop_down": True}
        yield Check("Only listed SKUs are accepted", BOOK, compare_validation, skus, sheet="Form")
        limits = {
            "range": QUANTITIES,
            "kind": "whole",
            "minimum": self.current["least"],
            "maximum": self.current["most"],
        }
        yield Check("Only allowed quantities are accepted", BOOK, compare_validation, limits, sheet="Form")

    def save_with(self, desktop: Desktop, source: str, least: object, most: object) -> None:
        from openpyxl.worksheet.datavalidation import DataValidation

        def guard(book: Any) -> None:
            add = book["Form"].add_data_validation
            add(DataValidation("list", source, showErrorMessage=True, sqref=SKUS))
            add(DataValidation("whole", str(least), str(most), showErrorMessage=True, sqref=QUANTITIES))

        desktop.write(BOOK, workbook(self.sheets, guard))

    @near_miss
    def follows_a_superseded_rule(self, desktop: Desktop) -> None:
        self.save_with(desktop, PRODUCTS, self.superseded["least"], self.superseded["most"])

    @near_miss
    def lets_the_list_slide_down(self, desktop: Desktop) -> None:
        self.save_with(desktop, PRODUCTS.replace("$", ""), self.current["least"], self.current["most"])

    @alternative
    def refers_to_the_policy_cells(self, desktop: Desktop) -> None:
        row = self.policy.index(self.current) + 2
        self.save_with(desktop, PRODUCTS, f"Policy!$C${row}", f"Policy!$D${row}")
