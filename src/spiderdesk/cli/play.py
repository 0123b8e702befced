from pathlib import Path
from typing import Annotated

from spiderdesk.cli.arguments import Browser, Port, Seeds, option, parse_seeds
from spiderdesk.cli.groups import EpisodeGroup, TaskGroup, given_in, with_groups
from spiderdesk.cli.terminal import build_progress, printable
from spiderdesk.errors import UsageError


@with_groups
def play(
    tasks: TaskGroup,
    episode: EpisodeGroup,
    out: Annotated[Path | None, option("DIR", "The same command resumes it. [default: runs/play-TIME]")] = None,
    seeds: Seeds = None,
    instruction: Annotated[str | None, option("STYLE", "abstract (the default), outline or verbose.")] = None,
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Do tasks yourself, on the live desktop in your browser. It is recorded and graded as a run."""
    import time

    from spiderdesk.cli.browser import open_in_browser
    from spiderdesk.runs.description import describe_run
    from spiderdesk.runs.settings import make_settings
    from spiderdesk.runs.writing import open_for_writing, refuse_unusable
    from spiderdesk.serve.live import server
    from spiderdesk.serve.live.playing import MOST_TURNS, Playing

    if not (tasks.globs or tasks.set_name):
        raise UsageError("name the templates to play, such as 'calc/*', or give --set")
    given = {"max_steps": MOST_TURNS} | given_in(episode) | tasks.select(parse_seeds(seeds), instruction, episode)
    if given["track"] == "shell":
        raise UsageError("`play` shows a screen, which the shell track lacks; choose gui or hybrid")
    settings = make_settings(agent="human", observation="screenshot", **given)
    out = out or Path(time.strftime("runs/play-%Y%m%d-%H%M%S"))
    refuse_unusable(out, settings)
    with build_progress() as progress:
        server.prepare(progress)
        description = describe_run(settings, progress) | {"warehouse": None, "track": settings.track or "gui"}
    with open_for_writing(out, settings, description) as run:
        if run.pending():
            playing = Playing(run)
            with server.LiveServer(playing, port) as live:
                print(f"Play at {live.url}", flush=True)
                open_in_browser(live.url, browser)
                for result in playing.results():
                    print(printable(f"{result.status:6} {result.key}, {result.seconds:.0f} s"), flush=True)
    print(f"Every task is played, and the run is in {out}")
