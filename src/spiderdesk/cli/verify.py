from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import (
    Globs,
    Jobs,
    Network,
    RuntimeName,
    Seeds,
    SetName,
    SuitePath,
    choose_runtime,
    parse_seeds,
)
from spiderdesk.cli.terminal import build_progress, console, printable, progress_bar

if TYPE_CHECKING:
    from spiderdesk.tasks.suite import Suite
    from spiderdesk.tasks.task import Task
    from spiderdesk.verification.proofs import Outcome


def verify(
    globs: Globs = None,
    suite: SuitePath = None,
    set_name: SetName = None,
    seeds: Seeds = None,
    jobs: Jobs = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Prove again what is already proved.")] = False,
    network: Network = False,
    runtime: RuntimeName = None,
) -> None:
    """Prove templates: doing nothing fails, the solution passes, near misses fail and alternatives pass."""
    from spiderdesk.runs.capacity import default_jobs
    from spiderdesk.runs.workers import in_parallel
    from spiderdesk.tasks.suite import Suite
    from spiderdesk.tasks.task import recipes_of
    from spiderdesk.verification import proofs

    templates, chosen_seeds = Suite(suite), parse_seeds(seeds) or (0,)
    tasks, unproved = _reviewed(templates, templates.select(globs or [], set_name), chosen_seeds[0], network)
    total = len(unproved | {task.id for task in tasks})
    if tasks:
        with build_progress() as progress:
            choose_runtime(runtime).ensure(recipes_of(tasks), progress)
    claims = [claim for task in tasks for claim in proofs.claims_of(templates, task.id, chosen_seeds)]
    cached = 0
    with progress_bar() as bar:
        row = bar.add_task(f"0 of {len(claims)} claims")
        out = console() if bar.disable else bar.console
        jobs = jobs or default_jobs(max((task.expected_memory_mb() for task in tasks), default=1), thinks=False)
        outcomes = in_parallel(lambda claim: proofs.prove(templates, claim, fresh, network), claims, jobs)
        for count, outcome in enumerate(outcomes, 1):
            bar.update(row, description=f"{count} of {len(claims)} claims")
            cached += outcome.cached
            if outcome.fault:
                unproved.add(outcome.claim.task)
            if not outcome.cached:
                out.print(printable(_in_words(outcome)), style="red" if outcome.fault else None, soft_wrap=True)
    print(f"{total - len(unproved)} of {total} templates proved ({len(claims)} claims, {cached} from the cache).")
    if unproved:
        raise typer.Exit(1)


def _reviewed(suite: "Suite", ids: list[str], seed: int, network: bool) -> tuple[list["Task"], set[str]]:
    """The tasks to try on a desktop, and the ids of those in which a fault was seen and printed."""
    from spiderdesk.runs.selection import available_among
    from spiderdesk.verification.review import review

    if suite.is_published:
        return available_among([suite.load(task_id) for task_id in ids], network), set()
    reviews = {task_id: review(suite, task_id, seed, network) for task_id in ids}
    for task_id, (faults, _) in reviews.items():
        for fault in faults:
            console().print(printable(f"NOT PROVED {task_id}: {fault}"), style="red", soft_wrap=True)
    tasks = [suite.load(task_id, seed) for task_id in ids if reviews[task_id].can_be_tried]
    return tasks, {task_id for task_id in ids if reviews[task_id].faults}


def _in_words(outcome: "Outcome") -> str:
    if outcome.fault:
        picture = [f"screenshot: {outcome.screenshot}"] if outcome.screenshot else []
        return "\n    ".join([f"NOT PROVED {outcome.claim}", *outcome.fault.splitlines(), *picture])
    why = "".join(f" “{name}”" for name in outcome.failed_checks)
    screen = f"\n    last screen: {outcome.screenshot}" if outcome.screenshot else ""
    return f"proved     {outcome.claim}{why} ({outcome.seconds:.0f} s){screen}"
