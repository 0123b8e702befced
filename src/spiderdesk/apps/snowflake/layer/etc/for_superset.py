"""Run by Superset as it starts. The emulator has no session ids, by which SQL Lab would cancel a query."""

# mypy: disable-error-code="import-not-found"
from superset.db_engine_specs.snowflake import SnowflakeEngineSpec

SnowflakeEngineSpec.get_cancel_query_id = classmethod(lambda *_: None)
