"""The elements as a table for a prompt."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence

from spiderdesk.errors import UsageError
from spiderdesk.observation.elements import Box, Element

_COLUMNS = ("mark", "role", "name", "x", "y", "width", "height", "state", "text")
_PARTIAL = "# The list is partial: an application did not answer in time."
_LEFT_OUT = "# {} more elements are left out."
_LEAST_TOKENS = 64
_CHOICE_ROLES = frozenset("menu-item check-menu-item radio-menu-item list-item".split())
# A terminal's screenful must fit, and no one row may crowd out the rest.
_SHARE_FOR_ONE_ROW = 0.6
_TOKEN = re.compile(r" ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,3}|\d{1,3}| {1,8}|[^\0-\x7f]|.", re.DOTALL)


def count_tokens(text: str) -> int:
    """An estimate that needs no model's vocabulary. It splits much as GPT-style tokenizers do."""
    return len(_TOKEN.findall(text)) + (len(text.encode(errors="replace")) - len(text)) // 2


def element_table(elements: Sequence[Element], partial: bool, max_tokens: int | None, marks: bool) -> str:
    if max_tokens is not None and max_tokens < _LEAST_TOKENS:
        raise UsageError(f"the table needs a budget of at least {_LEAST_TOKENS} tokens, not {max_tokens}")
    first_column = 0 if marks else 1
    lines = ["\t".join(_COLUMNS[first_column:]), *([_PARTIAL] if partial else [])]
    room = (max_tokens or 0) - count_tokens("\n".join([*lines, _LEFT_OUT.format(len(elements))]))
    rows: dict[int, str] = {}
    for mark, element in _most_needed_first(elements):
        text = element.text if max_tokens is None else _shortened(element.text, int(max_tokens * _SHARE_FOR_ONE_ROW))
        cells = (
            mark,
            _escaped(element.role),
            _escaped(element.name),
            *element.box,
            ",".join(element.states),
            _escaped(text),
        )
        row = "\t".join(map(str, cells[first_column:])).rstrip("\t")
        room -= count_tokens(row) + 1
        if max_tokens is not None and room < 0:
            break
        rows[mark] = row
    lines += (rows[mark] for mark in sorted(rows))
    if left_out := len(elements) - len(rows):
        lines.append(_LEFT_OUT.format(left_out))
    return "\n".join(lines)


def _most_needed_first(elements: Sequence[Element]) -> Iterator[tuple[int, Element]]:
    """Each element with its mark. A web page lists its dialogs and menus last, after all that they cover."""
    for _, window in itertools.groupby(enumerate(elements, 1), key=lambda marked: marked[1].window):
        dialogs: list[Box] = []
        beneath = []
        for mark, element in window:
            if element.role == "dialog":
                dialogs.append(element.box)
            if element.role in _CHOICE_ROLES or any(dialog.contains(*element.box.center) for dialog in dialogs):
                yield mark, element
            else:
                beneath.append((mark, element))
        yield from beneath


def _escaped(text: str) -> str:
    """One line with no tabs, so that nothing on the screen can pass for a row of the table."""
    escaped = json.dumps(text, ensure_ascii=False)[1:-1].replace('\\"', '"')
    return re.sub("[\x85\u2028\u2029]", r"\\n", escaped)


def _shortened(text: str, max_tokens: int) -> str:
    """Keep both ends: a terminal's newest lines are its last."""
    kept, keep = text, len(text)
    while len(kept) * 4 > max_tokens and count_tokens(_escaped(kept)) > max_tokens:
        keep = keep * 4 // 5
        kept = f"{text[: keep // 4]} … {text[len(text) - keep * 3 // 4 :]}"
    return kept
