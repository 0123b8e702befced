"""Replies whose actions are bash commands, one in each fenced block."""

import bisect
import functools
import re
from collections import defaultdict

from spiderdesk.actions import fences, prose
from spiderdesk.actions.types import Action, Invalid, Shell

_NO_ACTION = "the reply holds no action; put a command in a ```bash block, or answer WAIT, DONE or FAIL"
_LONGEST_LINE = 2000
_QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|(?<!\S)#[^\n]*""", re.DOTALL)
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?["']?([A-Za-z_]\w*)""")


def parse(reply: str) -> list[Action]:
    actions: list[Action] = []
    for part in fences.split(reply, fences.is_code, {"": closing_fence, **FINDERS}):
        if part.language is None:
            actions += prose.actions_in(part.text)
        elif word_or_fault := fences.word_or_fault(part):
            actions.append(word_or_fault)
        elif part.language in ("", *FINDERS):
            actions += [Shell(part.text)] * bool(part.text)
        else:
            actions.append(Invalid(part.text, f"a block of {part.language[:20]} is not an action; only bash is run"))
    return actions or [Invalid(reply, _NO_ACTION)]


def closing_fence(reply: str, start: int, fence: re.Pattern[str]) -> re.Match[str] | None:
    """The first that stands in no here-document, nor in quotes in the middle of a line."""
    position = start
    while closing := fence.search(reply, position):
        if opening := _HEREDOC.search(reply, position, closing.start()):
            before = reply[max(start, opening.start() - _LONGEST_LINE) : opening.start()].rpartition("\n")[2]
            ends = [] if before.count("'") % 2 else _line_ends(reply).get(opening[1], [])
            later = bisect.bisect(ends, opening.end())
            position = ends[later] if later < len(ends) else opening.end()
            continue
        command = reply[max(start, closing.start() - _LONGEST_LINE) : closing.start()]
        if _quotes_balance(command.rpartition("\n")[2]) or _quotes_balance(command):
            return closing
        position = closing.end()
    return None


@functools.lru_cache(maxsize=1)
def _line_ends(reply: str) -> dict[str, list[int]]:
    """Where each line that is one word ends, by that word."""
    ends = defaultdict(list)
    for line in re.finditer(r"^[ \t]*+(\w++)[ \t]*+$", reply, re.MULTILINE):
        ends[line[1]].append(line.end())
    return ends


def _quotes_balance(text: str) -> bool:
    return not re.search("[\"']", _QUOTED.sub("", text))


FINDERS = dict.fromkeys(("bash", "sh", "shell"), closing_fence)
"""For `fences.split`, by the names that a block of bash goes by."""
