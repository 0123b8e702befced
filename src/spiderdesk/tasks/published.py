"""What the harness needs of a task that another benchmark published."""

from collections.abc import Sequence
from pathlib import Path

from spiderdesk.desktop import Desktop
from spiderdesk.retrieval import Passage
from spiderdesk.tasks.steps import Step
from spiderdesk.tasks.task import Solution, Task
from spiderdesk.tasks.verdict import Verdict


class PublishedTask(Task):
    """It has one instruction, no seed and no reference solution, and it grades itself in the live guest."""

    style: str
    """That of its instruction: abstract or verbose."""

    def solution(self) -> Solution:
        return {}

    def instruction(self, style: str = "abstract", notes: Sequence[str] = (), steps: Sequence[Step] = ()) -> str:
        return "\n\n".join([self.request(), *notes])

    def collect(self, desktop: Desktop, folder: Path, gave_up: bool) -> None:
        """Store in `folder` all that `judge` needs. This may change the guest, so it is done once."""
        raise NotImplementedError

    def judge(self, folder: Path) -> Verdict:
        raise NotImplementedError

    def passages(self, count: int, form: str) -> list[Passage]:
        """The documentation that was published with it."""
        raise NotImplementedError
