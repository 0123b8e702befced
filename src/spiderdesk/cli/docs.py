"""`spiderdesk docs`: fill and search the document warehouse."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import Index
from spiderdesk.wording import counted

if TYPE_CHECKING:
    from spiderdesk.retrieval.indexing import Tally
    from spiderdesk.retrieval.sources import Collection

app = typer.Typer(help="Fill and search the warehouse of manuals that agents can draw on.", no_args_is_help=True)

_MOST_REMARKS = 20


@app.command()
def add(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="A folder, a zip, a page, a site's address, or app:NAME for one application's manuals.",
            show_default="every application's manuals",
        ),
    ] = None,
    index: Index = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Also embed, with this Hugging Face ONNX model or folder. The index remembers it."
        ),
    ] = None,
    pooling: Annotated[
        str, typer.Option(metavar="KIND", help="mean or cls.", show_default="the model's own, or mean")
    ] = "",
    query_prefix: Annotated[str, typer.Option(metavar="TEXT", help="What the model wants before a query.")] = "",
    passage_prefix: Annotated[str, typer.Option(metavar="TEXT", help="What the model wants before a passage.")] = "",
    max_pages: Annotated[int, typer.Option(min=1, metavar="N", help="The most addresses to visit on a site.")] = 5000,
    delay: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Seconds between two requests to a site.")
    ] = 0.5,
) -> None:
    """Add pages to the index, or bring them up to date. After an interruption, run it again."""
    from spiderdesk import registry
    from spiderdesk.errors import UsageError
    from spiderdesk.retrieval.embedding import Model
    from spiderdesk.retrieval.indexing import indexer
    from spiderdesk.runs.documents import index_folder

    if not model and (pooling or query_prefix or passage_prefix):
        raise UsageError("--pooling, --query-prefix and --passage-prefix describe a model, so they need --model")
    names = sources or [f"app:{name}" for name in registry.APPS]
    folder = index_folder(index)
    collections = [found for name in names if (found := _collection(name, max_pages, delay, bool(sources)))]
    with indexer(folder) as writer:
        embedder = writer.embedder(Model(model, pooling, query_prefix, passage_prefix) if model else None)
        for collection in collections:
            with _progress(f"Reading {collection.name}") as progress:
                tally = writer.add(collection, progress)
            _report(collection.name, tally)
        if embedder:
            with _progress("Embedding") as progress:
                embedded = writer.embed(embedder, progress)
            _say(f"Embedded {counted(embedded, 'chunk')} with {embedder.model.name}.")
        pages, chunks = writer.size()
    _say(f"The index in {folder} has {counted(pages, 'page')} in {counted(chunks, 'chunk')}.")


@app.command()
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Any text, from a word to a whole instruction.")],
    index: Index = None,
    top: Annotated[int, typer.Option("--top", "-k", metavar="N", help="How many passages.")] = 4,
    form: Annotated[str, typer.Option(metavar="FORM", help="text, markdown or html.")] = "text",
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="bm25, dense or hybrid.", show_default="hybrid if embedded, or bm25"),
    ] = None,
    apps: Annotated[
        list[str] | None,
        typer.Option("--app", metavar="NAME", help="Leave out other applications' built-in manuals. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of title, source, text and score.")] = False,
) -> None:
    """Print the passages that best answer a query."""
    import json
    from dataclasses import asdict

    from spiderdesk import registry
    from spiderdesk.retrieval import Warehouse
    from spiderdesk.runs.documents import index_folder

    names = [registry.resolve("application", name, registry.APPS).recipe.name for name in apps or ()]
    with Warehouse(index_folder(index), method) as warehouse:
        passages = warehouse.search(query, top, form, names)
    if warehouse.awaiting_embedding and not method:
        _say("Some chunks have no embedding yet, so this is BM25 alone. Run `spiderdesk docs add` again.", err=True)
    if as_json:
        typer.echo(json.dumps([asdict(passage) for passage in passages], indent=2))
        return
    for rank, passage in enumerate(passages, 1):
        _say(f"[{rank}] {passage.title}\n    {passage.source} (score {passage.score:.3g})\n\n{passage.text}\n")
    if not passages:
        _say("No passage matches.", err=True)


def _collection(name: str, max_pages: int, delay: float, required: bool) -> "Collection | None":
    from spiderdesk.errors import UsageError
    from spiderdesk.retrieval.sources.files import Files
    from spiderdesk.retrieval.sources.site import Site

    if not name:
        raise UsageError("a source cannot be empty; the current folder is .")
    if "://" in name:
        return Site(name, max_pages, delay)
    if not name.startswith("app:"):
        return Files(Path(name))
    manuals = _manuals(name.removeprefix("app:"))
    if manuals is None and required:
        raise UsageError(f"{name} has no manuals")
    return manuals


def _manuals(application: str) -> "Collection | None":
    from spiderdesk import registry
    from spiderdesk.cli.terminal import build_progress
    from spiderdesk.retrieval.sources.files import Files
    from spiderdesk.sandbox import runtime, store

    found = registry.resolve("application", application, registry.APPS)()
    recipe = found.documentation()
    if recipe is None:
        return None

    with build_progress() as progress:
        layer = runtime.Runc().ensure([recipe], progress)[-1]
    return Files(store.inside(layer, f"opt/{recipe.name}"), app=found.recipe.name)


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. In a log, a line every ten seconds."""
    import time

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    in_log, last_line = not sys.stderr.isatty(), time.monotonic()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=in_log) as bar:
        task = bar.add_task(doing, total=None)

        def show(done: int, total: int) -> None:
            nonlocal last_line
            bar.update(task, completed=done, total=total)
            if in_log and time.monotonic() - last_line >= 10:
                last_line = time.monotonic()
                _say(f"{doing}: {done:,} of {total:,}", err=True)

        yield show


def _report(name: str, tally: "Tally") -> None:
    _say(
        f"{name}: {tally.added:,} added, {tally.changed:,} changed, {tally.unchanged:,} unchanged, "
        f"{tally.removed:,} removed, {len(tally.skipped):,} skipped"
    )
    for remarks in ([f"skipped {page.source}: {page.reason}" for page in tally.skipped], tally.notes):
        for remark in remarks[:_MOST_REMARKS]:
            _say(f"  {remark}", err=True)
        if len(remarks) > _MOST_REMARKS:
            _say(f"  and {len(remarks) - _MOST_REMARKS:,} more", err=True)


def _say(text: str, err: bool = False) -> None:
    """Print with no markup and no terminal controls, whatever a page or a file's name holds."""
    from spiderdesk.retrieval.pages.decoding import printable

    encoding = getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"
    typer.echo(printable(text).encode(encoding, errors="replace").decode(encoding), err=err)
