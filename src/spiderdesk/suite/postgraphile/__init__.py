"""PostGraphile's driver: steps in GraphiQL, and checks on the API."""

from spiderdesk.suite.postgraphile._project import GRANTS, Rows, has_columns, offers_only, reads_only, serves
from spiderdesk.suite.postgraphile._steps import ask

__all__ = ["GRANTS", "Rows", "ask", "has_columns", "offers_only", "reads_only", "serves"]
