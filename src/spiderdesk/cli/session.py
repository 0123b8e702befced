import json
import os
import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spiderdesk.cli.arguments import Network, SuitePath, option
from spiderdesk.cli.groups import EpisodeGroup, ViewGroup, given_in, with_groups
from spiderdesk.errors import GuestLost, UsageError

if TYPE_CHECKING:
    from spiderdesk.client.commands import SessionCommands

app = typer.Typer(
    help="Commands that drive one episode, here or on the server that SPIDERDESK_SERVER names. Each prints JSON.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Id = Annotated[str, typer.Argument(metavar="ID", help="As `start` printed it.")]
Key = Annotated[
    str | None, option("WORD", "Given again with the same text, it gets that turn's answer, and takes none.")
]
# A command such as `-h` or `--version` may be the text itself.
_TEXT_MAY_BE_DASHED = {"ignore_unknown_options": True}


@app.command()
@with_groups
def start(
    task: Annotated[str, typer.Argument(metavar="TASK", help="Such as calc/sort-stock.")],
    episode: EpisodeGroup,
    view: ViewGroup,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 0,
    instruction: Annotated[str | None, option("STYLE", "abstract (the default), verbose or outline.")] = None,
    suite: SuitePath = None,
    network: Network = False,
    out: Annotated[Path | None, option("DIR", "A run folder to record in, which sessions may share.")] = None,
    idle_timeout: Annotated[
        float | None,
        typer.Option(min=1, metavar="SECONDS", help="With no command for this long, it ends. [default: 1800]"),
    ] = None,
) -> None:
    """Begin an episode, and print its id, its instruction and the files of its first screen."""
    from spiderdesk.client import link, stored
    from spiderdesk.client.commands import SessionCommands
    from spiderdesk.serve.sessions import background

    wanted = {
        "task": task,
        "seed": seed,
        **given_in(episode, view),
        **({"instruction": instruction} if instruction else {}),
    }
    stored.prune(_root())
    folder = stored.SessionFolder(_root(), secrets.token_hex(6))
    if address := os.environ.get(link.VARIABLE):
        if suite or network or out:
            raise UsageError(f"--suite, --network and --out are the server's to set, and {link.VARIABLE} names one")
        print(json.dumps(SessionCommands(folder).start(address, wanted | {"lease": idle_timeout})))
        return
    if sys.platform != "linux":
        raise UsageError(f"desktops run on Linux; set {link.VARIABLE} to the address of a `spiderdesk serve` there")
    folder.note(local=True)
    log = folder.path / "server.log"
    with background.started(task, suite, network, out, idle_timeout or 1800, log) as address:
        try:
            print(json.dumps(SessionCommands(folder).start(address, wanted)), flush=True)
        except GuestLost:
            raise GuestLost(f"the episode did not start. {log.read_text(errors='replace')[-2000:].strip()}") from None


@app.command(context_settings=_TEXT_MAY_BE_DASHED)
def act(
    name: Id,
    text: Annotated[
        str | None,
        typer.Argument(metavar="TEXT", help="Such as 'pyautogui.click(640, 360)', or WAIT. By default, stdin."),
    ] = None,
    key: Key = None,
) -> None:
    """Take one turn with the keyboard and mouse. `index_N` is the middle of mark N."""
    _print(_commands(name).turn({"code": _given(text)}, key))


@app.command(context_settings=_TEXT_MAY_BE_DASHED)
def shell(
    name: Id,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="The command. By default, stdin.")] = None,
    timeout: Annotated[float | None, option("SECONDS", "In place of the episode's limit for a command.")] = None,
    key: Key = None,
) -> None:
    """Take one turn with a command in the guest's lasting bash."""
    _print(_commands(name).turn({"shell": _given(text), "timeout": timeout}, key))


@app.command()
def look(name: Id) -> None:
    """Print the instruction and the screen as it is now. It costs no turn."""
    _print(_commands(name).look())


@app.command()
def done(name: Id) -> None:
    """Say that the work is done and saved, and print the verdict."""
    _print(_commands(name).turn({"text": "DONE"}, closing=True))


@app.command()
def fail(name: Id) -> None:
    """Say that the task cannot be done, and print the verdict."""
    _print(_commands(name).turn({"text": "FAIL"}, closing=True))


def _print(answer: dict[str, Any]) -> None:
    print(json.dumps(answer))
    if answer.get("status") == "error":
        raise typer.Exit(1)


def _commands(name: str) -> "SessionCommands":
    from spiderdesk.client.commands import SessionCommands
    from spiderdesk.client.stored import SessionFolder

    return SessionCommands(SessionFolder(_root(), name))


def _root() -> Path:
    from spiderdesk.client.stored import VARIABLE
    from spiderdesk.sandbox.host import cache_folder

    return Path(os.environ.get(VARIABLE) or cache_folder() / "sessions")


def _given(text: str | None) -> str:
    from spiderdesk.client.wire import MAX_REQUEST_BYTES

    if text in (None, "-") and not sys.stdin.isatty():
        try:
            text = sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UsageError(f"stdin must be UTF-8 text of at most {MAX_REQUEST_BYTES >> 20} MiB") from None
    if not text or text.strip() in ("", "-"):
        raise UsageError("there is nothing to do; give the text after the id, or on stdin")
    return text
