"""BigQuery's driver: the filling and checking of tables."""

from spiderdesk.suite.bigquery._project import create, holds

__all__ = ["create", "holds"]
