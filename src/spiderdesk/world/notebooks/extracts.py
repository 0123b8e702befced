"""The files that the notebooks read, and what they ought to make of them."""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from spiderdesk.company import csv_file
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.notebooks.studies import ANALYSIS, DAYS, LAST_DAY, Lookup, Study

Rows = Sequence[Mapping[str, Any]]


def rows_of(study: Study, last: datetime.date = LAST_DAY) -> list[dict[str, Any]]:
    first = last - datetime.timedelta(DAYS - 1)
    return LEDGER.rows(f"FROM ({study.query}) WHERE day BETWEEN '{first}' AND '{last}' ORDER BY ALL")


def extract(rows: Rows) -> bytes:
    """With dates as the back offices write them."""
    return csv_file([{**row, "day": f"{row['day'].month}/{row['day'].day}/{row['day'].year}"} for row in rows])


def entries(lookup: Lookup) -> list[dict[str, Any]]:
    return LEDGER.rows(f"{lookup.query} ORDER BY 1")


def path_of(lookup: Lookup) -> str:
    return f"{ANALYSIS}/lists/{lookup.file}.csv"


def groups_of(study: Study, rows: Rows) -> list[str]:
    if not (lookup := study.lookup):
        return [row[study.group] for row in rows]
    groups = {entry[lookup.key]: entry[study.group] for entry in entries(lookup)}
    return [groups[row[lookup.key]] for row in rows]


def weekly(study: Study, rows: Rows) -> dict[str, list[float]]:
    """Each group's total over every run of seven days, the latest last."""
    days, sums = sorted({row["day"] for row in rows}), defaultdict[tuple[str, object], Decimal](Decimal)
    groups = groups_of(study, rows)
    for group, row in zip(groups, rows, strict=True):
        if not (study.voids and row["status"] == study.voids.status):
            sums[group, row["day"]] += row[study.amount]
    runs = [days[start : start + 7] for start in range(len(days) - 6)]
    return {group: [float(sum(sums[group, day] for day in run)) for run in runs] for group in sorted(set(groups))}
