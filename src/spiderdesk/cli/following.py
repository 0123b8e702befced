"""Shows a run in the terminal: each episode's turns as they pass, and its result."""

from collections.abc import Iterator

from rich.progress import Progress, TaskID

from spiderdesk.cli.terminal import STATUS_STYLES, printable, progress_bar
from spiderdesk.episodes import Episode, Listener, Reply
from spiderdesk.runs.folder import EpisodeResult
from spiderdesk.runs.runner import Runner
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.wording import counted


class _Row(Listener):
    def __init__(self, bar: Progress, row: TaskID, key: EpisodeKey, episode: Episode) -> None:
        self._bar, self._row, self._key, self._episode = bar, row, key, episode

    def replied(self, reply: Reply) -> None:
        self._bar.update(
            self._row, description=f"{self._key}: turn {self._episode.turns} of {self._episode.turn_limit}"
        )


def follow_runner(runner: Runner, jobs: int | None, whose: str = "") -> None:
    at_once = min(jobs or runner.default_jobs(), len(runner.pending))
    follow(len(runner.pending), f"{at_once} at a time{whose}", runner.results(at_once), runner)


def follow(total: int, how: str, results: Iterator[EpisodeResult], runner: Runner | None = None) -> None:
    """Turns are shown only for a `runner` on this machine."""
    with progress_bar() as bar:
        bar.console.print(f"Running {counted(total, 'episode')}, {how}.")
        rows: dict[EpisodeKey, TaskID] = {}

        def begin(key: EpisodeKey) -> None:
            if key not in rows:
                rows[key] = bar.add_task("")
            bar.update(rows[key], description=f"{key}: setting up")

        if runner:
            runner.on_begin = begin
            runner.on_set_up.append(lambda key, episode: episode.listen(_Row(bar, rows[key], key, episode)))
        for count, result in enumerate(results, 1):
            if result.key in rows:
                bar.remove_task(rows.pop(result.key))
            why = result.error or next((check.name for check in result.checks if not check.passed), "")
            took = f"{counted(result.turns, 'turn')}, {result.seconds:.0f} s"
            line = f"[{count}/{total}] {result.status:6} {result.key}, {took}"
            bar.console.print(printable(line + f" ({why[:200]})" * bool(why)), style=STATUS_STYLES[result.status])
