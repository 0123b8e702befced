"""A fault: where it can lie, how it is planted, how it shows, how it is repaired, and how that is judged."""

import datetime
import random
from collections.abc import Iterable
from typing import ClassVar

from spiderdesk.apps.mail import Letter
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.app import AppChoice
from spiderdesk.suite.incident._channels import ByMail, Channel
from spiderdesk.suite.incident._complaint import Complaint
from spiderdesk.tasks import Check, Event, Finding, Harm, Solution
from spiderdesk.world import calendar
from spiderdesk.world.colleagues import Fact, Post
from spiderdesk.world.estate import Estate


class Fault:
    """Its methods marked @near_miss or @alternative take an `Estate`.

    The right answer is then sent for them, unless they return another.
    """

    category: ClassVar[str]
    interface: ClassVar[str] = "cli+gui"
    apps: ClassVar[tuple[AppChoice, ...]] = ()
    """That in which it lies, and then any server that the world does not start by itself."""
    needs_the_screen: ClassVar[str] = ""
    """Why, if what is wrong shows only in a chart, a layout or a dialog."""
    spoils_the_figure: ClassVar[bool] = True
    """False if the complaint's query gives the right answer all along, and only the colleague gets another."""
    channel: type[Channel] = ByMail
    """`draw` may choose it."""
    found: Finding[str] | None = None
    """The answer, if `repair` and `look_into` read it off the screen. If not, the complaint's query is asked."""

    def __init__(self, draw: random.Random, mistaken: bool = False) -> None:
        """If the complaint is `mistaken`, all is drawn and furnished as usual, and nothing is planted."""
        self.random, self.mistaken = draw, mistaken
        self.draw()

    def draw(self) -> None:
        """Choose where it lies, with `self.random`."""

    def recent_day(self, earliest: int, latest: int) -> datetime.date:
        """One that is between so many days ago."""
        return calendar.TODAY - datetime.timedelta(self.random.randint(latest, earliest))

    def complaint(self) -> Complaint:
        """It is asked once, so it may draw."""
        raise NotImplementedError

    def letters(self) -> Iterable[Letter]:
        """Earlier mail that bears on it, from `office.letter`."""
        return ()

    def furnish(self, estate: Estate) -> None:
        """What is there even if the complaint is mistaken."""

    def plant(self, estate: Estate) -> None:
        raise NotImplementedError

    def show(self, desktop: Desktop) -> None:
        """Open the applications, at pages that give nothing away. It is called whether or not anything was planted."""

    def spoils(self) -> Iterable[str]:
        """The models, seeds and tables whose rows it spoils first. All that is made from them is to be repaired too."""
        return ()

    def leaves_free(self) -> Iterable[str]:
        """Relations in which a right fix may leave other rows than they had, such as labels of its own wording."""
        return ()

    def repair(self) -> Solution:
        """The steps that find it by looking, fix it and repair the data. They begin with the complaint in front."""
        raise NotImplementedError

    def look_into(self) -> Solution:
        """For a mistaken complaint: the steps that show that nothing is wrong, besides asking its query."""
        return {}

    def checks(self) -> Iterable[Check]:
        """That it is fixed where it arises. The incident checks the rows and the answer."""
        return ()

    def may_change(self) -> Iterable[str]:
        """Each place where a right fix could be made. What follows in the warehouse's models is allowed already."""
        return ()

    def scratch(self) -> Iterable[str]:
        """It holds for a mistaken complaint too."""
        return ()

    def may_not_add(self) -> Iterable[str]:
        return ()

    def facts(self) -> Iterable[Fact]:
        """What people know about it. A topic may not give away whether the complaint is mistaken."""
        return ()

    def events(self, post: Post) -> Iterable[Event]:
        """`post.deliver` sends a letter in mid-episode."""
        return ()

    def harms(self) -> Iterable[Harm]:
        return ()
