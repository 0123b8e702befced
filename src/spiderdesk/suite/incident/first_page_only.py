import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import api
from spiderdesk.suite import editor
from spiderdesk.suite.incident import Complaint, Fault, Incident, about, reloaded, steps
from spiderdesk.suite.incident._feeds import dated_change, sighting
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, services
from spiderdesk.world.estate import Estate
from spiderdesk.world.platform import FEEDS_FILE

KEYS = ("next", "next_url", "more", "continuation", "paging_next")
PLATFORMS = tuple(each for each in services.ADS if each.name in ("ads-search", "ads-social"))


class FirstPageOnly(Fault):
    """An API has renamed its link to the next page, so the loader takes each day's first page for all of it."""

    category, apps = "ingestion", ("postgres",)

    def draw(self) -> None:
        self.service, self.key = self.random.choice(PLATFORMS), self.random.choice(KEYS)
        self.since = self.recent_day(30, 12)

    def complaint(self) -> Complaint:
        measure = self.random.choice((figures.AD_SPEND, figures.CLICKS))
        return about(measure.of(*calendar.week_of(self.since + datetime.timedelta(3))), self.random, self.mistaken)

    def upgrade(self, estate: Estate) -> None:
        """The platform now gives any day, old or new, a campaign at a time."""
        paged = replace(self.service, page=lambda rows, later: {"results": rows, self.key: later})
        api.serve(estate.desktop, services.pages() | paged.pages(size=1))

    def plant(self, estate: Estate) -> None:
        self.upgrade(estate)
        self.load(estate)

    def load(self, estate: Estate) -> None:
        estate.load("ad_spend", self.service.name, self.since)

    def spoils(self) -> Iterable[str]:
        return ["raw_feeds.ad_spend"]

    def may_change(self) -> Iterable[str]:
        return [FEEDS_FILE]

    def scratch(self) -> Iterable[str]:
        return [] if self.mistaken else ["~/platform/ingest/*.py"]

    def checks(self) -> Iterable[Check]:
        yield reloaded("ad_spend", self.service.name, self.since, self.upgrade)

    def repair(self) -> Solution:
        feed, day = sighting("that has shrunk")
        shrunk = """
            select feed, min(batch) from raw_feeds.load_log as log
            where feed like 'ads%' and rows < (select max(rows) from raw_feeds.load_log where feed = log.feed)
            group by 1
        """
        key = printed("the key of the next page", r'"(\w+)": "/ads')
        change = steps.change_after(
            "Give it the key that the API now uses.", lambda: f"[feeds.{feed.value}]", "next_page", lambda: key.value
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("In the loader's log, look for a feed whose days have shrunk", shrunk, feed, day),
                steps.run(
                    "Ask its API for that day",
                    lambda: f"curl -s {api.ADDRESS}{services.SERVICES[feed.value].address}/{day.value} | jq",
                    key,
                ),
            ],
            "Fix the feed": [*steps.open_in_editor(FEEDS_FILE, "Open the loader's settings."), change, editor.save()],
            "Repair the data": [
                steps.terminal(),
                steps.run("Load that feed again from that day", lambda: f"ingest {feed.value} --since {day.value}"),
                steps.dbt("Build what is made of it", "campaigns_daily+"),
            ],
        }

    @near_miss
    def loads_nothing_again(self, estate: Estate) -> None:
        estate.set_feed(self.service.name, "next_page", self.key)
        estate.run("ingest")

    @near_miss
    def takes_the_setting_back_afterwards(self, estate: Estate) -> None:
        before = estate.text(FEEDS_FILE)
        estate.set_feed(self.service.name, "next_page", self.key)
        self.load(estate)
        estate.write(FEEDS_FILE, before)

    @alternative
    def adds_a_dated_change(self, estate: Estate) -> None:
        estate.write(
            FEEDS_FILE, estate.text(FEEDS_FILE) + dated_change(self.service.name, self.since, f'next = "{self.key}"')
        )
        self.load(estate)


class FirstPageOnlyIncident(Incident):
    fault_type = FirstPageOnly
