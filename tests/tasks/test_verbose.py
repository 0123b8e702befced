import re

import pytest

from spiderdesk.actions import Shell, Write
from spiderdesk.observation import Observation
from spiderdesk.tasks.suite import Suite

SUITE = Suite()
LONGEST_QUOTE = 30
CODE = re.compile(r"[=(){}|<>;]|\bselect\b.*\bfrom\b|\s--?[a-z]", re.IGNORECASE)


def typed_by(task):
    for move in (move for step in task.steps() for move in step.moves):
        try:
            actions = move(Observation(b"", [])).actions if callable(move) else [move]
        except Exception:  # noqa: BLE001 - it needs the screen, or what was found there
            continue
        yield from (each.text for each in actions if isinstance(each, Write))
        yield from (each.command for each in actions if isinstance(each, Shell))


@pytest.mark.parametrize("task_id", SUITE.select())
def test_a_verbose_instruction_quotes_no_finished_code(task_id):
    task = SUITE.load(task_id)
    request, verbose = (" ".join(task.instruction(style).split()) for style in ("abstract", "verbose"))
    lines = {" ".join(line.split()) for text in typed_by(task) for line in text.splitlines()}
    code = [line for line in lines if len(line) > LONGEST_QUOTE and CODE.search(line)]
    assert [line for line in code if line in verbose and line not in request] == []
