"""Makes SQL Lab keep a query's own LIMIT.

Superset notes it without committing. Under Flask-SQLAlchemy 3 the query then runs in another session, which misses it.
"""

# mypy: disable-error-code="import-not-found"
from typing import Any


def install() -> None:
    # These can be imported only once there is an application.
    from superset.extensions import db
    from superset.sqllab.sql_json_executer import SynchronousSqlJsonExecutor

    execute = SynchronousSqlJsonExecutor.execute

    def commit_and_execute(*arguments: Any, **options: Any) -> Any:
        db.session.commit()
        return execute(*arguments, **options)

    SynchronousSqlJsonExecutor.execute = commit_and_execute
