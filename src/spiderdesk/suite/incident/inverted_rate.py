import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import api
from spiderdesk.suite import editor
from spiderdesk.suite.incident import Complaint, Fault, Incident, about, reloaded, steps
from spiderdesk.suite.incident._feeds import sighting
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, services
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import constants
from spiderdesk.world.platform import FEEDS_FILE


def inverse(service: services.Service) -> services.Service:
    """The series of what a dollar buys."""
    currency = service.name[-3:].upper()
    query = service.query.replace("rate AS close", "(1 / rate)::DECIMAL(12, 6) AS close")
    return replace(service, address=service.address.replace(f"{currency}-USD", f"USD-{currency}"), query=query)


class InvertedRate(Fault):
    """One currency's feed reads the bank's series the wrong way round, so foreign purchases are valued wrongly."""

    category, apps = "ingestion", ("postgres",)

    def draw(self) -> None:
        # The euro is too near the dollar for its inverse to show.
        abroad = [each for each in constants.SUPPLIERS if each.currency in ("GBP", "CAD", "JPY")]
        self.supplier = self.random.choice(abroad)
        self.service = services.SERVICES[f"rates-{self.supplier.currency.lower()}"]
        self.since = calendar.KEPT_SINCE

    def complaint(self) -> Complaint:
        week = calendar.week_of(self.recent_day(43, 10))
        slices = self.random.choice(
            ({"category": self.supplier.category}, {"supplier_code": self.supplier.supplier_code}, {})
        )
        return about(Figure(figures.PURCHASES, *week, slices), self.random, self.mistaken)

    def furnish(self, estate: Estate) -> None:
        inverses = {address: page for each in services.RATES for address, page in inverse(each).pages().items()}
        api.serve(estate.desktop, services.pages() | inverses)

    def plant(self, estate: Estate) -> None:
        estate.set_feed(self.service.name, self.service.address, inverse(self.service).address)
        estate.load("rates", self.service.name, self.since)

    def spoils(self) -> Iterable[str]:
        return ["raw_feeds.rates"]

    def may_change(self) -> Iterable[str]:
        return [FEEDS_FILE]

    def checks(self) -> Iterable[Check]:
        yield reloaded("rates", self.service.name, calendar.KEPT_SINCE, self.furnish)

    def repair(self) -> Solution:
        feed, day = sighting("whose rate has leapt")
        leapt = """
            select _feed, min(_batch) from (
                select *, lag(rate) over (partition by currency order by rate_date) as before from raw_feeds.rates
            ) as rates where abs(rate / before - 1) > 0.1 group by 1
        """
        change = steps.change_after(
            "Have it read the series of dollars for one unit.",
            lambda: f"[feeds.{feed.value}]",
            lambda: f"USD-{feed.value[-3:].upper()}",
            lambda: f"{feed.value[-3:].upper()}-USD",
        )
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for a rate that leaps from one day to the next", leapt, feed, day),
            ],
            "Fix the feed": [*steps.open_in_editor(FEEDS_FILE, "Open the loader's settings."), change, editor.save()],
            "Repair the data": [
                steps.terminal(),
                steps.run("Load that feed again from that day", lambda: f"ingest {feed.value} --since {day.value}"),
                steps.dbt("Value the deliveries again from that day", "fct_deliveries+", lambda: day.value),
            ],
        }

    def fix(self, estate: Estate) -> None:
        estate.set_feed(self.service.name, inverse(self.service).address, self.service.address)
        estate.run(f"ingest {self.service.name}")

    @near_miss
    def values_only_the_last_week_again(self, estate: Estate) -> None:
        self.fix(estate)
        estate.rebuild("raw_feeds.rates", since=calendar.LAST_DAY - datetime.timedelta(7))

    @near_miss
    def inverts_the_rows_and_leaves_the_feed(self, estate: Estate) -> None:
        estate.sql("UPDATE raw_feeds.rates SET rate = round(1 / rate, 6) WHERE _source LIKE '%/USD-%'")
        estate.rebuild("raw_feeds.rates", since=self.since)

    @alternative
    def lets_the_loader_find_the_days(self, estate: Estate) -> None:
        self.fix(estate)
        estate.rebuild("raw_feeds.rates")


class InvertedRateIncident(Incident):
    fault_type = InvertedRate
