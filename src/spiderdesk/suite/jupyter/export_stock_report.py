import html
import inspect
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from spiderdesk.checks import Comparison
from spiderdesk.checks.values import shown
from spiderdesk.company import Product, csv_file, notebook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss, press, see, write

NOTEBOOK, STOCK, PAGE = "~/stock/reorder.ipynb", "~/stock/stock.csv", "~/Downloads/reorder.html"
TITLE = "Products to reorder"
REPORT = """
    import csv

    with open("stock.csv") as file:
        low = [row["sku"] for row in csv.DictReader(file) if int(row["in_stock"]) < LEVEL]
    print(f"Reorder {len(low)} products below {LEVEL}: {', '.join(low)}.")
"""


def compare_page(path: Path, parts: list[str], level: int) -> Comparison:
    """The file is HTML whose text has each part, whatever the markup and spacing, and no other setting or result."""
    source = path.read_text(encoding="utf-8", errors="replace")
    if "<html" not in source[:1000].lower():
        return Comparison(False, f"expected an HTML page, found {source[:60]!r}")
    lines = html.unescape(re.sub("<[^<>]*>", "", source))
    text = "".join(lines.split())
    for part in parts:
        if "".join(part.split()) not in text:
            return Comparison(False, f"expected the page to show {part!r}, found no such text")
    if "Traceback(mostrecentcalllast)" in text:
        return Comparison(False, "expected the report, found a traceback in it")
    settings = re.findall(r"LEVEL(?:: *int)? *= *(\d+)", re.sub("#.*", "", lines))
    if set(settings) != {str(level)}:
        return Comparison(False, f"expected the page's code to set LEVEL to {level}, found {shown(settings or None)}")
    if len(set(re.findall(r"Reorder\d+productsbelow[^.]{,2000}", text))) > 1:
        return Comparison(False, "expected one list of products to reorder, found another beside it")
    return Comparison(True, "the page shows the notebook")


class ExportStockReport(Task):
    category, interface, apps = "visualization", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.stock = self.company.products
        self.level = sorted(each.in_stock for each in self.stock)[self.random.randint(2, 6)] + 1
        self.code, self.setting = inspect.cleandoc(REPORT), f"LEVEL = {self.level}"
        self.original = notebook(f"# {TITLE}", f"LEVEL = {self.level + self.random.randint(5, 15)}", self.code)
        self.last_week = [replace(each, in_stock=self.random.randrange(400)) for each in self.stock]

    def line(self, stock: list[Product]) -> str:
        low = [each.sku for each in stock if each.in_stock < self.level]
        return f"Reorder {len(low)} products below {self.level}: {', '.join(low)}."

    def request(self) -> str:
        return f"""
            Our buyer has no Jupyter, and needs reorder.ipynb as a web page: its heading, its code, and its results for
            a LEVEL of {self.level} and today's stock.csv, which came in after the notebook was last run. Export it as
            {PAGE}. Edit no cell but the one that sets LEVEL, and leave stock.csv alone.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(STOCK, csv_file(self.last_week))
        jupyter.write_executed(desktop, NOTEBOOK, self.original)
        desktop.write(STOCK, csv_file(self.stock))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        return {
            "Bring it up to date": [
                Step("Set LEVEL in the first code cell.", jupyter.retype("LEVEL = *", self.setting)),
                *jupyter.restart_and_run_all(see("static", f"{self.line(self.stock)}*")),
            ],
            "Export it": [
                Step(
                    "Run “Save and Export Notebook: HTML” from the command palette (Ctrl+Shift+C).",
                    press("ctrl+shift+c"),
                    see("entry", "SEARCH", state="focused"),
                    write("Export HTML"),
                    click("menu-item", "Save and Export Notebook: HTML"),
                ),
                Step("Confirm with Ok.", click("push-button", "Ok"), see(name="*reorder.html*Done*")),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [PAGE]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells/2", f"{NOTEBOOK}/outputs"]

    def checks(self) -> Iterable[Check]:
        parts = [TITLE, self.code, self.line(self.stock)]
        yield Check("The page shows today's report", PAGE, compare_page, parts, level=self.level)

    def convert(self, desktop: Desktop, options: str) -> None:
        shell(desktop, f"sed -i -E 's/LEVEL = [0-9]+/{self.setting}/' {NOTEBOOK}")
        shell(desktop, f"jupyter-nbconvert --to html {options} --output-dir ~/Downloads {NOTEBOOK}")

    @near_miss
    def exports_last_weeks_results(self, desktop: Desktop) -> None:
        self.convert(desktop, "")

    @near_miss
    def hides_the_code(self, desktop: Desktop) -> None:
        self.convert(desktop, "--execute --no-input")

    @near_miss
    def shows_the_old_level_above_the_new_results(self, desktop: Desktop) -> None:
        jupyter.write_executed(desktop, NOTEBOOK, notebook(f"# {TITLE}", self.setting, self.code))
        shell(desktop, f"sed -i 's/{self.setting}/LEVEL = {self.level + 5}/' {NOTEBOOK}")
        shell(desktop, f"jupyter-nbconvert --to html --output-dir ~/Downloads {NOTEBOOK}")

    @alternative
    def uses_nbconvert_with_the_classic_look(self, desktop: Desktop) -> None:
        self.convert(desktop, "--execute --template classic")
