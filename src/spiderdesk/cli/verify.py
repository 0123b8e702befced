from collections.abc import Iterator, Mapping, Sequence
from functools import partial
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
from spiderdesk.wording import counted

if TYPE_CHECKING:
    from spiderdesk.tasks.suite import Suite
    from spiderdesk.tasks.task import Task
    from spiderdesk.verification.claims import Claim
    from spiderdesk.verification.proofs import Outcome

_SeedsByTask = Mapping[str, Sequence[int]]


def verify(
    globs: Globs = None,
    suite: SuitePath = None,
    set_name: SetName = None,
    seeds: Seeds = None,
    jobs: Jobs = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Prove again what is already proved.")] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CLAIM",
            help="Try only these claims: solution, replay, near-misses, alternatives, ranking, or an end state's name.",
        ),
    ] = None,
    network: Network = False,
    runtime: RuntimeName = None,
) -> None:
    """Prove templates: right end states pass, and doing nothing, near misses, damage and replayed actions fail."""
    from spiderdesk.runs.capacity import default_jobs
    from spiderdesk.tasks.sets import set_named
    from spiderdesk.tasks.suite import Suite
    from spiderdesk.tasks.task import recipes_of

    templates, given_seeds, sandboxes = Suite(suite), parse_seeds(seeds), choose_runtime(runtime)
    named = set_named(set_name, templates.folder) if set_name else None
    chosen_seeds = {
        task_id: given_seeds or (named.seeds_of(task_id) if named else (0,))
        for task_id in templates.select(globs or [], set_name)
    }
    tasks, unproved = _reviewed(templates, chosen_seeds, network)
    total = len(unproved | {task.id for task in tasks})
    claims = _claims(templates, tasks, chosen_seeds, only or [])
    if tasks:
        with build_progress() as progress:
            sandboxes.ensure(recipes_of(tasks), progress)
    cached = 0
    with progress_bar() as bar:
        row = bar.add_task(f"0 of {counted(len(claims), 'claim')}")
        out = console() if bar.disable else bar.console
        jobs = jobs or default_jobs(max((task.expected_memory_mb() for task in tasks), default=1), thinks=False)
        for count, outcome in enumerate(_proved(templates, claims, jobs, fresh, network), 1):
            bar.update(row, description=f"{count} of {counted(len(claims), 'claim')}")
            cached += outcome.cached
            if outcome.fault:
                unproved.add(outcome.claim.task)
            if not outcome.cached:
                out.print(printable(_in_words(outcome)), style="red" if outcome.fault else None, soft_wrap=True)
    state = f"{'has' if total == 1 else 'have'} no fault so far" if only else "proved"
    tried = f"{counted(len(claims), 'claim')}, {cached} from the cache"
    print(f"{total - len(unproved)} of {counted(total, 'template')} {state} ({tried}).")
    if unproved:
        raise typer.Exit(1)


def _reviewed(suite: "Suite", seeds: _SeedsByTask, network: bool) -> tuple[list["Task"], set[str]]:
    """The tasks to try on a desktop, and the ids of those in which a fault was seen and printed."""
    from spiderdesk.runs.selection import available_among
    from spiderdesk.verification.review import review

    if suite.is_published:
        return available_among([suite.load(task_id) for task_id in seeds], network), set()
    reviews = {task_id: review(suite, task_id, own[0], network) for task_id, own in seeds.items()}
    for task_id, (faults, _) in reviews.items():
        for fault in faults:
            _say(f"NOT PROVED {task_id}: {fault}", "red")
    tasks = [suite.load(task_id, own[0]) for task_id, own in seeds.items() if reviews[task_id].can_be_tried]
    for task in tasks:
        for expectation in task.expectations():
            _say(f"expects    {task.id}: {expectation}")
    return tasks, {task_id for task_id in seeds if reviews[task_id].faults}


def _say(lines: str, style: str | None = None) -> None:
    console().print(printable(lines.replace("\n", "\n    ")), style=style, soft_wrap=True)


def _claims(suite: "Suite", tasks: list["Task"], seeds: _SeedsByTask, only: list[str]) -> list["Claim"]:
    from spiderdesk import registry
    from spiderdesk.verification.claims import GROUPS, claims_of

    claims = [claim for task in tasks for claim in claims_of(suite, task.id, seeds[task.id])]
    known = {*GROUPS, *(claim.case for claim in claims if " " not in claim.case)}
    if tasks and (unknown := sorted(set(only) - known)):
        raise registry.unknown("claim", unknown[0], known)
    # The solution gives the actions that are replayed.
    wanted = {*only, *["solution"] * ("replay" in only)}
    return [claim for claim in claims if not only or wanted & {claim.group, claim.case}]


def _proved(suite: "Suite", claims: list["Claim"], jobs: int, fresh: bool, network: bool) -> Iterator["Outcome"]:
    from spiderdesk.runs.workers import in_parallel
    from spiderdesk.verification.proofs import prove

    attempt, unsolved = partial(prove, suite, fresh=fresh, network=network), set()
    for outcome in in_parallel(attempt, [claim for claim in claims if claim.group != "replay"], jobs):
        if outcome.fault and outcome.claim.group == "solution":
            unsolved.add(outcome.claim.task)
        yield outcome
    yield from in_parallel(
        attempt, [each for each in claims if each.group == "replay" and each.task not in unsolved], jobs
    )


def _in_words(outcome: "Outcome") -> str:
    if outcome.fault:
        picture = [f"screenshot: {outcome.screenshot}"] if outcome.screenshot else []
        return "\n    ".join([f"NOT PROVED {outcome.claim}", *outcome.fault.splitlines(), *picture])
    spoiled = "1 damaged end state fails" if outcome.attacks == 1 else f"{outcome.attacks} damaged end states fail"
    why = "".join(f" “{name}”" for name in outcome.failed_checks)
    why += f", and {spoiled}" if outcome.attacks else ""
    why += "".join(f", {name} {quality:.3f}" for name, quality in outcome.qualities.items())
    screen = f"\n    last screen: {outcome.screenshot}" if outcome.screenshot else ""
    return f"proved     {outcome.claim}{why} ({outcome.seconds:.0f} s){screen}"
