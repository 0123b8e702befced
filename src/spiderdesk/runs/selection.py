"""From what a command names to the settings that say which tasks a run has."""

import os
from collections.abc import Sequence
from typing import Any

from spiderdesk import registry
from spiderdesk.errors import UsageError
from spiderdesk.tasks.published import PublishedTask
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import STYLES, Task


def select_tasks(
    suite: str | os.PathLike[str] | None, globs: Sequence[str], seeds: Sequence[int], instruction: str | None = None
) -> dict[str, Any]:
    """`instruction` is a style or `both`. A published task has one style, so there it chooses among the tasks."""
    if instruction not in (None, *STYLES, "both"):
        raise registry.unknown("instruction style", str(instruction), (*STYLES, "both"))
    styles = ("abstract", "verbose") if instruction == "both" else (instruction or "abstract",)
    templates = Suite(suite)
    tasks = [templates.load(task_id) for task_id in templates.select(globs)]
    published = {task.id: task.style for task in tasks if isinstance(task, PublishedTask)}
    if published and tuple(seeds) != (0,):
        raise UsageError("Spider2-V's tasks have no seeds; to repeat them, give --attempts")
    if published and instruction:
        tasks = [task for task in tasks if published[task.id] in styles]
    tasks = available_among(tasks)
    return {
        "tasks": {task.id: task.version for task in tasks},
        "suite": str(templates.folder) if suite else None,
        "seeds": tuple(seeds),
        "instructions": styles,
        "own_styles": {task.id: published[task.id] for task in tasks if published},
    }


def available_among(tasks: Sequence[Task]) -> list[Task]:
    """Those that can run here, of which there must be one."""
    if not tasks:
        raise UsageError("none of these tasks has an instruction in that style")
    if not (available := [task for task in tasks if not task.obstacle()]):
        raise UsageError(f"none of these tasks can run here; for {tasks[0].id}, {tasks[0].obstacle()}")
    return available
