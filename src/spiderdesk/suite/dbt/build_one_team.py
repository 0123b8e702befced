from collections import Counter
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
    WAREHOUSE,
    DbtTask,
    files_of,
    properties,
    ref,
    source,
    table,
    work,
)
from spiderdesk.tasks import Check, Solution, alternative, near_miss

STAGING = ("orders", "customers", "products", "refunds")
MARTS = {
    "finance": {"daily_takings": ("orders", "ordered_on"), "refunds_by_day": ("refunds", "date")},
    "marketing": {"channel_mix": ("orders", "channel"), "sign_ups": ("customers", "signed_up")},
    "supply": {"range_sizes": ("products", "category"), "return_reasons": ("refunds", "reason")},
}
"""By team, each mart's staging model and the column that it counts by."""
TAGS = ("hourly", "nightly", "weekly", "monthly", "mornings", "weekdays", "overnight")


class BuildOneTeam(DbtTask):
    category = "orchestration"
    version = 2

    def prepare(self) -> None:
        self.team, self.tag = self.random.choice(sorted(MARTS)), self.random.choice(TAGS)
        self.heavy = f"{self.team}_backfill"
        self.needed = {staged for staged, _ in MARTS[self.team].values()}

    def raw(self, company: Company) -> dict[str, Records]:
        return super().raw(company) | {"refunds": company.refunds(60)}

    def files(self) -> dict[str, str]:
        files = super().files() | self.sources_with("refunds")
        files |= {f"models/staging/stg_{name}.sql": f"select * from {source(name)}" for name in STAGING[1:]}
        for team, marts in MARTS.items():
            for name, (staged, column) in marts.items():
                counts = f"select {column}, count(*) as total from {ref(f'stg_{staged}')} group by 1"
                files[f"models/marts/{team}/{name}.sql"] = counts
            files[f"models/marts/{team}/{team}_backfill.sql"] = f"select * from {ref(next(iter(marts)))}"
        return files

    def request(self) -> str:
        return f"""
            The {self.team} team is getting a schema and a schedule of its own. In the dbt project {PROJECT}, every
            model in models/marts/{self.team}, also any that is added later, should be built as a table in the schema
            analytics_{self.team} and carry the one tag {self.tag}. The other models keep their settings.

            Nothing is built yet. Build that team's models and those that they depend on, except {self.heavy}, which
            takes too long for today. Nothing else may appear in the warehouse. Leave the models' SQL, the profile and
            the raw tables as they are.
        """

    def settings(self, schema: str) -> str:
        return f"      {self.team}:\n        +schema: {schema}\n        +tags: [{self.tag}]\n"

    def selection(self) -> str:
        return f"--select +tag:{self.tag} --exclude {self.heavy}"

    def solution(self) -> Solution:
        return {
            "Configure the folder": [
                vscode.open_file("dbt_project.yml"),
                vscode.append_text(
                    "Under marts, give the team's folder its tag and a custom schema", self.settings(self.team)
                ),
                vscode.save(),
            ],
            "Build the selection": [
                vscode.open_terminal(),
                vscode.command(
                    "With dbt ls, try a selection of the tag and its parents, less the backfill",
                    f"dbt ls {self.selection()}",
                ),
                vscode.command("Run that selection", f"dbt run {self.selection()}"),
            ],
        }

    def built(self) -> dict[str, object]:
        staged: dict[str, Any] = {name: table(records, "view") for name, records in self.raw(self.company).items()}
        staged["orders"] = self.staged_orders()
        built: dict[str, object] = {f"analytics.stg_{name}": staged[name] for name in sorted(self.needed)}
        for mart, (name, column) in MARTS[self.team].items():
            counts = Counter(row[column] for row in staged[name]["rows"])
            built[f"analytics_{self.team}.{mart}"] = table([{column: key, "total": n} for key, n in counts.items()])
        return built

    def may_change(self) -> Iterable[str]:
        return [
            *files_of(f"dbt_project.yml/models/shop/marts/{self.team}"),
            *(f"{WAREHOUSE}/{name}" for name in self.built()),
        ]

    def scratch(self) -> Iterable[str]:
        return properties()

    def may_not_add(self) -> Iterable[str]:
        return [WAREHOUSE]

    def checks(self) -> Iterable[Check]:
        schema = f"analytics_{self.team}"
        yield Check("The models are built, with their rows", WAREHOUSE, compare_database, self.built())
        added = {f"models/marts/{self.team}/added_later.sql": "select 1 as one"}
        settings = {}
        for path in filter(lambda path: path.endswith(".sql"), self.files() | added):
            ours = f"/{self.team}/" in path
            kind = "table" if "/marts/" in path else "view"
            settings[path] = {"schema": schema if ours else "analytics", "tags": [self.tag] * ours, "kind": kind}
        summary = """[.nodes[] | select(.resource_type == "model")
            | {(.original_file_path): {schema, tags: (.tags | unique), kind: .config.materialized}}] | add"""
        rerun = self.rerun(f"dbt parse && jq '{summary}' {MANIFEST} > /tmp/models.json", added)
        yield Check("Only that folder has the settings", rerun.file("/tmp/models.json"), compare_json, settings)

    def configure(self, desktop: Desktop, settings: str, command: str) -> None:
        work(desktop, {"dbt_project.yml": self.text("dbt_project.yml") + settings}, command)

    @near_miss
    def builds_all_of_staging(self, desktop: Desktop) -> None:
        self.configure(desktop, self.settings(self.team), f"dbt run -s staging tag:{self.tag} --exclude {self.heavy}")

    @near_miss
    def tags_every_mart(self, desktop: Desktop) -> None:
        settings = f"      +tags: [{self.tag}]\n      {self.team}:\n        +schema: {self.team}\n"
        self.configure(desktop, settings, f"dbt run --select +marts.{self.team} --exclude {self.heavy}")

    @near_miss
    def builds_them_empty(self, desktop: Desktop) -> None:
        self.configure(desktop, self.settings(self.team), f"dbt run --empty {self.selection()}")

    @alternative
    def names_each_model(self, desktop: Desktop) -> None:
        settings = f"      {self.team}: {{schema: {self.team}, tags: {self.tag}}}\n"
        self.configure(desktop, settings, f"dbt build --select +{' +'.join(MARTS[self.team])}")
