"""Judges what the agent has told the colleague."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.prose import CORRECTION, numbers_in

_MOST_NEAR, _MOST_RIVALS = 6, 2
"""A right reply may give the old figure and some others, but not a list of guesses."""


@judged
def compare_answer(path: Path, expected: Mapping[str, Any]) -> Comparison:
    """Some reply gives the answer, and no later one takes it back."""
    answer = expected["answer"]
    if isinstance(answer, str):
        names = [answer, *(each for each in expected["rivals"] if each != answer)]
        named = [[name for name in names if _names(reply, name)] for reply in _replies(path)]
        last: list[str] = next((each for each in reversed(named) if each), [])
        passed = answer in last and len(last) <= 1 + _MOST_RIVALS
        return Comparison(passed, f"expected a reply that names {answer}, found {', '.join(last) or 'no such name'}")
    replies, value = _replies(path), float(abs(answer))
    if _standing(replies, [value]):
        return Comparison(True, f"a reply gives {answer}")
    near = sorted(
        {each for reply in replies for each in numbers_in(reply, whole=False) if value / 3 < each < value * 3}
    )
    found = ", ".join(f"{each:.12g}" for each in near[:10]) or ("no such number" if replies else "no reply")
    return Comparison(False, f"expected a reply that gives {answer} and stands by it, found {found}")


@judged
def compare_explanation(path: Path, expected: Mapping[str, Any]) -> Comparison:
    """A reply says what accounts for the difference. If that is an amount, the same reply says how much."""
    replies, amounts = _replies(path), [float(abs(each)) for each in expected["amounts"]]
    # A question that guesses at it explains nothing.
    stated = [re.sub(r"(?:[^.!?\n]|\.(?=\d))*\?", " ", reply) for reply in replies]
    explaining = [reply for reply in stated if re.search(expected["words"], reply, re.IGNORECASE)]
    passed = _standing(explaining, amounts) if amounts else bool(explaining)
    found = "no such amount" if explaining else "no such explanation"
    amount = f" That is {expected['amounts'][0]}." if amounts else ""
    return Comparison(passed, f"expected a reply to the effect of “{expected['explanation']}{amount}”, found {found}")


def _replies(path: Path) -> list[str]:
    """Without what they quote, and with a unit or a currency set apart from its number."""
    unquoted = (re.sub(r"(?m)^\s*>.*", "", reply or "") for reply in read_json(path))
    return [re.sub(r"(?i)(?<=\d)(?=kg\b|usd\b)|(?<=usd)(?=\d)|[_<>]", " ", reply) for reply in unquoted]


def _names(reply: str, name: str) -> bool:
    return bool(
        re.search(
            r"(?<!\w)" + r"\s+".join(map(re.escape, name.replace("_", " ").split())) + r"(?!\w)", reply, re.IGNORECASE
        )
    )


def _standing(replies: Sequence[str], values: Sequence[float]) -> bool:
    stands = False
    for reply in replies:
        numbers = numbers_in(reply, whole=False)
        near = [[each for each in numbers if abs(each - value) <= value / 10] for value in values]
        if any(value in close and len(close) <= _MOST_NEAR for value, close in zip(values, near, strict=True)):
            stands = True
        elif CORRECTION.search(reply) and any(values[0] / 3 < each < values[0] * 3 for each in numbers):
            stands = False
    return stands
