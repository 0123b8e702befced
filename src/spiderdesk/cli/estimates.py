"""Shows how large a run or a study will be, and what that rests on."""

import math
from collections.abc import Mapping

from spiderdesk.cli.terminal import print_table
from spiderdesk.report.layout import duration
from spiderdesk.runs.estimate import Estimate, Range, total
from spiderdesk.wording import counted


def print_estimate(size: Estimate) -> None:
    print(_in_words(size))
    _print_grounds(assumed=bool(size.episodes and not size.sample), sample=size.sample)
    if size.sample and size.cost:
        print(f"If the rest goes as they did, it costs ${math.sqrt(math.prod(size.cost)):,.2f}.")


def print_estimates(arms: Mapping[str, Estimate]) -> None:
    figures = ["episodes", "turns", "tokens", "cost", "time"]
    rows = [
        [label, f"{each.episodes:,}", *(cell or "not known" for cell in _cells(each)), _ground(each)]
        for label, each in arms.items()
    ]
    print_table(["arm", *figures, "rests on"], rows, figures)
    print(_in_words(whole := total(list(arms.values()))))
    _print_grounds(assumed=any(each.episodes and not each.sample for each in arms.values()), sample=whole.sample)


def _in_words(size: Estimate) -> str:
    head = f"{counted(size.episodes, 'episode')} to run ({size.finished:,} finished)"
    if not size.episodes:
        return f"{head}."
    turns, tokens, cost, time = _cells(size)
    spending = f"{tokens} tokens, and {cost or 'a price that is not known'}" if tokens else "and no count of tokens"
    turns += " turn" if turns == "1" else " turns"
    return f"{head}: roughly {turns}, {spending}. That takes {time}, with {size.jobs} at a time."


def _cells(size: Estimate) -> tuple[str, str | None, str | None, str]:
    low, high = size.turns
    return (
        _between(f"{math.floor(low):,}", f"{math.ceil(high):,}"),
        _tokens(size.tokens) if size.tokens else None,
        _between(*(f"${each:,.2f}" for each in size.cost)) if size.cost else None,
        _between(*map(duration, size.seconds)),
    )


def _tokens(counts: Range) -> str:
    if counts[0] >= 1e6:
        return _between(*(f"{each / 1e6:,.1f}" for each in counts)) + " million"
    return _between(*(f"{float(f'{each:.3g}'):,.0f}" for each in counts))


def _between(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _ground(size: Estimate) -> str:
    return f"{size.sample:,} finished" if size.sample else "assumptions" * bool(size.episodes)


def _print_grounds(assumed: bool, sample: int) -> None:
    if sample:
        print(
            f"It rests on the turns, tokens, cost and time of {counted(sample, 'finished episode')}. "
            "A task that has none is scaled by its turn limit."
        )
    if assumed:
        print(
            "With no finished episode, it rests on assumptions and list prices. At the low end a model takes a turn "
            "for each step of the solution, with short prompts and quick replies. At the high end it takes every turn "
            "of the limit, with full prompts and slow replies. Run a few tasks first, and it will rest on those."
        )
