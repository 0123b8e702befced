"""Runs serve.py with a scheduler for which it is always the given time, so that only missed nights ever come due."""

# mypy: disable-error-code="import-not-found"
import datetime
import gc
import runpy
import sys
from pathlib import Path


class _Functions:
    """SQLAlchemy's, for a module that asks the database for the time only to find the Dags that are due."""

    def __init__(self, functions: object, now: datetime.datetime) -> None:
        self._functions, self.now = functions, lambda: now

    def __getattr__(self, name: str) -> object:
        return getattr(self._functions, name)


def main() -> None:
    gc.disable()
    import lazy_apis

    lazy_apis.install()
    from airflow.models import dag

    dag.func = _Functions(dag.func, datetime.datetime.fromisoformat(sys.argv.pop()))
    runpy.run_path(str(Path(__file__).with_name("serve.py")), run_name="__main__")


main()
