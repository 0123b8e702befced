"""Faults in the company's Request Tracker."""

import random
from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._by_ticket import ByTicket
from spiderdesk.suite.incident._channels import ByMail
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.tasks import Step
from spiderdesk.world.helpdesk import Helpdesk

_HOME_PAGE = f"{tracker.ADDRESS}/index.html"


class HelpdeskFault(Fault):
    category, interface, apps = "it-service", "gui", (Helpdesk,)

    def __init__(self, draw: random.Random, mistaken: bool = False) -> None:
        self.channel = draw.choice((ByMail, ByTicket))
        super().__init__(draw, mistaken)

    def show(self, desktop: Desktop) -> None:
        if self.channel is ByMail:
            desktop.open(_HOME_PAGE)


def home() -> list[Step]:
    """From any window."""
    return steps.visit(_HOME_PAGE, "Go to Request Tracker's home page.", ui.shows("RT at a glance"))


def notes_on(numbers: Iterable[int]) -> list[str]:
    """For `scratch`: one may leave a comment on a ticket that one has dealt with."""
    return [
        f"tracker/tickets/{each}/{part}" for each in numbers for part in ("messages/comments", "details/TimeWorked")
    ]
