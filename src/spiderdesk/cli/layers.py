"""`spiderdesk layers`: list and free them, and move them between machines."""

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from spiderdesk.cli.arguments import RuntimeName, SuitePath, choose_runtime
from spiderdesk.cli.setup import Wanted, recipes_wanted
from spiderdesk.cli.terminal import build_progress, print_table, printable, warn
from spiderdesk.errors import UsageError
from spiderdesk.wording import counted

if TYPE_CHECKING:
    from spiderdesk.sandbox.progress import Progress
    from spiderdesk.sandbox.store import Layer


class _ListsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if named else ["list", *args])


app = typer.Typer(
    cls=_ListsByDefault,
    help="List or free layers, or move them between machines. `layers [NAME]... [--free]` is `layers list`.",
)

Archive = Annotated[Path, typer.Argument(metavar="FILE", help="An OCI archive, such as layers.tar.")]
Reference = Annotated[str, typer.Argument(metavar="REF", help="HOST/NAME, with a :TAG or an @DIGEST if you like.")]
Sent = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="APP", help="Applications, or tasks such as 'incident/*'. By default, all that this machine has."
    ),
]


@app.command("list")
def list_layers(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Such as superset.")] = None,
    free: Annotated[bool, typer.Option("--free", help="Remove those named, or else the unused ones.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="With --free: every layer, and all cached results.")
    ] = False,
    suite: SuitePath = None,
    runtime: RuntimeName = None,
) -> None:
    """List the disk that layers take, or free it. A layer is built again when it is next needed.

    A layer is unused if no application of this release, or of --suite, has it. Under an engine, --free also removes
    the images that were made of layers.
    """
    from spiderdesk import registry
    from spiderdesk.sandbox import disk, host, shifted, store
    from spiderdesk.sandbox.engine import Engine

    if everything and (names or not free):
        raise UsageError("--all goes with --free, and with no name")
    engine, sizes = choose_runtime(runtime), disk.sizes()
    for name in names or ():
        if not any(_is_named(stem, [name]) for stem in sizes):
            raise registry.unknown("layer", name, {stem.rpartition("-")[0] for stem in sizes}, "`layers` lists them")
    chosen = [stem for stem in sizes if not names or _is_named(stem, names)]
    needed = {each.stem for layer in _of_this_release(suite) for each in (layer, shifted.find(layer)) if each}
    unused = [stem for stem in chosen if stem not in needed]
    if not free:
        digests = {layer.stem: layer.digest[:19] for layer in disk.labels().values()}
        rows = [
            [stem, digests.get(stem, ""), f"{sizes[stem] / 1e6:,.0f}", "unused" * (stem in unused)] for stem in chosen
        ]
        print_table(["layer", "digest", "MB", ""], rows, numeric=["MB"])
        print(f"{_amount(chosen, sizes)} in {host.layers_folder()}. Unused: {_amount(unused, sizes)}.")
        return
    wanted = chosen if names or everything else unused
    freed = [stem for stem in wanted if disk.free(stem)]
    store.sweep()
    if isinstance(engine, Engine):
        engine.free_images()
    if everything:
        for kept in ("proofs", "ledgers", "golden", f"reports-{os.geteuid()}"):
            shutil.rmtree(host.cache_folder() / kept, ignore_errors=True)
    print(f"Freed {_amount(freed, sizes)}.")
    if busy := [stem for stem in wanted if stem not in freed]:
        print(f"Kept, because a desktop or a build is using them: {', '.join(busy)}")
        raise typer.Exit(1)


@app.command()
def export(file: Archive, apps: Sent = None, suite: SuitePath = None, runtime: RuntimeName = None) -> None:
    """Write layers to a file. Those of the applications that are named are built if they are missing."""
    from spiderdesk.sandbox import transfer

    if file.is_dir() or not file.parent.is_dir():
        raise UsageError(f"cannot write {file}: it is a folder, or its own folder does not exist")
    with build_progress() as progress:
        digest = transfer.export(sent := _to_send(apps, suite, runtime, progress), file, progress)
    print(printable(f"Wrote {counted(len(sent), 'layer')} to {file} ({file.stat().st_size / 1e9:.1f} GB), as {digest}"))


@app.command("import")
def import_layers(file: Archive, runtime: RuntimeName = None) -> None:
    """Take the layers of a file, in place of any that this machine has for the same recipes."""
    from spiderdesk.sandbox import transfer

    (chosen := choose_runtime(runtime)).require_ready()
    with build_progress() as progress:
        arrived = transfer.import_file(file, chosen.packed, progress)
    _report(arrived)


@app.command()
def push(reference: Reference, apps: Sent = None, suite: SuitePath = None, runtime: RuntimeName = None) -> None:
    """Send layers to a registry. REF then names these alone, whatever it named before."""
    from spiderdesk.sandbox import skopeo, transfer

    registry = skopeo.Registry(reference)
    if "@" in reference:
        raise UsageError("a digest is known only after the push; give HOST/NAME or HOST/NAME:TAG")
    with build_progress() as progress:
        digest = transfer.push(sent := _to_send(apps, suite, runtime, progress), registry, progress)
    print(f"Pushed {counted(len(sent), 'layer')} to {registry}, as {registry.repository}@{digest}")


@app.command()
def pull(reference: Reference, apps: Wanted = None, suite: SuitePath = None, runtime: RuntimeName = None) -> None:
    """As import, from a registry. After an interruption, run it again."""
    from spiderdesk.sandbox import skopeo, transfer
    from spiderdesk.sandbox.recipe import stacked

    registry = skopeo.Registry(reference)
    keys = {recipe.key for recipe in stacked(recipes_wanted(apps or [], suite))} if apps or suite else None
    (chosen := choose_runtime(runtime)).require_ready()
    with build_progress() as progress:
        arrived = transfer.pull(registry, keys, chosen.packed, progress)
    _report(arrived)
    if lacking := sorted(key.rpartition("-")[0] for key in (keys or set()) - {layer.key for layer in arrived}):
        warn(f"{registry} lacks these, which will be built when they are needed: {', '.join(lacking)}")


def _to_send(apps: list[str] | None, suite: Path | None, runtime: str | None, progress: "Progress") -> list["Layer"]:
    chosen = choose_runtime(runtime)
    if apps or suite:
        return chosen.ensure(recipes_wanted(apps or [], suite), progress)
    if not (present := _of_this_release(None)):
        raise UsageError("this machine has no layers yet; name applications, or run `spiderdesk setup` first")
    return present


def _report(arrived: list["Layer"]) -> None:
    from spiderdesk.desktop.system import GUEST
    from spiderdesk.sandbox import host

    print(f"{len(arrived)} layer{' is' if len(arrived) == 1 else 's are'} ready in {host.layers_folder()}")
    if any(layer.name == GUEST.name and layer.key != GUEST.key for layer in arrived):
        warn("they are of another release of spiderdesk, so this one will have to build those that it has changed")


def _is_named(stem: str, names: list[str]) -> bool:
    return any(f"{stem}-".startswith(f"{name}-") for name in names)


def _amount(stems: list[str], sizes: dict[str, int]) -> str:
    return f"{counted(len(stems), 'layer')} ({sum(sizes[stem] for stem in stems) / 1e9:.1f} GB)"


def _of_this_release(suite: Path | None) -> list["Layer"]:
    from spiderdesk import registry
    from spiderdesk.desktop.app import load_apps
    from spiderdesk.sandbox import layers

    recipes = recipes_wanted([], None) + (recipes_wanted([], suite) if suite else [])
    recipes += filter(None, (app.documentation() for app in load_apps(list(registry.APPS)).values()))
    return layers.present(recipes)
