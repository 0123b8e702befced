"""Superset's SQL Lab as the console of a warehouse."""

import json

from spiderdesk.desktop import Desktop
from spiderdesk.suite.superset import _objects as objects
from spiderdesk.suite.superset import _steps as ui
from spiderdesk.tasks import Step, click, see


def connect(desktop: Desktop, name: str, address: str, **arguments: object) -> int:
    """A connection that may change data. `arguments` go to the driver."""
    extra = json.dumps({"engine_params": {"connect_args": arguments}} if arguments else {})
    rights = {"expose_in_sqllab": True, "allow_dml": True}
    return objects.add(desktop, "database", database_name=name, sqlalchemy_uri=address, extra=extra, **rights)


def show(desktop: Desktop, connection: int, schema: str) -> None:
    """The address opens a tab only if it has some SQL."""
    objects.show(desktop, f"/sqllab/?dbid={connection}&schema={schema}&name=Query&sql=SELECT%20...")


def query(purpose: str, sql: str, shows: str) -> list[Step]:
    """`shows` is a pattern for something in the result that was not on the screen before."""
    return [ui.type_sql(purpose, sql), Step("Click Run.", click("push-button", "*Run"), see(name=shows))]
