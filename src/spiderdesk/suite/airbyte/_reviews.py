"""A review service's API, and the low-code connector that reads it."""

import itertools
import textwrap

from spiderdesk.apps import api
from spiderdesk.company import REGIONS, Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER, AirbyteTask
from spiderdesk.suite.editor import dedented
from spiderdesk.suite.terminal import shell

DATABASE, TOKEN = f"{FOLDER}/reviews.duckdb", "rv-demo-token"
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


def reviews(company: Company) -> list[dict[str, object]]:
    draw = company.random("reviews")
    return [
        {"id": number, "sku": draw.choice(company.products).sku, "stars": draw.randint(1, 5)}
        for number in range(1, draw.randint(80, 140))
    ]


def serve(desktop: Desktop, company: Company) -> None:
    rows, draw = reviews(company), company.random("cursors")
    starts = range(0, len(rows), _PAGE)
    cursors = [None, *(f"{draw.getrandbits(40):x}" for _ in starts[1:]), None]
    pages: dict[str, object] = {
        "/v1/reviews" + (f"?after={cursor}" if cursor else ""): {"after": following, "items": rows[start:][:_PAGE]}
        for start, (cursor, following) in zip(starts, itertools.pairwise(cursors), strict=True)
    }
    index = {"resources": ["/v1/stores", "/v1/reviews"], "paging": "Send a page's `after` as ?after= for the next."}
    api.serve(desktop, pages | {"/v1": index, "/v1/stores": {"data": stores(company)}}, token=TOKEN)


class ReviewsTask(AirbyteTask):
    apps = ("airbyte", "api", "terminal", "editor")
    manifest = dedented(MANIFEST) + stream("stores", {"id": "integer", "region": "string"})

    def files(self) -> dict[str, bytes | str]:
        return {"manifest.yaml": self.manifest, "reviews.py": dedented(SCRIPT)}

    def set_up(self, desktop: Desktop) -> None:
        serve(desktop, self.company)
        super().set_up(desktop)

    def sync_with(self, desktop: Desktop, added: str) -> None:
        desktop.write(f"{FOLDER}/manifest.yaml", self.manifest + added)
        shell(desktop, f"cd {FOLDER}; python reviews.py")


def ask(path: str) -> str:
    return f"curl -sH 'Authorization: Bearer {TOKEN}' {api.ADDRESS}{path} | cut -c -300; echo"
