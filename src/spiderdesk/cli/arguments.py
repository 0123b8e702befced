"""Arguments that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spiderdesk.errors import UsageError

if TYPE_CHECKING:
    from spiderdesk.sandbox.runtime import Runtime


def option(metavar: str, help_text: str) -> Any:
    """An option whose default, if it has one, is given in its help."""
    return typer.Option(metavar=metavar, help=help_text, show_default=False)


def flag(names: str, help_text: str) -> Any:
    return typer.Option(names, help=help_text, show_default=False)


Attempts = Annotated[int | None, option("N", "Episodes for each task and seed. [default: 1]")]
Index = Annotated[Path | None, option("DIR", "The document warehouse, if not the one in the cache.")]
Globs = Annotated[list[str] | None, typer.Argument(metavar="GLOB", help="Templates, such as 'calc/*'. All by default.")]
SuitePath = Annotated[
    Path | None,
    typer.Option("--suite", metavar="PATH", help="Your folder or installed suite, or a clone of Spider2-V."),
]
ClonePath = Annotated[
    Path | None,
    typer.Option("--suite", metavar="PATH", help="A clone of Spider2-V, to describe the tasks of its results folder."),
]
SetName = Annotated[
    str | None, typer.Option("--set", metavar="NAME", help="Such as v2, v2-quick, v2-frontier, v2-train or v2-test.")
]
Network = Annotated[bool, typer.Option("--network", help="Allow outbound network to the tasks that ask for it.")]
Seeds = Annotated[str | None, option("0-9,20", "The seeds to run each template on. [default: the set's, or 0]")]
PrivateSeeds = Annotated[
    Path | None, option("FILE", "Draw each task's seed from the secret in this file, which is made if it is missing.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Desktops at once. By default, from cores and memory.")
]
RuntimeName = Annotated[str | None, option("NAME", "runc (the default), podman or docker.")]
Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", show_default=False, help="On loopback. [default: a free one]")
]
Browser = Annotated[bool, typer.Option(help="Open the page, if there is a display.")]
RunPath = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def parse_seeds(text: str | None) -> tuple[int, ...]:
    from spiderdesk.seeds import seeds_in

    try:
        return () if text is None else seeds_in(text)
    except ValueError as error:
        raise UsageError(f"--seeds: {error}") from None


def choose_runtime(name: str | None) -> "Runtime":
    """For every desktop that this process starts."""
    from spiderdesk.sandbox import runtime

    if name:
        os.environ[runtime.VARIABLE] = name
    return runtime.current()
