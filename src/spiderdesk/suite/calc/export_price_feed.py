import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, compare_rows, judged
from spiderdesk.checks.answer_file import read_text
from spiderdesk.checks.values import mismatch
from spiderdesk.company import csv_file, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss, see, see_gone

BOOK, FEED, OPTIONS = "~/Documents/price-lists.xlsx", "~/Documents/feed.csv", "Export Text File"
DISCOUNTS = {"Retail": 0, "Trade": 0.15, "Outlet": 0.3, "Members": 0.08}
DISCOUNTS |= {"Clubs": 0.12, "Staff": 0.35, "Schools": 0.2, "Guides": 0.25}


def in_whole_dollars(book: Any) -> None:
    for sheet in book:
        for cell in sheet["C"][1:]:
            cell.number_format = '"$"#,##0'


@judged
def compare_feed(path: Path, expected: list[dict[str, Any]], delimiter: str) -> Comparison:
    """As the loader reads it, where `compare_tables` would forgive a title, other delimiters and quoted numbers."""
    header, *lines = read_text(path).rstrip("\r\n").splitlines() or [""]
    if header != (wanted := delimiter.join(expected[0])):
        return Comparison(False, mismatch("the first line", wanted, header))
    text, mark = r'("[^"]*"|[^"]*?)', re.escape(delimiter)
    rows = []
    for number, line in enumerate(lines, 2):
        if len(line) > 500 or not (fields := re.fullmatch(rf"{text}{mark}{text}{mark}(\d+(?:\.\d+)?)", line)):
            return Comparison(False, mismatch(f"line {number}", "two texts and a bare number", line))
        rows.append({"sku": fields[1].strip('"'), "name": fields[2].strip('"'), "price": float(fields[3])})
    return compare_rows(rows, expected, ordered=True)


class ExportPriceFeed(Task):
    category, interface, apps = "processing", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.lists = {
            name: [
                {"sku": product.sku, "name": product.name, "price": round(product.price * (1 - discount), 2)}
                for product in self.company.products
            ]
            for name, discount in DISCOUNTS.items()
        }
        self.sheet = self.random.choice(list(DISCOUNTS)[1:])
        self.delimiter = self.random.choice(";|^~")

    def request(self) -> str:
        return f"""
            A marketplace wants the {self.sheet} sheet of price-lists.xlsx as feed.csv, in the same folder. Its loader
            is fussy: fields separated by “{self.delimiter}”, the headings first and without quotes, the rows in the
            sheet's order, and each price as a bare number that keeps its cents, such as 12.34. The workbook itself
            must stay as it is.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook(self.lists, in_whole_dollars))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        delimiter = [calc.click_beside("Field delimiter:", "text"), calc.overwrite(self.delimiter)]
        return {
            "Save the sheet as text": [calc.show_sheet(self.sheet), *calc.save_as("feed.csv")],
            "Set the format": [
                Step(f"Type {self.delimiter} as the field delimiter.", delimiter),
                Step("Clear “Save cell content as shown”.", click("check-box", "Save cell content as shown")),
                calc.confirm(OPTIONS),
                Step(
                    "Click OK on the warning that only this sheet was saved.",
                    see("label", "*active sheet*"),
                    click("push-button", "OK"),
                    see_gone("push-button", "OK"),
                ),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [FEED]

    def may_not_add(self) -> Iterable[str]:
        return [BOOK]

    def checks(self) -> Iterable[Check]:
        prices = self.lists[self.sheet]
        yield Check("The loader reads the exact prices", FEED, compare_feed, prices, delimiter=self.delimiter)

    def export(self, desktop: Desktop, sheet: str, delimiter: str, price: str = "{}") -> None:
        desktop.write(
            FEED, csv_file([row | {"price": price.format(row["price"])} for row in self.lists[sheet]], delimiter)
        )

    @near_miss
    def exports_the_prices_as_shown(self, desktop: Desktop) -> None:
        self.export(desktop, self.sheet, self.delimiter, "${:.0f}")

    @near_miss
    def exports_the_first_sheet(self, desktop: Desktop) -> None:
        self.export(desktop, "Retail", self.delimiter)

    @near_miss
    def keeps_the_commas(self, desktop: Desktop) -> None:
        self.export(desktop, self.sheet, ",")

    @near_miss
    def puts_a_title_above_the_headings(self, desktop: Desktop) -> None:
        desktop.write(FEED, f"{self.sheet} prices\n".encode() + csv_file(self.lists[self.sheet], self.delimiter))

    @alternative
    def always_writes_two_decimals(self, desktop: Desktop) -> None:
        self.export(desktop, self.sheet, self.delimiter, "{:.2f}")
