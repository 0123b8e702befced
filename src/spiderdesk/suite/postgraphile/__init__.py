"""PostGraphile's driver: steps in GraphiQL, and checks on the API."""

from spiderdesk.suite.postgraphile._project import Rows, has_columns, reads_only, serves
from spiderdesk.suite.postgraphile._steps import ask

__all__ = ["Rows", "ask", "has_columns", "reads_only", "serves"]
