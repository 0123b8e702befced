import datetime
import shlex
from collections.abc import Iterable

from spiderdesk.checks import compare_json
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.protocol import HOME
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    MANIFEST,
    OUTCOMES,
    PROJECT,
    SOURCES,
    DbtTask,
    files_of,
    properties,
    source_notes,
    work,
)
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss

CHECK = "dbt source freshness"
RESULTS = """
    def minutes: (.count // 0) * {minute: 1, hour: 60, day: 1440}[.period // "minute"];
    .results | map({(.unique_id): [.max_loaded_at[:19], (.criteria | .warn_after, .error_after | minutes)]}) | add
"""


class SourceFreshness(DbtTask):
    category = "ingestion"
    version = 2

    def prepare(self) -> None:
        self.warn_hours, self.error_days = self.random.randint(4, 20), self.random.randint(2, 6)
        self.load_time = self.random.choice(("_loaded_at", "_synced_at", "ingested_at"))

    def raw(self, company: Company) -> dict[str, Records]:
        draw = company.random("shipments")
        shipments = []
        for order in company.orders(400):
            shipped = datetime.datetime.combine(order.date, datetime.time(draw.randint(8, 17)))
            loaded = shipped + datetime.timedelta(minutes=draw.randrange(20, 900))
            if order.status == "shipped":
                shipments.append({"order_id": order.order_id, "shipped_at": shipped, self.load_time: loaded})
        return super().raw(company) | {"shipments": shipments}

    def request(self) -> str:
        return f"""
            The loader now fills raw.shipments, and stamps each row's load time in {self.load_time}. In the dbt
            project {PROJECT}, add that table to the source raw. Its freshness check should warn once nothing has been
            loaded for {self.warn_hours} hours, and give an error after {self.error_days} days. The other tables have no
            load time, so they stay declared but out of the check.

            Then run the check, and keep its result in the target folder; it may well find the feed stale. Leave the
            models, the profile and the raw tables as they are.
        """

    def entry(self, column: str) -> str:
        return (
            "      - name: shipments\n"
            "        config:\n"
            f"          loaded_at_field: {column}\n"
            "          freshness:\n"
            f"            warn_after: {{count: {self.warn_hours}, period: hour}}\n"
            f"            error_after: {{count: {self.error_days}, period: day}}\n"
        )

    def solution(self) -> Solution:
        return {
            "Declare the table": [
                vscode.open_file(SOURCES),
                vscode.append_text(
                    "At the end, add the table with its loaded_at_field and its freshness", self.entry(self.load_time)
                ),
                vscode.save(),
            ],
            "Check it": [vscode.open_terminal(), vscode.command("Run dbt source freshness", CHECK)],
        }

    def may_change(self) -> Iterable[str]:
        return files_of(f"{SOURCES}/sources/raw/tables/shipments")

    def scratch(self) -> Iterable[str]:
        """The check may be set for the whole source or project, and switched off for the other tables."""
        holders = (f"{SOURCES}/sources/raw", f"{SOURCES}/sources/raw/tables/*")
        settings = (f"{holder}/{key}" for holder in holders for key in ("config", "freshness", "loaded_at_field"))
        return [*properties(), *source_notes(), *files_of(*settings, "dbt_project.yml/sources")]

    def checks(self) -> Iterable[Check]:
        warn, error = self.warn_hours * 60, self.error_days * 24 * 60
        newest = max(row[self.load_time] for row in self.raw(self.company)["shipments"])
        result = {"source.shop.raw.shipments": [newest.isoformat(), warn, error]}
        kept = Output(f"jq {shlex.quote(RESULTS)} {PROJECT.replace('~', HOME)}/target/sources.json", "results.json")
        yield Check("The check was run as it is now", kept, compare_json, result)
        statuses = {warn - 20: "pass", warn + 20: "warn", error - 20: "warn", error + 20: "error"}
        stamp = f"update raw.shipments set {self.load_time} = timezone('UTC', now()) - interval {{}} minute"
        stamp += " where order_id = (select min(order_id) from raw.shipments)"
        trials = self.trials({f"{age} minutes old": (stamp.format(age), "source freshness") for age in statuses})
        expected = {f"{age} minutes old": status for age, status in statuses.items()}
        yield Check("It warns and fails on time", trials.file(OUTCOMES), compare_json, expected)
        declared = {"sources": {f"source.shop.raw.{name}": {"schema": "raw"} for name in self.raw(self.company)}}
        yield Check("Every table is declared", trials.file(MANIFEST), compare_json, declared, subset=True)

    @near_miss
    def goes_by_the_shipping_time(self, desktop: Desktop) -> None:
        work(desktop, {SOURCES: self.text(SOURCES) + self.entry("shipped_at")}, f"{CHECK} || true")

    @near_miss
    def never_runs_the_check(self, desktop: Desktop) -> None:
        work(desktop, {SOURCES: self.text(SOURCES) + self.entry(self.load_time)})

    @alternative
    def uses_a_query_and_other_units_in_a_new_file(self, desktop: Desktop) -> None:
        shipments = f"""
            sources:
              - name: raw
                tables:
                  - name: shipments
                    config:
                      loaded_at_query: select max({self.load_time}) from raw.shipments
                      freshness:
                        warn_after: {{count: {self.warn_hours * 60}, period: minute}}
                        error_after: {{count: {self.error_days * 24}, period: hour}}
        """
        described = self.text(SOURCES).replace(
            "    tables:", "    schema: raw\n    description: As loaded.\n    tables:"
        )
        work(desktop, {"models/shipments.yml": shipments, SOURCES: described}, f"{CHECK} || true")
