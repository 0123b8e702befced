from collections.abc import Iterable

from spiderdesk.checks import compare_tables
from spiderdesk.company import csv_file, json_lines, notebook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, click, near_miss, perform, press, see

NOTEBOOK, QUEUE, SAVED = "~/stocktake/collect.ipynb", "~/stocktake/queue", "~/stocktake/scans.csv"
COLLECT = """
    import json, pathlib, time

    {name} = []
    while len({name}) < {wanted}:
        arrived = sorted(pathlib.Path("queue").glob("*.jsonl"))
        for path in arrived:
            {name}.append([json.loads(line) for line in path.read_text().splitlines()])
            path.unlink()
        if arrived:
            print(f"{{len({name})}} batches so far")
        time.sleep(1)
"""
EXPORT = 'import pandas as pd\npd.DataFrame({}, columns={}).to_csv("scans.csv", index=False)\nprint("Written")'
INTERRUPT = Step(
    "Click “Interrupt the kernel”, which keeps its variables.",
    click("push-button", "Interrupt the kernel"),
    jupyter.finished(see("static", text="*KeyboardInterrupt*")),
)


class RescueScans(Task):
    category, interface, apps = "ingestion", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.scans = [
            {"sku": each.sku, "shelf": f"{self.random.choice('ABCD')}{self.random.randint(1, 40)}"}
            | {"counted": each.in_stock}
            for each in self.company.products
        ]
        self.batches = self.random.randint(5, 9)
        self.name = self.random.choice(("batches", "received", "gathered", "uploads", "inbox", "so_far"))
        self.columns = self.random.sample(list(self.scans[0]), 3)
        self.table = [{name: scan[name] for name in self.columns} for scan in self.scans]

    def request(self) -> str:
        return f"""
            collect.ipynb has been gathering the stocktake's scans, and is still waiting for a last batch that will
            never come: that scanner broke. We cannot count the shelves again. Save all the scans that it has gathered
            as {SAVED}, with one row a scan and the columns {", ".join(self.columns)}, in that order.
        """

    def set_up(self, desktop: Desktop) -> None:
        for number in range(self.batches):
            desktop.write(f"{QUEUE}/{number}.jsonl", json_lines(self.scans[number :: self.batches]))
        desktop.write(NOTEBOOK, notebook(COLLECT.format(name=self.name, wanted=self.batches + 1), ""))
        desktop.open(NOTEBOOK)
        gathered = [see("static", f"{self.batches} batches so far*"), see(name="* | Busy")]
        perform(desktop, [Step("Start it.", click("entry", text="import json*"), press("shift+enter"), gathered)])

    def export(self, rows: str) -> Step:
        return jupyter.run_cell(
            "flatten the loop's list of batches and write it as CSV",
            EXPORT.format(rows, self.columns),
            see("static", "Written*"),
        )

    def solution(self) -> Solution:
        return {"Stop the loop": [INTERRUPT], "Save the scans": [self.export(f"sum({self.name}, [])")]}

    def may_change(self) -> Iterable[str]:
        return [SAVED]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells", f"{NOTEBOOK}/outputs"]

    def checks(self) -> Iterable[Check]:
        yield Check("Every scan is saved", SAVED, compare_tables, self.table, ordered_columns=True, format="csv")

    @near_miss
    def writes_a_row_for_each_batch(self, desktop: Desktop) -> None:
        desktop.write(SAVED, csv_file([{"batch": self.scans[at :: self.batches]} for at in range(self.batches)]))

    @near_miss
    def saves_only_the_last_batch(self, desktop: Desktop) -> None:
        desktop.write(SAVED, csv_file(self.table[self.batches - 1 :: self.batches]))

    @alternative
    def ends_the_loop_with_an_empty_batch(self, desktop: Desktop) -> None:
        desktop.write(f"{QUEUE}/last.jsonl", "")
        perform(desktop, [Step("Wait.", jupyter.finished()), self.export(f"[s for b in {self.name} for s in b]")])
