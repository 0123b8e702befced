"""Superset's driver: steps in its pages, and its state as evidence.

`explore` and `sql_lab` have the steps in the chart editor and in SQL Lab. `charts` describes charts, and `objects`
makes them and everything else through the REST API.
"""

from spiderdesk.apps.reversible import literal
from spiderdesk.apps.superset import charts
from spiderdesk.suite.superset import _explore as explore
from spiderdesk.suite.superset import _objects as objects
from spiderdesk.suite.superset import _sql_lab as sql_lab
from spiderdesk.suite.superset._project import drawn, recorded, returns, undistorted
from spiderdesk.suite.superset._steps import (
    Option,
    add_choice,
    button,
    choose,
    edit_row,
    field,
    fill,
    menu,
    save_dataset,
    select,
    settings,
    submit,
    tab,
    tick,
    type_expression,
    type_over,
    type_sql,
    unfold_row,
)

__all__ = [
    "Option",
    "add_choice",
    "button",
    "charts",
    "choose",
    "drawn",
    "edit_row",
    "explore",
    "field",
    "fill",
    "literal",
    "menu",
    "objects",
    "recorded",
    "returns",
    "save_dataset",
    "select",
    "settings",
    "sql_lab",
    "submit",
    "tab",
    "tick",
    "type_expression",
    "type_over",
    "type_sql",
    "undistorted",
    "unfold_row",
]
