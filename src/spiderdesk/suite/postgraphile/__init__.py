"""PostGraphile's driver: steps in GraphiQL, and checks on the API."""

from spiderdesk.suite.postgraphile._project import GRANTS, Rows, offers_only, serves
from spiderdesk.suite.postgraphile._steps import ask

__all__ = ["GRANTS", "Rows", "ask", "offers_only", "serves"]
