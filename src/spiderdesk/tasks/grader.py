"""How a task's end state is judged."""

from pathlib import Path
from typing import Protocol

from spiderdesk.desktop import Desktop
from spiderdesk.tasks.verdict import Verdict

EXPECTED_FILE = "expected.json"
"""A grader writes it last, so a folder that has it has all of its evidence."""


class Grader(Protocol):
    """It collects evidence into a folder, and then judges that folder alone. So a verdict can be given again."""

    only_at_the_end: bool
    """Whether collecting changes the guest, so that an episode cannot be judged as it goes."""

    def obstacle(self) -> str:
        """Why it could give no verdict, or nothing if it can."""
        ...

    def begin(self, desktop: Desktop) -> None:
        """Take note of the desktop as it has been set up."""
        ...

    def after_turn(self, desktop: Desktop) -> None:
        """Take note of any harm, which may be hidden by the end."""
        ...

    def check(self, desktop: Desktop, gave_up: bool) -> Verdict:
        """The verdict so far, unless it is `only_at_the_end`. The agent can go on afterwards."""
        ...

    def collect(self, desktop: Desktop, folder: Path, gave_up: bool) -> None:
        """It may stop the agent's processes."""
        ...

    def judge(self, folder: Path) -> Verdict:
        """Needs no sandbox."""
        ...

    def altered(self, folder: Path) -> list[str]:
        """The checks whose expected values in the folder are not those that `judge` works out and uses.

        A grader that has to use the stored ones raises UsageError if they are not the task's.
        """
        ...
