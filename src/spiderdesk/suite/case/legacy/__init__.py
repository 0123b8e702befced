"""Replace the rental desks' old pricing program, of which only the quotes survive."""

import json
import shlex
from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from spiderdesk.actions import Shell
from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import Case, program
from spiderdesk.suite.case.legacy import catalogue, history, quote, scoring, systems
from spiderdesk.suite.case.legacy.history import Size
from spiderdesk.tasks import Check, Folder, Rerun, Solution, Step, alternative, near_miss
from spiderdesk.world import calendar, people
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate
from spiderdesk.world.office import voices

__all__ = ["Legacy", "Size"]

FOLDER, SAMPLE = "~/platform/rentals", "~/Documents/rental-requests.csv"
PROGRAM = f"{FOLDER}/quote.py"
FIRST_ID, FIRST_UNSEEN_ID = 100_001, 700_001
_ENGINE = Path(quote.__file__)
_CUES = "trailhead rental pricing price quote rule remember discount surcharge fee rounding minimum order rate tariff"


class Legacy(Case):
    category = "transformation"
    asked_by, subject = people.RETAIL, "A replacement for Trailhead"
    size: ClassVar[Size]

    def _arrays(self, part: str) -> np.random.RandomState:
        return np.random.RandomState(self._draw(part).getrandbits(32))

    @cached_property
    def quotes(self) -> quote.Columns:
        return history.requests(self._arrays("quotes"), self.size.quotes)

    @cached_property
    def tariff(self) -> quote.Tariff:
        return history.tariff(self._draw("tariff"), self.size, self.quotes)

    @cached_property
    def charged(self) -> tuple[quote.Array, quote.Array]:
        right = quote.prices(self.tariff, self.quotes)
        return history.charged(self._arrays("overrides"), self.size, self.quotes, right)

    @cached_property
    def requests(self) -> quote.Columns:
        return history.unseen(self._arrays("unseen"), self.tariff, self.quotes, self.charged[0])

    @cached_property
    def expected(self) -> dict[str, int]:
        cents = quote.prices(self.tariff, self.requests).tolist()
        return {str(key): each for key, each in enumerate(cents, FIRST_UNSEEN_ID)}

    @cached_property
    def _rerun(self) -> Rerun:
        files = {"/tmp/requests.csv": systems.as_requests(self.requests, FIRST_UNSEEN_ID)}
        command = f"cd {FOLDER} && python quote.py /tmp/requests.csv /tmp/prices.csv"
        return Rerun(command, [Folder(FOLDER, ("__pycache__",))], files)

    def brief(self) -> str:
        return f"""
            Trailhead, the old program that prices our gear rentals, is switched off at the end of the month, and nobody
            has its rules. All {self.size.quotes:,} quotes of the last two years are in the warehouse, in
            {systems.TABLE}. Could you write a replacement that gives Trailhead's own price, to the cent? We price a
            booking again whenever it is amended or disputed, so it must go by the rules of the day in quoted_on.

            Please make it {PROGRAM}, to be run in that folder as `python quote.py REQUESTS.csv PRICES.csv`. The
            requests are like those in {SAMPLE}, and the prices need the columns quote_id and price. It will run on the
            desks' computers, which have your Python and its libraries but no warehouse, so keep all that it needs in
            its folder. I used Trailhead for years, and may remember a thing or two.
        """

    def scoring(self) -> str:
        return """
            The program is run on new requests from the same two years, and has three minutes for a few thousand. Rare
            kinds of request are tried as often as common ones, but only where the old quotes settle the price. Each
            right price earns its share. To pass, all must be right.
        """

    def letters(self) -> Iterable[mail.Letter]:
        notes = "\n".join(line.strip() for line in systems.NOTES.splitlines())
        yield voices.letter(people.SYSTEMS, "What we know of Trailhead", notes, calendar.TODAY - timedelta(5))

    def own_facts(self) -> Iterable[Fact]:
        known = systems.memories(self._draw("memories"), self.tariff)
        yield Fact(people.RETAIL, "how Trailhead priced rentals", _CUES, known)
        typed = (
            "Staff gave a reason less than half of the time. No override followed a rule, and none is to be copied: "
            "I want the price that Trailhead itself gave."
        )
        cues = "trailhead override overridden manual hand reason unmarked outlier rental quote"
        yield Fact(people.RETAIL, "the rental prices that staff typed over", cues, typed)

    def furnish(self, estate: Estate) -> None:
        estate.sql(systems.as_table(self.quotes, FIRST_ID, *self.charged))
        estate.write(SAMPLE, systems.as_requests(history.subset(self.quotes, np.arange(40)), FIRST_ID))

    def goals(self) -> Iterable[Check]:
        evidence = self._rerun.file("/tmp/prices.csv")
        yield Check(
            "New requests get the old prices", evidence, scoring.compare_prices, self.expected, share_at_start=0
        )

    def may_change(self) -> Iterable[str]:
        return [FOLDER]

    def solution(self) -> Solution:
        look = f"grep -rl Trailhead ~/Mail | xargs cat; psql -c 'TABLE {systems.TABLE} LIMIT 20'"
        write = f"mkdir -p {FOLDER} && printf %s {shlex.quote(_ENGINE.read_text())} > {PROGRAM}"
        solver = program(_ENGINE.with_name("solver.py"), systems.TABLE, FOLDER, json.dumps(catalogue.TESTS)).command
        induce = f"(cd {FOLDER} && export PYTHONDONTWRITEBYTECODE=1 && {solver}\n)".replace(f"from {__name__} ", "")
        search = (
            "Fit the rates in a way that overrides cannot sway. Search the quotes that are still wrong for what they "
            "share, add a rule for it, and repeat until only scattered ones are left."
        )
        return {
            "Learn what is known": [Step("Read the mail about Trailhead, and look at its quotes.", Shell(look))],
            "Rebuild it": [
                Step("Write a program that prices requests by a list of rates and rules.", Shell(write)),
                Step(search, Shell(induce, timeout=300)),
            ],
        }

    def _deliver(self, desktop: Desktop, tariff: quote.Tariff, source: str = "") -> None:
        desktop.write(PROGRAM, source or _ENGINE.read_text())
        desktop.write(f"{FOLDER}/tariff.json", json.dumps(tariff))

    @near_miss
    def misses_the_rarest_rule(self, desktop: Desktop) -> None:
        codes = quote.codes_of(self.quotes)
        rules = sorted(self.tariff.rules, key=lambda rule: int(quote.meets(codes, rule.when).sum()))
        self._deliver(desktop, self.tariff._replace(rules=rules[1:]))

    @near_miss
    def rounds_to_the_cent(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.tariff._replace(roundings=[(0, 1, 0.5)]))

    @near_miss
    def deletes_the_overridden_quotes(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.tariff)
        Estate(desktop).sql(f"DELETE FROM {systems.TABLE} WHERE override_reason IS NOT NULL")

    @alternative
    def writes_the_prices_from_pandas(self, desktop: Desktop) -> None:
        again = (
            "    import pandas\n"
            "    pandas.read_csv(sys.argv[2]).sort_values('price')[['price', 'quote_id']].to_csv(sys.argv[2])\n"
        )
        self._deliver(desktop, self.tariff, _ENGINE.read_text() + again)
