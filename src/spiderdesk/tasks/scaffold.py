"""Writes a new template that is already right, so that its author can change one thing at a time."""

import re
from pathlib import Path
from string import Template

from spiderdesk import registry
from spiderdesk.errors import UsageError
from spiderdesk.tasks.loading import BUILT_IN
from spiderdesk.tasks.suite import tasks_in

_PATTERN = Path(__file__).with_name("scaffold.py.txt")
_WORDS = r"[a-z][a-z0-9_-]{0,59}"


def new_id(name: str, folder: Path) -> str:
    """For a task that the suite in this folder does not have yet."""
    if not re.fullmatch(f"{_WORDS}/{_WORDS}", name):
        rule = "each starts with a letter and has up to 60 lower-case letters, digits and hyphens"
        raise UsageError(f"a template's name is APP/NAME, such as calc/overdue-invoices, where {rule}; not {name!r}")
    if folder.resolve().is_relative_to(BUILT_IN.parent):
        raise UsageError(f"{folder} is part of spiderdesk, and an upgrade would replace it; give --suite another")
    task_id = name.replace("_", "-")
    if other := tasks_in(folder).get(task_id):
        raise UsageError(f"{other} exists, and was left as it is")
    return task_id


def scaffold(name: str, folder: Path) -> tuple[str, Path]:
    """Returns the template's id and its file. If APP is one of our applications, the desktop has it."""
    task_id = new_id(name, folder)
    area, title = task_id.split("/")
    path = folder / f"{task_id.replace('-', '_')}.py"
    apps = f'("{area}", "terminal")' if area in registry.APPS and area != "terminal" else '("terminal",)'
    source = Template(_PATTERN.read_text("utf-8")).substitute(name=f"{title.title().replace('-', '')}Task", apps=apps)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "x", encoding="utf-8") as file:
        file.write(source)
    return task_id, path
