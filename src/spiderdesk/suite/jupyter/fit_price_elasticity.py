import math
import statistics
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, csv_file, notebook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss, see

NOTEBOOK, SALES, FITS = "~/pricing/elasticity.ipynb", "~/pricing/weekly_sales.csv", "~/pricing/elasticities.csv"
LOAD = 'import numpy as np\nimport pandas as pd\nsales = pd.read_csv("weekly_sales.csv")\nsales.head(3)'
USABLE = 'sales = sales[(sales.sold_out == "no") & (sales.units > 0)]'
FIT = """from scipy.stats import linregress
def fit(weeks):
    line = linregress(np.log(weeks.price), np.log(weeks.units))
    return pd.Series({"elasticity": line.slope, "r_squared": line.rvalue**2})"""
EXPORT = 'fits = sales.groupby("sku").apply(fit)\nfits.round(3).to_csv("elasticities.csv")\nfits.head(3)'


def weekly_sales(company: Company, least: int) -> list[dict[str, Any]]:
    """A week that sold out shows less than the demand. Two new products have just enough usable weeks, and one less."""
    draw = company.random("weekly sales")
    rows: list[dict[str, Any]] = []
    counts = [*(draw.randint(41, 48) for _ in range(22)), least, least - 1]
    for product, usable in zip(draw.sample(company.products, len(counts)), counts, strict=True):
        usual, elasticity = draw.uniform(40, 200), draw.uniform(-2.8, -0.6)
        if not rows:
            # A product that sells better the more it costs.
            elasticity = -elasticity / 2
        kinds = ["usable"] * usable + ["sold out"] * 3 + ["no sales"]
        for week, kind in enumerate(draw.sample(kinds, len(kinds)), 53 - len(kinds)):
            change, sold_out = draw.uniform(0.7, 1.2), kind == "sold out"
            demand = usual * change**elasticity * draw.lognormvariate(0, 0.15)
            units = 0 if kind == "no sales" else round(demand * (draw.uniform(0.2, 0.9) if sold_out else 1))
            sale = {"sku": product.sku, "week": week, "price": round(product.price * change, 2), "units": units}
            rows.append(sale | {"sold_out": "yes" if sold_out else "no"})
    return rows


class FitPriceElasticity(Task):
    category, interface, apps = "processing", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.least = self.random.randint(8, 32)
        self.sales = weekly_sales(self.company, self.least)
        self.enough = f'sales = sales[sales.groupby("sku").week.transform("size") >= {self.least}]'

    def fits(self, sales: list[dict[str, Any]], error: int = 0) -> list[dict[str, object]]:
        fits = []
        for sku in sorted({row["sku"] for row in sales}):
            weeks = [row for row in sales if row["sku"] == sku and row["units"] and row["sold_out"] == "no"]
            if len(weeks) >= self.least + error:
                x, y = ([math.log(row[column]) for row in weeks] for column in ("price", "units"))
                slope, fit = statistics.linear_regression(x, y).slope, statistics.correlation(x, y) ** 2
                fits.append({"sku": sku, "elasticity": slope, "r_squared": fit})
        return fits

    def request(self) -> str:
        return f"""
            How does demand respond to price? In elasticity.ipynb, use weekly_sales.csv to fit, for each product, an
            ordinary least-squares line (with an intercept) that predicts the logarithm of units from the logarithm of
            price. Leave out weeks that sold out or sold nothing, and then products with fewer than {self.least} weeks
            left. The code must write elasticities.csv beside the notebook, with the columns sku, elasticity (the slope)
            and r_squared, to three decimals or more.

            {jupyter.RUN_AND_SAVE} other products' sales. Do not change weekly_sales.csv.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(SALES, csv_file(self.sales))
        desktop.write(NOTEBOOK, notebook("# Price elasticity", ""))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        return {
            "Choose the data": [
                jupyter.run_cell("read the sales and look at them", LOAD, see("column-header", "sold_out")),
                jupyter.run_cell("keep the weeks that show demand", USABLE),
                jupyter.run_cell("keep the products with enough such weeks", self.enough),
            ],
            "Fit and save": [
                jupyter.run_cell("define a function that fits one product with scipy's linregress", FIT),
                jupyter.run_cell("fit each product and write the table", EXPORT, see("column-header", "r_squared")),
                jupyter.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [FITS, f"{NOTEBOOK}/outputs"]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells"]

    def boundaries(self) -> Iterable[Boundary]:
        for name, error in (("a product with just enough weeks", 1), ("a product with one too few", -1)):
            yield Boundary(name, self.fits(self.sales), self.fits(self.sales, error))

    def checks(self) -> Iterable[Check]:
        rules: dict[str, Any] = {"tolerance": 0.00051, "format": "csv"}
        yield Check("The fits are right", FITS, compare_tables, self.fits(self.sales), **rules)
        unseen = weekly_sales(self.unseen, self.least)
        again = jupyter.rerun(NOTEBOOK, {SALES: csv_file(unseen)}, remove=FITS).file(FITS)
        yield Check("The notebook fits other products", again, compare_tables, self.fits(unseen), **rules)
        yield jupyter.was_run(again.rerun)

    @near_miss
    def keeps_the_weeks_that_sold_out(self, desktop: Desktop) -> None:
        sold = "sales = sales[sales.units > 0]"
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, sold, self.enough, FIT, EXPORT))

    @near_miss
    def leaves_the_notebook_empty(self, desktop: Desktop) -> None:
        desktop.write(FITS, csv_file(self.fits(self.sales)))

    @alternative
    def fits_with_numpy_in_base_ten(self, desktop: Desktop) -> None:
        fit = """
            def fit(weeks):
                x, y = np.log10(weeks.price), np.log10(weeks.units)
                return pd.Series({"r_squared": x.corr(y) ** 2, "elasticity": np.polyfit(x, y, 1)[0]})
        """
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, USABLE, self.enough, fit, EXPORT))
