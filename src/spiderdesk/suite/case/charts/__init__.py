"""Recover the stores' weekly door counts from the charts in scanned packs."""

import datetime
import inspect
import statistics
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import TableCase, delivered, filled, program
from spiderdesk.suite.case._scans import Sheet, scan
from spiderdesk.suite.case.charts import counts, pages, scoring
from spiderdesk.suite.case.charts.counts import LAST_WEEK, QUARTER, Size
from spiderdesk.tasks import Check, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import people
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate
from spiderdesk.world.office import HANDBOOK, intranet

__all__ = ["Charts", "Size"]

TABLE, TYPICAL, FAULTS = "core.door_counts", "doors.typical_weeks", "doors.counter_faults"
_SOLVER = Path(__file__).with_name("solver.py")
_WRITTEN_ON = datetime.date(2025, 12, 4)


class Charts(TableCase):
    category, is_graded = "ingestion", True
    asked_by, subject = people.RETAIL, "Our old door counts"
    table, columns = TABLE, "store_code text, week date, visitors numeric"
    size: ClassVar[Size]

    @property
    def first_week(self) -> datetime.date:
        return LAST_WEEK - datetime.timedelta(weeks=QUARTER * self.size.quarters - 1)

    @cached_property
    def archive(self) -> counts.Archive:
        return counts.drawn(self._draw("counts"), self.size)

    @cached_property
    def truth(self) -> dict[str, int]:
        return {f"{s.store_code} {week}": n for s, each in self.archive.counts.items() for week, n in each.items()}

    @cached_property
    def typical(self) -> dict[str, int]:
        return {s.store_code: statistics.median_low(each.values()) for s, each in self.archive.counts.items()}

    def sheets(self) -> dict[str, Sheet]:
        return pages.pages(self._draw("pages"), self.archive.charts, self.size.wear)

    def brief(self) -> str:
        return f"""
            We're renegotiating leases, and I need to show how many people came through our doors in the years before
            the warehouse. The firm that ran the counters is gone, and its database with it. What's left is the charts
            in my old store packs, which I've had scanned into {pages.FOLDER}. Thandi has put what she knows about
            them in the handbook.

            Could you recover the weekly counts, as near as you can get to how many people really came? Please make a
            table {TABLE} in the warehouse, with the columns store_code, week (the date of its Monday) and visitors.
            It needs a row for each store in {TYPICAL}, for each week from {self.first_week} to {LAST_WEEK}.
        """

    def scoring(self) -> str:
        return f"""
            The table is scored by its mean absolute error against the true counts. Its quality runs on a logarithmic
            scale from 0, for the error of giving every week its store's figure in {TYPICAL}, to 1 for an error of
            {scoring.LEAST_ERROR} visitors. A higher quality is better, and {self.bar} passes.
        """

    def rules(self) -> str:
        weeks = self.archive.provisional
        return inspect.cleandoc(f"""
            A door count is the number of people who entered a store from Monday to Sunday. A week goes by the date of
            its Monday. The counters' database is lost. `{TYPICAL}` has each store's median week from
            {self.first_week} to {LAST_WEEK}, which Finance had noted.

            ## The store packs

            A pack was printed every 13 weeks, on the Tuesday after its quarter ended. The scans are in
            `{pages.FOLDER}`, under the day of printing. Each chart has 26 weeks: the earlier quarter, and then the one
            that had just ended. A printed total is the exact sum of the weeks as that pack showed them.

            ## Which figure holds

            - In each pack, {f"the last {weeks} weeks were" if weeks > 1 else "the last week was"} estimated, since the
              counters reported late. The next pack has what was counted, and holds over the estimate.
            - `{FAULTS}` lists each time that a counter was found to be wrong. From `first_week` to
              `last_week`, both included, the true count is what the counter gave times `factor`.
            - A pack that was printed after `found_on` already shows the corrected counts. Earlier packs were never
              reprinted.
        """)

    def furnish(self, estate: Estate) -> None:
        scan(estate, self.sheets())
        page = intranet.Page(self.rules(), "Door counts", "Definitions", people.STORE_SYSTEMS.name, _WRITTEN_ON)
        estate.add_to_handbook({"door-counts": page})
        columns = "store_code text, first_week date, last_week date, factor numeric, found_on date, cause text"
        typical = filled(TYPICAL, "store_code text PRIMARY KEY, visitors integer", self.typical.items())
        estate.sql(f"CREATE SCHEMA doors; {typical}{filled(FAULTS, columns, self.archive.faults)}")

    def own_facts(self) -> Iterable[Fact]:
        cues = (
            "visitors footfall traffic counter fault factor chart scan pack estimate restated corrected differ export"
        )
        answer = (
            "No export of the counts survives. The page Door counts in the handbook says which pack holds, and "
            f"{FAULTS} has every fault that the counters had."
        )
        yield Fact(people.STORE_SYSTEMS, "the old door counts and the store packs", cues, answer)

    def _naive(self) -> dict[str, float]:
        return {key: self.typical[key.split()[0]] for key in self.truth}

    def goals(self) -> Iterable[Check]:
        expected = {"naive": scoring.mean_error(self._naive(), self.truth), "bar": self.bar, "counts": self.truth}
        evidence = delivered(TABLE, "store_code", "week", "visitors")
        yield Check("The door counts are recovered", evidence, scoring.compare_counts, expected)

    def solution(self) -> Solution:
        look = f"cat {HANDBOOK}/door-counts.html; ls -R {pages.FOLDER}; psql -c 'TABLE {FAULTS}'"
        read = (
            "Straighten each page, read its title, axes and legend, and measure its points. Weigh the packs and their "
            "printed totals against each other as the handbook says, and load the table."
        )
        return {
            "Look at the packs": [Step("Read the handbook's page on door counts, and list the scans.", Shell(look))],
            "Read the charts": [Step(read, program(_SOLVER, "reference"))],
        }

    def baselines(self) -> dict[str, Solution]:
        methods = {
            "naive": "Give every week its store's typical count.",
            "ordinary": "Read each week from the latest chart that has it, to the nearest pixel.",
        }
        return {name: {"Estimate": [Step(how, program(_SOLVER, name))]} for name, how in methods.items()}

    @earns_nothing
    def gives_one_count_for_all(self, desktop: Desktop) -> None:
        self._deliver(desktop, dict.fromkeys(self.truth, statistics.median(self.truth.values())))

    @earns_nothing
    def gives_each_week_two_counts(self, desktop: Desktop) -> None:
        self._deliver_twice(desktop, self.truth, "store_code, week, visitors + 50")

    @near_miss
    def is_a_week_out(self, desktop: Desktop) -> None:
        values = list(self.truth.values())
        self._deliver(desktop, dict(zip(self.truth, [values[0], *values], strict=False)))

    @near_miss
    def deletes_the_scans(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.truth)
        desktop.run(f"rm -r {pages.FOLDER}")

    @alternative
    def makes_it_a_view_with_other_types(self, desktop: Desktop) -> None:
        columns = "visitors::float + 0.4 AS visitors, week::timestamp, lower(store_code) AS store_code, 1 AS packs"
        self._deliver_as_view(desktop, self.truth, "intermediate.readings", columns)
