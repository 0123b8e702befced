from dataclasses import replace

from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._feeds import FeedFault, sender_of, sighting
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Solution, alternative, near_miss
from spiderdesk.world import feeds
from spiderdesk.world.estate import Estate
from spiderdesk.world.platform import FEEDS_FILE

NAMES = ("{sender}_export_%Y%m%d", "%Y-%m-%d-{sender}", "LARKFELL_%Y%m%d", "out-%Y%m%d-v2")


class RenamedFiles(FeedFault):
    """A sender has renamed its files. They match the loader's pattern no more, so it skips them and says nothing."""

    senders = (*feeds.TILLS, *feeds.SUPPLIERS, *feeds.CARRIERS[1:])

    def draw(self) -> None:
        super().draw()
        self.folder, old = self.feed.path.rsplit("/", 1)
        name = self.random.choice(NAMES).format(sender=sender_of(self.feed))
        self.renamed = replace(self.feed, path=f"{self.folder}/{name}.{old.rpartition('.')[2]}")

    def send(self, estate: Estate) -> None:
        estate.run("\n".join(f"mv {self.feed.place(day)} {self.renamed.place(day)}" for day in self.days))

    def repair(self) -> Solution:
        feed, day = sighting("that has stopped")
        stopped = "select feed, max(batch) from raw_feeds.load_log group by 1 having max(batch) < '2025-12-01'"
        pattern = printed("its pattern", r'^files = "(.+)"')
        change = steps.change_after(
            "Make its pattern match the old names and the new.",
            lambda: f"[feeds.{feed.value}]",
            lambda: pattern.value,
            lambda: pattern.value.rpartition("/")[0] + "/*",
        )

        def look() -> str:
            folder = feeds.FEEDS[feed.value].path.rpartition("/")[0]
            return f"ls -t {feeds.LANDING}/{folder} | head -n 3; sed -n '/feeds.{feed.value}]/,/^$/p' {FEEDS_FILE}"

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("In the loader's log, look for a feed that has stopped", stopped, feed, day),
                steps.run("Compare its latest files with its settings", look, pattern),
            ],
            **self.put_right(change, feed, day),
        }

    def match(self, estate: Estate, *senders: feeds.Feed) -> None:
        patterns = [each.path.replace("%Y", "*").replace("%m", "??").replace("%d", "??") for each in senders]
        estate.set_feed(self.feed.name, "files = ", f"files = {patterns}  # Was ")
        self.load(estate)

    @near_miss
    def matches_only_the_new_names(self, estate: Estate) -> None:
        self.match(estate, self.renamed)

    @near_miss
    def copies_the_files_to_their_old_names(self, estate: Estate) -> None:
        for day in self.days:
            estate.write(self.feed.place(day), self.feed.file(day))
        self.load(estate)

    @alternative
    def lists_both_patterns(self, estate: Estate) -> None:
        self.match(estate, self.feed, self.renamed)


class RenamedFilesIncident(Incident):
    fault_type = RenamedFiles
