"""Scores the pages that the unseen queries touch, from what probe.py has found."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, Unreadable, graded, judged, quality_of
from spiderdesk.checks.documents import read_json

MB = 1 << 20


@judged
def compare_pages(path: Path, expected: Mapping[str, Any]) -> Comparison:
    """`expected` has the budget, the bar, and each query's text and the digest of its rows."""
    found, budget, queries = read_json(path), expected["budget_mb"], expected["queries"]
    if found["fault"]:
        raise Unreadable(found["fault"])
    if found["bytes"] > budget * MB:
        raise Unreadable(f"expected at most {budget:g} MB ({int(budget * MB):,} bytes), found {found['bytes']:,} bytes")
    for query, result, right in zip(queries, found["results"], expected["results"], strict=True):
        if result != right:
            raise Unreadable(f"expected each query to give the rows that it gave, but this does not: {query}")
    reads = [found["first_pages"][name] for query in queries for name in re.findall(r"\bportal\.\w+", query)]
    pages, naive, by_shape = sum(found["pages"]), sum(reads), Counter[str]()
    for query, count in zip(queries, found["pages"], strict=True):
        by_shape[re.sub("'.*?'", "?", query)] += count
    measure = f"{pages:,} pages for {len(queries)} queries, against {naive:,} for full scans and at least {len(reads)}"
    dearest = (f"{count:,} pages: {shape}" for shape, count in by_shape.most_common(10))
    return graded(quality_of(pages, naive, len(reads)), expected["bar"], measure, dearest)
