"""In the gui track the panel offers only a template's `apps`, so they must name all that its work needs."""

import re

from spiderdesk.desktop.app import with_what_they_need
from spiderdesk.tasks.suite import Suite

# How a step's sentence names each application that every desktop has.
NAMED = {
    "terminal": r"(Start|Switch to|Open|Go back to) (the|a) [Tt]erminal",
    "editor": r"(Start|Switch to) the (Text Editor|editor)",
    "files": r"(Start|Switch to) (Files|the file manager)",
    "calc": r"(Start|Switch to) (LibreOffice )?Calc",
}


def needs_of(task):
    sentences = [step.sentence for step in task.steps()]
    needs = {app for app, pattern in NAMED.items() if any(re.match(pattern, each) for each in sentences)}
    needs |= {"terminal"} if "cli" in task.interface else set()
    needs |= {"editor"} if getattr(task, "editing", "") else set()
    # VS Code has a terminal of its own.
    return needs - {"terminal"} if "vscode" in task.apps else needs


def test_a_template_names_the_applications_that_its_solution_uses():
    suite = Suite()
    tasks = {task_id: suite.load(task_id) for task_id in suite.select()}
    assert needs_of(tasks["pipeline/wrong-figure"]) == {"terminal", "editor"}
    offered = {task_id: {app.recipe.name for app in with_what_they_need(task.apps)} for task_id, task in tasks.items()}
    assert {task_id: lacks for task_id, task in tasks.items() if (lacks := needs_of(task) - offered[task_id])} == {}
