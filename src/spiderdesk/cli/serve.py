import contextlib
import os
import re
import signal
from pathlib import Path
from typing import Annotated

import typer

from spiderdesk.cli.arguments import RuntimeName, choose_runtime, option
from spiderdesk.cli.groups import EpisodeGroup, TaskGroup, ViewGroup, given_in, with_groups
from spiderdesk.cli.terminal import log
from spiderdesk.errors import UsageError
from spiderdesk.wording import counted

_TOKEN_VARIABLE = "SPIDERDESK_TOKEN"


@with_groups
def serve(
    tasks: TaskGroup,
    episode: EpisodeGroup,
    view: ViewGroup,
    host: Annotated[str, option("ADDRESS", "To listen on, such as 0.0.0.0. [default: loopback]")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 is a free one.")] = 0,
    out: Annotated[Path | None, option("DIR", "A run folder to record in. Without it nothing is kept.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Desktops at once. By default, as many as memory holds.")
    ] = None,
    idle_timeout: Annotated[
        float, typer.Option(min=1, metavar="SECONDS", help="An episode that gets no call for this long is ended.")
    ] = 1800,
    runtime: RuntimeName = None,
    ray: Annotated[str | None, option("ADDRESS", "Put the desktops on this Ray cluster.")] = None,
) -> None:
    """Host episodes for trainers and agents elsewhere, over HTTP, OpenEnv and MCP. It prints its address first.

    The settings of an episode are those of a client that gives none.
    """
    from spiderdesk.serve.sessions.app import make_service, service_app
    from spiderdesk.serve.sessions.offer import offer_of
    from spiderdesk.serve.sessions.threads import share_one_heap
    from spiderdesk.web import WebServer, new_token

    share_one_heap()
    choose_runtime(runtime)
    token = os.environ.pop(_TOKEN_VARIABLE, "") or new_token()
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,200}", token):
        raise UsageError(f"{_TOKEN_VARIABLE} is 16 or more letters, digits, hyphens and underscores")
    offer = offer_of(tasks.suite, tasks.globs or [], tasks.set_name, tasks.network, given_in(episode, view))
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as running:
        cluster = None
        if ray:
            from spiderdesk.serve.sessions.cluster import joined

            cluster = running.enter_context(joined(ray, offer))
        service = make_service(offer, out, log, jobs, idle_timeout, cluster)
        server = running.enter_context(WebServer(service_app(service, token, not _is_loopback(host)), port, host))
        running.callback(service.stop)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(server.url(token), flush=True)
        # Templates may print, and whoever reads the address may read no further.
        os.dup2(2, 1)
        kept = f"recording in {out}" if out else "recording nothing, since there is no --out"
        log(f"serving {counted(len(offer.task_ids), 'task')} until Ctrl+C, and {kept}")
        server.wait()


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "::1")
