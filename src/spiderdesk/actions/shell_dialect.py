"""Replies whose actions are bash commands, one in each fenced block."""

import re
import shlex

from spiderdesk.actions import fences, prose
from spiderdesk.actions.types import Action, Invalid, Shell

_NO_ACTION = "the reply holds no action; put a command in a ```bash block, or answer WAIT, DONE or FAIL"
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?["']?([A-Za-z_]\w*)""")


def parse(reply: str) -> list[Action]:
    actions: list[Action] = []
    for part in fences.split(reply, is_whole):
        if part.language is None:
            actions += prose.actions_in(part.text)
        elif word_or_fault := fences.word_or_fault(part):
            actions.append(word_or_fault)
        elif part.language in ("", *TESTS):
            actions += [Shell(part.text)] * bool(part.text)
        else:
            actions.append(Invalid(part.text, f"a block of {part.language[:20]} is not an action; only bash is run"))
    return actions or [Invalid(reply, _NO_ACTION)]


def is_whole(command: str) -> bool:
    """False if a fence that came next would stand in a here-document, or in quotes on its line."""
    lines = iter(command.split("\n"))
    line = ""
    for line in lines:
        if not all(any(later.strip() == end for later in lines) for end in _HEREDOC.findall(line)):
            return False
    try:
        shlex.split(line[-2000:], comments=True)
    except ValueError:
        return False
    return True


TESTS = dict.fromkeys(("bash", "sh", "shell"), is_whole)
"""For `fences.split`, by the names that a block of bash goes by."""
