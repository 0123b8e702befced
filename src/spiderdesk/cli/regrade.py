import typer

from spiderdesk.cli.arguments import RunPath, SuitePath
from spiderdesk.cli.terminal import printable, warn
from spiderdesk.wording import counted


def regrade(folder: RunPath, suite: SuitePath = None) -> None:
    """Give a run's verdicts again from its stored evidence, with no sandbox.

    A run of your own templates needs --suite, since a run folder cannot make spiderdesk load code.
    """
    from spiderdesk.errors import UsageError
    from spiderdesk.runs import regrading
    from spiderdesk.runs.folder import RunFolder
    from spiderdesk.tasks.suite import Suite

    run = RunFolder(folder)
    if run.settings.suite and suite is None:
        raise UsageError(f"this run's templates came from {run.settings.suite}; name that folder with --suite")
    outcomes = list(regrading.regrade(run, Suite(suite), warn))
    changed = [outcome for outcome in outcomes if outcome.before.status != outcome.after.status]
    blocked = [outcome for outcome in outcomes if outcome.obstacle]
    for outcome in changed:
        print(printable(f"{outcome.before.key}: {outcome.before.status} is now {outcome.after.status}"))
    for outcome in (each for each in outcomes if each.altered):
        names = ", ".join(f"“{name}”" for name in outcome.altered)
        print(
            printable(
                f"{outcome.before.key}: the stored expected values of {names} differ from the seed's, which were used"
            )
        )
    for outcome in blocked:
        print(printable(f"{outcome.before.key}: left as it was, because {outcome.obstacle}"))
    regraded = len(outcomes) - len(blocked)
    same = "1 verdict is" if regraded - len(changed) == 1 else f"{regraded - len(changed):,} verdicts are"
    print(f"Regraded {counted(regraded, 'episode')}: {same} the same and {len(changed)} changed.")
    if blocked:
        raise typer.Exit(1)
