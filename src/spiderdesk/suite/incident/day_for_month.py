import datetime

from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._feeds import FeedFault, figure_of, sighting
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Solution, alternative, near_miss
from spiderdesk.world import calendar, feeds
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure
from spiderdesk.world.platform import FEEDS_FILE


def swapped(date_format: str) -> str:
    return date_format.replace("%d", "%x").replace("%m", "%d").replace("%x", "%m")


class DayForMonth(FeedFault):
    """A feed's dates are read with day and month swapped. Some files are rejected, and others land in past months."""

    senders = tuple(each for each in feeds.SUPPLIERS if each.date_format != "%Y-%m-%d")

    def draw(self) -> None:
        super().draw()
        self.since = next(day for day in self.feed.days() if day.month == 11 and day.day != 11)

    def figure(self) -> Figure:
        return figure_of(self.feed, *calendar.month_of(self.since))

    def misconfigure(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, self.feed.date_format, swapped(self.feed.date_format))

    def load(self, estate: Estate) -> None:
        estate.load(self.feed.table, self.feed.name, self.since, spoiled_since=datetime.date(2025, 1, 1))

    def repair(self) -> Solution:
        feed, day = sighting("whose dates are not those of its files")
        odd = "select _feed, min(_batch) from raw_feeds.deliveries where received_on <> _batch group by 1"
        given = printed("its date format", r'^date_format = "(.+)"')
        change = steps.change_after(
            "Put the day and the month in the files' order.",
            lambda: f"[feeds.{feed.value}]",
            lambda: given.value,
            lambda: swapped(given.value),
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for rows whose date is not that of their file", odd, feed, day),
                steps.run(
                    "Look at that feed's settings", lambda: f"sed -n '/feeds.{feed.value}]/,/^$/p' {FEEDS_FILE}", given
                ),
            ],
            **self.put_right(change, feed, day, whole=True),
        }

    def fix(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, swapped(self.feed.date_format), self.feed.date_format)

    @near_miss
    def leaves_the_rows_in_past_months(self, estate: Estate) -> None:
        self.fix(estate)
        super().load(estate)

    @near_miss
    def loads_only_what_was_rejected(self, estate: Estate) -> None:
        self.fix(estate)
        estate.run(f"ingest {self.feed.name}")
        estate.rebuild("raw_feeds.deliveries")

    @alternative
    def adds_a_change_that_covers_every_file(self, estate: Estate) -> None:
        self.add_change(estate, f'date_format = "{self.feed.date_format}"', calendar.FIRST_DAY)
        self.load(estate)


class DayForMonthIncident(Incident):
    fault_type = DayForMonth
