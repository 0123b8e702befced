import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import ActionSpace, Index, MaxSteps, Network, ObservationKind, SetName, SuitePath, option
from spiderdesk.cli.terminal import printable
from spiderdesk.errors import missing_extra

if TYPE_CHECKING:
    from spiderdesk.runs.settings import Settings


def mcp(
    globs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TASK]...", help="Templates or globs, served one after another. All by default."),
    ] = None,
    suite: SuitePath = None,
    set_name: SetName = None,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="The tasks' seed. [default: 0]")] = None,
    instruction: Annotated[str | None, option("STYLE", "abstract (the default) or verbose.")] = None,
    observation: ObservationKind = None,
    action_space: ActionSpace = None,
    max_steps: MaxSteps = None,
    network: Network = False,
    index: Index = None,
    out: Annotated[
        Path | None, option("DIR", "The run folder. [default: one under runs/, named for the other options]")
    ] = None,
) -> None:
    """Serve tasks to an MCP client on stdio. Each is recorded, graded and given only once."""
    from spiderdesk import registry
    from spiderdesk.retrieval import Warehouse
    from spiderdesk.runs.selection import select_tasks
    from spiderdesk.runs.settings import make_settings
    from spiderdesk.serve.mcp.proctor import Proctor
    from spiderdesk.tasks.task import STYLES

    try:
        from spiderdesk.serve.mcp.server import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "anyio"):
            raise
        raise missing_extra("serving MCP", "mcp") from None
    if instruction not in (None, *STYLES):
        raise registry.unknown("instruction style", str(instruction), STYLES)
    # Stdout is the protocol's, and a template may print as it loads.
    with contextlib.redirect_stdout(sys.stderr):
        chosen = select_tasks(suite, globs or [], () if seed is None else (seed,), instruction, set_name, network)
    settings = make_settings(
        agent="mcp",
        **chosen,
        observation=observation,
        action_space=action_space,
        max_steps=max_steps,
    )
    if index:
        Warehouse(index, "bm25").close()
    out = (out or _default_folder(settings)).absolute()
    proctor = Proctor(out, settings, index, _log)
    _log(f"recording in {out}")
    serve(proctor)


def _default_folder(settings: "Settings") -> Path:
    """The same command gives the same name. Clients restart their servers, and that must not earn a second try."""
    import hashlib

    subject = (
        next(iter(settings.tasks)).replace("/", "-") if len(settings.tasks) == 1 else f"{len(settings.tasks)}-tasks"
    )
    digest = hashlib.sha256(settings.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    return Path("runs", f"mcp-{subject}-{digest[:8]}")


def _log(line: str) -> None:
    # A client that has left may have taken stderr with it.
    with contextlib.suppress(OSError):
        print(f"spiderdesk: {printable(line)}", file=sys.stderr)
