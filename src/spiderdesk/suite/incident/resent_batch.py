import datetime
from collections.abc import Iterable

from spiderdesk.suite import editor
from spiderdesk.suite.incident import Complaint, Fault, Incident, about, reloaded, steps
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, feeds, figures
from spiderdesk.world.estate import Estate
from spiderdesk.world.platform import FEEDS_FILE

REPLACE, APPEND = 'mode = "replace"', 'mode = "append"'


class ResentBatch(Fault):
    """A store sent a day's file a second time, and its feed adds each file to the day instead of replacing it."""

    category, apps = "ingestion", ("postgres",)

    def draw(self) -> None:
        self.feed = self.random.choice(feeds.TILLS)
        self.day = self.recent_day(22, 9)
        self.other_day = self.day - datetime.timedelta(self.random.randint(3, 15))

    def complaint(self) -> Complaint:
        figure = figures.STORE_SALES.of(*calendar.week_of(self.day), store_code=self.feed.name[-3:].upper())
        return about(figure, self.random, self.mistaken)

    def send_again(self, estate: Estate, day: datetime.date, suffix: str) -> None:
        estate.write(self.feed.place(day).replace(".", f"{suffix}."), self.feed.file(day))

    def plant(self, estate: Estate) -> None:
        self.send_again(estate, self.day, "_2")
        estate.set_feed(self.feed.name, REPLACE, APPEND)
        estate.load("till_lines", self.feed.name, self.day)

    def spoils(self) -> Iterable[str]:
        return ["raw_feeds.till_lines"]

    def may_change(self) -> Iterable[str]:
        return [FEEDS_FILE]

    def checks(self) -> Iterable[Check]:
        yield reloaded(
            "till_lines", self.feed.name, self.other_day, lambda estate: self.send_again(estate, self.other_day, "b")
        )

    def repair(self) -> Solution:
        feed, day = printed("the feed", r"^(till-\w+)\|"), printed("the day", r"^till-\w+\|([\d-]+)")
        twice = "select feed, batch, string_agg(name, ' ') from raw_feeds.load_log group by 1, 2 having count(*) > 1"
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("In the loader's log, look for a day that has more than one file", twice, feed, day),
            ],
            "Fix the feed": [
                *steps.open_in_editor(FEEDS_FILE, "Open the loader's settings."),
                steps.change_after(
                    "Make a later file of that feed replace its day.", lambda: f"[feeds.{feed.value}]", APPEND, REPLACE
                ),
                editor.save(),
            ],
            "Repair the data": [
                steps.terminal(),
                steps.run("Load that feed again from that day", lambda: f"ingest {feed.value} --since {day.value}"),
                steps.dbt("Build the sales again from that day", "fct_sales_lines+", since=lambda: day.value),
            ],
        }

    def delete_the_copy(self, estate: Estate) -> None:
        estate.sql("DELETE FROM raw_feeds.till_lines WHERE _source LIKE '%\\_2.%'")
        estate.rebuild("raw_feeds.till_lines", since=self.day)

    @near_miss
    def deletes_the_rows_and_leaves_the_feed(self, estate: Estate) -> None:
        self.delete_the_copy(estate)

    @near_miss
    def builds_only_the_last_week_again(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, APPEND, REPLACE)
        estate.run(f"ingest {self.feed.name} --since {self.day}")
        estate.rebuild("raw_feeds.till_lines", since=calendar.LAST_DAY - datetime.timedelta(7))

    @alternative
    def drops_the_setting_and_deletes_the_rows(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, f"{APPEND}\n", "")
        self.delete_the_copy(estate)


class ResentBatchIncident(Incident):
    fault_type = ResentBatch
