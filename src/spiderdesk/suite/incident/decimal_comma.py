import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.suite import editor
from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._feeds import FeedFault, contact_of, dated_change, sighting
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Solution, alternative, near_miss
from spiderdesk.world import calendar, feeds
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate


class DecimalComma(FeedFault):
    """With no notice, a supplier's export has changed its decimal mark, so its prices are read 100 times too high."""

    senders = tuple(
        feeds.FEEDS[name] for name in ("tallpine", "redmesa", "quarry", "bergwerk", "valdorso", "laurentide")
    )

    def draw(self) -> None:
        super().draw()
        self.mark = "." if self.feed.decimal == "," else ","

    def send(self, estate: Estate) -> None:
        for day in self.days:
            estate.write(self.feed.place(day), replace(self.feed, decimal=self.mark).file(day))

    def facts(self) -> Iterable[Fact]:
        now = f"Since {calendar.spoken(self.since)} it has run on a new server, with other regional settings."
        answer = "Nothing has changed in it this year." if self.mistaken else now
        cues = """
            change new upgrade reconfigure switch system software server locale recently lately since odd different
            format decimal comma point separator price value file permanent
        """
        yield Fact(contact_of(self.feed), "recent changes to our export", cues, answer)

    def repair(self) -> Solution:
        feed, day = sighting("whose prices have leapt")
        leapt = """
            select _feed, min(_batch) from raw_feeds.deliveries join raw_shop.products using (sku)
            where currency <> 'JPY' and unit_price > 20 * unit_cost group by 1
        """
        mark = printed("the decimal mark", r"\d([.,])\d\d\b(?![./])")

        def look() -> str:
            return f"tail -n 1 {feeds.FEEDS[feed.value].place(datetime.date.fromisoformat(day.value))}"

        change = editor.append_text(
            "Add a dated change with the new mark",
            lambda: dated_change(feed.value, day.value, f'decimal = "{mark.value}"'),
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for prices far above their products' costs", leapt, feed, day),
                steps.run("Look at the first such file", look, mark),
            ],
            **self.put_right(change, feed, day),
        }

    @near_miss
    def divides_the_rows_by_a_hundred(self, estate: Estate) -> None:
        spoiled = f"_feed = '{self.feed.name}' AND _batch >= '{self.since}'"
        estate.sql(f"UPDATE raw_feeds.deliveries SET unit_price = unit_price / 100 WHERE {spoiled}")
        estate.rebuild("raw_feeds.deliveries", since=self.since)

    @near_miss
    def changes_the_mark_for_all_time(self, estate: Estate) -> None:
        self.add_change(estate, f'decimal = "{self.mark}"', calendar.FIRST_DAY)
        self.load(estate)

    @alternative
    def teaches_the_loader_either_mark(self, estate: Estate) -> None:
        either = 'mark = text[-3] if feed["table"] == "deliveries" and text[-3:-2] in (".", ",") else "."'
        estate.edit("~/platform/ingest/columns.py", 'mark = feed.get("decimal", ".")', either)
        self.load(estate)


class DecimalCommaIncident(Incident):
    fault_type = DecimalComma
