"""What a run records about the software and the templates that it ran."""

import datetime
import platform
from collections.abc import Iterable
from importlib import metadata
from typing import Any

from spiderdesk.episodes.plan import Plan, apps_with_sign_in
from spiderdesk.errors import UsageError
from spiderdesk.runs.departures import set_record
from spiderdesk.runs.published_results import coverage_of
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.sandbox import runtime
from spiderdesk.sandbox.progress import Progress
from spiderdesk.tasks.sets import set_named
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import Task, recipes_of


def describe_run(settings: Settings, progress: Progress | None = None, here: bool = True) -> dict[str, Any]:
    """Gets the layers that the run needs, also if it does not run `here`, since its nodes take these."""
    suite = Suite(settings.suite)
    tasks = [suite.load(task_id) for task_id in settings.tasks]
    refuse_unplayable(settings, tasks)
    recipes = recipes_of(tasks, settings.track)
    if here and any(task.network for task in tasks):
        runtime.current().require_network()
    stack = runtime.current().ensure(recipes, progress)
    return {
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "track": settings.track_in_effect,
        "python_actions": settings.allows_python,
        "set": settings.set_name and set_record(settings, set_named(settings.set_name, suite.folder)),
        "templates": {task.id: task.summary() | {"sign_in": bool(apps_with_sign_in(task))} for task in tasks},
        **({"published": coverage_of(suite, settings.network)} if settings.own_styles else {}),
        "versions": {
            **{name: metadata.version(name) for name in ("spiderdesk", "pydantic-ai-slim")},
            "python": platform.python_version(),
            "kernel": platform.release(),
            "runtime": runtime.current().name,
            "layers": [layer.key for layer in stack],
            "digests": [f"{layer.key}@{layer.digest}" for layer in stack],
            "debian": runtime.debian_packages(recipes) if stack else None,
        },
    }


def refuse_unplayable(settings: Settings, tasks: Iterable[Task]) -> None:
    """What no episode of a task could start with is refused before any has run."""
    for task in tasks:
        if settings.handover and (obstacle := task.solution_obstacle(settings.track)):
            raise UsageError(f"{task.id} cannot be handed over: {obstacle}")
        for style in [task.only_style] if task.only_style else settings.instructions:
            Plan(task, settings.spec_for(EpisodeKey(task.id, 0, style, 1)))
