"""Judges what is payable, scan by scan."""

from collections.abc import Mapping
from pathlib import Path

from spiderdesk.checks import Comparison, Unreadable, by_item, judged
from spiderdesk.suite.case import number, rows_by_key


@judged
def compare_payable(path: Path, expected: Mapping[str, str]) -> Comparison:
    rows = rows_by_key(path, expected, "scan", every=False)

    def fault(scan: str) -> str | None:
        if scan not in rows:
            return "it has no row"
        try:
            found = number(rows[scan][0], "what is payable")
        except Unreadable as error:
            return str(error)
        return None if abs(found - float(expected[scan])) < 0.005 else f"expected {expected[scan]}, found {found}"

    return by_item({f"scan {scan}": fault(scan) for scan in expected}, "invoices")
