import datetime

from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._feeds import FeedFault, sender_of, sighting
from spiderdesk.tasks import Solution, alternative, near_miss
from spiderdesk.world import calendar, feeds, figures, models
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import constants


def rule(feed: feeds.Feed, kind: str) -> str:
    heading = next(heading for heading, sql in feed.columns.items() if sql == "barcode")
    return f'columns.barcode = {{ from = "{heading}", as = "{kind}" }}'


class LostLeadingZeros(FeedFault):
    """One store's barcodes are read as numbers, so they match no product, and its sales fall out of a join."""

    senders = feeds.TILLS

    def figure(self) -> Figure:
        """It does not name the store."""
        region = next(each.region for each in constants.STORES if each.store_code == sender_of(self.feed))
        week = calendar.week_of(self.since + datetime.timedelta(3))
        return self.random.choice((figures.SALES.of(*week, region=region), figures.REVENUE.of(*week, channel="store")))

    def misconfigure(self, estate: Estate) -> None:
        self.add_setting(estate, rule(self.feed, "bigint"))

    def repair(self) -> Solution:
        feed, day = sighting("whose barcodes match no product")
        unmatched = """
            select _feed, min(_batch) from raw_feeds.till_lines
            where barcode not in (select barcode from raw_shop.products) group by 1
        """
        change = steps.change_after(
            "Have its barcodes read as they are written.", lambda: f"[feeds.{feed.value}]", "bigint", "text"
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for till lines that match no product", unmatched, feed, day),
            ],
            **self.put_right(change, feed, day),
        }

    @near_miss
    def pads_the_barcodes_in_staging(self, estate: Estate) -> None:
        model = models.healthy().nodes["stg_feeds__till_lines"]
        estate.edit(model.file, "    barcode,", "    lpad(barcode, 12, '0') as barcode,")
        estate.rebuild(model.name, since=self.since)

    @near_miss
    def pads_the_rows_and_leaves_the_feed(self, estate: Estate) -> None:
        estate.sql("UPDATE raw_feeds.till_lines SET barcode = '0' || barcode WHERE length(barcode) = 11")
        estate.rebuild("raw_feeds.till_lines", since=self.since)

    @alternative
    def takes_the_rule_away(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, rule(self.feed, "bigint") + "\n", "")
        self.load(estate)


class LostLeadingZerosIncident(Incident):
    fault_type = LostLeadingZeros
