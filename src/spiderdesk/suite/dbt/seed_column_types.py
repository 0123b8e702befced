from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_database, compare_query
from spiderdesk.company import REGIONS, Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import PROJECT, WAREHOUSE, DbtTask, files_of, properties, relations, work
from spiderdesk.tasks import Check, Solution, alternative, near_miss

SEED = "seeds/stores.csv"
RELOAD = "dbt seed --full-refresh"


class SeedColumnTypes(DbtTask):
    category, done_before = "ingestion", "dbt seed"
    version = 2

    def prepare(self) -> None:
        self.money = f"DECIMAL({self.random.randint(8, 14)},2)"
        self.code = self.random.choice(("store_code", "store_no", "branch_code", "site_code"))

    def stores(self, company: Company) -> list[dict[str, Any]]:
        draw = company.random("stores")
        return [
            {
                self.code: f"{number:04}",
                "region": draw.choice(REGIONS),
                "postcode": f"{draw.randrange(1000, 20_000):05}",
                "staff": draw.randint(3, 40),
                "monthly_rent": draw.randrange(200_000, 900_000) / 100,
            }
            for number in sorted(draw.sample(range(1, 1200), 24))
        ]

    def files(self) -> dict[str, str]:
        return super().files() | {SEED: csv_file(self.stores(self.company)).decode()}

    def request(self) -> str:
        return f"""
            The stores seed of the dbt project {PROJECT} loses the leading zeros of {self.code} and postcode on its way
            to the warehouse. Have dbt load those two as text and monthly_rent as {self.money}, now and whenever the
            file changes, and reload analytics.stores. Leave the other columns' types, the CSV file, the models, the
            profile and the raw tables as they are.
        """

    def settings(self) -> str:
        types = f'{{{self.code}: varchar, postcode: varchar, monthly_rent: "{self.money}"}}'
        return f"\nseeds:\n  shop:\n    stores:\n      +column_types: {types}\n"

    def solution(self) -> Solution:
        return {
            "Set the types": [
                vscode.open_file("dbt_project.yml"),
                vscode.append_text("At the end, give the seed its column_types", self.settings()),
                vscode.save(),
            ],
            "Reload": [vscode.open_terminal(), vscode.command("Run dbt seed with a full refresh", RELOAD)],
        }

    def loaded(self, company: Company) -> dict[str, object]:
        texts = dict.fromkeys((self.code, "region", "postcode"), "text")
        columns = texts | {"staff": "integer", "monthly_rent": self.money}
        return {"analytics.stores": {"columns": columns, "rows": self.stores(company)}}

    def may_change(self) -> Iterable[str]:
        return [*files_of("dbt_project.yml/seeds"), *relations("stores")]

    def scratch(self) -> Iterable[str]:
        return properties("seeds")

    def checks(self) -> Iterable[Check]:
        yield Check("The table is reloaded", WAREHOUSE, compare_database, self.loaded(self.company))
        kinds = "select distinct typeof(staff) as staff from analytics.stores"
        yield Check("The staff's type is kept", WAREHOUSE, compare_query, [{"staff": "INTEGER"}], query=kinds)
        rerun = self.rerun("dbt seed", {SEED: csv_file(self.stores(self.unseen)).decode()})
        yield Check("Another file loads alike", rerun.file(WAREHOUSE), compare_database, self.loaded(self.unseen))

    @near_miss
    def reloads_into_the_old_table(self, desktop: Desktop) -> None:
        work(desktop, {"dbt_project.yml": self.text("dbt_project.yml") + self.settings()}, "dbt seed")

    @near_miss
    def loads_the_table_by_hand(self, desktop: Desktop) -> None:
        types = {self.code: "varchar", "postcode": "varchar", "monthly_rent": self.money}
        load_it = f"create or replace table analytics.stores as from read_csv('{SEED}', types = {types})"
        work(desktop, {}, f'duckdb {WAREHOUSE} "{load_it}"')

    @alternative
    def uses_a_properties_file(self, desktop: Desktop) -> None:
        declared = f"""
            seeds:
              - name: stores
                config:
                  column_types:
                    {self.code}: text
                    postcode: varchar(5)
                    monthly_rent: {self.money.replace("DECIMAL", "numeric")}
        """
        work(desktop, {"seeds/properties.yml": declared}, "dbt build --select stores --full-refresh")
