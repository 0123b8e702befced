from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from spiderdesk.checks import compare_tables
from spiderdesk.company import CATEGORIES, REGIONS, Company, Order, Product, csv_file, notebook, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss, see

NOTEBOOK, DATA, REPORT = "~/budget/variance.ipynb", "~/budget/data", "~/budget/variance.csv"
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
NEW, LATER = ("Fishing",), ("Running", "Skiing")
CENTS: dict[str, Any] = {"tolerance": 0.005, "decimals": 2, "format": "csv"}
LOAD = 'import pandas as pd\nwide = pd.read_csv("data/budget.csv", thousands=",")\nwide.tail(2)'
MELT = """wide = wide[wide.category != "Total"].drop(columns="Total")
budget = wide.melt("category", var_name="month", value_name="budget")"""
JOIN = """sales = pd.read_csv("data/orders.csv", parse_dates=["date"]).merge(pd.read_csv("data/products.csv"), on="sku")
sales = sales[(sales.region == "{}") & sales.status.isin({})].assign(month=sales.date.dt.strftime("%b"))"""
SUM = 'actual = sales.groupby(["category", "month"], as_index=False).agg(actual=("amount", "sum"))'
COMPARE = """grid = pd.read_csv("data/products.csv")[["category"]].merge(budget[["month"]], how="cross")
report = grid.drop_duplicates().merge(budget, how="left").merge(actual, how="{}").fillna(0)
report["variance"] = report.{} - report.{}"""
EXPORT = 'report.round(2).to_csv("variance.csv", index=False)\nprint(len(report), "rows written")'


def budget(company: Company) -> dict[str, dict[str, int]]:
    """Some months have none."""
    draw = company.random("budget")
    planned = {category: draw.sample(MONTHS, draw.randint(10, 11)) for category in CATEGORIES}
    return {category: {month: draw.randrange(400, 2500, 50) for month in planned[category]} for category in CATEGORIES}


def products(company: Company, new: Sequence[str]) -> list[Product]:
    """The first few are in `new` categories, which the budget lacks."""
    moved = [replace(product, category=name) for product, name in zip(company.products, new, strict=False)]
    return moved + company.products[len(new) :]


def orders(company: Company) -> list[Order]:
    """One category sells nothing in one month."""
    draw = company.random("a month without sales")
    category, month = draw.choice(CATEGORIES), draw.randint(1, 12)
    skus = {product.sku for product in company.products if product.category == category}
    return [order for order in company.orders(1200) if order.sku not in skus or order.date.month != month]


def data_files(company: Company, new: Sequence[str]) -> dict[str, bytes]:
    plans = budget(company)
    plans["Total"] = {month: sum(plan.get(month, 0) for plan in plans.values()) for month in MONTHS}
    sheet = [
        {"category": name}
        | {month: f"{plan[month]:,}" if month in plan else "" for month in MONTHS}
        | {"Total": f"{sum(plan.values()):,}"}
        for name, plan in plans.items()
    ]
    return {
        "budget.csv": csv_file(sheet),
        "orders.csv": csv_file(orders(company)),
        "products.csv": csv_file(products(company, new)),
    }


class BudgetVariance(Task):
    category, interface, apps = "transformation", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.region = self.random.choice(REGIONS)
        self.statuses = self.random.choice((["shipped"], ["shipped", "pending"]))
        self.sides = self.random.sample(("actual", "budget"), 2)
        self.join = JOIN.format(self.region, self.statuses)

    def variances(self, company: Company, new: Sequence[str]) -> list[dict[str, Any]]:
        categories = {product.sku: product.category for product in products(company, new)}
        counted = [order for order in orders(company) if order.region == self.region and order.status in self.statuses]
        sales = totals(counted, by=lambda order: (categories[order.sku], MONTHS[order.date.month - 1]))
        rows = []
        plans = budget(company)
        for name in (*plans, *new):
            for month in MONTHS:
                sums = {"budget": plans.get(name, {}).get(month, 0), "actual": sales.get((name, month), 0)}
                variance = round(sums[self.sides[0]] - sums[self.sides[1]], 2)
                rows.append({"category": name, "month": month, **sums, "variance": variance})
        return rows

    def request(self) -> str:
        return f"""
            Finance wants the {self.region} region's sales set against its budget. In variance.ipynb, write code that
            reads the three files in the data folder and writes variance.csv beside the notebook, with one row for every
            product category in each of the twelve months, and no totals. Its columns are category, month (Jan, Feb and
            so on), budget, actual (the amount of the region's {" and ".join(self.statuses)} orders) and variance
            ({" less ".join(self.sides)}), to the cent. No budget or no sales counts as 0.

            {jupyter.RUN_AND_SAVE} other files. Do not change the data.
        """

    def set_up(self, desktop: Desktop) -> None:
        for name, data in data_files(self.company, NEW).items():
            desktop.write(f"{DATA}/{name}", data)
        desktop.write(NOTEBOOK, notebook("# Sales against budget", ""))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        compare = COMPARE.format("left", *self.sides)
        return {
            "Reshape the budget": [
                jupyter.run_cell(
                    "read the budget, minding its thousands separators", LOAD, see("column-header", "Total")
                ),
                jupyter.run_cell("drop its totals and melt its months into rows", MELT),
            ],
            "Sum the sales": [
                jupyter.run_cell("give the orders that count their category and month", self.join),
                jupyter.run_cell("sum them by category and month", SUM),
            ],
            "Compare and save": [
                jupyter.run_cell("join both to every product category and month, and subtract", compare),
                jupyter.run_cell("round and write the report", EXPORT, see("static", "* rows written*")),
                jupyter.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [REPORT, f"{NOTEBOOK}/outputs"]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells"]

    def boundaries(self) -> Iterable[Boundary]:
        rows = self.variances(self.company, NEW)
        for column in ("budget", "actual"):
            yield Boundary(f"a month with no {column}", rows, [row for row in rows if row[column]])
        yield Boundary("a month with neither", rows, [row for row in rows if row["budget"] or row["actual"]])

    def checks(self) -> Iterable[Check]:
        yield Check("The report is right", REPORT, compare_tables, self.variances(self.company, NEW), **CENTS)
        unseen = {f"{DATA}/{name}": data for name, data in data_files(self.unseen, LATER).items()}
        again = jupyter.rerun(NOTEBOOK, unseen, remove=REPORT).file(REPORT)
        later = self.variances(self.unseen, LATER)
        yield Check("The notebook works on other files", again, compare_tables, later, **CENTS)
        yield jupyter.was_run(again.rerun)

    @near_miss
    def loses_the_months_with_no_sales(self, desktop: Desktop) -> None:
        jupyter.write_executed(
            desktop, NOTEBOOK, notebook(LOAD, MELT, self.join, SUM, COMPARE.format("inner", *self.sides), EXPORT)
        )

    @near_miss
    def leaves_the_notebook_empty(self, desktop: Desktop) -> None:
        desktop.write(REPORT, csv_file(self.variances(self.company, NEW)))

    @alternative
    def subtracts_two_wide_tables(self, desktop: Desktop) -> None:
        subtract = f"""
            names = pd.read_csv("data/products.csv").category.unique()
            budget = wide.set_index("category").iloc[:, :-1].reindex(names).rename_axis(columns="month").fillna(0)
            actual = sales.pivot_table("amount", "category", "month", "sum").reindex_like(budget).fillna(0)
            tables = dict(variance={" - ".join(self.sides)}, actual=actual, budget=budget)
            pd.DataFrame({{name: table.stack() for name, table in tables.items()}}).round(2).to_csv("variance.csv")
        """
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, self.join, subtract))
