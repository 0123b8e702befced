import datetime
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_database
from spiderdesk.company import YEAR, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    PROJECT,
    WAREHOUSE,
    DbtTask,
    files_of,
    relations,
    source,
    table,
    work,
)
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

MODEL = "models/marts/order_ledger.sql"
BUILD = "dbt run --select +order_ledger"
CUT_OFF = datetime.datetime(YEAR, 11, 1, 12, 30, 30)


class IncrementalOrders(DbtTask):
    version = 2

    def prepare(self) -> None:
        self.table = self.random.choice(("order_feed", "order_events", "order_changes", "order_log", "order_versions"))
        self.stamp = self.random.choice(("loaded_at", "_loaded_at", "_synced_at", "ingested_at", "received_at"))

    def feed(self, company: Company) -> list[dict[str, Any]]:
        """Every version of every order in the year, as loaded. Some come weeks late, and some are corrected."""
        draw = company.random("feed")
        feed = []
        # A rerun has more orders than a LIMIT that was left in the model lets through.
        for order in company.orders(1500 if company is self.unseen else 400):
            loaded = datetime.datetime.combine(order.date, datetime.time())
            row = {"order_id": order.order_id, "ordered_on": order.date, "amount": order.amount, "status": order.status}
            for _ in range(draw.choices((1, 2, 3), (6, 2, 2))[0]):
                loaded += datetime.timedelta(days=draw.choice((1, 1, 2, 40)), seconds=draw.randrange(80_000))
                feed.append(row | {self.stamp: loaded})
                row |= {"amount": round(order.amount * draw.uniform(0.5, 0.95), 2), "status": "shipped"}
        # The first run falls between these two, which only a watermark to the second tells apart.
        for number, seconds in enumerate((-2, 2), order.order_id + 1):
            stamp = CUT_OFF + datetime.timedelta(seconds=seconds)
            feed.append(row | {"order_id": number, "ordered_on": CUT_OFF.date(), self.stamp: stamp})
        return sorted(feed, key=lambda row: row[self.stamp])

    def raw(self, company: Company) -> dict[str, Records]:
        return super().raw(company) | {self.table: [row for row in self.feed(company) if row[self.stamp] < CUT_OFF]}

    def files(self) -> dict[str, str]:
        return super().files() | self.sources_with(self.table)

    def request(self) -> str:
        return f"""
            The source table raw.{self.table} gets a row whenever an order is entered or corrected, at times weeks after
            the order's date. Its {self.stamp} only ever goes up. In the dbt project {PROJECT}, add an incremental model
            order_ledger and build it. It has the feed's columns, and one row for each order: the one loaded last.

            Later runs must take in all that was loaded since the run before, and must not process the old rows again.
            The loader purges the feed's old rows now and then, and their orders must stay in the ledger. Leave the
            existing files and the raw tables as they are.
        """

    def model(self, new: str = "", settings: str = "") -> str:
        new = new or f"{self.stamp} > (select max({self.stamp}) from {{{{ this }}}})"
        return f"""
            {{{{ config(materialized='incremental', unique_key='order_id'{settings}) }}}}

            select * from {source(self.table)}
            {{% if is_incremental() %}}
            where {new}
            {{% endif %}}
            qualify row_number() over (partition by order_id order by {self.stamp} desc) = 1
        """

    def solution(self) -> Solution:
        sample = f'duckdb {WAREHOUSE} "from raw.{self.table} order by order_id limit 8"'
        return {
            "Look at the feed": [vscode.open_terminal(), vscode.command("See some rows with duckdb", sample)],
            "Write the model": vscode.add_file(
                MODEL,
                "Write an incremental model, keyed by order, of the last row loaded since its last run",
                self.model(),
            ),
            "Build it": [vscode.command("Run the model with dbt", BUILD), vscode.command("Run it again", BUILD)],
        }

    def ledger(self, feed: Records) -> dict[str, object]:
        return {"analytics.order_ledger": table(list({row["order_id"]: row for row in feed}.values()))}

    def may_change(self) -> Iterable[str]:
        return [*files_of(MODEL), *relations("order_ledger")]

    def boundaries(self) -> Iterable[Boundary]:
        feed = self.feed(self.unseen)
        first, later = ([row for row in feed if (row[self.stamp] < CUT_OFF) == early] for early in (True, False))
        last_day, known = max(row["ordered_on"] for row in first), {row["order_id"] for row in first}
        on_time = [row for row in later if row["ordered_on"] >= last_day]
        yield Boundary("a row that comes late", self.ledger(feed), self.ledger(first + on_time))
        new = [row for row in later if row["order_id"] not in known]
        yield Boundary("a correction in a later run", self.ledger(feed), self.ledger(first + new))

    def checks(self) -> Iterable[Check]:
        built = self.ledger(self.raw(self.company)[self.table])
        yield Check("The ledger is built", WAREHOUSE, compare_database, built)
        # The first quarter is purged, and what the first run saw is corrupted, which shows if a model reads it again.
        # Its last row is spared, since a watermark may include it.
        feed, spring = self.feed(self.unseen), CUT_OFF.replace(month=4)
        old = max(row[self.stamp] for row in feed if row[self.stamp] < CUT_OFF)
        left = [row for row in feed if row[self.stamp] >= spring]
        later = [row | {"amount": 0.0} if row[self.stamp] < old else row for row in left]
        rerun = self.rerun_twice(BUILD, {self.table: later})
        yield Check("A later run takes in just what is new", rerun.file(WAREHOUSE), compare_database, self.ledger(feed))

    @near_miss
    def goes_by_the_order_date(self, desktop: Desktop) -> None:
        work(desktop, {MODEL: self.model("ordered_on >= (select max(ordered_on) from {{ this }})")}, BUILD)

    @near_miss
    def merges_the_last_days_again(self, desktop: Desktop) -> None:
        recent = f"{self.stamp} > (select max({self.stamp}) - interval 3 day from {{{{ this }}}})"
        work(desktop, {MODEL: self.model(recent)}, BUILD)

    @near_miss
    def compares_the_days_of_loading(self, desktop: Desktop) -> None:
        new = f"{self.stamp}::date > (select max({self.stamp})::date from {{{{ this }}}})"
        work(desktop, {MODEL: self.model(new)}, BUILD)

    @alternative
    def merges_from_the_last_row_on(self, desktop: Desktop) -> None:
        recent = f"{self.stamp} >= (select max({self.stamp}) from {{{{ this }}}})"
        work(desktop, {MODEL: self.model(recent, ", incremental_strategy='merge'")}, BUILD)
