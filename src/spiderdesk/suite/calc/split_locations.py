from collections.abc import Iterable
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from spiderdesk.checks import Comparison, compare_formats, judged
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.company import workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss, press, write

BOOK = "~/Documents/locations.xlsx"
PARTS, OTHERS = ("site", "aisle", "bin"), ("sku", "name", "in_stock")


@judged
def compare_width(path: Path, expected: float, column: int) -> Comparison:
    """The guard compares widths by letter, so it cannot follow a column that has moved."""
    width = read_workbook(path).sheet("Locations").widths.get(column, 0)
    found = f"a width of {width:g}" if width else "the default width"
    return Comparison(width >= expected, f"expected the names' column at least {expected:g} wide, found {found}")


class SplitLocations(Task):
    category, interface, apps = "transformation", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.separator = self.random.choice("/|:")
        self.parts, self.place = self.random.sample(PARTS, len(PARTS)), self.random.randrange(len(OTHERS))
        rows: list[dict[str, Any]] = [
            {
                "sku": product.sku,
                "name": product.name,
                "site": self.random.choice(("North Depot", "Harbour", "Old Mill")),
                "aisle": self.random.choice("ABCDEFGH"),
                "bin": f"{self.random.randint(1, 140):03}",
                "in_stock": product.in_stock,
            }
            for product in self.company.products
        ]
        self.split = [self.placed(row, {part: row[part] for part in self.parts}) for row in rows]

    def placed(self, row: dict[str, Any], location: dict[str, str]) -> dict[str, Any]:
        others = [(name, row[name]) for name in OTHERS]
        return dict([*others[: self.place], *location.items(), *others[self.place :]])

    def request(self) -> str:
        return f"""
            The warehouse system packs three things into one column of locations.xlsx. Replace that column, where it
            stands, with three columns headed {", ".join(self.parts)}, in that order. Bins are labels: they must be
            text, exactly as they are written now. Keep the other columns, the formatting and the order of the rows,
            and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        join = self.separator.join
        packed = [self.placed(row, {join(self.parts): join(row[part] for part in self.parts)}) for row in self.split]
        desktop.write(BOOK, workbook({"Locations": packed}))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        first, second, third = list(ascii_uppercase[self.place : self.place + 3])
        to_bins = ["right"] * self.parts.index("bin")
        return {
            "Make room": [calc.selecting(f"{second}:{third}"), *calc.menu("Sheet", "Insert Columns", "Columns Before")],
            "Split the column": [
                calc.selecting(f"{first}1:{first}61"),
                *calc.menu("Data", "Text to Columns..."),
                Step(f"Type {self.separator} in the Other field.", click("text", "Other"), write(self.separator)),
                Step("Select the bins in the preview.", click("table", "Preview"), press("home", *to_bins)),
                *calc.pick("Column type", "Text"),
                calc.confirm("Text to Columns"),
            ],
            "Save": [calc.save()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Locations/values", f"{BOOK}/Locations/new cells"]

    def checks(self) -> Iterable[Check]:
        exactly = {"sheet": "Locations", "ordered": True, "ordered_columns": True, "strict": True}
        yield Check("The column is split, and the rest is kept", BOOK, calc.compare_whole_table, self.split, **exactly)
        yield Check("All the headings are bold", BOOK, compare_formats, {"A1:F1": {"bold": True}}, sheet="Locations")
        # Most letters are narrower than the digit that widths count by.
        width, column = round(0.75 * max(len(row["name"]) for row in self.split)), list(self.split[0]).index("name") + 1
        yield Check("The names can still be read", BOOK, compare_width, width, column=column)

    @near_miss
    def lets_the_bins_become_numbers(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Locations": [row | {"bin": int(row["bin"])} for row in self.split]}))

    @near_miss
    def overwrites_the_stock(self, desktop: Desktop) -> None:
        rows = [{heading: value for heading, value in row.items() if heading != "in_stock"} for row in self.split]
        desktop.write(BOOK, workbook({"Locations": rows}))

    @near_miss
    def loses_the_width_of_the_names(self, desktop: Desktop) -> None:
        letter = ascii_uppercase[list(self.split[0]).index("name")]
        narrowed = workbook({"Locations": self.split}, lambda book: book["Locations"].column_dimensions.pop(letter))
        desktop.write(BOOK, narrowed)

    @alternative
    def formats_the_bins_as_text(self, desktop: Desktop) -> None:
        def as_text(book: Any) -> None:
            for cell in book["Locations"][ascii_uppercase[list(self.split[0]).index("bin")]]:
                cell.number_format = "@"

        calc.write_as_calc(desktop, BOOK, workbook({"Locations": self.split}, as_text))
