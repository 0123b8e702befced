import importlib
import json
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

import typer

from spiderdesk.cli.arguments import AsJson
from spiderdesk.cli.terminal import build_progress, console, print_table

_USUAL = ("speed", "staleness", "crowd", "resets", "rewards", "cost")
_PARTS = (*_USUAL, "memory", "servers", "world", "serving", "churn")
_VERDICTS = {True: "met", False: "MISSED", None: ""}


def bench(
    parts: Annotated[
        list[str] | None, typer.Argument(metavar="PART", help=f"Of {', '.join(_PARTS)}. By default, up to cost.")
    ] = None,
    samples: Annotated[int, typer.Option(min=2, metavar="N", help="Of each time. Every part scales with it.")] = 20,
    against: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A checkout of another version, for cost to measure beside this one."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory, beside a baseline that works as Spider2-V does. Run it on a quiet machine."""
    from spiderdesk import registry
    from spiderdesk.bench import baseline, cost
    from spiderdesk.desktop.desktop import recipes_for
    from spiderdesk.sandbox import runtime

    for part in parts or ():
        if part not in _PARTS:
            raise registry.unknown("part of the benchmark", part, _PARTS)
    chosen, versions = parts or _USUAL, cost.Versions(against)
    with build_progress() as progress:
        runtime.current().ensure(recipes_for(["jupyter", *([baseline.NAME] if "speed" in chosen else [])]), progress)
    figures = []
    for part in chosen:
        measure = importlib.import_module(f"spiderdesk.bench.{part}").measure
        for figure in measure(samples, versions) if measure is cost.measure else measure(samples):
            console(stderr=True).print(f"{figure.name}: {figure.result or figure.ours}")
            figures.append(figure)
    if as_json:
        print(json.dumps([asdict(figure) for figure in figures], indent=1))
    else:
        rows = [(*astuple(figure)[:-2], _VERDICTS[figure.met]) for figure in figures]
        print_table(["", "Ours, p50 / p95", "Against", "Result", "Target", ""], rows)
        print(*(f"{figure.name}: {figure.profile}" for figure in figures if figure.profile), sep="\n")
