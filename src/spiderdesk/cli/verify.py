from typing import Annotated

import typer

from spiderdesk.cli.arguments import Globs, Jobs, RuntimeName, Seeds, SuitePath, choose_runtime, parse_seeds
from spiderdesk.cli.terminal import build_progress, console, printable, progress_bar


def verify(
    globs: Globs = None,
    suite: SuitePath = None,
    seeds: Seeds = "0",
    jobs: Jobs = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Prove again what is already proved.")] = False,
    runtime: RuntimeName = None,
) -> None:
    """Prove templates: doing nothing fails, the solution passes, near misses fail and alternatives pass."""
    from spiderdesk.desktop.app import memory_mb_for
    from spiderdesk.desktop.desktop import recipes_for
    from spiderdesk.runs.capacity import default_jobs
    from spiderdesk.runs.selection import available_among
    from spiderdesk.runs.workers import in_parallel
    from spiderdesk.tasks import verification
    from spiderdesk.tasks.suite import Suite

    templates, chosen_seeds = Suite(suite), parse_seeds(seeds)
    ids = [task.id for task in available_among([templates.load(each) for each in templates.select(globs or [])])]
    unproved = set()
    for task_id in ids:
        for lack in verification.lacks_of(templates, task_id, chosen_seeds[0]):
            console().print(f"NOT PROVED {task_id}: {lack}", style="red")
            unproved.add(task_id)
    with build_progress() as progress:
        choose_runtime(runtime).ensure(
            recipes_for([app for task_id in ids for app in templates.load(task_id).apps]), progress
        )
    claims = [claim for task_id in ids for claim in verification.claims_of(templates, task_id, chosen_seeds)]
    cached = 0
    with progress_bar() as bar:
        row = bar.add_task(f"0 of {len(claims)} claims")
        out = console() if bar.disable else bar.console
        jobs = jobs or default_jobs(max(memory_mb_for(templates.load(each).apps) for each in ids), thinks=False)
        outcomes = in_parallel(lambda claim: verification.prove(templates, claim, fresh), claims, jobs)
        for count, outcome in enumerate(outcomes, 1):
            bar.update(row, description=f"{count} of {len(claims)} claims")
            cached += outcome.cached
            if outcome.fault:
                unproved.add(outcome.claim.task)
                details = [
                    *outcome.fault.splitlines(),
                    *([f"screenshot: {outcome.screenshot}"] if outcome.screenshot else []),
                ]
                out.print(
                    printable("\n    ".join([f"NOT PROVED {outcome.claim}", *details])), style="red", soft_wrap=True
                )
            elif not outcome.cached:
                why = "".join(f" “{name}”" for name in outcome.failed_checks)
                screen = f"\n    last screen: {outcome.screenshot}" if outcome.screenshot else ""
                out.print(
                    printable(f"proved     {outcome.claim}{why} ({outcome.seconds:.0f} s){screen}"), soft_wrap=True
                )
    print(f"{len(ids) - len(unproved)} of {len(ids)} templates proved ({len(claims)} claims, {cached} from the cache).")
    if unproved:
        raise typer.Exit(1)
