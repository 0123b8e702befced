"""Faults between a sender's files and the loader's settings for them."""

import datetime
from collections.abc import Iterable, Sequence
from typing import ClassVar

from spiderdesk.suite import editor
from spiderdesk.suite.editor import Text
from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._complaint import Complaint, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.incident._reruns import reloaded
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Finding, Solution, Step
from spiderdesk.world import calendar, figures, people
from spiderdesk.world.estate import Estate
from spiderdesk.world.feeds import Feed
from spiderdesk.world.figures import Figure
from spiderdesk.world.platform import FEEDS_FILE

_FACTS = {"till_lines": "fct_sales_lines", "deliveries": "fct_deliveries", "parcels": "fct_parcels"}


def sender_of(feed: Feed) -> str:
    """The code of its store, supplier or carrier."""
    return feed.name.removeprefix("till-").upper() if feed.table == "till_lines" else feed.name


def contact_of(feed: Feed) -> people.Person:
    return people.CONTACTS.get(feed.name, people.STORE_SYSTEMS)


def figure_of(feed: Feed, first: datetime.date, last: datetime.date) -> Figure:
    measure, column = {
        "till_lines": (figures.STORE_SALES, "store_code"),
        "deliveries": (figures.PURCHASES, "supplier_code"),
        "parcels": (figures.FREIGHT, "carrier"),
    }[feed.table]
    return measure.of(first, last, **{column: sender_of(feed)})


def sighting(what: str) -> tuple[Finding[str], Finding[str]]:
    """For a query that prints a feed and the first day that is wrong."""
    return printed(f"the feed {what}", r"^([a-z-]+)\|20\d\d-"), printed("its first day", r"^[a-z-]+\|(20[\d-]+)")


class FeedFault(Fault):
    """From `since` on, which is more than dbt looks back over, one feed is loaded wrongly."""

    category, apps = "ingestion", ("postgres",)
    senders: ClassVar[Sequence[Feed]]

    def draw(self) -> None:
        self.feed = self.random.choice(self.senders)
        earliest = self.recent_day(30, 16)
        self.days = [day for day in self.feed.days() if day >= earliest]
        self.since = self.days[0]

    def figure(self) -> Figure:
        return figure_of(self.feed, *calendar.week_of(self.since))

    def complaint(self) -> Complaint:
        return about(self.figure(), self.random, self.mistaken)

    def send(self, estate: Estate) -> None:
        """What the sender has done to its files."""

    def misconfigure(self, estate: Estate) -> None:
        """What the team has done to its settings."""

    def plant(self, estate: Estate) -> None:
        self.send(estate)
        self.misconfigure(estate)
        self.load(estate)

    def load(self, estate: Estate) -> None:
        estate.load(self.feed.table, self.feed.name, self.since)

    def spoils(self) -> Iterable[str]:
        return [f"raw_feeds.{self.feed.table}"]

    def may_change(self) -> Iterable[str]:
        return [FEEDS_FILE]

    def scratch(self) -> Iterable[str]:
        """A right fix may change the loader's code too. The rerun reads every feed with it."""
        return [] if self.mistaken else ["~/platform/ingest/*.py"]

    def checks(self) -> Iterable[Check]:
        """The files from before the fault must still load."""
        yield reloaded(self.feed.table, self.feed.name, calendar.KEPT_SINCE, self.send)

    def put_right(self, edit: Step, feed: Finding[str], day: Finding[str], *, whole: bool = False) -> Solution:
        """The steps after the cause is known. `whole` builds every day of the facts again."""

        def facts() -> str:
            return f"{_FACTS[next(each.table for each in self.senders if each.name == feed.value)]}+"

        since: Text = "" if whole else lambda: day.value
        return {
            "Fix the feed": [*steps.open_in_editor(FEEDS_FILE, "Open the loader's settings."), edit, editor.save()],
            "Repair the data": [
                steps.terminal(),
                steps.run("Load that feed again from that day", lambda: f"ingest {feed.value} --since {day.value}"),
                steps.dbt(
                    "Build its facts again, for every day that is wrong",
                    facts,
                    since,
                    "run" + " --full-refresh" * whole,
                ),
            ],
        }

    def add_setting(self, estate: Estate, text: str) -> None:
        estate.set_feed(self.feed.name, "\n", f"\n{text}\n")

    def add_change(self, estate: Estate, text: str, since: datetime.date | None = None) -> None:
        estate.write(FEEDS_FILE, estate.text(FEEDS_FILE) + dated_change(self.feed.name, since or self.since, text))


def dated_change(feed: str, since: object, text: str) -> str:
    return f"\n[[feeds.{feed}.changes]]\nsince = {since}\n{text}\n"
