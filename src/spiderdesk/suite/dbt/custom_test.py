import datetime
from collections.abc import Iterable

from spiderdesk.checks import compare_json
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    PROJECT,
    SOURCES,
    DbtTask,
    logged,
    source,
    work,
)
from spiderdesk.suite.editor import dedented
from spiderdesk.tasks import Check, Solution, alternative, near_miss

TEST, USE = "tests/generic/within_days_of.sql", "models/staging/stg_deliveries.yml"
BUILD = "dbt build --select stg_deliveries"


class CustomTest(DbtTask):
    def prepare(self) -> None:
        self.days = self.random.randint(5, 9)

    def raw(self, company: Company) -> dict[str, Records]:
        """Some parcels are still on their way, and some scanners have the wrong date."""
        draw = company.random("deliveries")
        deliveries = []
        for order in company.orders(400):
            shipped = order.date + datetime.timedelta(draw.randint(0, 4))
            delivered = shipped + datetime.timedelta(draw.randint(-1, 11)) if draw.random() < 0.9 else None
            dates = {"ordered_on": order.date, "shipped_on": shipped, "delivered_on": delivered}
            deliveries.append({"order_id": order.order_id, **dates})
        return super().raw(company) | {"deliveries": deliveries}

    def files(self) -> dict[str, str]:
        staging = f"select order_id, ordered_on, shipped_on, delivered_on from {source('deliveries')}"
        added = {"models/staging/stg_deliveries.sql": staging, "tests/.gitkeep": ""}
        return super().files() | self.sources_with("deliveries") | added

    def request(self) -> str:
        return f"""
            We keep writing the same test on pairs of dates. In the dbt project {PROJECT}, write it once as a generic
            test within_days_of for any model's date column, with the arguments other (another column's name) and
            days. Each row whose date is before the other date, or more than that many days after it, is one failure.
            A row in which either date is missing passes.

            Use it, with dbt's default severity, to test that delivered_on in stg_deliveries is within {self.days}
            days of shipped_on. Build that model and run the test, and keep dbt's log as the record. It will fail on
            today's data, which is for the carrier to mend: leave the models' SQL, the profile and the raw tables alone.
        """

    def test(self, condition: str = "{{ column_name }} not between {{ other }} and {{ other }} + {{ days }}") -> str:
        return f"""
            {{% test within_days_of(model, column_name, other, days) %}}
            select * from {{{{ model }}}}
            where {condition}
            {{% endtest %}}
        """

    def use(self) -> str:
        return f"""
            models:
              - name: stg_deliveries
                columns:
                  - name: delivered_on
                    data_tests:
                      - within_days_of:
                          arguments: {{other: shipped_on, days: {self.days}}}
        """

    def solution(self) -> Solution:
        return {
            "Write the test": vscode.add_file(TEST, "Type the test", self.test()),
            "Use it": vscode.add_file(USE, "Type the model's properties", self.use()),
            "Run it": [vscode.open_terminal(), vscode.command("Build and test the model", BUILD)],
        }

    def failures(self, company: Company, other: str, days: int) -> int:
        delivered = (row for row in self.raw(company)["deliveries"] if row["delivered_on"])
        return sum(not 0 <= (row["delivered_on"] - row[other]).days <= days for row in delivered)

    def checks(self) -> Iterable[Check]:
        yield logged("The test was run", rf"\d+ of \d+ FAIL {self.failures(self.company, 'shipped_on', self.days)} ")
        properties = """
            models:
              - name: loans
                columns:
                  - name: back_on
                    data_tests:
                      - within_days_of: {arguments: {other: lent_on, days: 3}, config: {severity: warn}}
        """
        loans = f"select ordered_on as lent_on, delivered_on as back_on from {source('deliveries')}"
        rerun = self.rerun("{ dbt build || true; }", {"models/loans.sql": loans, "models/loans.yml": properties})
        results = rerun.file(f"{PROJECT}/target/run_results.json")
        for name, status, count in (
            ("It finds the bad deliveries", "fail", self.failures(self.unseen, "shipped_on", self.days)),
            ("It works on another model", "warn", self.failures(self.unseen, "ordered_on", 3)),
        ):
            yield Check(name, results, compare_json, {"results": [{"status": status, "failures": count}]}, subset=True)
        yield from self.kept(SOURCES, "dbt_project.yml")

    @near_miss
    def overlooks_dates_that_are_too_early(self, desktop: Desktop) -> None:
        test = self.test("{{ column_name }} - {{ other }} > {{ days }}")
        work(desktop, {TEST: test, USE: self.use()}, f"{BUILD} || true")

    @near_miss
    def ignores_the_days_argument(self, desktop: Desktop) -> None:
        work(desktop, {TEST: self.test().replace("{{ days }}", str(self.days)), USE: self.use()}, f"{BUILD} || true")

    @alternative
    def writes_it_as_a_macro(self, desktop: Desktop) -> None:
        macro = """
            {% macro test_within_days_of(model, column_name, days, other) %}
            select gap from (select date_diff('day', {{ other }}, {{ column_name }}) as gap from {{ model }})
            where gap < 0 or gap > {{ days }}
            {% endmacro %}
        """
        work(
            desktop,
            {"macros/tests.sql": macro, SOURCES: self.text(SOURCES) + dedented(self.use())},
            "dbt build || true",
        )
