"""Judges an audit, error by error, from what probe.py has found of the changed cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spiderdesk.checks import Comparison, by_item, judged
from spiderdesk.checks.documents import read_json


@judged
def compare_audit(path: Path, expected: Mapping[str, Sequence[str]]) -> Comparison:
    """`expected` has the cells of each error. Each row in which a sound cell was spoiled cancels one repair."""
    changed: dict[str, str | None] = read_json(path)
    faults = {}
    for error, cells in expected.items():
        left = [f"{cell}: {fault}" for cell in cells if (fault := changed.pop(cell, "it is unchanged"))]
        faults[error] = left[0] if left else None
    spoiled = {
        f"Row {cell.partition('!')[2][1:]} of {cell.partition('!')[0]} was sound": f"{cell}: {fault}"
        for cell, fault in changed.items()
        if fault
    }
    repaired = sum(fault is None for fault in faults.values())
    found = by_item({**faults, **spoiled}, "places")
    return replace(found, share=0 if found else max(0, repaired - len(spoiled)) / len(faults))
