import contextlib
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import (
    Attempts,
    Index,
    Jobs,
    Port,
    PrivateSeeds,
    RuntimeName,
    Seeds,
    choose_runtime,
    flag,
    option,
    parse_seeds,
)
from spiderdesk.cli.groups import AgentGroup, EpisodeGroup, TaskGroup, ViewGroup, given_in, with_groups
from spiderdesk.cli.report import print_summary
from spiderdesk.cli.terminal import build_progress, printable
from spiderdesk.errors import UsageError
from spiderdesk.wording import counted

if TYPE_CHECKING:
    from spiderdesk.runs.runner import Runner
    from spiderdesk.runs.settings import Settings

_MOST_RETRIES = 100


@dataclass(frozen=True)
class _Repeats:
    seeds: Seeds = None
    private_seeds: PrivateSeeds = None
    instruction: Annotated[str | None, option("STYLE", "abstract (the default), verbose, both, or outline.")] = None
    attempts: Attempts = None
    retry_failed: Annotated[bool, flag("--retry-failed", "Run each failed episode again. It is reported apart.")] = (
        False
    )
    retry_limit: Annotated[
        int | None,
        typer.Option(min=1, max=_MOST_RETRIES, metavar="N", help="The most retries of one episode. [default: 1]"),
    ] = None


@dataclass(frozen=True)
class _Execution:
    """These change no verdict, so a run may resume with others."""

    index: Index = None
    max_cost: Annotated[float | None, typer.Option(min=0, metavar="USD", help="Stop when the run has cost this.")] = (
        None
    )
    step_timeout: Annotated[
        float, typer.Option(min=0.001, metavar="SECONDS", help="For one reply. An agent that takes longer is an error.")
    ] = 1800
    jobs: Jobs = None
    watch: Annotated[bool, flag("--watch", "Serve the live desktops, to look at in a browser.")] = False
    port: Port = 0
    estimate: Annotated[bool, flag("--estimate", "Say what is left to run and what it will take, and stop.")] = False
    brief: Annotated[bool, flag("--brief", "End with the score alone, and not the table.")] = False
    runtime: RuntimeName = None
    ray: Annotated[str | None, option("ADDRESS", "Run the episodes on this Ray cluster.")] = None


@with_groups
def run(
    agent: Annotated[
        str, option("NAME", "paper, computer-use, command, reference, slipping, noop, or your MODULE:CLASS.")
    ],
    tasks: TaskGroup,
    repeats: _Repeats,
    episode: EpisodeGroup,
    view: ViewGroup,
    model: AgentGroup,
    how: _Execution,
    out: Annotated[
        Path | None, option("DIR", "The run folder. The same command resumes it, and adds tasks, seeds or attempts.")
    ] = None,
    command: Annotated[
        str | None, option("CMD", "For --agent command: a program that drives `spiderdesk session`. It is recorded.")
    ] = None,
) -> None:
    """Run an agent on tasks, and record every turn."""
    from spiderdesk.cli.following import follow, follow_runner
    from spiderdesk.report import summarize
    from spiderdesk.report.summary_layout import headline, retries_in_words
    from spiderdesk.runs import cluster, nodes
    from spiderdesk.runs.agent_maker import AgentMaker
    from spiderdesk.runs.description import describe_run
    from spiderdesk.runs.documents import open_warehouse
    from spiderdesk.runs.folder import RUN_FILE
    from spiderdesk.runs.growth import open_to_extend, rounds
    from spiderdesk.runs.runner import Bounds, Runner
    from spiderdesk.runs.settings import make_settings, seeds_in_words
    from spiderdesk.runs.writing import refuse_unusable

    watch, ray = how.watch, how.ray
    if watch and ray:
        raise UsageError("--watch shows this machine's desktops, so it cannot go with --ray")
    if how.port and not watch:
        raise UsageError("--port is for the page of --watch; give both")
    if repeats.retry_limit and not repeats.retry_failed:
        raise UsageError("--retry-limit is for --retry-failed; give both")
    retries = (repeats.retry_limit or 1) * repeats.retry_failed
    choose_runtime(how.runtime)
    chosen = tasks.select(parse_seeds(repeats.seeds), repeats.instruction, episode, repeats.private_seeds)
    given = given_in(episode, view, model) | chosen
    if command is not None:
        given["agent_args"] = [*given.get("agent_args", ()), f"command={command}"]
    settings = make_settings(agent=agent, attempts=repeats.attempts, **given)
    if watch and settings.track == "shell":
        raise UsageError("the shell track has no screen to --watch; `spiderdesk view` follows its commands")
    if how.estimate:
        _print_estimate(settings, out, how, retries)
        return
    if out is None:
        raise UsageError("give --out DIR, the folder to record the run in")
    refuse_unusable(out, settings, may_grow=True)
    warehouse = open_warehouse(how.index) if settings.needs_warehouse else None
    make_agent = AgentMaker(settings, warehouse)
    make_agent.refuse_undelivered(out / RUN_FILE)
    bounds = Bounds(how.max_cost, how.step_timeout)
    bounds.refuse_unenforceable(settings)
    with build_progress() as progress:
        if watch:
            from spiderdesk.serve.live import server

            server.prepare(progress)
        description = {
            **describe_run(settings, progress, here=not ray),
            "warehouse": warehouse and warehouse.describe(),
        }
    with (
        nodes.connected(ray) if ray else contextlib.nullcontext(),
        _watched(how.port) if watch else contextlib.nullcontext(lambda runner: runner) as shown,
        open_to_extend(out, settings, description, retries) as folder,
    ):
        for keys in rounds(folder, settings, retries):
            which = " (retries of failed ones)" * any(key.retry for key in keys)
            if ray:
                remote = cluster.ClusterRunner(folder, settings, bounds, keys, how.index)
                follow(len(keys), f"on Ray{which}", remote.results(how.jobs))
            else:
                follow_runner(shown(Runner(folder, make_agent, bounds, keys)), how.jobs, which)
        summary = summarize(folder)
    if how.brief:
        print(printable("\n".join(["", headline(summary), *retries_in_words(summary)])))
    else:
        print_summary(summary)
    if summary["unfinished"]:
        whole = folder.settings
        seeds = f"--seeds {seeds_in_words(whole.seeds)} " * bool(whole.seeds)
        again = ", and again with no --seeds" * bool(whole.seeds and whole.own_seeds)
        print(
            f"The folder has {counted(summary['unfinished'], 'unfinished episode')} that this command does not name. "
            f"To run them, name all its tasks, with {seeds}--attempts {whole.attempts}{again}."
        )
    kept = "The records" if settings.track == "shell" else "Screenshots and records"
    print(f"{kept} are in {out / 'episodes'}")
    print(f"To step through them: {shlex.join([*_own_command(), 'view', str(out)])}")
    if summary["error"] or (retries and summary["retries"] and summary["retries"]["error"]):
        raise typer.Exit(1)


def _own_command() -> list[str]:
    """As the user would type it, whether or not its environment is activated."""
    if Path(sys.argv[0]).name != "spiderdesk":
        return [sys.executable, "-m", "spiderdesk"]
    return ["spiderdesk" if shutil.which("spiderdesk") == sys.argv[0] else sys.argv[0]]


def _print_estimate(settings: "Settings", out: Path | None, how: _Execution, retries: int) -> None:
    from spiderdesk.cli.estimates import print_estimate
    from spiderdesk.runs.estimate import estimate

    print_estimate(estimate(settings, out, how.jobs, retries))
    if retries:
        print("It has the retries that are due now, and not those of episodes that are yet to fail.")
    if how.ray and not how.jobs:
        print("The time is this machine's. For the cluster's, give --jobs.")


@contextlib.contextmanager
def _watched(port: int) -> Iterator[Callable[["Runner"], "Runner"]]:
    """Gives a function that puts a runner's desktops on the page."""
    from spiderdesk.apps import vnc
    from spiderdesk.serve.live.server import LiveServer
    from spiderdesk.serve.live.watching import Watching

    def shown(runner: "Runner") -> "Runner":
        runner.with_apps = [vnc.NAME]
        runner.on_set_up.append(watching.note)
        return runner

    watching = Watching()
    with LiveServer(watching, port) as live:
        print(f"Watch at {live.url}", flush=True)
        yield shown
