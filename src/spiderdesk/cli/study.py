import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import (
    Attempts,
    Index,
    Jobs,
    PrivateSeeds,
    RuntimeName,
    Seeds,
    choose_runtime,
    option,
    parse_seeds,
)
from spiderdesk.cli.groups import AgentGroup, EpisodeGroup, TaskGroup, ViewGroup, given_in, with_groups
from spiderdesk.cli.terminal import print_table, printable, warn
from spiderdesk.wording import counted

if TYPE_CHECKING:
    from spiderdesk.studies.findings import Findings

_NAMES = "observation, actions, history, context, feedback, retrieval, temperature, verbosity, handover, grounding"


@with_groups
def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"{_NAMES}, hosted, or your FILE.toml.")],
    tasks: TaskGroup,
    episode: EpisodeGroup,
    view: ViewGroup,
    model: AgentGroup,
    agent: Annotated[str | None, option("NAME", "paper (the default), computer-use, or your MODULE:CLASS.")] = None,
    out: Annotated[Path | None, option("DIR", "The same command resumes it. [default: runs/study-NAME]")] = None,
    seeds: Seeds = None,
    private_seeds: PrivateSeeds = None,
    attempts: Attempts = None,
    index: Index = None,
    max_cost: Annotated[float | None, typer.Option(min=0, metavar="USD", help="For the whole study.")] = None,
    only_estimate: Annotated[bool, typer.Option("--estimate", help="Say how large each arm is, and stop.")] = False,
    jobs: Jobs = None,
    runtime: RuntimeName = None,
) -> None:
    """Run one of the paper's ablations, or your own, and compare its arms episode by episode."""
    from spiderdesk.cli.estimates import print_estimates
    from spiderdesk.cli.following import follow_runner
    from spiderdesk.runs.estimate import estimate
    from spiderdesk.runs.folder import write_json
    from spiderdesk.studies.designs import design_named
    from spiderdesk.studies.findings import findings_of
    from spiderdesk.studies.plot import plot
    from spiderdesk.studies.study import Study

    choose_runtime(runtime)
    design = design_named(name)
    usual = {name: getattr(episode, name) or design.base.get(name) for name in ("track", "screen")}
    chosen_seeds = parse_seeds(seeds) or (() if private_seeds else design.seeds)
    chosen = tasks.select(chosen_seeds, None, replace(episode, **usual), private_seeds)
    # A set's track and screen give way to the arms', whereas an option that no arm obeys is refused.
    chosen |= {name: None for name in usual if all(name in arm for arm in design.arms.values())}
    shared = chosen | given_in(episode, view, model) | {"agent": agent, "attempts": attempts}
    whole = Study(design, shared, out or Path(f"runs/study-{design.name}"), index)
    print(printable(f"{design.question} {counted(len(whole.arms), 'arm')}: {'; '.join(design.arms)}."))
    print_estimates({arm.label: estimate(arm.settings, arm.folder, jobs) for arm in whole.arms})
    sys.stdout.flush()
    if only_estimate:
        return
    whole.play(lambda arm, runner: follow_runner(runner, jobs, f" for “{printable(arm.label)}”"), max_cost)
    findings = findings_of(whole, warn)
    write_json(whole.folder / "findings.json", asdict(findings))
    (whole.folder / "plot.svg").write_text(plot(findings), "utf-8")
    print_findings(findings)
    print(f"The plot is {whole.folder / 'plot.svg'}, and each arm is a run folder beside it.")
    if any(row.errors for row in findings.rows):
        raise typer.Exit(1)


def print_findings(findings: "Findings") -> None:
    rows = []
    for row in findings.rows:
        rate, change = row.rate, row.difference
        paired = ("", "", "")
        if change:
            interval = f"{100 * change.low:+.1f} to {100 * change.high:+.1f}"
            paired = (f"{100 * change.value:+.1f}", interval, f"{change.p_value:.3f}")
        shares = (f"{rate.passed}/{rate.total}", f"{rate.value:.1%}", f"{rate.low:.1%} to {rate.high:.1%}")
        cost = "" if row.cost is None else f"${row.cost:.2f}"
        track = row.track if row.track_given else f"none ({row.track})"
        rows.append((row.arm, track, *shares, *paired, f"{row.gui_actions}/{row.code_actions}", row.errors, cost))
    figures = [findings.measure, "rate", "95% interval", "points more", "paired interval", "p"]
    figures += ["GUI/code", "errors", "cost"]
    print_table(["arm", "track", *figures], rows, numeric=figures)
    if findings.compounding:
        for words, each in (
            ("Each step", findings.compounding.reliability),
            ("The rest", findings.compounding.ceiling),
        ):
            print(f"{words} goes right with a chance of {each.value:.1%} ({each.low:.1%} to {each.high:.1%}).")
