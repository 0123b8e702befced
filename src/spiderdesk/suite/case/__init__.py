"""Cases: large pieces of work in the company, each at three levels. See docs/cases.md."""

from spiderdesk.suite.case._case import Case, program
from spiderdesk.suite.case._tables import as_csv, delivered, filled, number, plain, rows_by_key

__all__ = ["Case", "as_csv", "delivered", "filled", "number", "plain", "program", "rows_by_key"]
