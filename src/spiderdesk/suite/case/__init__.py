"""Cases: large pieces of work in the company, each at three levels. See docs/cases.md."""

from spiderdesk.suite.case._case import Case, program

__all__ = ["Case", "program"]
