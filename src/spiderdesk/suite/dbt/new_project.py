from collections.abc import Iterable
from pathlib import Path

from spiderdesk.checks import Comparison, compare_database, compare_text, compare_yaml, judged
from spiderdesk.checks.documents import read_yaml
from spiderdesk.checks.values import mismatch, verdict
from spiderdesk.desktop import Desktop
from spiderdesk.protocol import HOME
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import GENERATED, WAREHOUSE, DbtTask, load, table
from spiderdesk.suite.editor import dedented
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Folder, Rerun, Solution, Step, alternative, near_miss

PROJECTS, PROFILES = "~/projects", "~/.dbt/profiles.yml"
STARTER = ("dbt_project.yml", "models/example/*.sql")
DATABASE = WAREHOUSE.replace("~", HOME)
# dbt numbers its adapters in the order in which the file system lists them, so the menu has to be read.
CHOOSE_DUCKDB = r"cd $(mktemp -d); dbt init menu < /dev/null | grep -oP '\d+(?=] duckdb)'"


class NewProject(DbtTask):
    version = 2

    def prepare(self) -> None:
        self.name = self.random.choice(("logistics", "loyalty", "purchasing", "rentals", "repairs"))
        self.target, self.threads = self.random.choice(("prod", "release", "live")), self.random.randint(2, 8)
        self.sandbox = f"dev_{self.random.choice(('scratch', 'trial', 'draft'))}"
        self.folder, self.schema = f"{PROJECTS}/{self.name}", f"{self.name}_marts"

    def request(self) -> str:
        return f"""
            The {self.name} team is starting with dbt. Set up dbt's starter project for them as {self.folder}, with a
            profile named {self.name} in {PROFILES}. The profile has two targets, both on the DuckDB file {DATABASE}:
            dev, the default, builds in the schema {self.sandbox} with 1 thread, and {self.target} builds in
            {self.schema} with {self.threads} threads.

            Build the starter's two example models, as they come, with each target. Keep the profile that is there
            already, and the raw tables.
        """

    def set_up(self, desktop: Desktop) -> None:
        load(desktop, self.raw(self.company))
        desktop.write(PROFILES, self.text("profiles.yml"))
        desktop.write(f"{PROJECTS}/README.md", "One folder for each team's dbt project.\n")
        desktop.open(PROJECTS, app="vscode")

    def profile(self, default: str = "dev") -> str:
        return dedented(f"""
            {self.name}:
              target: {default}
              outputs:
                dev:
                  type: duckdb
                  path: {DATABASE}
                  schema: {self.sandbox}
                  threads: 1
                {self.target}:
                  type: duckdb
                  path: {DATABASE}
                  schema: {self.schema}
                  threads: {self.threads}
        """)

    def solution(self) -> Solution:
        return {
            "Start the project": [
                vscode.open_terminal(),
                vscode.command(
                    "Make the starter project with dbt init, skipping the profile's set-up",
                    f"dbt init {self.name} --skip-profile-setup",
                ),
                vscode.command("Go into it", f"cd {self.name}"),
            ],
            "Add the profile": [
                Step(
                    f"Open {PROFILES} with the command code.",
                    vscode.start(f"code {PROFILES}"),
                    vscode.editing(PROFILES),
                ),
                vscode.append_text("At the end, add the profile with its two outputs", self.profile()),
                vscode.save(),
            ],
            "Build": [
                vscode.command("Run dbt with the default target", "dbt run"),
                vscode.command("Run it with the other", f"dbt run --target {self.target}"),
            ],
        }

    def built(self) -> dict[str, object]:
        first, second = table([{"id": 1}, {"id": None}]), table([{"id": 1}], "view")
        models = {"my_first_dbt_model": first, "my_second_dbt_model": second}
        return {f"{schema}.{name}": rows for schema in (self.sandbox, self.schema) for name, rows in models.items()}

    def may_change(self) -> Iterable[str]:
        return [
            f"{PROFILES}/{self.name}",
            *(f"{self.folder}/{path}" for path in STARTER),
            *(f"{WAREHOUSE}/{name}" for name in self.built()),
        ]

    def checks(self) -> Iterable[Check]:
        built = self.built()
        yield Check("Both targets are built", WAREHOUSE, compare_database, built)
        run = "dbt run --profiles-dir ~/.dbt"
        runs = f"mkdir -p ~/data && cd {self.folder} && {run} && {run} --target {self.target}"
        facts = r"[0-9]+ threads \(target='\w+'\)|OK created sql table model \w+"
        command = f'({runs}) > /tmp/said; grep -oE "{facts}" /tmp/said > /tmp/runs.txt'
        rerun = Rerun(command, [Folder(self.folder, GENERATED), PROFILES])
        said = f"""
            1 threads (target='dev')
            OK created sql table model {self.sandbox}
            {self.threads} threads (target='{self.target}')
            OK created sql table model {self.schema}
        """
        yield Check("The targets are as asked", rerun.file("/tmp/runs.txt"), compare_text, dedented(said))
        yield Check("They build in the warehouse", rerun.file(WAREHOUSE), compare_database, built)
        targets = ["dev", self.target]
        yield Check("The new profile has just those targets", PROFILES, _compare_targets, targets, profile=self.name)

    def start_with(self, desktop: Desktop, profiles: str, init: str = "--skip-profile-setup") -> None:
        shell(desktop, f"cd {PROJECTS}; dbt init {self.name} {init}")
        desktop.write(PROFILES, profiles)
        shell(desktop, f"cd {self.folder}; dbt run --target dev; dbt run --target {self.target}")

    @near_miss
    def replaces_the_other_profile(self, desktop: Desktop) -> None:
        self.start_with(desktop, self.profile())

    @near_miss
    def leaves_the_second_target_as_default(self, desktop: Desktop) -> None:
        self.start_with(desktop, self.text("profiles.yml") + self.profile(self.target))

    @alternative
    def answers_the_prompt_and_shares_settings(self, desktop: Desktop) -> None:
        profile = f"""
            {self.name}:
              outputs:
                dev: &dev {{type: duckdb, path: {DATABASE}, schema: {self.sandbox}}}
                {self.target}: {{<<: *dev, schema: {self.schema}, threads: {self.threads}}}
              target: dev
        """
        self.start_with(desktop, dedented(profile) + self.text("profiles.yml"), init=f"<<< $({CHOOSE_DUCKDB})")


@judged
def _compare_targets(path: Path, expected: list[str], profile: str) -> Comparison:
    outputs = {name: {"type": "duckdb"} for name in expected}
    if not (present := compare_yaml(path, {profile: {"outputs": outputs}}, subset=True)):
        return present
    found = list(read_yaml(path)[profile]["outputs"])
    return verdict(mismatch("the targets", expected, found) if len(found) > len(expected) else None, "it has both")
