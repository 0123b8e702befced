"""Makes Airflow's savepoints part of a transaction, as they are on a database server.

Python's driver for SQLite begins none before a savepoint. Each one would commit by itself, and the scheduler would
pick up a backfill's runs half made. It would also fail at once, without waiting, if another process wrote meanwhile.
"""

# mypy: disable-error-code="import-not-found"
from typing import Any

from sqlalchemy import Engine, event


def begin_before_savepoints() -> None:
    def begin(connection: Any, _name: str | None) -> None:
        driver = connection.connection.dbapi_connection
        if not getattr(driver, "in_transaction", True):
            driver.execute("BEGIN IMMEDIATE")

    event.listen(Engine, "savepoint", begin)
