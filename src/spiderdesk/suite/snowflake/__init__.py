"""Snowflake's driver: steps at its command line, its base task, and the filling and checking of tables."""

from spiderdesk.suite.snowflake._project import SnowflakeTask, connect, create, has_rows
from spiderdesk.suite.snowflake._steps import snow

__all__ = ["SnowflakeTask", "connect", "create", "has_rows", "snow"]
