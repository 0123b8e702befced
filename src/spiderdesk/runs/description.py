"""What a run records about the software and the templates that it ran."""

import datetime
import platform
from importlib import metadata
from typing import Any

from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.runs.published_results import coverage_of
from spiderdesk.runs.settings import Settings
from spiderdesk.sandbox import layers, runtime
from spiderdesk.sandbox.recipe import stacked
from spiderdesk.tasks.course import apps_with_sign_in
from spiderdesk.tasks.suite import Suite


def describe_run(settings: Settings, progress: layers.Progress | None = None, here: bool = True) -> dict[str, Any]:
    """Builds the layers that the run needs, since Debian's versions are known only from them.

    Unless it runs `here`, its nodes build their own, and Debian's versions are not recorded.
    """
    suite = Suite(settings.suite)
    tasks = [suite.load(task_id) for task_id in settings.tasks]
    recipes = recipes_for(sorted({app for task in tasks for app in task.apps}))
    stack = runtime.current().ensure(recipes, progress) if here else [recipe.key for recipe in stacked(recipes)]
    return {
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "python_actions": settings.allows_python,
        "templates": {task.id: task.summary() | {"sign_in": bool(apps_with_sign_in(task))} for task in tasks},
        **({"published": coverage_of(suite)} if settings.own_styles else {}),
        "versions": {
            **{name: metadata.version(name) for name in ("spiderdesk", "pydantic-ai-slim")},
            "python": platform.python_version(),
            "kernel": platform.release(),
            "runtime": runtime.current().name,
            "layers": stack,
            "debian": runtime.debian_packages(stack) if here else None,
        },
    }
