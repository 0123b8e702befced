import datetime
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.checks import compare_figure, compare_notebook
from spiderdesk.company import REGIONS, YEAR, Company, Order, csv_file, notebook, totals
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import jupyter
from spiderdesk.tasks import (
    Boundary,
    Check,
    Finding,
    Solution,
    Step,
    Target,
    Task,
    alternative,
    click,
    near_miss,
    press,
    scroll_to,
    see,
    see_gone,
    write,
)

NOTEBOOK, DATA, TITLE = "~/revenue/regions.ipynb", "~/revenue/data", "Revenue by region"
ORDERS = 'import pandas as pd\norders = pd.read_csv("data/orders.csv", usecols=["date", "customer_id", "amount"]{})'
CUSTOMERS = 'customers = pd.read_csv("data/customers.csv"{})'
JOIN = 'sales = orders[orders.date >= "{}"].merge({}, on="customer_id")'
CURRENT = 'customers.sort_values("since").drop_duplicates("customer_id", keep="last")'
PLOT = f'sales.groupby("region").amount.sum().plot.bar(title="{TITLE}", figsize=(6, 2.5));'
LAST_LINE, PAGE = Target("static", text="*can't decode byte*"), Target("document-web")
SEPARATORS = r', sep="[;|\t]", engine="python"'


def address_history(company: Company) -> list[dict[str, Any]]:
    """A customer who has moved has a row for the old region too. Each moved during the year of the orders."""
    draw = company.random("moves")
    rows = []
    for each in company.customers:
        row = {"customer_id": each.customer_id, "name": each.name, "region": each.region, "since": each.signed_up}
        rows.append(row)
        if draw.random() < 0.2:
            before = draw.choice([region for region in REGIONS if region != each.region])
            rows.append({**row, "region": before})
            row["since"] = datetime.date(YEAR, 12, 31) - datetime.timedelta(draw.randrange(200))
    draw.shuffle(rows)
    return rows


def encoding_in_error(seen: Observation) -> str | None:
    """A first byte of 0xff is UTF-16's mark. Any other stray byte here is a Western European letter."""
    if error := LAST_LINE.find(seen):
        return "utf-16" if "0xff in position 0" in error.text else "cp1252"
    return None


class FixRevenueChart(Task):
    category, interface, apps = "visualization", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.delimiter = self.random.choice(";|\t")
        self.encoding = self.random.choice(("cp1252", "utf-16"))
        self.since = datetime.date(YEAR, self.random.randint(2, 9), self.random.choice((1, 15)))

    def orders(self, company: Company) -> list[Order]:
        """Some are of the first day that counts, and of the day before. Two differ only in their ids."""
        orders = company.orders(1200)
        for index in range(2):
            orders[index] = replace(orders[index], date=self.since - datetime.timedelta(index))
        orders[2] = replace(orders[0], order_id=orders[2].order_id)
        return sorted(orders, key=lambda order: order.date)

    def revenue(self, days_off: int = 0) -> dict[str, float]:
        counted = [order for order in self.orders(self.unseen) if (order.date - self.since).days >= days_off]
        return totals(counted, by=lambda order: order.region)

    def exports(self, company: Company) -> dict[str, bytes]:
        orders = [
            {name: getattr(order, name) for name in ("order_id", "date", "customer_id", "amount")}
            for order in self.orders(company)
        ]
        return {
            "orders.csv": csv_file(orders, delimiter=self.delimiter),
            "customers.csv": csv_file(address_history(company), encoding=self.encoding),
        }

    def request(self) -> str:
        return f"""
            regions.ipynb worked until the two exports in its data folder came from the new shop system. Fix the
            notebook, not the exports, so that it works on this month's and on future ones. Its bar chart must keep its
            title and show the total amount for each region. From now on it takes only the orders of {self.since} or
            later, each counted once, under the region where its customer lives now. Save the notebook with all its
            cells run in order and no errors.
        """

    def set_up(self, desktop: Desktop) -> None:
        for name, data in self.exports(self.company).items():
            desktop.write(f"{DATA}/{name}", data)
        desktop.write(
            NOTEBOOK,
            notebook(
                f"# {TITLE}", ORDERS.format(""), CUSTOMERS.format(""), JOIN.format(f"{YEAR}-01-01", "customers"), PLOT
            ),
        )
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        encoding = Finding("the decoding error", encoding_in_error)
        repeats = "customers[customers.customer_id.duplicated(keep=False)].sort_values('customer_id').head(4)"
        return {
            "Fix the reading of orders": [
                Step("Click the cell that reads the orders.", click("entry", text="*orders.csv*")),
                Step(
                    "Run it with Ctrl+Enter, and read the error.",
                    press("ctrl+enter"),
                    jupyter.finished(see("static", text="*ValueError*")),
                ),
                Step(
                    "Have read_csv split at the other common separators.",
                    jupyter.retype("*orders.csv*", ORDERS.format(SEPARATORS)),
                ),
                Step(
                    "Run the cell again with Ctrl+Enter.",
                    press("ctrl+enter"),
                    jupyter.finished(see_gone("static", text="*ValueError*")),
                ),
            ],
            "Fix the reading of customers": [
                Step("Click the cell that reads the customers.", click("entry", text="*customers.csv*")),
                Step(
                    "Run it with Ctrl+Enter.",
                    press("ctrl+enter"),
                    jupyter.finished(see("static", text="*UnicodeDecodeError*")),
                ),
                Step("Scroll down to the error's last line.", scroll_to(LAST_LINE, over=PAGE), encoding),
                Step("Scroll back up to the cell.", scroll_to(Target("heading", TITLE), over=PAGE, up=20)),
                Step(
                    "Give read_csv the encoding that the error points to.",
                    jupyter.retype("*customers.csv*", lambda: CUSTOMERS.format(f', encoding="{encoding.value}"')),
                ),
                Step(
                    "Run the cell again with Ctrl+Enter.",
                    press("ctrl+enter"),
                    jupyter.finished(see_gone("static", text="*UnicodeDecodeError*")),
                ),
            ],
            "Check the join": [
                Step("Add a cell below.", click("push-button", "Insert a cell below (B)")),
                Step("In it, list some customers whose id is repeated.", click("entry", "", text=""), write(repeats)),
                Step(
                    "Run it with Ctrl+Enter, to see whether ids repeat and why.",
                    press("ctrl+enter"),
                    jupyter.finished(see("column-header", "since")),
                ),
                Step(
                    "Remove that cell.", click("push-button", "Cut this cell (X)"), see_gone("column-header", "since")
                ),
                Step(
                    "Give the join the new date, and only the current row of each customer.",
                    jupyter.retype("*.merge(*", JOIN.format(self.since, CURRENT)),
                ),
            ],
            "Run it afresh": [*jupyter.restart_and_run_all(see("image")), jupyter.save()],
        }

    def boundaries(self) -> Iterable[Boundary]:
        for name, days_off in (("an order on the first day that counts", 1), ("one on the day before", -1)):
            yield Boundary(name, self.revenue(), self.revenue(days_off))

    def may_change(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/outputs", *(f"{NOTEBOOK}/cells/{number}" for number in range(2, 6))]

    def checks(self) -> Iterable[Check]:
        yield Check("It is saved with a clean run and a chart", NOTEBOOK, compare_notebook, [{"image": True}])
        both = jupyter.run_again(NOTEBOOK)
        yield Check("The saved chart is the one that the code draws", both, jupyter.compare_last_chart, "png")
        rerun = jupyter.rerun(NOTEBOOK, {f"{DATA}/{name}": data for name, data in self.exports(self.unseen).items()})
        revenue = self.revenue()
        chart = {
            "kind": ["bar", "barh"],
            "title": TITLE,
            "categories": list(revenue),
            "series": [{"values": list(revenue.values())}],
        }
        yield Check(
            "The chart is right for other exports",
            rerun.file(jupyter.FIGURES),
            compare_figure,
            chart,
            ordered=False,
            only=True,
            tolerance=0.01,
        )

    def save_with(self, desktop: Desktop, customers: str, plot: str = PLOT) -> None:
        readers = ORDERS.format(f", sep={self.delimiter!r}"), CUSTOMERS.format(f", encoding={self.encoding!r}")
        jupyter.write_executed(
            desktop, NOTEBOOK, notebook(f"# {TITLE}", *readers, JOIN.format(self.since, customers), plot)
        )

    @near_miss
    def only_silences_the_errors(self, desktop: Desktop) -> None:
        self.save_with(desktop, "customers")

    @near_miss
    def keeps_any_one_address(self, desktop: Desktop) -> None:
        self.save_with(desktop, 'customers.drop_duplicates("customer_id")')

    @near_miss
    def fixes_the_join_after_the_last_run(self, desktop: Desktop) -> None:
        self.save_with(desktop, "customers")
        fixed = json.dumps(f".merge({CURRENT},")[1:-1]
        desktop.write(NOTEBOOK, desktop.read(NOTEBOOK).decode().replace(".merge(customers,", fixed))

    @alternative
    def draws_sorted_bars_with_seaborn(self, desktop: Desktop) -> None:
        bars = 'sales.groupby("region").amount.sum().sort_values()'
        self.save_with(desktop, CURRENT, f'import seaborn\nseaborn.barplot({bars}).set_title("{TITLE}");')
