"""A review service's API, and the low-code connector that reads it."""

import itertools
import textwrap
from collections.abc import Iterable

from spiderdesk.apps import api
from spiderdesk.checks import compare_query
from spiderdesk.company import REGIONS, Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER, SCRIPTS, TABLES, AirbyteTask
from spiderdesk.suite.editor import dedented
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Rerun
from spiderdesk.tasks.evidence import RerunFile

DATABASE, MANIFEST_FILE, TOKEN = f"{FOLDER}/reviews.duckdb", f"{FOLDER}/manifest.yaml", "rv-demo-token"
MANIFEST = f"""
    version: 6.0.0
    type: DeclarativeSource
    check: {{type: CheckStream, stream_names: [stores]}}
    spec:
      type: Spec
      connection_specification: {{type: object, required: [token], properties: {{token: {{type: string}}}}}}
    definitions:
      requester:
        type: HttpRequester
        url_base: {api.ADDRESS}/v1
        authenticator: {{type: BearerAuthenticator, api_token: "{{{{ config['token'] }}}}"}}
    streams:
"""
SCRIPT = f"""
    from pathlib import Path

    import airbyte as ab

    config = {{"token": "{TOKEN}"}}
    source = ab.get_source("source-reviews", config=config, source_manifest=Path("manifest.yaml"), streams="*")
    source.read(ab.DuckDBCache(db_path="reviews.duckdb"), write_strategy="replace", force_full_refresh=True)
"""
_PAGE = 25


def stream(name: str, columns: dict[str, str], more: str = "", under: str = "data") -> str:
    """An entry of the manifest's streams. `more` is another line for its retriever."""
    properties = ", ".join(f"{column}: {{type: {kind}}}" for column, kind in columns.items())
    text = f"""\
        - type: DeclarativeStream
          name: {name}
          schema_loader:
            type: InlineSchemaLoader
            schema: {{type: object, properties: {{{properties}}}}}
          retriever:
            type: SimpleRetriever
            requester: {{$ref: "#/definitions/requester", path: /{name}}}
            record_selector: {{type: RecordSelector, extractor: {{type: DpathExtractor, field_path: [{under}]}}}}
    """
    return textwrap.indent(dedented(text) + (f"    {more}\n" if more else ""), "  ")


def stores(company: Company) -> list[dict[str, object]]:
    numbers = company.random("stores").sample(range(100, 999), len(REGIONS))
    return [{"id": number, "region": region} for number, region in zip(numbers, REGIONS, strict=True)]


class ReviewsTask(AirbyteTask):
    apps = ("airbyte", "api", "terminal", "editor")
    manifest = dedented(MANIFEST) + stream("stores", {"id": "integer", "region": "string"})

    others: tuple[str, ...] = ()
    """The service's resources beside its stores and reviews. Each fits on one page."""

    def prepare(self) -> None:
        self.under = self.random.choice(("items", "results", "records", "entries"))
        self.cursor = self.random.choice(("after", "cursor", "next_page", "marker"))
        self.score = self.random.choice(("stars", "rating", "score"))
        self.columns = {"id": "integer", "sku": "string", self.score: "integer"}

    def files(self) -> dict[str, bytes | str]:
        return {"manifest.yaml": self.manifest, "reviews.py": dedented(SCRIPT)}

    def rows(self, company: Company, resource: str) -> list[dict[str, object]]:
        draw = company.random(resource)
        count = draw.randint(80, 140) if resource == "reviews" else draw.randint(12, _PAGE)
        return [
            {"id": number, "sku": draw.choice(company.products).sku, self.score: draw.randint(1, 5)}
            for number in range(1, count)
        ]

    def serve(self, desktop: Desktop, company: Company) -> None:
        rows, draw = self.rows(company, "reviews"), company.random("cursors")
        starts = range(0, len(rows), _PAGE)
        cursors = [None, *(f"{draw.getrandbits(40):x}" for _ in starts[1:]), None]
        pages: dict[str, object] = {f"/v1/{name}": {self.under: self.rows(company, name)} for name in self.others}
        for start, (cursor, following) in zip(starts, itertools.pairwise(cursors), strict=True):
            query = f"?{self.cursor}={cursor}" if cursor else ""
            pages[f"/v1/reviews{query}"] = {self.cursor: following, self.under: rows[start:][:_PAGE]}
        index = {
            "resources": [f"/v1/{name}" for name in sorted(["stores", "reviews", *self.others])],
            "paging": f"If a page has `{self.cursor}`, send it as ?{self.cursor}= for the next.",
        }
        api.serve(desktop, pages | {"/v1": index, "/v1/stores": {"data": stores(company)}}, token=TOKEN)

    def scratch(self) -> Iterable[str]:
        """A stream may be a reference to its definition. A rerun shows which streams there are, and what they get."""
        keys = ("streams", "definitions", "schemas", "check", "metadata")
        return [f"{DATABASE}/_airbyte*", *(f"{MANIFEST_FILE}/{key}" for key in keys)]

    def synced(self, resource: str) -> Iterable[Check]:
        """The script syncs the stores and this resource, here and from other pages."""
        rerun = Rerun(
            f"cd {FOLDER} && python reviews.py", [SCRIPTS], set_up=lambda desktop: self.serve(desktop, self.unseen)
        )
        rows = f"SELECT {', '.join(self.columns)} FROM {resource} WHERE _airbyte_raw_id IS NOT NULL"
        places: list[tuple[str | RerunFile, Company, str]]
        places = [(DATABASE, self.company, ""), (rerun.file(DATABASE), self.unseen, " from other pages")]
        for database, company, where in places:
            yield Check(
                f"The {resource} are synced{where}", database, compare_query, self.rows(company, resource), query=rows
            )
            query = "SELECT id, region FROM stores"
            name, guard = f"The stores are synced{where}", company is self.unseen
            yield Check(name, database, compare_query, stores(company), query=query, guard=guard)
        tables = [{"table_name": name} for name in ("stores", resource)]
        yield Check("There is no other stream", rerun.file(DATABASE), compare_query, tables, query=TABLES)

    def set_up(self, desktop: Desktop) -> None:
        self.serve(desktop, self.company)
        super().set_up(desktop)

    def sync_with(self, desktop: Desktop, added: str) -> None:
        desktop.write(MANIFEST_FILE, self.manifest + added)
        shell(desktop, f"cd {FOLDER}; python reviews.py")


def ask(path: str) -> str:
    return f"curl -sH 'Authorization: Bearer {TOKEN}' {api.ADDRESS}{path} | cut -c -300; echo"
