import datetime
from collections.abc import Iterable

from spiderdesk.suite.incident import Complaint, Fault, Incident, about, steps
from spiderdesk.suite.incident._warehouse import (
    FINANCE,
    ITEMS,
    holds,
    kept_in,
)
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures
from spiderdesk.world.estate import Estate
from spiderdesk.world.ledger import constants
from spiderdesk.world.warehouse import by_hand

TABLE, DEFAULT = "finance.store_takings", "finance.store_takings_other"
TAKINGS = kept_in(figures.STORE_SALES, TABLE, FINANCE, "store_code")


class DetachedPartition(Fault):
    """A quarter's partition was detached and never put back, and its last days were then posted to the default one."""

    category, apps = "warehousing", ("postgres",)

    def draw(self) -> None:
        self.quarter = self.random.choice(list(by_hand.QUARTERS)[1:])
        self.first, self.end = by_hand.QUARTERS[self.quarter]
        self.partition = f"{TABLE}_{self.quarter}"
        self.since = min(self.end, calendar.TODAY) - datetime.timedelta(self.random.randint(3, 20))

    def complaint(self) -> Complaint:
        store = self.random.choice(constants.STORES).store_code
        first = max(calendar.FIRST_DAY.replace(2024, 1), self.first.replace(month=1))
        figure = TAKINGS.of(first, min(first.replace(month=12, day=31), calendar.LAST_DAY), store_code=store)
        return about(figure, self.random, self.mistaken, place="Finance's store takings table")

    def plant(self, estate: Estate) -> None:
        estate.sql(f"""
            ALTER TABLE {TABLE} DETACH PARTITION {self.partition};
            WITH later AS (DELETE FROM {self.partition} WHERE day >= '{self.since}' RETURNING *)
            INSERT INTO {TABLE} TABLE later;
        """)

    def spoils(self) -> Iterable[str]:
        return [TABLE, self.partition, DEFAULT]

    def scratch(self) -> Iterable[str]:
        """A partition that is made anew needs no grant of its own."""
        return [f"{ITEMS}/grants/{self.partition} to {by_hand.FINANCE}"]

    def checks(self) -> Iterable[Check]:
        bound = f"FOR VALUES FROM (''{self.first}'') TO (''{self.end}'')"
        attached = (
            f"SELECT pg_get_expr(relpartbound, oid) = '{bound}' FROM pg_class "
            f"WHERE oid = to_regclass('{self.partition}')"
        )
        yield holds("The partition is attached for its quarter", attached)

    def repair(self) -> Solution:
        loose = printed("the table that is no partition", r"^store_takings_(\d+_q\d)$")
        listed = "select relname from pg_class where relname ~ '^store_takings_2.*q.$' and not relispartition"

        def attached() -> str:
            return self.attaching(loose.value)

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for a quarter's table that is not among the partitions", listed, loose),
                steps.ask("See what the default partition holds", f"select min(day), max(day) from {DEFAULT}"),
            ],
            "Put it back": [steps.ask("Move those rows into it, and attach it", attached)],
        }

    def attaching(self, quarter: str) -> str:
        first, end = by_hand.QUARTERS[quarter]
        return f"""
            with moved as (delete from {DEFAULT} returning *) insert into {TABLE}_{quarter} table moved;
            alter table {TABLE} attach partition {TABLE}_{quarter} for values from ('{first}') to ('{end}');
        """

    @near_miss
    def posts_the_quarter_into_the_default_partition(self, estate: Estate) -> None:
        estate.sql(f"CALL finance.post('{self.first}', '{self.end}')")

    @near_miss
    def throws_the_later_days_away(self, estate: Estate) -> None:
        estate.sql(f"TRUNCATE {DEFAULT}; {self.attaching(self.quarter)}")

    @alternative
    def posts_the_later_days_again(self, estate: Estate) -> None:
        estate.sql(
            f"TRUNCATE {DEFAULT}; {self.attaching(self.quarter)} CALL finance.post('{self.since}', '{self.end}')"
        )


class DetachedPartitionIncident(Incident):
    fault_type = DetachedPartition
