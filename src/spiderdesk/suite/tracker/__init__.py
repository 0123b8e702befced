"""Request Tracker's driver: steps in its pages, the help desk's records and the checks on them."""

from spiderdesk.suite.tracker._desk import TEAM, TO_READ, Desk, change, message
from spiderdesk.suite.tracker._project import state
from spiderdesk.suite.tracker._steps import (
    beside,
    button,
    choose,
    criterion,
    fill,
    link,
    listed,
    menu,
    on_page,
    open_ticket,
    pick,
    read_article,
    read_ticket,
    resolve,
    says,
    search,
    shows,
)

__all__ = [
    "TEAM",
    "TO_READ",
    "Desk",
    "beside",
    "button",
    "change",
    "choose",
    "criterion",
    "fill",
    "link",
    "listed",
    "menu",
    "message",
    "on_page",
    "open_ticket",
    "pick",
    "read_article",
    "read_ticket",
    "resolve",
    "says",
    "search",
    "shows",
    "state",
]
