"""PostgreSQL's driver: steps in pgAdmin, and the filling and checking of tables."""

from spiderdesk.suite.postgres._database import create, create_all, includes, psql, save_rows, stored_rows
from spiderdesk.suite.postgres._steps import (
    APPS,
    Text,
    button,
    done,
    execute,
    fill,
    menu,
    open_query_tool,
    pick,
    query,
    save,
    start_process,
    statement,
    switch,
    tab,
)

__all__ = [
    "APPS",
    "Text",
    "button",
    "create",
    "create_all",
    "done",
    "execute",
    "fill",
    "includes",
    "menu",
    "open_query_tool",
    "pick",
    "psql",
    "query",
    "save",
    "save_rows",
    "start_process",
    "statement",
    "stored_rows",
    "switch",
    "tab",
]
