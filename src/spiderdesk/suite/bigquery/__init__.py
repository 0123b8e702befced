"""BigQuery's driver: the filling and checking of tables."""

from spiderdesk.suite.bigquery._project import create, has_rows

__all__ = ["create", "has_rows"]
