"""What episodes cost in processor time and memory, by turns with another version of spiderdesk if one is given."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spiderdesk.bench.figures import Figure
from spiderdesk.bench.probe import Parts
from spiderdesk.errors import GuestError, UsageError
from spiderdesk.runs import capacity
from spiderdesk.tasks.suite import Suite

_RESETS = {
    "JupyterLab": "jupyter/rerun-report",
    "VS Code": "dbt/order-tests",
    "pgAdmin": "postgres/constrain-orders",
    "Superset": "superset/stacked-bar",
    "Airflow": "airflow/trigger-extract",
    "Dagster": "dagster/configure-run",
}
_DESKTOPS = {"Calc": "calc/monthly-totals", "JupyterLab": "jupyter/rerun-report"}
_AT_ONCE = 8
_SLOW_SHARE = 6
# Enough that no core waits while a screen settles.
_JOBS_A_CORE = 2
_PROBE = Path(__file__).parent / "probe.py"


class Versions:
    """Ours, and the one in a checkout, which runs with our Python and its packages."""

    def __init__(self, against: Path | None) -> None:
        if against and not (against / "src/spiderdesk/__init__.py").is_file():
            raise UsageError(f"--against takes a checkout of spiderdesk, and {against} has no src/spiderdesk")
        self._sources = [Path(__file__).parents[2], *([against.resolve() / "src"] if against else [])]

    def build_layers(self) -> None:
        for source in self._sources:
            _python(source, "-m", "spiderdesk", "setup")

    def probe(self, *arguments: object) -> list[Parts]:
        # -P keeps the probe's own folder off the path.
        return [json.loads(_python(source, "-P", str(_PROBE), *map(str, arguments))) for source in self._sources]


def measure(samples: int, versions: Versions) -> Iterator[Figure]:
    versions.build_layers()
    totals = []
    for name, task in _RESETS.items():
        rounds = [versions.probe("reset", task, seed) for seed in range(max(1, samples // _SLOW_SHARE))]
        middle = [sorted(each, key=_total)[len(each) // 2] for each in zip(*rounds, strict=True)]
        totals.append(list(map(_total, middle)))
        yield compared(f"Processor time of a reset, {name}", middle, "{:.1f} s")
    means = [{"": statistics.geometric_mean(each)} for each in zip(*totals, strict=True)]
    yield compared("The geometric mean of those", means, "{:.1f} s", most=1 / 2)
    for name, task in _DESKTOPS.items():
        sizes = versions.probe("memory", task, _AT_ONCE)
        yield compared(f"Memory for each further desktop, at {_AT_ONCE}, {name}", sizes, "{:.0f} MB", most=2 / 3)
    rates = versions.probe("episodes", _JOBS_A_CORE * capacity.cores(), *Suite().select(set_name="quick"))
    figure = compared("Reference episodes an hour on the templates of quick", rates, "{:.0f}", least=2)
    # An episode that fails may end early.
    yield figure if all(each.keys() == {"passed"} for each in rates) else replace(figure, met=False, profile=f"{rates}")


def compared(name: str, measured: Sequence[Parts], form: str, *, most: float = 0, least: float = 0) -> Figure:
    """Ours and, if there is one, the other version's. The target is for their ratio."""
    ours, *theirs = map(_total, measured)
    target = f"{most or least:.2f}×" if most or least else ""
    parts = sorted(measured[0].items(), key=lambda part: -part[1])
    profile = ", ".join(f"{kind} {form.format(value)}" for kind, value in parts if len(parts) > 1)
    if not theirs:
        return Figure(name, form.format(ours), "", "", target, None, profile)
    ratio = ours / theirs[0]
    met = ratio <= most if most else ratio >= least if least else None
    return Figure(name, form.format(ours), form.format(theirs[0]), f"{ratio:.2f}×", target, met, profile)


def _total(parts: Parts) -> float:
    return sum(parts.values())


def _python(source: Path, *arguments: str) -> str:
    environment = os.environ | {"PYTHONPATH": str(source)}
    result = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    if result.returncode:
        raise GuestError(f"the spiderdesk in {source} could not be measured: {result.stderr[-1000:]}")
    return result.stdout
