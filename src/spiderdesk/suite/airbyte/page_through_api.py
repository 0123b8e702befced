from collections.abc import Iterable

from spiderdesk.apps import api
from spiderdesk.checks import compare_file_unchanged, compare_query
from spiderdesk.company import Company
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airbyte._project import FOLDER, SCRIPTS
from spiderdesk.suite.airbyte._reviews import DATABASE, SCRIPT, ReviewsTask, ask, reviews, serve, stores, stream
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss
from spiderdesk.tasks.evidence import RerunFile

COLUMNS = {"id": "integer", "sku": "string", "stars": "integer"}
PAGING = """paginator:
      type: DefaultPaginator
      page_token_option: {type: RequestOption, inject_into: request_parameter, field_name: after}
      pagination_strategy:
        type: CursorPagination
        cursor_value: "{{ response.after }}"
        stop_condition: "{{ not response.after }}\""""


class PageThroughApi(ReviewsTask):
    version = 2

    def request(self) -> str:
        return f"""
            {FOLDER}/reviews.py syncs a review service's API into DuckDB, through the low-code Airbyte connector in
            manifest.yaml beside it. Add a stream reviews to that connector, which gets every review of
            {api.ADDRESS}/v1/reviews with all its fields. Then run the script, which must stay as it is.
        """

    def solution(self) -> Solution:
        added = stream("reviews", COLUMNS, PAGING, "items")
        return {
            "Look at the API": [
                command("Read the script", "cat reviews.py"),
                command("Ask for its index", ask("/v1")),
                command("Ask for the reviews", ask("/v1/reviews")),
            ],
            "Add the stream": [
                windows.start_editor(),
                editor.open_file(f"{FOLDER}/manifest.yaml"),
                editor.append_text("Add at the end", added),
                editor.save(),
            ],
            "Sync": [windows.to_terminal(), command("Run the script", "python reviews.py")],
        }

    def has_rows(self, name: str, database: str | RerunFile, company: Company) -> Check:
        query = "SELECT id, sku, stars FROM reviews WHERE _airbyte_raw_id IS NOT NULL"
        return Check(name, database, compare_query, reviews(company), query=query)

    def checks(self) -> Iterable[Check]:
        yield self.has_rows("Every review was synced", DATABASE, self.company)
        query = "SELECT id, region FROM stores"
        yield Check("The stores are still synced", DATABASE, compare_query, stores(self.company), query=query)
        rerun = Rerun(
            f"cd {FOLDER} && python reviews.py", [SCRIPTS], set_up=lambda desktop: serve(desktop, self.unseen)
        )
        yield self.has_rows("It is right on other pages", rerun.file(DATABASE), self.unseen)
        script = dedented(SCRIPT).encode()
        yield Check("The script is as it was", f"{FOLDER}/reviews.py", compare_file_unchanged, script)

    @near_miss
    def gets_the_first_page_alone(self, desktop: Desktop) -> None:
        self.sync_with(desktop, stream("reviews", COLUMNS, under="items"))

    @near_miss
    def leaves_a_field_out_of_the_schema(self, desktop: Desktop) -> None:
        self.sync_with(desktop, stream("reviews", {"id": "integer", "sku": "string"}, PAGING, "items"))

    @alternative
    def follows_a_path_and_takes_stars_as_a_number(self, desktop: Desktop) -> None:
        paging = replaced(PAGING, "RequestOption, inject_into: request_parameter, field_name: after", "RequestPath")
        paging = replaced(paging, '"{{ response.after }}"', '"/v1/reviews?after={{ response.after }}"')
        self.sync_with(desktop, stream("reviews", COLUMNS | {"stars": "number"}, paging, "items"))
