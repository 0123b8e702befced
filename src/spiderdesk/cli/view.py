import contextlib
import gc
from pathlib import Path
from typing import Annotated

import typer

from spiderdesk.cli.arguments import Browser, Port, SuitePath, flag, option
from spiderdesk.cli.terminal import printable, warn, warn_of_further


def view(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Run folders.")],
    suite: SuitePath = None,
    reference: Annotated[Path | None, option("DIR", "A run of --agent reference, to show beside this one.")] = None,
    export: Annotated[Path | None, option("DIR", "Write a static site there, and serve nothing.")] = None,
    apart: Annotated[bool, flag("--apart", "A leaderboard with a row for each folder, whatever its settings.")] = False,
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Show a run in a browser, down to each turn, or several runs as a leaderboard.

    It follows runs that are still going. Folders with equal settings, such as a cluster's shards, are one run.
    """
    from spiderdesk.cli.browser import open_in_browser
    from spiderdesk.report.viewer.server import serve
    from spiderdesk.report.viewer.site import Site
    from spiderdesk.runs.folder import RunFolder
    from spiderdesk.runs.merged import distinct, merge_equal
    from spiderdesk.runs.published_results import open_any_run
    from spiderdesk.tasks.suite import Suite

    with contextlib.ExitStack() as held:
        # At its usual pace, the collector would spend seconds walking a large run's results again and again.
        held.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000)
        opened = distinct([held.enter_context(open_any_run(folder, suite, screens=True)) for folder in folders])
        runs = [warn_of_further(run) for run in (opened if apart else merge_equal(opened))]
        site = Site(
            runs if apart or len(runs) > 1 else runs[0],
            RunFolder(reference) if reference else None,
            live=export is None,
            on_damage=warn,
            suite=Suite(suite) if suite else None,
        )
        if export:
            site.export(export)
            print(printable(f"Open {export / 'index.html'} in a browser. It needs no server and no network."))
            return
        server, url = serve(site, port)
        with contextlib.suppress(KeyboardInterrupt):
            what = folders[0] if len(folders) == 1 else "The page"
            print(printable(f"{what} is at {url} until you press Ctrl+C."), flush=True)
            open_in_browser(url, browser)
            server.wait()
        # A video that is still being made is not waited for.
        server.stop()
