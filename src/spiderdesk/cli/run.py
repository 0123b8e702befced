import contextlib
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import (
    Attempts,
    Index,
    Jobs,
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

if TYPE_CHECKING:
    from spiderdesk.runs.runner import Runner


@dataclass(frozen=True)
class _Repeats:
    seeds: Seeds = None
    instruction: Annotated[str | None, option("STYLE", "abstract (the default), verbose, both, or outline.")] = None
    attempts: Attempts = None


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
    brief: Annotated[bool, flag("--brief", "End with the score alone, and not the table.")] = False
    runtime: RuntimeName = None
    ray: Annotated[str | None, option("ADDRESS", "Run the episodes on this Ray cluster.")] = None


@with_groups
def run(
    agent: Annotated[
        str, option("NAME", "paper, computer-use, command, reference, slipping, noop, or your MODULE:CLASS.")
    ],
    out: Annotated[Path, option("DIR", "The run folder. The same command resumes it.")],
    tasks: TaskGroup,
    repeats: _Repeats,
    episode: EpisodeGroup,
    view: ViewGroup,
    model: AgentGroup,
    how: _Execution,
    command: Annotated[
        str | None, option("CMD", "For --agent command: a program that drives `spiderdesk session`. It is recorded.")
    ] = None,
) -> None:
    """Run an agent on tasks, and record every turn."""
    from spiderdesk.cli.following import follow, follow_runner
    from spiderdesk.report import layout, summarize
    from spiderdesk.runs import cluster, nodes
    from spiderdesk.runs.agent_maker import AgentMaker
    from spiderdesk.runs.description import describe_run
    from spiderdesk.runs.documents import open_warehouse
    from spiderdesk.runs.folder import RUN_FILE, open_for_writing, refuse_unusable
    from spiderdesk.runs.runner import Bounds, Runner
    from spiderdesk.runs.settings import make_settings

    watch, ray = how.watch, how.ray
    if watch and ray:
        raise UsageError("--watch shows this machine's desktops, so it cannot go with --ray")
    choose_runtime(how.runtime)
    chosen = tasks.select(parse_seeds(repeats.seeds), repeats.instruction, episode.track)
    given = given_in(episode, view, model) | chosen
    if command is not None:
        given["agent_args"] = [*given.get("agent_args", ()), f"command={command}"]
    settings = make_settings(agent=agent, attempts=repeats.attempts, **given)
    if watch and settings.track == "shell":
        raise UsageError("the shell track has no screen to --watch; `spiderdesk view` follows its commands")
    refuse_unusable(out, settings)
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
        open_for_writing(out, settings, description) as folder,
    ):
        if ray:
            remote = cluster.ClusterRunner(folder, settings, bounds, how.index)
            follow(len(remote.pending), "on Ray", remote.results(how.jobs))
        elif watch:
            _follow_watched(Runner(folder, make_agent, bounds), how.jobs)
        else:
            follow_runner(Runner(folder, make_agent, bounds), how.jobs)
        summary = summarize(folder)
    if how.brief:
        print(printable(f"\n{layout.headline(summary)}"))
    else:
        print_summary(summary)
    kept = "The records" if settings.track == "shell" else "Screenshots and records"
    print(f"{kept} are in {out / 'episodes'}")
    print(f"To step through them: {shlex.join([*_own_command(), 'view', str(out)])}")
    if summary["error"]:
        raise typer.Exit(1)


def _own_command() -> list[str]:
    """As the user would type it, whether or not its environment is activated."""
    if Path(sys.argv[0]).name != "spiderdesk":
        return [sys.executable, "-m", "spiderdesk"]
    return ["spiderdesk" if shutil.which("spiderdesk") == sys.argv[0] else sys.argv[0]]


def _follow_watched(runner: "Runner", jobs: int | None) -> None:
    from spiderdesk.apps import vnc
    from spiderdesk.cli.following import follow_runner
    from spiderdesk.serve.live.server import LiveServer
    from spiderdesk.serve.live.watching import Watching

    watching = Watching()
    runner.with_apps = [vnc.NAME]
    runner.on_set_up.append(watching.note)
    with LiveServer(watching) as live:
        print(f"Watch at {live.url}", flush=True)
        follow_runner(runner, jobs)
