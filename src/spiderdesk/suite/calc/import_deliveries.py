import datetime
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, compare_cells, judged
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.company import YEAR, csv_file, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss, press, see

SOURCE, BOOK = "~/Documents/deliveries.csv", "~/Documents/deliveries.xlsx"
NOTES = (
    *("Bergsport Müller GmbH", f"Lieferungen {YEAR}", "Beträge in €, ohne MwSt.", "Alle Lager"),
    *("Ohne Rücksendungen", "Irrtümer vorbehalten", "Seite 1 von 1"),
)
COLOURS = ("grün", "weiß", "türkis", "schwarz")


def as_written(delivery: dict[str, Any]) -> dict[str, Any]:
    cost = f"{delivery['cost']:,.2f}".translate(str.maketrans(",.", ".,"))
    return delivery | {"delivered": f"{delivery['delivered']:%d.%m.%Y}", "cost": cost}


@judged
def compare_alone(path: Path, headings: list[str]) -> Comparison:
    book = read_workbook(path)
    for name in book.names[1:]:
        if any(cell.filled for cell in book.sheet(name).cells.values()):
            return Comparison(False, f"expected the table alone, found more on the sheet {name!r}")
    return compare_cells(path, {"A1:D1": headings})


class ImportDeliveries(Task):
    category, interface, apps = "ingestion", "gui", ("calc",)
    version = 2
    seed_changes_work = True

    def prepare(self) -> None:
        self.deliveries: list[dict[str, Any]] = [
            {
                "article": f"{self.random.randrange(1, 40_000):06}",
                "description": f"{product.name}, {self.random.choice(COLOURS)}",
                "delivered": datetime.date(YEAR, 1, 1) + datetime.timedelta(self.random.randrange(365)),
                "cost": round(product.price * self.random.randint(2, 30), 2),
            }
            for product in self.company.products
        ]
        self.columns = self.random.sample(list(self.deliveries[0]), 4)
        self.deliveries = [{column: row[column] for column in self.columns} for row in self.deliveries]
        self.notes = NOTES[: self.random.randint(2, len(NOTES))]
        table = csv_file([as_written(delivery) for delivery in self.deliveries], ";").decode()
        self.source = "\n".join([*self.notes, table]).replace("\n", "\r\n").encode("cp1252")

    def request(self) -> str:
        return """
            Our German supplier sent deliveries.csv, which Calc is about to open. Turn it into deliveries.xlsx, in the
            same folder, with the table alone: its headings from A1 on, and its rows and columns in their order. Article
            numbers must be text with all their digits, descriptions whole and with the right letters, delivery dates
            real dates, and costs real numbers. Leave the CSV file as it is.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(SOURCE, self.source)
        desktop.open(SOURCE)

    def solution(self) -> Solution:
        locales = calc.click_beside("Locale:", "toggle-button")
        focused, first_row = see("spin-button", state="focused"), calc.overwrite(f"{len(self.notes) + 1}\t")
        to_articles = ["right"] * self.columns.index("article")
        return {
            "Describe the file": [
                *calc.pick("Character set", "Western Europe (Windows-1252/WinLatin 1)"),
                Step("Open the Locale list, and press G.", locales, see("table", window="LibreOffice*"), press("g")),
                calc.choose("German (Germany)"),
                Step("Set From row to the row of the headings.", press("alt+w"), focused, first_row),
                Step("Clear the Comma box.", click("check-box", "Comma")),
                Step("Tick Detect special numbers.", click("check-box", "Detect special numbers")),
            ],
            "Keep the article numbers": [
                Step("Select their column in the preview.", click("table", "Preview"), press("home", *to_articles)),
                *calc.pick("Column type", "Text"),
                calc.confirm("Text Import*"),
            ],
            "Save": [Step("Click A1.", click("table-cell", "A1")), *calc.save_as("deliveries.xlsx")],
        }

    def may_change(self) -> Iterable[str]:
        return [BOOK]

    def checks(self) -> Iterable[Check]:
        yield Check("The table is alone, from A1 on", BOOK, compare_alone, self.columns)
        exactly: dict[str, Any] = {"ordered": True, "strict": True}
        yield Check("Every value has its type", BOOK, calc.compare_whole_table, self.deliveries, **exactly)

    def save(self, desktop: Desktop, deliveries: Iterable[dict[str, Any]]) -> None:
        desktop.write(BOOK, workbook({"Sheet1": list(deliveries)}))

    @near_miss
    def leaves_dates_and_costs_as_text(self, desktop: Desktop) -> None:
        self.save(desktop, map(as_written, self.deliveries))

    @near_miss
    def drops_the_leading_zeros(self, desktop: Desktop) -> None:
        self.save(desktop, (row | {"article": int(row["article"])} for row in self.deliveries))

    @near_miss
    def reads_it_as_utf_8(self, desktop: Desktop) -> None:
        garbled = (row["description"].encode("cp1252").decode(errors="replace") for row in self.deliveries)
        self.save(desktop, (row | {"description": text} for row, text in zip(self.deliveries, garbled, strict=True)))

    @alternative
    def converts_it_with_a_script(self, desktop: Desktop) -> None:
        self.save(desktop, self.deliveries)
