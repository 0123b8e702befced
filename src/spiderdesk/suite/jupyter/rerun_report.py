import ast
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.checks import Comparison, compare_notebook, compare_tables, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.notebooks import read_cells
from spiderdesk.company import REGIONS, Order, csv_file, notebook, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Check, Solution, Step, Task, alternative, near_miss, see

NOTEBOOK, ORDERS, EXPORT = "~/report/channels.ipynb", "~/report/orders.csv", "~/report/channels.csv"


def report(parameters: str) -> bytes:
    return notebook(
        "# Revenue by channel",
        parameters,
        """
        import pandas as pd

        orders = pd.read_csv("orders.csv", parse_dates=["date"])
        chosen = orders[(orders.region == REGION) & (orders.date.dt.quarter == QUARTER) & (orders.status == "shipped")]
        """,
        """
        revenue = chosen.groupby("channel").amount.sum().round(2)
        revenue.to_csv("channels.csv")
        print(f"{REGION} Q{QUARTER}: {revenue.sum():.2f}")
        """,
    )


@judged
def compare_set_once(path: Path, names: list[str]) -> Comparison:
    """An old value that a later line overrides would mislead the auditors."""
    nodes = (node for cell in read_cells(read_json(path)) if cell.tree for node in ast.walk(cell.tree))
    assigned = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    for name in names:
        if assigned.count(name) != 1:
            return Comparison(False, f"expected {name} to be set once, found it set {assigned.count(name)} times")
    return Comparison(True, "each parameter is set once")


class RerunReport(Task):
    category, interface, apps = "visualization", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.orders = self.company.orders(800)
        self.old_region, self.region = self.random.sample(REGIONS, 2)
        old_quarter, self.quarter = self.random.sample(range(1, 5), 2)
        self.old_quarter = f"QUARTER = {old_quarter}"
        self.parameters = f'REGION = "{self.region}"\nQUARTER = {self.quarter}'
        self.original = report(f'REGION = "{self.old_region}"\n{self.old_quarter}')

    def revenue(self, orders: list[Order]) -> dict[str, float]:
        in_quarter = [order for order in orders if (order.date.month + 2) // 3 == self.quarter]
        chosen = [order for order in in_quarter if order.region == self.region and order.status == "shipped"]
        return totals(chosen, by=lambda order: order.channel)

    def request(self) -> str:
        return f"""
            I need the report in channels.ipynb for the {self.region} region and quarter {self.quarter}. Change its
            parameters, and change or add no other cell. The saved notebook goes to the auditors, so it must show one
            clean run from top to bottom on a fresh kernel.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(ORDERS, csv_file(self.orders))
        desktop.write(NOTEBOOK, self.original)
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        return {
            "Set the parameters": [
                Step("Set REGION and QUARTER in the first code cell.", jupyter.retype("REGION = *", self.parameters))
            ],
            "Run it afresh": [*jupyter.restart_and_run_all(see("static", f"{self.region} Q*")), jupyter.save()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells/2", f"{NOTEBOOK}/outputs"]

    def may_not_add(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/new cells"]

    def checks(self) -> Iterable[Check]:
        shown = [{"output": f"{self.region} Q{self.quarter}: {sum(self.revenue(self.orders).values()):.2f}"}]
        yield Check("It shows one clean run, with the new total", NOTEBOOK, compare_notebook, shown, run="restarted")
        yield Check("No parameter is overridden", NOTEBOOK, compare_set_once, ["REGION", "QUARTER"])
        unseen = self.unseen.orders(800)
        export = jupyter.rerun(NOTEBOOK, {ORDERS: csv_file(unseen)}, remove=EXPORT).file(EXPORT)
        table = [{"channel": channel, "amount": amount} for channel, amount in self.revenue(unseen).items()]
        yield Check("The parameters are those asked for", export, compare_tables, table, tolerance=0.005)

    @near_miss
    def changes_only_the_region(self, desktop: Desktop) -> None:
        jupyter.write_executed(desktop, NOTEBOOK, report(f'REGION = "{self.region}"\n{self.old_quarter}'))

    @near_miss
    def does_not_run_it(self, desktop: Desktop) -> None:
        desktop.write(NOTEBOOK, report(self.parameters))

    @near_miss
    def overrides_the_old_values(self, desktop: Desktop) -> None:
        jupyter.write_executed(desktop, NOTEBOOK, report(f"{self.old_quarter}\n{self.parameters}"))

    @alternative
    def spells_the_parameters_another_way(self, desktop: Desktop) -> None:
        jupyter.write_executed(
            desktop, NOTEBOOK, report(f"QUARTER, REGION = {self.quarter}, '{self.region}'  # as asked")
        )
