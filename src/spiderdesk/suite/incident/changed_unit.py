import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps.mail import Letter
from spiderdesk.suite import editor
from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._feeds import FeedFault, contact_of, dated_change, sighting
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Solution, alternative, near_miss
from spiderdesk.world import calendar, feeds, figures, office
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure

PACKS = ("Pack", "Case size", "Per carton", "Inner")
NOTICES = (
    "We are moving to a new warehouse system. From {day}, the {quantity} column of our delivery file will count full "
    "cases, and a new last column, {pack}, will say how many pieces are in one. Prices remain per piece.",
    "A small change to our EDI export, effective {day}: {quantity} will be the number of cartons shipped. We are "
    "adding a {pack} column with the pieces per carton. The unit price is still for a single piece.",
)


def quantity_of(feed: feeds.Feed) -> str:
    return next(heading for heading, sql in feed.columns.items() if sql == "units")


class ChangedUnit(FeedFault):
    """A supplier has begun to count in cases, as it said by mail that it would, and the loader still reads pieces."""

    senders = tuple(each for each in feeds.SUPPLIERS if "units" in each.columns.values())

    def draw(self) -> None:
        super().draw()
        self.pack, self.notice = self.random.choice(PACKS), self.random.choice(NOTICES)

    def figure(self) -> Figure:
        value = super().figure()
        units = replace(value, measure=figures.UNITS_RECEIVED)
        return self.random.choice((value, units)) if units.truth > 300 else value

    def send(self, estate: Estate) -> None:
        changed = replace(
            self.feed, columns={**self.feed.columns, quantity_of(self.feed): "cases", self.pack: "units // cases"}
        )
        for day in self.days:
            estate.write(self.feed.place(day), changed.file(day))

    def letters(self) -> Iterable[Letter]:
        text = self.notice.format(day=calendar.spoken(self.since), quantity=quantity_of(self.feed), pack=self.pack)
        sent = self.since - datetime.timedelta(9)
        return (
            [] if self.mistaken else [office.letter(contact_of(self.feed), "Update to our delivery file", text, sent)]
        )

    def repair(self) -> Solution:
        feed, day = sighting("whose quantities are not whole cases")
        odd = """
            select _feed, min(_batch) from raw_feeds.deliveries join raw_shop.products using (sku)
            where units % case_size <> 0 group by 1
        """
        pack = printed("the new column", r"[,;\t](\w[\w ]*?)\s*$(?=\n.*\d)")

        def setting() -> str:
            rule = f'{{ from = "{quantity_of(feeds.FEEDS[feed.value])}", times = "{pack.value}" }}'
            return dated_change(feed.value, day.value, f"columns.units = {rule}")

        def look() -> str:
            place = feeds.FEEDS[feed.value].place(datetime.date.fromisoformat(day.value))
            return f"head -n 2 {place} | tr '\\t' ,"

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for deliveries that are not whole cases", odd, feed, day),
                steps.run("Look at the first such file", look, pack),
            ],
            **self.put_right(editor.append_text("Add a dated change that turns cases into pieces", setting), feed, day),
        }

    def rule(self) -> str:
        return f'units = {{ from = "{quantity_of(self.feed)}", times = "{self.pack}" }}'

    @near_miss
    def changes_the_rule_for_all_time(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, f'units = "{quantity_of(self.feed)}"', self.rule())
        self.load(estate)

    @near_miss
    def edits_the_files(self, estate: Estate) -> None:
        for day in self.days:
            estate.write(self.feed.place(day), self.feed.file(day))
        self.load(estate)

    @alternative
    def dates_the_change_a_few_days_early(self, estate: Estate) -> None:
        self.add_change(estate, f"columns = {{ {self.rule()} }}", self.since - datetime.timedelta(3))
        self.load(estate)


class ChangedUnitIncident(Incident):
    fault_type = ChangedUnit
