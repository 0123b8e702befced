"""The `spiderdesk` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import codecs
import io
import sys
from typing import Annotated, NoReturn

import typer

from spiderdesk.cli import (
    bench,
    check,
    compare,
    docs,
    doctor,
    export,
    layers,
    mcp,
    new,
    pack,
    play,
    regrade,
    report,
    run,
    serve,
    session,
    setup,
    study,
    tasks,
    verify,
    view,
)
from spiderdesk.cli.help import PlainCommand
from spiderdesk.cli.terminal import printable
from spiderdesk.errors import SpiderdeskError, UsageError

app = typer.Typer(
    help="Measure agents that do data work on a real Linux desktop.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print("spiderdesk", metadata.version("spiderdesk"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the release, and stop.")
    ] = False,
) -> None:
    pass


for command in (
    *(setup.setup, doctor.doctor, tasks.tasks, run.run, report.report, regrade.regrade),
    *(pack.pack, check.check, compare.compare, view.view, study.study, play.play, serve.serve, mcp.mcp),
    *(new.new, verify.verify, bench.bench),
):
    app.command()(command)
app.add_typer(layers.app, name="layers")
app.add_typer(session.app, name="session")
app.add_typer(export.app, name="export")
app.add_typer(docs.app, name="docs")
for group in (app, layers.app, session.app, export.app, docs.app):
    for registered in group.registered_commands:
        registered.cls = PlainCommand


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and codecs.lookup(sys.stdout.encoding).name != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(prog_name="spiderdesk", standalone_mode=False) or 0)
    except typer.Abort:
        sys.exit(1)
    except typer.TyperException as error:
        # Typer would print the usage first. A command that was given nothing has its help as this message.
        message = error.format_message()
        _leave(message if message.startswith("Usage:") else f"spiderdesk: {message}", 2)
    except (SpiderdeskError, OSError) as error:
        _leave(f"spiderdesk: {error}", 2 if isinstance(error, UsageError) else 1)


def _leave(message: str, status: int) -> NoReturn:
    print(printable(message), file=sys.stderr)
    sys.exit(status)
