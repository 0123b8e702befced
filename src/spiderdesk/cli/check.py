import contextlib
import json
import secrets
import sys
from pathlib import Path
from typing import Annotated

import typer

from spiderdesk.cli.arguments import AsJson, Jobs, RuntimeName, SuitePath, choose_runtime, flag, option
from spiderdesk.cli.terminal import printable
from spiderdesk.errors import UsageError


def check(
    source: Annotated[Path, typer.Argument(metavar="FILE|DIR", help="A pack, or a run folder.")],
    suite: SuitePath = None,
    replay: Annotated[str, option("N|all|none", "How many episodes to replay on fresh desktops. [default: 20]")] = "20",
    draw: Annotated[
        str | None, option("TEXT", "Repeat the sample of an earlier check. [default: a random one]")
    ] = None,
    network: Annotated[bool, flag("--network", "Let replayed actions connect out, in tasks that ask to.")] = False,
    with_secrets: Annotated[bool, flag("--secrets", "Give replayed actions the secrets that a task asks for.")] = False,
    jobs: Jobs = None,
    runtime: RuntimeName = None,
    as_json: AsJson = False,
) -> None:
    """Check someone's result: judge every episode again, and replay a sample of them.

    It exits with 1 if it finds a fault, and with 3 if it finds none but could not check a part. A run of other tasks
    than the built-in ones needs --suite, since nothing that a run names is loaded.
    """
    from spiderdesk.audit import account, checking
    from spiderdesk.audit.replay import Permissions

    choose_runtime(runtime)
    options = checking.Options(
        draw=draw or secrets.token_hex(8),
        replays=_size_of(replay),
        suite=suite,
        allowed=Permissions(network, with_secrets),
        jobs=jobs,
        say=lambda line: print(printable(line), file=sys.stderr),
    )
    # A template may print as it loads or judges.
    with contextlib.redirect_stdout(sys.stderr):
        checked = checking.check(source, options)
    print(
        json.dumps(account.as_json(checked), indent=1) if as_json else printable("\n".join(account.in_words(checked)))
    )
    raise typer.Exit(account.exit_status(checked))


def _size_of(given: str) -> int | None:
    if (word := given.strip().lower()) in ("all", "none"):
        return None if word == "all" else 0
    if not (word.isdecimal() and len(word) < 10):
        raise UsageError(f"--replay takes a number of episodes, all or none, not {given!r:.40}")
    return int(word)
