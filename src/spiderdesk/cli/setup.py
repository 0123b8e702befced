from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import RuntimeName, SuitePath, choose_runtime
from spiderdesk.cli.terminal import build_progress

if TYPE_CHECKING:
    from spiderdesk.sandbox.recipe import Recipe

Wanted = Annotated[
    list[str] | None,
    typer.Argument(metavar="APP", help="Applications, or tasks such as 'incident/*'. All by default."),
]


def setup(apps: Wanted = None, suite: SuitePath = None, runtime: RuntimeName = None) -> None:
    """Get the desktop's layers now, rather than when they are first needed."""
    from spiderdesk.sandbox import host

    chosen, wanted = choose_runtime(runtime), recipes_wanted(apps or [], suite)
    with build_progress() as progress:
        stack = chosen.ensure(wanted, progress)
    print(f"{len(stack)} layers are ready in {host.layers_folder()}")


def recipes_wanted(names: list[str], suite: Path | None) -> list["Recipe"]:
    """Of these applications and tasks. With no task named, a suite of the user's counts whole."""
    from spiderdesk import registry
    from spiderdesk.apps import vnc
    from spiderdesk.desktop.desktop import recipes_for
    from spiderdesk.tasks.suite import Suite
    from spiderdesk.tasks.task import recipes_of

    globs = [name for name in names if "/" in name]
    apps = [name for name in names if name not in globs]
    recipes = recipes_for(apps if names or suite else [*registry.APPS, vnc.NAME])
    if suite or globs or not names:
        templates = Suite(suite)
        recipes += recipes_of(map(templates.load, templates.select(globs)))
    return recipes
