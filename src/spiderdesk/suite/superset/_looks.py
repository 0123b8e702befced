"""The settings of a chart that mislead, though its query gives the right figures today."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, Unreadable, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.values import shown, verdict

_FORMATS = ("y_axis_format", "number_format", "valueFormat")
_ANOTHER_UNIT = re.compile(r"[%p]$|^DURATION|^MEMORY")


@judged
def compare_looks(path: str | Path, expected: Mapping[str, Any]) -> Comparison:
    """`money` says whether the figures are, and `span` is None or the least and the greatest of them."""
    try:
        fault = next(_distortions(read_json(path), expected["money"], expected["span"]), None)
    except (TypeError, ValueError, AttributeError) as error:
        raise Unreadable(f"expected settings that Superset can draw, but {error}"[:300]) from None
    return verdict(fault and f"expected the figures as they are, found {fault}", "the figures show as they are")


def _distortions(settings: Mapping[str, Any], money: bool, span: list[float] | None) -> Iterator[str]:
    columns = (settings.get("column_config") or {}).values()
    for form in filter(None, [*map(settings.get, _FORMATS), *(each.get("d3NumberFormat") for each in columns)]):
        if _ANOTHER_UNIT.search(form) or ("$" in form and not money):
            yield f"the number format {shown(form)}"
    if not money and (settings.get("currency_format") or {}).get("symbol"):
        yield "a currency on a count"
    low, high = (None if each in (None, "") else float(each) for each in settings.get("y_axis_bounds") or (None, None))
    if span and ((low is not None and low > span[0]) or (high is not None and high < span[1])):
        yield "an axis that cuts them off"
    for each in settings.get("adhoc_filters") or ():
        if each.get("operator") == "TEMPORAL_RANGE" and each.get("comparator") not in (None, "", "No filter"):
            yield f"the time range {shown(each['comparator'])}"
