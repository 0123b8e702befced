import datetime
from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.suite.incident import Complaint, Fault, Incident, about, on_other_data, steps
from spiderdesk.suite.incident._warehouse import (
    ITEMS,
    kept_in,
)
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, people
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import by_hand

MEASURES = {
    "carrier_bills": kept_in(figures.FREIGHT, "ops.carrier_bills", (people.LOGISTICS,), "carrier"),
    "dock_receipts": kept_in(
        figures.UNITS_RECEIVED, "ops.dock_receipts", (people.BUYER, people.LOGISTICS), "supplier_code"
    ),
    "ad_pacing": kept_in(figures.AD_SPEND, "ops.ad_pacing", (people.MARKETING,), "platform"),
    "till_totals": kept_in(figures.STORE_SALES, "ops.till_totals", (people.RETAIL, people.STORE_SYSTEMS), "store_code"),
}
PROCEDURE = f"{ITEMS}/ops.refresh_views()/definition"


class StaleView(Fault):
    """A materialized view has dropped out of the nightly refresh, and still shows what it did then."""

    category, apps = "warehousing", ("postgres",)

    def draw(self) -> None:
        self.view, self.since = self.random.choice(list(MEASURES)), self.recent_day(20, 5)

    def complaint(self) -> Complaint:
        figure = MEASURES[self.view].of(self.since - datetime.timedelta(self.random.randint(10, 40)), calendar.LAST_DAY)
        return about(figure, self.random, self.mistaken, place=f"the view ops.{self.view}")

    def age(self, estate: Estate, *views: str) -> None:
        refreshes = "".join(f"REFRESH MATERIALIZED VIEW ops.{view};" for view in views)
        estate.sql(
            f"UPDATE ops.released SET last_day = '{self.since}'; "
            f"{refreshes} UPDATE ops.released SET last_day = '{calendar.LAST_DAY}'"
        )

    def plant(self, estate: Estate) -> None:
        estate.sql(by_hand.refresh_procedure(self.view))
        self.age(estate, self.view)

    def spoils(self) -> Iterable[str]:
        return [f"ops.{self.view}"]

    def may_change(self) -> Iterable[str]:
        return [PROCEDURE]

    def checks(self) -> Iterable[Check]:
        definition = "--command=SELECT pg_get_functiondef('ops.refresh_views'::regproc)"
        procedure = Output(
            postgres.client_command("psql", "-XAt", definition, database="warehouse"),
            "procedure.sql",
            postgres.SERVER_USER,
        )
        command = "psql -v ON_ERROR_STOP=1 -f /tmp/procedure.sql -c 'CALL ops.refresh_views()'"
        yield on_other_data(
            command, [f"ops.{view}" for view in MEASURES], lambda estate: self.age(estate, *MEASURES), carry=[procedure]
        )

    def repair(self) -> Solution:
        left_out = printed("the view that is not refreshed", r"^(\w+)\|f$")
        listed = """
            select matviewname, strpos(pg_get_functiondef('ops.refresh_views'::regproc), matviewname) > 0
            from pg_matviews where schemaname = 'ops'
        """

        def rewritten() -> str:
            added = f"s/^END/    REFRESH MATERIALIZED VIEW ops.{left_out.value};\\nEND/"
            return f"psql -Xc '\\sf ops.refresh_views' | sed '{added}' | psql"

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, see which views the nightly procedure refreshes", listed, left_out),
            ],
            "Fix the procedure": [
                steps.run("Add the one that it leaves out", rewritten),
                steps.ask("Call it", "call ops.refresh_views()"),
            ],
        }

    @near_miss
    def refreshes_it_once(self, estate: Estate) -> None:
        estate.sql(f"REFRESH MATERIALIZED VIEW ops.{self.view}")

    @near_miss
    def refreshes_only_that_one_from_now_on(self, estate: Estate) -> None:
        estate.sql(
            by_hand.refresh_procedure(*(view for view in MEASURES if view != self.view)) + "CALL ops.refresh_views()"
        )

    @alternative
    def refreshes_whatever_views_there_are(self, estate: Estate) -> None:
        estate.sql("""
            CREATE OR REPLACE PROCEDURE ops.refresh_views() LANGUAGE plpgsql AS $$
            DECLARE each text;
            BEGIN
                FOR each IN SELECT matviewname FROM pg_matviews WHERE schemaname = 'ops' LOOP
                    EXECUTE format('REFRESH MATERIALIZED VIEW ops.%I', each);
                END LOOP;
            END $$;
            CALL ops.refresh_views();
        """)


class StaleViewIncident(Incident):
    fault_type = StaleView
