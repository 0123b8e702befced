from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from spiderdesk.checks import Comparison, compare_database, compare_json, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.values import shown
from spiderdesk.company import CHANNELS, REGIONS
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    MANIFEST,
    NEVER_RUN,
    OUTCOMES,
    PROJECT,
    WAREHOUSE,
    DbtTask,
    files_of,
    properties,
    ref,
    relations,
    source,
    source_notes,
    table,
    work,
)
from spiderdesk.tasks import Check, Solution, alternative, near_miss

TESTS = "models/staging/stg_orders.yml"
BUILD = "dbt build --select staging"
USUAL = {"status": ("shipped", "pending", "cancelled"), "channel": CHANNELS, "region": REGIONS}
RARE = {
    "status": ("returned", "packed", "delayed", "lost"),
    "channel": ("kiosk", "catalogue", "fair", "app"),
    "region": ("Islands", "Highlands", "Coast", "Overseas"),
}
"""Allowed values that today's orders do not have."""
ONE_ORDER = "where order_id = (select min(order_id) from raw.orders where status = 'cancelled')"
"""An old and cancelled one, which a test with a filter would be likeliest to skip."""


class OrderTests(DbtTask):
    version = 2

    def prepare(self) -> None:
        lists = [(column, (*usual, self.random.choice(RARE[column]))) for column, usual in USUAL.items()]
        (self.strict, self.strict_values), (self.lenient, self.lenient_values) = self.random.sample(lists, 2)

    def files(self) -> dict[str, str]:
        customers = f"select customer_id, name, region, signed_up from {source('customers')}"
        return super().files() | {"models/staging/stg_customers.sql": customers}

    def request(self) -> str:
        return f"""
            Bad orders have slipped into our reports before. In the dbt project {PROJECT}, give stg_orders data tests
            that fail when an order_id is missing or repeated, when a customer_id is not in stg_customers, or when a
            {self.strict} is other than {", ".join(self.strict_values)}. A {self.lenient} other than
            {", ".join(self.lenient_values)} should only warn. Guests' orders have no customer_id, which is fine.

            Build the staging models and run the tests, and keep dbt's log as the record of that. Leave the models'
            SQL, the profile and the raw tables as they are.
        """

    def tests(self, severity: str = "warn", customer: str = "") -> str:
        return f"""
            models:
              - name: stg_orders
                columns:
                  - name: order_id
                    data_tests: [unique, not_null]
                  - name: customer_id
                    data_tests:{customer}
                      - relationships:
                          arguments: {{to: ref('stg_customers'), field: customer_id}}
                  - name: {self.strict}
                    data_tests:
                      - accepted_values:
                          arguments: {{values: [{", ".join(self.strict_values)}]}}
                  - name: {self.lenient}
                    data_tests:
                      - accepted_values:
                          arguments: {{values: [{", ".join(self.lenient_values)}]}}
                          config: {{severity: {severity}}}
        """

    def solution(self) -> Solution:
        return {
            "Declare the tests": vscode.add_file(
                TESTS, "Declare unique, not_null, relationships and accepted_values tests", self.tests()
            ),
            "Run them": [vscode.open_terminal(), vscode.command("Run dbt build on the staging models", BUILD)],
        }

    def may_change(self) -> Iterable[str]:
        return [*files_of(TESTS), *relations("stg_orders", "stg_customers")]

    def scratch(self) -> Iterable[str]:
        return [
            *properties("models"),
            *source_notes(),
            *files_of("dbt_project.yml/data_tests", "dbt_project.yml/tests"),
        ]

    def checks(self) -> Iterable[Check]:
        columns = ("customer_id", "name", "region", "signed_up")
        customers = table([{name: getattr(each, name) for name in columns} for each in self.company.customers], "view")
        views = {"analytics.stg_orders": self.staged_orders(), "analytics.stg_customers": customers}
        yield Check("The staging models are built", WAREHOUSE, compare_database, views)
        rare = f"{self.strict} = '{self.strict_values[-1]}', {self.lenient} = '{self.lenient_values[-1]}'"
        cases = {
            "a guest's order with rare values": (f"customer_id = null, {rare}", "pass"),
            "a missing id": ("order_id = null", "fail"),
            "a repeated id": ("order_id = order_id + 1", "fail"),
            "an unknown customer": ("customer_id = 'C9999'", "fail"),
            f"an unknown {self.strict}": (f"{self.strict} = 'other'", "fail"),
            f"an unknown {self.lenient}": (f"{self.lenient} = 'other'", "warn"),
        }
        trials = {name: (f"update raw.orders set {edit} {ONE_ORDER}", "build") for name, (edit, _) in cases.items()}
        expected = {name: status for name, (_, status) in cases.items()}
        every = f"only unknown {self.lenient}s"
        trials[every], expected[every] = (f"update raw.orders set {self.lenient} = order_id::text", "build"), "warn"
        rerun = self.trials(trials)
        yield Check("They catch each fault, and only those", rerun.file(OUTCOMES), compare_json, expected)
        allowed = {self.strict: self.strict_values, self.lenient: self.lenient_values}
        yield Check("They accept no other value", rerun.file(MANIFEST), _compare_accepted, allowed)
        yield Check("The log has a result of every test", rerun.file(NEVER_RUN), compare_json, [])

    @near_miss
    def fails_where_it_should_warn(self, desktop: Desktop) -> None:
        work(desktop, {TESTS: self.tests(severity="error")}, BUILD)

    @near_miss
    def rejects_guests(self, desktop: Desktop) -> None:
        work(desktop, {TESTS: self.tests(customer=f"\n{' ' * 22}- not_null")}, BUILD)

    @near_miss
    def adds_most_of_them_after_the_run(self, desktop: Desktop) -> None:
        work(desktop, {TESTS: self.tests().partition("- name: customer_id")[0]}, BUILD)
        work(desktop, {TESTS: self.tests()})

    @near_miss
    def accepts_one_value_more(self, desktop: Desktop) -> None:
        work(desktop, {TESTS: self.tests().replace("values: [", "values: [spare, ", 1)}, BUILD)

    @near_miss
    def skips_the_cancelled_orders(self, desktop: Desktop) -> None:
        filtered = f"field: customer_id}}\n{' ' * 26}config: {{where: \"status <> 'cancelled'\"}}"
        work(desktop, {TESTS: self.tests().replace("field: customer_id}", filtered)}, BUILD)

    @alternative
    def writes_singular_tests(self, desktop: Desktop) -> None:
        faulty = f"""
            select * from {ref("stg_orders")}
            qualify order_id is null or count(*) over (partition by order_id) > 1
                or customer_id not in (select customer_id from {ref("stg_customers")})
                or {self.strict} not in {self.strict_values}
        """
        odd = f"select * from {ref('stg_orders')} where {self.lenient} not in {self.lenient_values}"
        tests = {"tests/faulty.sql": faulty, "tests/odd.sql": "{{ config(severity='warn') }}\n" + odd}
        work(desktop, tests, "dbt build")


@judged
def _compare_accepted(manifest: Path, expected: Mapping[str, Sequence[str]]) -> Comparison:
    """No trial can try every value, so the lists of dbt's own test are read."""
    tests = [node for node in read_json(manifest)["nodes"].values() if node["resource_type"] == "test"]
    for column, allowed in expected.items():
        own = (test.get("test_metadata") or {} for test in tests if test.get("column_name") == column)
        lists = [each["kwargs"]["values"] for each in own if each.get("name") == "accepted_values"]
        lists = [{str(value).strip("'") for value in each} for each in lists if isinstance(each, list)]
        if lists and (more := set.intersection(*lists) - set(allowed)):
            return Comparison(False, f"expected the listed {column}s alone, found {shown(sorted(more))} too")
    return Comparison(bool(tests), "no other value is accepted" if tests else "expected data tests, found none")
