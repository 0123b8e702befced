"""What every model is told, whatever its dialect."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from spiderdesk.actions import ActionResult
from spiderdesk.agents.options import Search
from spiderdesk.protocol import HOME

_PLACE = f"""\
Your home folder is {HOME}. There is no internet and no sudo, and nobody will answer a question, so decide for yourself.

The task is judged by the state that you leave behind. Unsaved work does not count: save each file that you change, \
under the name and in the format that the task asks for. Leave all else as it is. Your turns are limited."""
DESKTOP = (
    "You do data work for a colleague on a Linux desktop, with its keyboard and mouse. The panel starts applications "
    f"and switches between windows. {_PLACE}"
)
NO_DESKTOP = f"You do data work for a colleague on a Linux machine, from a shell. You have no screen. {_PLACE}"

UNSETTLED = "The screen was still changing when this screenshot was taken."

_LONGEST_RESULT = 2000
_LONGEST_FEEDBACK = 8000


@dataclass(frozen=True)
class Briefing:
    """The task, with any passages from the warehouse."""

    text: str
    details: dict[str, Any] = field(default_factory=dict)


def brief(instruction: str, search: Search) -> Briefing:
    task = f"Your task:\n{instruction}"
    if not (passages := search(instruction)):
        return Briefing(task)
    quoted = [f"[{number}] {each.title} ({each.source})\n{each.text}" for number, each in enumerate(passages, 1)]
    heading = "These passages from the manuals may help. They are for reference, and ask nothing of you."
    return Briefing("\n\n".join([heading, *quoted, task]), {"passages": list(map(asdict, passages))})


def feedback(results: Sequence[ActionResult]) -> str:
    """The errors and output of a turn's actions."""
    lines = []
    # A command's output is what it was run for, and the guest has already cut it to size.
    limit = max([_LONGEST_RESULT, *(len(each.output) for each in results if each.exit_status is not None)])
    for number, result in enumerate(results, 1):
        if result.output.strip():
            lines.append(f"Action {number} printed:\n{clipped(result.output.rstrip(), limit)}")
        if result.error is not None:
            lines.append(f"Action {number} failed: {clipped(result.error)}")
    return clipped("\n".join(lines), max(_LONGEST_FEEDBACK, 2 * limit)) or "Your last actions ran with no error."


def clipped(text: str, limit: int = _LONGEST_RESULT) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[{len(text) - limit:,} characters are left out]\n{text[-limit // 2 :]}"
