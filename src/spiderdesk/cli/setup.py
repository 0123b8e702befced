from typing import Annotated

import typer

from spiderdesk.cli.arguments import RuntimeName, SuitePath, choose_runtime
from spiderdesk.cli.terminal import build_progress


def setup(
    apps: Annotated[list[str] | None, typer.Argument(metavar="[APP]...", help="All of them by default.")] = None,
    suite: SuitePath = None,
    runtime: RuntimeName = None,
) -> None:
    """Build the desktop's layers now, rather than when they are first needed."""
    from spiderdesk import registry
    from spiderdesk.desktop.desktop import recipes_for
    from spiderdesk.sandbox import host
    from spiderdesk.tasks.suite import Suite
    from spiderdesk.tasks.task import recipes_of

    chosen = choose_runtime(runtime)
    recipes = recipes_for(apps or ([] if suite else list(registry.APPS)))
    if suite or not apps:
        templates = Suite(suite)
        recipes += recipes_of(map(templates.load, templates.select()))
    with build_progress() as progress:
        stack = chosen.ensure(recipes, progress)
    place = host.layers_folder() if chosen.name == "runc" else f"an image of {chosen.name}'s"
    print(f"{len(stack)} layers are ready in {place}")
