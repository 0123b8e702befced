import json
import re
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.checks import Comparison, compare_notebook, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.notebooks import read_cells
from spiderdesk.company import CHANNELS, csv_file, notebook, totals
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import jupyter
from spiderdesk.tasks import (
    Check,
    Finding,
    Solution,
    Step,
    Task,
    alternative,
    click,
    near_miss,
    press,
    see,
    see_gone,
    write,
)

NOTEBOOK, ORDERS = "~/nightly/best_region.ipynb", "~/nightly/orders.csv"
TITLE, NOTE, IMPORT = "# Best region", "Runs every night, on the latest export of orders.", "import pandas as pd"
LOAD, PEEK = 'orders = pd.read_csv("orders.csv")', "orders.dtypes"
CHOOSE = "chosen = orders[orders.channel == CHANNEL]"
SHIPPED = '{} = chosen[chosen.status == "shipped"]'
DRAFTS = ("sales", "sales_2")


def unused_draft(seen: Observation) -> str | None:
    last = seen.find("entry", text="*idxmax*")
    return next(name for name in DRAFTS if not re.search(rf"\b{name}\b", last.text)) if last else None


@judged
def compare_only_tagged(path: Path, setting: str) -> Comparison:
    """The scheduler sets its parameters after the first cell with the tag, so no other may have it."""
    tagged = [cell.number for cell in read_cells(read_json(path)) if "parameters" in cell.tags]
    if len(tagged) > 1:
        return Comparison(False, f"expected the tag on one cell, found it on the cells {tagged}")
    return compare_notebook(path, [{"source": setting, "tags": ["parameters"]}], run="any")


class TidyForScheduler(Task):
    category, interface, apps = "orchestration", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.orders, self.channel = self.company.orders(600), self.random.choice(CHANNELS)
        used, unused = self.random.sample(DRAFTS, 2)
        self.setting = f'CHANNEL = "{self.channel}"'
        self.used, self.unused = SHIPPED.format(used), f'{unused} = chosen[chosen.status != "cancelled"]'
        self.result = f'print("Best region:", {used}.groupby("region").amount.sum().idxmax())'
        self.code = [IMPORT, self.setting, LOAD, CHOOSE, self.used, self.result]
        self.middle = [CHOOSE, self.used, LOAD]
        for spare in (self.unused, PEEK):
            self.middle.insert(self.random.randint(0, len(self.middle)), spare)

    def request(self) -> str:
        return """
            best_region.ipynb is going to the scheduler, and must first be tidied without rewriting any code. Make the
            note under the title a Markdown cell. Split the cell after it into two, the import and then the CHANNEL
            setting, and give the setting's cell the tag parameters. Those stay at the top. Of the code cells below
            them, keep only the one that prints the best region and those that it depends on, each still a cell of its
            own, in an order that runs.

            Add nothing else, leave orders.csv alone, and save it with one clean run from top to bottom on a fresh
            kernel.
        """

    def set_up(self, desktop: Desktop) -> None:
        cells = (TITLE, NOTE, f"{IMPORT}\n{self.setting}", *self.middle, self.result)
        desktop.write(ORDERS, csv_file(self.orders))
        desktop.write(NOTEBOOK, notebook(*cells))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        draft = Finding("the draft that the last cell does not use", unused_draft)

        def select(sentence: str, code: str, place: str) -> Step:
            return Step(sentence, click("entry", text=code), see("push-button", f"Cell {place}"))

        def move_up(sentence: str, place: str) -> Step:
            return Step(sentence, click("push-button", "Move this cell up*"), see("push-button", f"Cell {place}"))

        return {
            "Make the note Markdown": [
                select("Click the note.", NOTE, "2/9"),
                Step("Open the cell type list in the toolbar.", click("combo-box", "Cell type")),
                Step("Choose Markdown.", click("menu-item", "Markdown"), see("section", "Markdown Cell*", nth=1)),
            ],
            "Give the setting a tagged cell": [
                select("Click the cell with the import.", f"{IMPORT}*", "3/9"),
                Step("Put the cursor at the start of its second line.", press("ctrl+end", "home")),
                Step("Open the Edit menu.", click("menu-item", "Edit")),
                Step("Choose Split Cell.", click("menu-item", "Split Cell*"), see("push-button", "Cell 4/10")),
                Step("Open the Property Inspector, on the right.", click("page-tab", "Property Inspector")),
                Step("Expand Common Tools.", click("static", "COMMON TOOLS")),
                Step(
                    "Add the tag parameters.",
                    click("entry", "Add Tag"),
                    see("entry", "Add Tag", state="focused"),
                    write("parameters"),
                    press("enter"),
                    see("static", "parameters"),
                ),
            ],
            "Delete what the result does not need": [
                select("Click the cell that only inspects the data.", PEEK, f"{self.middle.index(PEEK) + 5}/10"),
                Step("Cut it out.", click("push-button", "Cut this cell (X)"), see_gone("entry", text=PEEK)),
                Step(
                    "Click the cell whose variable no other cell uses.",
                    draft,
                    lambda seen: click("entry", text=f"{draft.value} = *")(seen),
                    lambda seen: see("entry", text=f"{draft.value} = *", state="focused")(seen),
                ),
                Step("Cut it out.", click("push-button", "Cut this cell (X)"), see("push-button", "Cell */8")),
            ],
            "Put the rest in order": [
                select("Click the cell that comes after a cell which needs it.", LOAD, "7/8"),
                move_up("Move it up.", "6/8"),
                move_up("Move it up again, above the first cell that needs it.", "5/8"),
            ],
            "Run it afresh": [*jupyter.restart_and_run_all(see("static", "Best region:*")), jupyter.save()],
        }

    def may_change(self) -> Iterable[str]:
        return [NOTEBOOK]

    def checks(self) -> Iterable[Check]:
        sales = [order for order in self.orders if order.channel == self.channel and order.status == "shipped"]
        revenue = totals(sales, by=lambda order: order.region)
        cells = [{"kind": "markdown", "source": text} for text in (TITLE, NOTE)] + [{"source": c} for c in self.code]
        yield Check("It has just the right cells, in order", NOTEBOOK, compare_notebook, cells, run="any", only=True)
        yield Check("Only the setting is tagged", NOTEBOOK, compare_only_tagged, self.setting)
        shown = [{"output": f"Best region: {max(revenue, key=revenue.__getitem__)}"}]
        yield Check("It shows one clean run", NOTEBOOK, compare_notebook, shown, run="restarted")

    def save_with(self, desktop: Desktop, code: list[str], *tagged: str) -> None:
        book = json.loads(notebook(TITLE, TITLE, *code))
        book["cells"][1]["source"] = NOTE
        for source in tagged:
            book["cells"][[TITLE, NOTE, *code].index(source)]["metadata"]["tags"] = ["parameters"]
        jupyter.write_executed(desktop, NOTEBOOK, json.dumps(book).encode())

    @near_miss
    def keeps_the_unused_draft(self, desktop: Desktop) -> None:
        self.save_with(desktop, [*self.code[:-1], self.unused, self.result], self.setting)

    @near_miss
    def tags_the_note_too(self, desktop: Desktop) -> None:
        self.save_with(desktop, self.code, NOTE, self.setting)

    @alternative
    def leaves_an_empty_cell_at_the_end(self, desktop: Desktop) -> None:
        self.save_with(desktop, [*self.code, ""], self.setting)
