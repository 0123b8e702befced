"""From what a command names to the settings that say which tasks a run has."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from spiderdesk import registry
from spiderdesk.desktop.track import require_track
from spiderdesk.errors import UsageError
from spiderdesk.runs.private_seeds import Secret
from spiderdesk.tasks.sets import TaskSet, set_named
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import STYLES, Style, Task


def select_tasks(
    suite: str | os.PathLike[str] | None,
    globs: Sequence[str],
    seeds: Sequence[int] | None = None,
    instruction: str | None = None,
    set_name: str | None = None,
    network: bool = False,
    track: str | None = None,
    screen: str | None = None,
    secret_file: Path | None = None,
) -> dict[str, Any]:
    """`instruction` is a style or `both`. A published task has one style, so there it chooses among the tasks.

    A set gives the seeds, styles, track and screen that are not given, and the globs choose among its templates.
    With `secret_file`, each task's seed is drawn from the secret in it.
    """
    if instruction not in (None, *STYLES, "both"):
        raise registry.unknown("instruction style", str(instruction), (*STYLES, "both"))
    templates = Suite(suite)
    named = set_named(set_name, templates.folder) if set_name else None
    require_track(track)
    track = track or (named.track if named else None)
    if seeds and secret_file:
        raise UsageError("--seeds and --private-seeds both choose the seeds; give one")
    styles: tuple[Style, ...] = named.instructions if named else ("abstract",)
    if instruction:
        styles = ("abstract", "verbose") if instruction == "both" else (cast(Style, instruction),)
    tasks = [templates.load(task_id) for task_id in templates.select(globs, set_name)]
    published = {task.id: task.only_style for task in tasks if task.only_style}
    if published and (secret_file or any(seeds or ())):
        raise UsageError("Spider2-V's tasks have no seeds; to repeat them, give --attempts")
    if published and instruction:
        tasks = [task for task in tasks if published[task.id] in styles]
    tasks = available_among(tasks, network, track)
    for task in tasks:
        task.steps()  # Refuses a malformed solution, before any layer is built.
    return {
        "tasks": {task.id: task.version for task in tasks},
        "suite": str(templates.folder) if suite else None,
        **_seeds([task.id for task in tasks], styles, tuple(seeds or ()), named, secret_file),
        "instructions": styles,
        "own_styles": {task.id: published[task.id] for task in tasks if published},
        "set_name": set_name,
        "turn_limits": {task.id: named.templates[task.id].turns for task in tasks if named},
        "network": network,
        "track": track,
        "screen": screen or (named.screen if named and track != "shell" else None),
    }


def _seeds(
    ids: Sequence[str], styles: Sequence[Style], given: tuple[int, ...], named: TaskSet | None, secret_file: Path | None
) -> dict[str, Any]:
    if secret_file:
        secret = Secret.kept_in(secret_file)
        own = {task_id: {style: secret.seed_for(task_id, style) for style in styles} for task_id in ids}
        return {"seeds": (), "own_seeds": own, "private_seeds": secret.digest}
    if named and not (given or named.seeds):
        return {"seeds": (), "own_seeds": {task_id: named.own_seeds(task_id, styles) for task_id in ids}}
    return {"seeds": given or (named.seeds if named else (0,))}


def available_among(tasks: Sequence[Task], network: bool = False, track: str | None = None) -> list[Task]:
    """Those that can run here, of which there must be one. It says what it leaves out."""
    if not tasks:
        raise UsageError("none of these tasks has an instruction in that style")
    obstacles = {task.id: why for task in tasks if (why := task.obstacle(network, track))}
    example = next((f"for {task_id}, {why}" for task_id, why in obstacles.items()), "")
    if len(obstacles) == len(tasks):
        raise UsageError(f"none of these tasks can run here; {example}")
    if obstacles:
        print(f"spiderdesk: leaving out {len(obstacles)} of {len(tasks)} that cannot run; {example}", file=sys.stderr)
    return [task for task in tasks if task.id not in obstacles]
