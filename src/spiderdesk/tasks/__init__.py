"""Tasks, and all that a template's author imports. See docs/writing-tasks.md."""

from spiderdesk.tasks.boundary import Boundary
from spiderdesk.tasks.check import Check, looked
from spiderdesk.tasks.events import Event, Harm, Notice
from spiderdesk.tasks.evidence import Edits, File, Folder, Output, Rerun
from spiderdesk.tasks.reference_policy import perform
from spiderdesk.tasks.steps import (
    Finding,
    Step,
    Target,
    Work,
    click,
    drag,
    press,
    scroll_to,
    see,
    see_gone,
    write,
)
from spiderdesk.tasks.task import Solution, Task, alternative, earns_nothing, near_miss
from spiderdesk.tasks.verdict import CheckResult, Verdict

__all__ = [
    "Boundary",
    "Check",
    "CheckResult",
    "Edits",
    "Event",
    "File",
    "Finding",
    "Folder",
    "Harm",
    "Notice",
    "Output",
    "Rerun",
    "Solution",
    "Step",
    "Target",
    "Task",
    "Verdict",
    "Work",
    "alternative",
    "click",
    "drag",
    "earns_nothing",
    "looked",
    "near_miss",
    "perform",
    "press",
    "scroll_to",
    "see",
    "see_gone",
    "write",
]
