"""Judges a grouping of records by the pairs that it puts together."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, graded, judged, quality_of
from spiderdesk.suite.case import rows_by_key
from spiderdesk.suite.case.people.records import Record

MOST_WITH_AN_ADDRESS = 5
"""For the naive method."""


def key_of(record: Record) -> str:
    return f"{record.source} {record.id}"


def by_address(records: Sequence[Record]) -> dict[str, str]:
    counts = Counter(each.email.lower() for each in records if each.email)
    shared = {address for address, count in counts.items() if count <= MOST_WITH_AN_ADDRESS}
    return {key_of(each): each.email.lower() if each.email.lower() in shared else key_of(each) for each in records}


def precision_recall_f1(found: Mapping[str, Hashable], truth: Mapping[str, int]) -> tuple[float, float, float]:
    def pairs(groups: Iterable[Hashable]) -> int:
        return sum(math.comb(count, 2) for count in Counter(groups).values())

    right, claimed, real = (
        pairs((found[key], truth[key]) for key in truth),
        pairs(found.values()),
        pairs(truth.values()),
    )
    return right / (claimed or 1), right / real, 2 * right / (claimed + real)


@judged
def compare_people(path: Path, expected: Mapping[str, Any]) -> Comparison:
    truth = expected["people"]
    found = {key: person for key, (person,) in rows_by_key(path, truth, "record", width=2).items()}
    if lacking := [key for key, person in found.items() if not person]:
        return Comparison(False, f"expected a person for each record, but {lacking[0]} has none")
    precision, recall, f1 = precision_recall_f1(found, truth)
    said = (
        f"an F1 of {f1:.3f} (precision {precision:.3f}, recall {recall:.3f}), against the naive {expected['naive']:.3f}"
    )
    return graded(quality_of(1 - f1, 1 - expected["naive"]), expected["bar"], said, _mistakes(found, truth))


def _mistakes(found: Mapping[str, Hashable], truth: Mapping[str, Hashable]) -> Iterator[str]:
    """Those with the most records first."""
    mistakes = []
    for groups, within, words in (
        (found, truth, "Taken for one person"),
        (truth, found, "One person, taken for several"),
    ):
        parts: dict[Hashable, dict[Hashable, list[str]]] = defaultdict(lambda: defaultdict(list))
        for key, group in groups.items():
            parts[group][within[key]].append(key)
        mistakes += [(words, list(each.values())) for each in parts.values() if len(each) > 1]
    for words, mixed in sorted(mistakes, key=lambda each: -sum(map(len, each[1]))):
        yield f"{words}: {' | '.join(', '.join(part[:9]) for part in mixed[:9])}"
