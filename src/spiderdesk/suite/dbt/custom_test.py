import datetime
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_database, compare_json
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    MANIFEST,
    PROJECT,
    SOURCES,
    WAREHOUSE,
    DbtTask,
    files_of,
    logged,
    properties,
    relations,
    source,
    source_notes,
    table,
    work,
)
from spiderdesk.suite.editor import dedented
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

TEST, USE = "tests/generic/within_days_of.sql", "models/staging/stg_deliveries.yml"
BUILD = "dbt build --select stg_deliveries"


class CustomTest(DbtTask):
    version = 2

    def prepare(self) -> None:
        self.days = self.random.randint(5, 25)

    def raw(self, company: Company) -> dict[str, Records]:
        """Some parcels are still on their way, and some scanners have the wrong date.

        One parcel was never scanned out, and two late ones have the same dates.
        """
        draw = company.random("deliveries")
        deliveries: list[dict[str, Any]] = []
        for order in company.orders(400):
            shipped = order.date + datetime.timedelta(draw.randint(0, 4))
            gap = order.order_id % (self.days + 5) - 1
            delivered = shipped + datetime.timedelta(gap) if order.order_id % 31 else None
            dates = {"ordered_on": order.date, "shipped_on": shipped, "delivered_on": delivered}
            deliveries.append({"order_id": order.order_id, **dates})
        late = datetime.timedelta(self.days + 2)
        deliveries[1] |= {"shipped_on": None, "delivered_on": deliveries[1]["ordered_on"] + late}
        deliveries[2] |= {"delivered_on": deliveries[2]["shipped_on"] + late}
        deliveries[3] = deliveries[2] | {"order_id": deliveries[3]["order_id"]}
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
            today's data, which is for the carrier to fix: leave the models' SQL, the profile and the raw tables alone.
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
            "Write the test": vscode.add_file(
                TEST, "Write a test block that selects the rows outside the range", self.test()
            ),
            "Use it": vscode.add_file(
                USE, "In the model's properties, give delivered_on the test and its arguments", self.use()
            ),
            "Run it": [vscode.open_terminal(), vscode.command("Run dbt build on the model", BUILD)],
        }

    def failures(self, company: Company, other: str, days: int, least: int = 0) -> int:
        delivered = (row for row in self.raw(company)["deliveries"] if row["delivered_on"] and row[other])
        return sum(not least <= (row["delivered_on"] - row[other]).days <= days for row in delivered)

    def may_change(self) -> Iterable[str]:
        return [*files_of(TEST, USE), *relations("stg_deliveries")]

    def scratch(self) -> Iterable[str]:
        return [*properties("models"), *source_notes()]

    def boundaries(self) -> Iterable[Boundary]:
        limits = {"the same day": (self.days, 1), "the day before": (self.days, -1)}
        limits |= {"the last day": (self.days - 1, 0), "the day after": (self.days + 1, 0)}
        right = self.failures(self.unseen, "shipped_on", self.days)
        for name, wrong in limits.items():
            yield Boundary(f"a delivery on {name}", right, self.failures(self.unseen, "shipped_on", *wrong))

    def checks(self) -> Iterable[Check]:
        yield logged("The test was run", rf"\d+ of \d+ FAIL {self.failures(self.company, 'shipped_on', self.days)} ")
        view = {"analytics.stg_deliveries": table(self.raw(self.company)["deliveries"], "view")}
        yield Check("The model is built", WAREHOUSE, compare_database, view)
        use = """
            models:
              - name: loans
                columns:
                  - name: back_on
                    data_tests:
                      - within_days_of: {arguments: {other: lent_on, days: 3}, config: {severity: warn}}
        """
        loans = f"select ordered_on as lent_on, delivered_on as back_on from {source('deliveries')}"
        uses = '[.nodes[] | select(.attached_node == "model.shop.stg_deliveries") | .test_metadata.name]'
        command = f"{{ dbt build || true; }} && jq '{uses}' {MANIFEST} > /tmp/uses.json"
        rerun = self.rerun(command, {"models/loans.sql": loans, "models/loans.yml": use})
        results = rerun.file(f"{PROJECT}/target/run_results.json")
        for name, status, count in (
            ("It finds the bad deliveries", "fail", self.failures(self.unseen, "shipped_on", self.days)),
            ("It works on another model", "warn", self.failures(self.unseen, "ordered_on", 3)),
        ):
            yield Check(name, results, compare_json, {"results": [{"status": status, "failures": count}]}, subset=True)
        used = rerun.file("/tmp/uses.json")
        yield Check("The deliveries' test is a use of it", used, compare_json, ["within_days_of"], subset=True)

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
