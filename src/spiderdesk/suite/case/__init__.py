"""Cases: large pieces of work in the company, each at three levels. See docs/cases.md."""

from spiderdesk.suite.case._case import Case, TableCase
from spiderdesk.suite.case._program import program
from spiderdesk.suite.case._tables import as_csv, delivered, filled, number, plain, rows_by_key

__all__ = ["Case", "TableCase", "as_csv", "delivered", "filled", "number", "plain", "program", "rows_by_key"]
