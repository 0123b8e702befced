"""Separates a model's reasoning from its answer, so that no draft is carried out."""

import re
from typing import NamedTuple

from spiderdesk.actions import fences, shell_dialect

_TAG = r"(?:\w+:)?(?:think(?:ing|_never_used_\w+)?|thought|reasoning)"
# After the tags come the markers of Kimi, Magistral, Command, OpenThinker, Gemma and gpt-oss.
_OPENING = (
    rf"<{_TAG}>|◁think▷|\[THINK\]|<\|START_THINKING\|>|<\|begin_of_thought\|>|<\|channel>thought"
    r"|<\|channel\|>analysis<\|message\|>"
)
_CLOSING = (
    rf"</{_TAG}>|◁/think▷|\[/THINK\]|<\|END_THINKING\|>|<\|end_of_thought\|>|<channel\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal"
)
_NAMED_FENCE = re.compile(r"[`~]+\w")
_MARKER = re.compile(f"(?P<opening>{_OPENING})|{_CLOSING}")
# Reasoning is prose, whose quotes need not balance, so only the forms in which actions carry text count as quoted.
_QUOTED = re.compile(
    rf"""
    (?<!`)(?P<quote>['"`])(?:{_OPENING}|{_CLOSING})(?P=quote)
    | [(\[,=:][ ]*[rf]?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")(?=\s*[,)\]}}])
    | "text"\s*:\s*"(?:[^"\\]|\\.)*+"(?=\s*[,}}])
    | \(content=(?:(?!\(content=|^Action:\ \w+\(\w+=).)*?['"]\)(?=[ ]*(?:$|{_CLOSING}))
    | <parameter=\w+>(?:(?!<parameter=).)*?</parameter>
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Separated(NamedTuple):
    reasoning: str
    answer: str


def separate(reply: str) -> Separated:
    """A closing marker needs no opening one, which many chat templates put in the prompt.

    An opening marker that starts a line needs no closing one. A marker inside an action's text or code is only text.
    """
    if not _MARKER.search(reply):
        return Separated("", reply)
    reasoning: list[str] = []
    answer: list[str] = []
    position = 0
    openings: list[re.Match[str]] = []
    for marker in _MARKER.finditer(_masked(reply)):
        if marker["opening"]:
            openings.append(marker)
            continue
        if openings:
            answer.append(reply[position : openings[0].start()])
            position = openings[0].end()
        else:
            reasoning += answer
            answer = []
        reasoning.append(reply[position : marker.start()])
        position, openings = marker.end(), []
    end = len(reply)
    for opening in openings:
        if not reply[max(position, opening.start() - 80) : opening.start()].rpartition("\n")[2].strip():
            reasoning.append(reply[opening.end() :])
            end = opening.start()
            break
    answer.append(reply[position:end])
    return Separated(_joined(reasoning), _joined(answer))


def _masked(reply: str) -> str:
    """The reply, at the same length, with whole code and quoted text blanked out."""
    if not _MARKER.match(reply.lstrip()) and fences.is_code(fences.dedented(reply)):
        return ""
    pieces, position = [], 0
    for part in fences.split(reply, fences.is_code, shell_dialect.FINDERS):
        # Any text is bash, so a draft that was never closed is told by the next block's language after its "end".
        is_command = part.language in shell_dialect.FINDERS and not _NAMED_FENCE.match(reply, part.span[1])
        if part.language is not None and part.closed and (is_command or fences.is_code(part.text)):
            start, end = part.span
            pieces += [reply[position:start], "_" * (end - start)]
            position = end
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), "".join(pieces) + reply[position:])


def _joined(pieces: list[str]) -> str:
    return "\n".join(piece.strip("\n") for piece in pieces if piece.strip())
