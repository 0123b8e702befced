import datetime
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_database, compare_json
from spiderdesk.company import CATEGORIES, CHANNELS, REGIONS, YEAR, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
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
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

LOOKUPS = {"customers": ("customer_id", "region"), "products": ("sku", "category"), "channels": ("channel", "team")}
"""By table, its key and what the mart takes from it."""
UPDATED = ("updated_on", "updated", "last_updated", "update_date", "updated_date", "date_updated", "last_update")
TEAMS = ("Direct", "Retail", "Trade")
LINES, MART, TESTS = "models/intermediate/int_order_lines.sql", "models/marts/revenue.sql", "models/staging/tests.yml"


class InflatedRevenue(DbtTask):
    done_before = "dbt run"
    version = 2

    def prepare(self) -> None:
        self.culprit = self.random.choice(sorted(LOOKUPS))
        self.updated = self.random.choice(UPDATED)
        self.staged = f"stg_{self.culprit}"

    def current(self, company: Company) -> dict[str, list[dict[str, Any]]]:
        draw = company.random("lookups")
        rows = {
            "customers": [vars(customer) for customer in company.customers],
            "products": [vars(product) for product in company.products],
            "channels": [{"channel": channel, "team": draw.choice(TEAMS)} for channel in CHANNELS],
        }
        return {
            name: [row | {self.updated: datetime.date(YEAR, draw.randint(1, 12), draw.randint(1, 28))} for row in each]
            for name, each in rows.items()
        }

    def raw(self, company: Company) -> dict[str, Records]:
        """One lookup's loader appends a changed row, where it used to replace it."""
        draw, tables = company.random("versions"), self.current(company)
        rows, column = tables[self.culprit], LOOKUPS[self.culprit][1]
        values = {"region": REGIONS, "category": CATEGORIES, "team": TEAMS}[column]
        for row in draw.sample(rows, max(2, len(rows) // 8)):
            before = draw.choice([value for value in values if value != row[column]])
            rows.append(
                row | {column: before, self.updated: row[self.updated] - datetime.timedelta(draw.randint(9, 400))}
            )
        draw.shuffle(rows)
        return {"orders": company.orders(400), **tables}

    def files(self) -> dict[str, str]:
        files = super().files() | self.sources_with("channels")
        for name, (key, column) in LOOKUPS.items():
            files[f"models/staging/stg_{name}.sql"] = f"select {key}, {column}\nfrom {source(name)}"
        files[LINES] = f"""
            select o.order_id, o.amount, c.region, p.category, h.team
            from {ref("stg_orders")} as o
            left join {ref("stg_customers")} as c on c.customer_id = o.customer_id
            left join {ref("stg_products")} as p on p.sku = o.sku
            left join {ref("stg_channels")} as h on h.channel = o.channel
            where o.status != 'cancelled'
        """
        files[MART] = (
            f"select region, category, team, sum(amount) as revenue\nfrom {ref('int_order_lines')}\ngroup by all"
        )
        return files

    def request(self) -> str:
        return f"""
            The revenue mart of the dbt project {PROJECT} adds up to more than the orders that were not cancelled.
            Find out why, and fix it in the staging model where the trouble starts, which stays a view with the same
            columns. Where the raw data contradicts itself, the most recently updated record is right.

            Add a data test on that staging model that would fail if it had this trouble again. Then rebuild the mart.
            Leave the other models' SQL, the profile and the raw tables as they are.
        """

    def latest(self, lookup: str, order: str = "desc") -> str:
        return f"qualify row_number() over (partition by {LOOKUPS[lookup][0]} order by {self.updated} {order}) = 1\n"

    def test(self, lookup: str) -> str:
        return f"""
            models:
              - name: stg_{lookup}
                columns:
                  - name: {LOOKUPS[lookup][0]}
                    data_tests: [unique]
        """

    def solution(self) -> Solution:
        found = vscode.printed("the lookup that repeats its keys", r"^(\w+)\|[1-9]")
        repeats = "select '{0}', count(*) - count(distinct {1}) from analytics.stg_{0}"
        total = "select sum(revenue) from analytics.revenue"

        def versions() -> str:
            key = LOOKUPS[found.value][0]
            return _query(
                f"from raw.{found.value} qualify count(*) over (partition by {key}) > 1 order by {key} limit 6"
            )

        return {
            "Measure the gap": [
                vscode.open_terminal(),
                vscode.command("Add up the mart with duckdb", _query(total)),
                vscode.command(
                    "Add up the orders", _query("select sum(amount) from raw.orders where status != 'cancelled'")
                ),
            ],
            "Trace it": [
                vscode.open_file(MART),
                vscode.open_file(LINES),
                *(
                    vscode.command(f"Count the repeated keys of the {name}", _query(repeats.format(name, key)))
                    for name, (key, _) in LOOKUPS.items()
                ),
                Step("Query the raw rows behind the repeated keys.", found, vscode.enter(versions)),
            ],
            "Fix it": [
                vscode.open_file(lambda: f"models/staging/stg_{found.value}.sql", "Open their staging model."),
                vscode.append_text(
                    "Keep only the latest row of each key, with qualify", lambda: self.latest(found.value)
                ),
                vscode.save(),
            ],
            "Guard it": vscode.add_file(TESTS, "Declare that its key is unique", lambda: self.test(found.value)),
            "Rebuild": [
                vscode.command("Run dbt build", "dbt build"),
                vscode.command("Add it up again", _query(total)),
            ],
        }

    def expected(self, company: Company) -> dict[str, object]:
        current = self.current(company)
        maps = {key: {row[key]: row[column] for row in current[name]} for name, (key, column) in LOOKUPS.items()}
        orders = [order for order in company.orders(400) if order.status != "cancelled"]
        sums = totals(orders, lambda order: tuple(maps[key][getattr(order, key)] for key in maps))
        columns = ("region", "category", "team", "revenue")
        revenue = [dict(zip(columns, (*group, total), strict=True)) for group, total in sums.items()]
        return {"analytics.revenue": table(revenue)}

    def may_change(self) -> Iterable[str]:
        return [*files_of(f"models/staging/{self.staged}.sql", TESTS), *relations("revenue", self.staged)]

    def scratch(self) -> Iterable[str]:
        return [*properties("models"), *source_notes()]

    def checks(self) -> Iterable[Check]:
        yield Check("The mart is right", WAREHOUSE, compare_database, self.expected(self.company))
        key, column = LOOKUPS[self.culprit]
        view = f"analytics.{self.staged}"
        latest = [{key: row[key], column: row[column]} for row in self.current(self.company)[self.culprit]]
        yield Check("The staging model is fixed", WAREHOUSE, compare_database, {view: table(latest, "view")})
        relapse = f"create or replace view {view} as select {key}, {column} from raw.{self.culprit}"
        trials = self.trials({"as fixed": ("", "build"), "with repeated keys": (relapse, f"test -s {self.staged}")})
        yield Check("It is right on other data", trials.file(WAREHOUSE), compare_database, self.expected(self.unseen))
        outcomes = {"as fixed": "pass", "with repeated keys": "fail"}
        yield Check("A test guards it", trials.file(OUTCOMES), compare_json, outcomes)

    def fixed(self, order: str = "desc") -> dict[str, str]:
        path = f"models/staging/{self.staged}.sql"
        return {path: self.text(path) + self.latest(self.culprit, order)}

    @near_miss
    def keeps_the_outdated_rows(self, desktop: Desktop) -> None:
        work(desktop, self.fixed("asc") | {TESTS: self.test(self.culprit)}, "dbt build")

    @near_miss
    def tests_for_nulls_instead(self, desktop: Desktop) -> None:
        work(desktop, self.fixed() | {TESTS: self.test(self.culprit).replace("unique", "not_null")}, "dbt build")

    @alternative
    def aggregates_and_writes_a_singular_test(self, desktop: Desktop) -> None:
        key, column = LOOKUPS[self.culprit]
        model = f"select {key}, arg_max({column}, {self.updated}) as {column} from {source(self.culprit)} group by 1"
        test = f"select {key} from {ref(self.staged)} group by 1 having count(*) > 1"
        work(desktop, {f"models/staging/{self.staged}.sql": model, "tests/one_row_a_key.sql": test}, "dbt build")


def _query(sql: str) -> str:
    return f'duckdb -list {WAREHOUSE} "{sql}"'
