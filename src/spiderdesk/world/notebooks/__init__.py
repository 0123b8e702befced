"""The analysts' notebooks, in ~/analysis, saved with their outputs."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.apps.jupyter import Jupyter
from spiderdesk.company import csv_file, notebook
from spiderdesk.desktop import App
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.world.layers import generated, in_home
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.notebooks import extracts
from spiderdesk.world.notebooks.studies import ANALYSIS, STUDIES, written
from spiderdesk.world.notebooks.versions import LIST, RUNS, Version

__all__ = ["ANALYSIS", "STUDIES", "Notebooks", "runs"]

_SOUND = "/opt/notebooks/home/analysis"
_RUNNER = {"/tmp/run_all.py": Path(__file__).with_name("run_all.py").read_bytes()}
_RUN = "cp -r /opt/jupyter/home /tmp/home; HOME=/tmp/home PATH=/opt/jupyter/bin:$PATH python /tmp/run_all.py"
_OLDER = {
    "2024/free_shipping_threshold.ipynb": notebook(
        "# Is $99 the right threshold?\n\nKavya Dubois, for Elif. Online orders of September 2024, in bands of $10.",
        'import pandas as pd\n\nbands = pd.read_csv("order_values.csv", index_col="band")\nbands.head(12)',
        'bands["orders"].plot.bar(figsize=(9, 3), title="Orders by net sales");',
        "## Conclusion\n\nNobody seems to top up a basket to reach it. We left it at $99.",
    ),
    "scratch_weekdays.ipynb": notebook(
        "# Weekdays\n\nHalf done. Mateo asked whether Monday is worth opening early for.",
        'import pandas as pd\n\nr = pd.read_csv("data/receipts.csv", parse_dates=["day"]).query("status == \'sold\'")',
        "r.groupby(r.day.dt.day_name()).receipts.sum().sort_values()",
        "# todo: by store, and leave out Thanksgiving week",
    ),
}
_ORDER_VALUES = """
    SELECT least(net::BIGINT // 10 * 10, 300) AS band, count(*) AS orders FROM orders
    WHERE counts AND channel <> 'store' AND day BETWEEN '2024-09-01' AND '2024-09-30' GROUP BY ALL ORDER BY ALL
"""


def _files() -> dict[str, bytes]:
    files = {f"{ANALYSIS}/{name}": data for name, data in _OLDER.items()}
    files[f"{ANALYSIS}/2024/order_values.csv"] = LEDGER.csv(_ORDER_VALUES)
    for study in STUDIES:
        files |= {study.path: written(study.cells()), study.extract: extracts.extract(extracts.rows_of(study))}
        if study.lookup:
            files[extracts.path_of(study.lookup)] = csv_file(extracts.entries(study.lookup))
    return in_home("notebooks", files)


class Notebooks(App):
    recipe = Recipe(
        "notebooks",
        on=Jupyter.recipe,
        files=_RUNNER,
        generated=generated(_files, "notebooks/*.py"),
        script=f"cd {_SOUND} && mkdir exports\n{_RUN} *.ipynb */*.ipynb\nchmod -R a+rX /opt/notebooks",
    )
    needs = ("jupyter",)
    memory_mb = 0


def runs(versions: Iterable[Version]) -> Recipe:
    """A layer that has each version as it was run, since running one would slow a reset. Only root can read it."""
    files, script = dict(_RUNNER), []
    for each in versions:
        files[f"{each.folder}/{each.study.name}.ipynb"] = written(each.cells())
        script += [f"cd {each.folder}", f"mkdir exports && ln -s {_SOUND}/data . && cp -r {_SOUND}/lists ."]
        if each.cell == LIST:
            script.append(f"sed -i {shlex.quote(f's/^{each.old},/{each.new},/')} lists/*.csv")
    script += [f"cd {RUNS}", f"{_RUN} */*.ipynb", "rm */data", f"chmod 700 {RUNS}"]
    return Recipe("notebook-runs", on=Notebooks.recipe, files=files, script="\n".join(script))
