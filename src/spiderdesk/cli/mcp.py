import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spiderdesk.cli.arguments import Index, option
from spiderdesk.cli.groups import EpisodeGroup, TaskGroup, ViewGroup, given_in, with_groups
from spiderdesk.cli.terminal import log
from spiderdesk.errors import missing_extra

if TYPE_CHECKING:
    from spiderdesk.runs.settings import Settings


@with_groups
def mcp(
    tasks: TaskGroup,
    episode: EpisodeGroup,
    view: ViewGroup,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="The tasks' seed. [default: 0]")] = None,
    instruction: Annotated[str | None, option("STYLE", "abstract (the default) or verbose.")] = None,
    index: Index = None,
    out: Annotated[
        Path | None, option("DIR", "The run folder. [default: one under runs/, named for the other options]")
    ] = None,
) -> None:
    """Serve tasks to an MCP client on stdio, one after another. Each is recorded, graded and given only once."""
    from spiderdesk import registry
    from spiderdesk.retrieval import Warehouse
    from spiderdesk.runs.settings import make_settings
    from spiderdesk.serve.mcp.session import Session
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
        chosen = tasks.select(() if seed is None else (seed,), instruction, episode)
    settings = make_settings(agent="mcp", **given_in(episode, view) | chosen)
    if index:
        Warehouse(index, "bm25").close()
    out = (out or _default_folder(settings)).absolute()
    session = Session(out, settings, index, log)
    log(f"recording in {out}")
    serve(session)


def _default_folder(settings: "Settings") -> Path:
    """The same command gives the same name. Clients restart their servers, and that must not earn a second try."""
    import hashlib

    subject = (
        next(iter(settings.tasks)).replace("/", "-") if len(settings.tasks) == 1 else f"{len(settings.tasks)}-tasks"
    )
    digest = hashlib.sha256(settings.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    return Path("runs", f"mcp-{subject}-{digest[:8]}")
