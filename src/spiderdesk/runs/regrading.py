"""Gives a finished run's verdicts again, from its evidence, with no sandbox."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import EpisodeResult, RunFolder, write_json
from spiderdesk.runs.writing import locked
from spiderdesk.tasks import Task
from spiderdesk.tasks.grader import EXPECTED_FILE
from spiderdesk.tasks.suite import Suite


@dataclass(frozen=True)
class Regraded:
    before: EpisodeResult
    after: EpisodeResult
    obstacle: str = ""
    """Why the verdict could not be given again. It then stands as it was."""
    altered: tuple[str, ...] = ()
    """The checks whose stored expected values are not the seed's."""


def judged_again(run: RunFolder, task: Task, before: EpisodeResult) -> Regraded:
    """It saves nothing. `task` is on the episode's seed."""
    grader, folder = task.make_grader(), run.episode_folder(before.key)
    altered = tuple(grader.altered(folder))
    return Regraded(before, before.judged(grader.judge(folder)), altered=altered)


def regrade(run: RunFolder, suite: Suite, on_damage: Callable[[str], object] = lambda _: None) -> Iterator[Regraded]:
    """Covers each episode whose evidence was collected. A verdict that changes is saved, and the first one kept."""
    with locked(run.path):
        for before in run.results(on_damage):
            folder = run.episode_folder(before.key)
            if before.status == "error" and not (folder / EXPECTED_FILE).exists():
                continue
            try:
                task = suite.load(before.task, before.seed)
                if task.version != run.settings.tasks[task.id]:
                    raise UsageError(f"it ran version {run.settings.tasks[task.id]}, and this is {task.version}")
                outcome = judged_again(run, task, before)
            except Exception as error:  # noqa: BLE001 - one damaged episode must not hide the others
                yield Regraded(before, before, str(error) or type(error).__name__)
                continue
            if outcome.after != before:
                if not (folder / "result.first.json").exists():
                    write_json(folder / "result.first.json", before.model_dump())
                run.save(outcome.after)
            yield outcome
