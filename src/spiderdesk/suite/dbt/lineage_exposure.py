from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, compare_json, judged
from spiderdesk.checks.answer_file import read_text
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.values import mismatch, verdict
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import MANIFEST, PROJECT, SOURCES, DbtTask, files_of, properties, ref, source, work
from spiderdesk.suite.editor import dedented
from spiderdesk.tasks import Check, Finding, Folder, Solution, Step, alternative, click, near_miss, press, see

EXPOSURES = "models/exposures.yml"
EXPOSURE = "exposure.shop.migration_watch"
JOINED = {"customers": ("int_customer_orders", "customer_id"), "products": ("int_product_orders", "sku")}
"""By source table, the model that joins it to the orders, and on what."""
MARTS = """
    annual_review audit_extract board_pack investor_update monday_digest ops_wallboard partner_feed planning_input
    quarter_close store_briefing
""".split()
QUERIES = {
    "stg_orders": "select channel, sum(amount) as amount from {} group by 1",
    "stg_customers": "select region, count(*) as customers from {} group by 1",
    "stg_products": "select category, sum(in_stock) as in_stock from {} group by 1",
    "int_customer_orders": "select name, sum(amount) as amount from {} group by 1",
    "int_product_orders": "select name, sum(amount) as amount from {} group by 1",
}


class LineageExposure(DbtTask):
    version = 2

    def prepare(self) -> None:
        self.table = self.random.choice(sorted(JOINED))
        self.staged, self.joined = f"stg_{self.table}", JOINED[self.table][0]
        self.parents = dict(zip(self.random.sample(MARTS, len(MARTS)), [*QUERIES] * 2, strict=True))
        self.owner = self.random.choice(self.company.customers).email
        self.note = f"Moves to the new system in {self.random.choice(('March', 'April', 'May', 'June'))}."

    def files(self) -> dict[str, str]:
        files = super().files()
        for name, (joined, key) in JOINED.items():
            files[f"models/staging/stg_{name}.sql"] = f"select * from {source(name)}"
            join = f"select name, amount from {ref('stg_orders')} join {ref(f'stg_{name}')} using ({key})"
            files[f"models/intermediate/{joined}.sql"] = join
        return files | {
            f"models/marts/{mart}.sql": QUERIES[parent].format(ref(parent)) for mart, parent in self.parents.items()
        }

    def request(self) -> str:
        return f"""
            The source table raw.{self.table} is moving to a new system, and we need to see what that touches. In the
            dbt project {PROJECT}, add an exposure migration_watch, of the type dashboard, whose owner's email is
            {self.owner}. It depends on exactly those models in models/marts that draw on that table, through however
            many other models.

            Give the source table itself the description "{self.note}" Then generate the documentation site in the
            target folder, so that it shows both. Leave the models' SQL, the profile and the raw tables as they are.
        """

    def exposure(self, marts: Iterable[str]) -> str:
        return f"""
            exposures:
              - name: migration_watch
                type: dashboard
                owner: {{email: {self.owner}}}
                depends_on: [{", ".join(f"ref('{mart}')" for mart in marts)}]
        """

    def described(self) -> tuple[str, str]:
        return f"name: {self.table}", f"name: {self.table}\n        description: {self.note}"

    def solution(self) -> Solution:
        direct, indirect = (Finding("the marts that refer to it", _marts_listed) for _ in range(2))
        readers = click("link", "Referenced By")
        return {
            "Open the documentation": [
                vscode.open_terminal(),
                vscode.command("Generate the site with dbt docs generate", "dbt docs generate"),
                Step("Serve it with dbt docs serve.", vscode.start("dbt docs serve"), see("link", "raw")),
            ],
            "Follow the lineage": [
                Step("Open raw under Sources.", click("link", "raw")),
                Step(f"Choose {self.table}.", click("link", self.table), see("heading", f"raw.{self.table}*")),
                Step("Go to Referenced By.", readers),
                Step("Open the model that reads it.", click("link", "stg_*", nth=-1), see("heading", "stg_*")),
                Step("Go to Referenced By, and note the marts.", readers, direct),
                Step("Open the model there that is no mart.", click("link", "int_*", nth=-1), see("heading", "int_*")),
                Step("Go to Referenced By, and note these marts too.", readers, indirect),
                Step(
                    "Go back to VS Code.",
                    click("toggle-button", "*code-server*"),
                    see("entry", "Terminal 1*", state="focused"),
                ),
                Step("Stop the server with Ctrl+C.", press("ctrl+c")),
            ],
            "Declare the exposure": vscode.add_file(
                EXPOSURES,
                "Declare the exposure, with a ref to each of those marts",
                lambda: self.exposure(direct.value + indirect.value),
            ),
            "Describe the table": [
                vscode.open_file(SOURCES),
                vscode.change(f"Add the description under {self.table}.", *self.described()),
                vscode.save(),
            ],
            "Publish": [vscode.command("Generate the site again", "dbt docs generate")],
        }

    def marts_on(self, *parents: str) -> list[str]:
        return sorted(mart for mart, parent in self.parents.items() if parent in parents)

    def may_change(self) -> Iterable[str]:
        return files_of(EXPOSURES, f"{SOURCES}/sources/raw/tables/{self.table}/description")

    def scratch(self) -> Iterable[str]:
        return properties("exposures")

    def checks(self) -> Iterable[Check]:
        origin = f"source.shop.raw.{self.table}"
        marts = [f"model.shop.{mart}" for mart in self.marts_on(self.staged, self.joined)]
        summary = f"""(.exposures["{EXPOSURE}"] | {{type, email: .owner.email, marts: (.depends_on.nodes | unique)}})
            + {{description: (.sources["{origin}"].description | rtrimstr("\\n"))}}"""
        rerun = self.rerun(f"dbt parse && jq '{summary}' {MANIFEST} > /tmp/declared.json")
        declared = {"type": "dashboard", "email": self.owner, "marts": marts, "description": self.note}
        yield Check("Both are declared", rerun.file("/tmp/declared.json"), compare_json, declared)
        site = {"owner": self.owner, "marts": marts, "source": origin, "note": self.note}
        yield Check("The site shows both", Folder(f"{PROJECT}/target", ("compiled", "run")), _compare_site, site)

    def declare(self, marts: Iterable[str]) -> dict[str, str]:
        return {EXPOSURES: self.exposure(marts), SOURCES: self.text(SOURCES).replace(*self.described())}

    @near_miss
    def stops_at_the_staging_models_readers(self, desktop: Desktop) -> None:
        work(desktop, self.declare(self.marts_on(self.staged)), "dbt docs generate")

    @near_miss
    def leaves_the_site_as_it_was_before(self, desktop: Desktop) -> None:
        work(desktop, {}, "dbt docs generate")
        work(desktop, self.declare(self.marts_on(self.staged, self.joined)))

    @alternative
    def asks_dbt_ls_and_uses_a_docs_block(self, desktop: Desktop) -> None:
        listed = desktop.run(f"cd {PROJECT}; dbt -q ls --output name --select source:raw.{self.table}+,marts").stdout
        sources = self.text(SOURCES).replace(*self.described()).replace(self.note, "'{{ doc(\"move\") }}'")
        block = f"{{% docs move %}}\n{self.note}\n{{% enddocs %}}"
        files = {SOURCES: sources + dedented(self.exposure(listed.split())), "models/notes.md": block}
        work(desktop, files, "dbt docs generate")


def _marts_listed(seen: Observation) -> list[str] | None:
    """Those under Referenced By, once that section shows down to the next."""
    top, bottom = seen.find("heading", "Referenced By"), seen.find("heading", "Depends On")
    if not (top and bottom):
        return None
    links = (
        link for link in seen.find_all("link") if link.box.x >= top.box.x and top.box.y < link.box.y < bottom.box.y
    )
    return [link.name for link in links if link.name in MARTS] or None


@judged
def _compare_site(folder: Path, expected: dict[str, Any]) -> Comparison:
    """A description that is a YAML block ends in a line break."""
    if "manifest.json" not in read_text(folder / "index.html"):
        return Comparison(False, "expected dbt's page in index.html, found another")
    if not (catalogue := compare_json(folder / "catalog.json", {"nodes": {}, "sources": {}}, subset=True)):
        return catalogue
    exposure = {"type": "dashboard", "owner": {"email": expected["owner"]}, "depends_on": {"nodes": expected["marts"]}}
    for note in (expected["note"] + "\n", expected["note"]):
        wanted = {"exposures": {EXPOSURE: exposure}, "sources": {expected["source"]: {"description": note}}}
        if comparison := compare_json(folder / "manifest.json", wanted, subset=True, ordered=False):
            found = sorted(set(read_json(folder / "manifest.json")["exposures"][EXPOSURE]["depends_on"]["nodes"]))
            difference = mismatch("its models", expected["marts"], found) if found != expected["marts"] else None
            return verdict(difference, "the site shows both")
    return comparison
