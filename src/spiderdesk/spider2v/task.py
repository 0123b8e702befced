"""One published task, as the harness sees it."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from spiderdesk.desktop import Desktop
from spiderdesk.desktop.app import ON_EVERY_DESKTOP, memory_mb_for
from spiderdesk.errors import GuestError, UsageError
from spiderdesk.retrieval import Passage
from spiderdesk.spider2v import guest, needs, scoring, steps
from spiderdesk.spider2v.format import TaskFile
from spiderdesk.spider2v.guest import stand_ins
from spiderdesk.spider2v.stored_rules import unlike_the_clones
from spiderdesk.tasks.steps import Step
from spiderdesk.tasks.task import INTERFACES, Task, difficulty_for
from spiderdesk.tasks.verdict import Verdict

_TURNS = 15
_CATEGORIES = {
    "data_warehousing": "warehousing",
    "data_ingestion_and_integration": "ingestion",
    "data_transformation": "transformation",
    "data_analysis_and_visualization": "visualization",
    "traditional_data_processing": "processing",
    "data_orchestration": "orchestration",
    "it_service_management": "it-service",
}
_SUFFIXES = {"text": "txt", "markdown": "md", "html": "html"}
_PASSAGE = re.compile(r"(?s)\s*(.*?)\s*Documentation Title:\s*(.*?)\s*Documentation Content:\s*(.*?)\s*")


class EvaluatorGrader:
    """A task's own evaluator, whose scripts run in the live guest."""

    only_at_the_end = True

    def __init__(self, file: TaskFile, clone: Path) -> None:
        self._evaluator, self._clone = file.evaluator, clone

    def obstacle(self) -> str:
        return ""

    def begin(self, desktop: Desktop) -> None:
        pass

    def after_turn(self, desktop: Desktop) -> None:
        pass

    def check(self, desktop: Desktop, gave_up: bool) -> Verdict:
        raise UsageError("a published task is graded by scripts that change the guest, so only finish() can judge it")

    def collect(self, desktop: Desktop, folder: Path, gave_up: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        scoring.collect(self._evaluator, steps.Scene(desktop, self._clone), folder, gave_up)

    def judge(self, folder: Path) -> Verdict:
        return scoring.judge(self._evaluator, folder)

    def altered(self, folder: Path) -> list[str]:
        if unlike := [f"“{name}”" for name in unlike_the_clones(self._evaluator, self._clone, folder)]:
            raise UsageError(f"the stored rules or gold of {', '.join(unlike)} are not the clone's")
        return []


class Spider2VTask(Task):
    """It has one instruction, no seed and no reference solution."""

    unavailable_in: ClassVar = {"shell": "its own scripts set it up and grade it on the screen"}

    def __init__(self, task_id: str, file: TaskFile, clone: Path, folder: Path | None = None) -> None:
        super().__init__(task_id, 0)
        self.file, self._clone, self._folder = file, clone, folder
        self.only_style = "verbose" if "verbose" in file.tags else "abstract"
        self._scripts = needs.scripts_of(file, clone)
        # Its request may call for any of the usual applications, so the gui track's panel has them too.
        self.apps = (*guest.apps_for(self._scripts), *ON_EVERY_DESKTOP)
        self.network = needs.needs_the_internet(file, clone, self._scripts)

    def request(self) -> str:
        return self.file.instruction

    def instruction(self, style: str = "abstract", notes: Sequence[str] = (), steps: Sequence[Step] = ()) -> str:
        return "\n\n".join([self.request(), *notes])

    def obstacle(self, network_allowed: bool = False, track: str | None = None) -> str:
        return self._obstacle or super().obstacle(network_allowed, track)

    @cached_property
    def _obstacle(self) -> str:
        return needs.obstacle_to(self.file, self._clone, self._scripts)

    def expected_memory_mb(self) -> int:
        return memory_mb_for([app for app in self.apps if app not in ON_EVERY_DESKTOP])

    def turn_limit(self) -> int:
        return _TURNS

    def summary(self) -> dict[str, Any]:
        tags, count = self.file.tags, self.file.action_number
        return {
            "category": next((_CATEGORIES[tag] for tag in tags if tag in _CATEGORIES), "unknown"),
            "apps": [self.id.partition("/")[0]],
            "interface": next((tag for tag in tags if tag in INTERFACES), "unknown"),
            "steps": count,
            "difficulty": difficulty_for(count),
            "version": self.version,
            "instruction": self.only_style,
            "stand_ins": stand_ins.called_by(self._scripts),
        }

    def set_up(self, desktop: Desktop) -> None:
        scene = steps.Scene(desktop, self._clone)
        for number, step in enumerate(self.file.config):
            try:
                steps.do(scene, step)
            except GuestError as error:
                raise GuestError(f"the set-up failed at config.{number}: {error}") from None
        scene.await_idle()

    def make_grader(self) -> EvaluatorGrader:
        return EvaluatorGrader(self.file, self._clone)

    def shipped_passages(self, count: int, form: str) -> list[Passage]:
        pattern = f"retrieved_*.{_SUFFIXES[form]}"
        files = sorted(self._folder.glob(pattern)) if self._folder else []
        if not files or not files[0].resolve().is_relative_to(self._clone):
            raise UsageError(f"{self.id} ships no passages: its folder has no {pattern}")
        parts = map(_PASSAGE.fullmatch, files[0].read_text(errors="replace").split("Documentation Source:")[1:])
        return [Passage(part[2], part[1], part[3], -rank) for rank, part in enumerate(filter(None, parts))][:count]
