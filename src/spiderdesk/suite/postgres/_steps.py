"""The steps of a solution in pgAdmin."""

import glob
from collections.abc import Callable

from spiderdesk.tasks import Step, Work, click, press, see, see_gone, write

APPS = ("postgres", "pgadmin")

Text = str | Callable[[], str]


def open_query_tool() -> Step:
    return Step("Open the Query Tool.", click("push-button", "Query Tool"), see("push-button", "Execute script"))


def execute(sql: Text) -> Work:
    """Replace the Query Tool's text, and run it."""
    return [click("entry", "Query"), press("ctrl+a"), write(sql), press("f5")]


def done(tag: str) -> Work:
    """Wait until the server reports a command such as `GRANT`. It must differ from the command before."""
    return see("entry", "Messages", text=f"*{tag}*Query returned successfully*")


def query(purpose: str, sql: str, column: str) -> Step:
    """Run a query, one of whose columns the result before did not have."""
    return Step(f"{purpose}.", execute(sql), see("column-header", f"{column} *"))


def statement(purpose: str, sql: str, tag: str) -> Step:
    return Step(f"{purpose}.", execute(sql), done(tag))


def menu(node: str, *items: str) -> list[Step]:
    """Follow a path in the context menu of a node of the tree."""
    return [
        Step(f"Right-click {node} in the tree.", click("static", node, button="right")),
        *(Step(f"Choose {item}.", click("menu-item", f"{item}[ .]*")) for item in items),
    ]


def tab(name: str) -> Step:
    return Step(f"Go to the {name} tab.", click("page-tab", name), see("page-tab", name, state="selected"))


def fill(field: str, text: str) -> Step:
    return Step(f"Enter `{text}` as {field}.", click("entry", field), write(text))


def switch(name: str) -> Step:
    return Step(f"Turn on “{name}”.", click("toggle-button", glob.escape(name)))


def pick(value: Text) -> Work:
    """Choose from the drop-down list that was just clicked."""
    return [write(value), see("list-item"), press("enter")]


def button(name: str) -> Work:
    """A dialog's buttons start with their icon, which is a space of no width."""
    return click("push-button", f"\u200b {name}")


def save() -> Step:
    return Step("Click Save.", button("Save"), see_gone("page-tab", "General"))


def start_process(name: str) -> Step:
    return Step(f"Click {name}, and wait for the process to end.", button(name), see("static", "Process completed"))
