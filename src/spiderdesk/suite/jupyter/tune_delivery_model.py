import math
from collections.abc import Iterable
from statistics import fmean, pstdev

from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, csv_file, notebook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Check, Solution, Task, alternative, near_miss, see

NOTEBOOK, DELIVERIES, SCORES = "~/delivery/tune.ipynb", "~/delivery/deliveries.csv", "~/delivery/scores.csv"
FEATURES, FOLDS = ["distance_km", "weight_g", "depot_load"], 5
LOAD = 'import pandas as pd\ndeliveries = pd.read_csv("deliveries.csv")\ndeliveries.head(3)'
SPLIT = f'done = deliveries.dropna(subset="hours")\nX, y = done[{FEATURES}], done.hours'
MODEL = """from sklearn import model_selection, neighbors, pipeline, preprocessing
model = pipeline.Pipeline([("scale", preprocessing.StandardScaler()), ("knn", neighbors.KNeighborsRegressor())])"""
SEARCH = f"""grid = {{"knn__n_neighbors": ks}}
search = model_selection.GridSearchCV(model, grid, cv={FOLDS}, scoring="neg_mean_absolute_error").fit(X, y)
errors = -search.cv_results_["mean_test_score"]"""
EXPORT = """scores = pd.DataFrame({"k": ks, "mae": errors}).sort_values("mae")
scores.to_csv("scores.csv", index=False)
scores.head(3)"""


def deliveries(company: Company, count: int) -> list[dict[str, float]]:
    """The features differ greatly in scale. A parcel that is still on its way has no hours."""
    draw = company.random("deliveries")
    rows = []
    for index, order in enumerate(company.orders(count)):
        km, grams, load = round(draw.uniform(2, 600), 1), draw.randrange(100, 20_000), round(draw.random(), 3)
        hours = round(14 + km / 15 + grams / 4000 + 30 * load**2 + draw.gauss(0, 3), 1)
        row = {"order_id": order.order_id, **dict(zip(FEATURES, (km, grams, load), strict=True))}
        rows.append(row | {"hours": math.nan if index % 21 == 20 else hours})
    return rows


def fold_errors(train: list[dict[str, float]], test: list[dict[str, float]], ks: list[int]) -> list[float]:
    spreads = {name: pstdev(row[name] for row in train) for name in FEATURES}
    points = [([row[name] / spreads[name] for name in FEATURES], row["hours"]) for row in (*train, *test)]
    misses = []
    for place, hours in points[len(train) :]:
        nearest = sorted((math.dist(place, other), known) for other, known in points[: len(train)])
        misses.append([abs(fmean(known for _, known in nearest[:k]) - hours) for k in ks])
    return [fmean(column) for column in zip(*misses, strict=True)]


class TuneDeliveryModel(Task):
    category, interface, apps = "processing", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.deliveries = deliveries(self.company, 210)
        self.ks = sorted(self.random.sample(range(1, 26), 6))
        self.search = f"ks = {self.ks}\n{SEARCH}"

    def scores(self, rows: list[dict[str, float]]) -> list[dict[str, float]]:
        done = [row for row in rows if not math.isnan(row["hours"])]
        size = len(done) // FOLDS
        folds = [
            fold_errors(done[:start] + done[start + size :], done[start : start + size], self.ks)
            for start in range(0, len(done), size)
        ]
        errors = map(fmean, zip(*folds, strict=True))
        return [{"k": k, "mae": error} for error, k in sorted(zip(errors, self.ks, strict=True))]

    def request(self) -> str:
        return f"""
            We predict a delivery's hours as the plain mean of its k nearest neighbours, by Euclidean distance on the
            standardised {", ".join(FEATURES)}. In tune.ipynb, try k = {", ".join(map(str, self.ks))} on the rows of
            deliveries.csv that have hours, by {FOLDS}-fold cross-validation with consecutive folds in the file's order.
            Nothing may be learnt from a held-out fold, not even the scaling. The code must write scores.csv beside the
            notebook, with the columns k and mae (the mean absolute error over the folds, to four decimals or more), and
            the best k first, down to the worst.

            {jupyter.RUN_AND_SAVE} other deliveries. Do not change deliveries.csv.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(DELIVERIES, csv_file(self.deliveries))
        desktop.write(NOTEBOOK, notebook("# Delivery times", ""))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        return {
            "Load the deliveries": [
                jupyter.run_cell("read the deliveries and look at them", LOAD, see("column-header", "hours")),
                jupyter.run_cell("take the features and the target of the rows that have hours", SPLIT),
            ],
            "Search for k": [
                jupyter.run_cell("make a Pipeline of StandardScaler and KNeighborsRegressor", MODEL),
                jupyter.run_cell("score each k with GridSearchCV", self.search),
                jupyter.run_cell("sort and write the scores", EXPORT, see("column-header", "mae")),
                jupyter.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [SCORES, f"{NOTEBOOK}/outputs"]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells"]

    def checks(self) -> Iterable[Check]:
        unseen = deliveries(self.unseen, 252)
        again = jupyter.rerun(NOTEBOOK, {DELIVERIES: csv_file(unseen)}, remove=SCORES).file(SCORES)
        rules = {"ordered": True, "tolerance": 0.000051, "format": "csv"}
        yield Check("The scores are right, best first", SCORES, compare_tables, self.scores(self.deliveries), **rules)
        yield Check("The notebook scores other deliveries", again, compare_tables, self.scores(unseen), **rules)
        yield jupyter.was_run(again.rerun)

    @near_miss
    def scales_before_splitting(self, desktop: Desktop) -> None:
        leak = 'X = (X - X.mean()) / X.std()\nmodel.set_params(scale="passthrough")'
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, SPLIT, MODEL, leak, self.search, EXPORT))

    @near_miss
    def leaves_the_notebook_empty(self, desktop: Desktop) -> None:
        desktop.write(SCORES, csv_file(self.scores(self.deliveries)))

    @alternative
    def loops_over_held_out_predictions(self, desktop: Desktop) -> None:
        loop = f"""
            ks = {self.ks}
            guesses = [model_selection.cross_val_predict(model.set_params(knn__n_neighbors=k), X, y) for k in ks]
            errors = [round((guess - y).abs().mean(), 4) for guess in guesses]
        """
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, SPLIT, MODEL, loop, EXPORT))
