"""Keeps what Dagster's SQLite storage makes anew for each query: its engine, and the list of migrations."""

# mypy: disable-error-code="import-not-found"
import functools
from typing import Any

import sqlalchemy
from alembic.script import ScriptDirectory
from dagster._core.storage import sql

_from_config = ScriptDirectory.from_config


@functools.lru_cache(maxsize=32)
def _engine(address: str, poolclass: type, connect_args: tuple[tuple[str, object], ...]) -> Any:
    return sqlalchemy.create_engine(address, poolclass=poolclass, connect_args=dict(connect_args))


def _create_engine(address: str, **options: Any) -> Any:
    """An engine with no pool holds no connection, only compiled statements, so threads and forks can share it."""
    if options.get("poolclass") is sqlalchemy.NullPool and options.keys() <= {"poolclass", "connect_args"}:
        return _engine(address, sqlalchemy.NullPool, tuple(options.get("connect_args", {}).items()))
    return sqlalchemy.create_engine(address, **options)


def install() -> None:
    """Before the storage classes are imported, since they take `create_engine` by name."""
    migrations = _from_config(sql.get_alembic_config(sql.__file__.replace("sql.py", "runs/sqlite/")))
    migrations.as_revision_number("head")

    def from_config(config: Any) -> Any:
        ours = config.get_main_option("script_location") == sql.ALEMBIC_SCRIPTS_LOCATION
        return migrations if ours else _from_config(config)

    ScriptDirectory.from_config = from_config
    sql.create_engine = _create_engine
