import shutil
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import SuitePath
from spiderdesk.cli.terminal import print_table
from spiderdesk.errors import UsageError

if TYPE_CHECKING:
    from pathlib import Path


def layers(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Such as superset.")] = None,
    free: Annotated[bool, typer.Option("--free", help="Remove those named, or else the unused ones.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="With --free: every layer, and verify's proofs.")] = False,
    suite: SuitePath = None,
) -> None:
    """List the disk that layers take, or free it. A layer is built again when it is next needed.

    A layer is unused if no application of this release, or of --suite, has it.
    """
    from spiderdesk import registry
    from spiderdesk.sandbox import host, store

    if everything and (names or not free):
        raise UsageError("--all goes with --free, and with no name")
    sizes, needed = store.sizes(), _needed(suite)
    for name in names or ():
        if not any(key.startswith(f"{name}-") for key in sizes):
            raise registry.unknown("layer", name, {key.rpartition("-")[0] for key in sizes}, "`layers` lists them")
    chosen = [key for key in sizes if not names or key.startswith(tuple(f"{name}-" for name in names))]
    unused = [key for key in chosen if key not in needed]
    if not free:
        rows = [[key, f"{sizes[key] / 1e6:,.0f}", "unused" * (key in unused)] for key in chosen]
        print_table(["layer", "MB", ""], rows, numeric=["MB"])
        print(f"{_amount(chosen, sizes)} in {host.layers_folder()}. Unused: {_amount(unused, sizes)}.")
        return
    wanted = chosen if names or everything else unused
    freed = [key for key in wanted if store.free(key)]
    if everything:
        for kept in ("proofs", "ledgers"):
            shutil.rmtree(host.cache_folder() / kept, ignore_errors=True)
    print(f"Freed {_amount(freed, sizes)}.")
    if busy := [key for key in wanted if key not in freed]:
        print(f"Kept, because a desktop or a build is using them: {', '.join(busy)}")
        raise typer.Exit(1)


def _amount(keys: list[str], sizes: dict[str, int]) -> str:
    return f"{len(keys)} layer{'s' * (len(keys) != 1)} ({sum(sizes[key] for key in keys) / 1e9:.1f} GB)"


def _needed(suite: "Path | None") -> set[str]:
    from spiderdesk import registry
    from spiderdesk.apps import vnc
    from spiderdesk.desktop.app import load_apps
    from spiderdesk.desktop.desktop import recipes_for
    from spiderdesk.sandbox.recipe import stacked
    from spiderdesk.tasks.suite import Suite
    from spiderdesk.tasks.task import recipes_of

    recipes = recipes_for([*registry.APPS, vnc.NAME])
    recipes += filter(None, (app.documentation() for app in load_apps(list(registry.APPS)).values()))
    for templates in map(Suite, {None, suite}):
        recipes += recipes_of(map(templates.load, templates.select()))
    return {recipe.key for recipe in stacked(recipes)}
