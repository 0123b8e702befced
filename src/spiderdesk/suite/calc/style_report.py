from collections import Counter
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_formats, compare_layout
from spiderdesk.company import YEAR, totals, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Finding, Solution, Step, Task, alternative, click, near_miss, press

BOOK, TITLE, MONEY, SHARES = "~/Documents/report.xlsx", "A1:D1", "C3:C8", "D3:D8"
READERS = ("board", "investors", "managers", "staff")


def digits(decimals: int | str) -> str:
    return f"0.{'0' * int(decimals)}".rstrip(".")


class StyleReport(Task):
    category, interface, apps = "visualization", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.orders = self.company.orders(900)
        self.readers = self.random.choice(READERS)
        sizes = self.random.sample((14, 16, 18, 20), len(READERS))
        self.styles: dict[str, dict[str, Any]] = {
            readers: {"readers": readers, "title_size": size}
            | {"money_decimals": self.random.choice((0, 2)), "percent_decimals": self.random.choice((0, 1, 2))}
            for readers, size in zip(READERS, sizes, strict=True)
        }

    def book(self, style: dict[str, Any] | None = None, merged: bool = True, money: str = "#,##") -> bytes:
        def lay_out(book: Any) -> None:
            from openpyxl.styles import Alignment, Font

            sheet, counts = book["Report"], Counter(order.region for order in self.orders)
            sheet.append([f"Revenue by region, {YEAR}"])
            sheet.append(["Region", "Orders", "Revenue", "Share"])
            for row, (region, revenue) in enumerate(totals(self.orders, by=lambda order: order.region).items(), 3):
                sheet.append([region, counts[region], revenue, f"=C{row}/C8"])
            sheet.append(["Total", "=SUM(B3:B7)", "=SUM(C3:C7)", "=SUM(D3:D7)"])
            for column in "ABCD":
                sheet.column_dimensions[column].width = 18
            if style:
                sheet["A1"].font, sheet["A1"].alignment = Font(size=style["title_size"]), Alignment("center")
                for cell in (*sheet[2], *sheet[8]):
                    cell.font = Font(bold=True)
                for revenue, share in sheet["C3:D8"]:
                    revenue.number_format = money + digits(style["money_decimals"])
                    share.number_format = digits(style["percent_decimals"]) + "%"
                if merged:
                    sheet.merge_cells(TITLE)

        return workbook({"Report": [], "House style": list(self.styles.values())}, lay_out)

    def request(self) -> str:
        return f"""
            The Report sheet of report.xlsx goes to the {self.readers}. Merge its title across the table's columns and
            centre it. Make the headings and the total row bold, but not the regions' rows. Show all revenue figures
            with a thousands separator, and all shares as percentages. The title's size and the numbers of decimals
            must follow the House style sheet. Change nothing else, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book())
        desktop.open(BOOK)

    def house_style(self, seen: Observation) -> list[str] | None:
        return next((row[1:] for row in calc.visible_rows(seen) if row[0] == self.readers), None)

    def solution(self) -> Solution:
        style = Finding("the house style", self.house_style)

        def number_format(cells: str, what: str, code: Any) -> list[Step]:
            return [
                calc.selecting(cells),
                Step("Open Format Cells with Ctrl+1.", press("ctrl+1")),
                Step(f"Type the format code for {what}.", click("text", "Format Code*"), calc.overwrite(code)),
                calc.confirm("Format Cells"),
            ]

        size = [click("text", "Font Size"), calc.overwrite(lambda: f"{style.value[0]}\n")]
        return {
            "Read the house style": [
                calc.show_sheet("House style"),
                Step("Note the readers' style, and click the Report tab.", style, calc.show_sheet("Report").moves),
            ],
            "Format the words": [
                calc.selecting(TITLE),
                calc.toolbar("Merge and Center Cells"),
                Step("Enter the title's size in the Font Size box.", size),
                *(step for row in ("A2:D2", "A8:D8") for step in (calc.selecting(row), calc.toolbar("Bold"))),
            ],
            "Format the numbers": [
                *number_format(MONEY, "money", lambda: f"#,##{digits(style.value[1])}"),
                *number_format(SHARES, "percentages", lambda: f"{digits(style.value[2])}%"),
            ],
            "Save": [calc.save()],
        }

    def may_change(self) -> Iterable[str]:
        yield f"{BOOK}/Report/merged cells/{TITLE}"
        aspects = {"A1": ("align", "size"), "A2:D2": ("bold",), "A8:D8": ("bold",), "C3:D8": ("number",)}
        for cells, some in aspects.items():
            yield from (item for aspect in some for item in calc.items(BOOK, "Report", cells, aspect))

    def checks(self) -> Iterable[Check]:
        style = self.styles[self.readers]
        yield Check("The title is merged", BOOK, compare_layout, {"merged": [TITLE]}, sheet="Report")
        words = {"A1": {"align": "center", "size": style["title_size"]}}
        words |= {"A2:D2": {"bold": True}, "A8:D8": {"bold": True}}
        yield Check("The title, headings and total stand out", BOOK, compare_formats, words, sheet="Report")
        numbers = {
            MONEY: {"thousands": True, "decimals": style["money_decimals"]},
            SHARES: {"number": "percent", "decimals": style["percent_decimals"]},
        }
        yield Check("The numbers follow the house style", BOOK, compare_formats, numbers, sheet="Report")

    @near_miss
    def follows_other_readers_style(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.styles[READERS[READERS.index(self.readers) - 1]]))

    @near_miss
    def centres_without_merging(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.styles[self.readers], merged=False))

    @alternative
    def shows_a_dollar_sign(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.styles[self.readers], money='"$"#,##'))
