from collections.abc import Iterable

from spiderdesk.apps import api
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airbyte._project import FOLDER
from spiderdesk.suite.airbyte._reviews import DATABASE, MANIFEST_FILE, ReviewsTask, ask, stream
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Solution, alternative, near_miss

PAGING = """paginator:
      type: DefaultPaginator
      page_token_option: {type: RequestOption, inject_into: request_parameter, field_name: CURSOR}
      pagination_strategy:
        type: CursorPagination
        cursor_value: "{{ response.CURSOR }}"
        stop_condition: "{{ not response.CURSOR }}\""""


class PageThroughApi(ReviewsTask):
    version = 2
    seed_changes_work = True

    def request(self) -> str:
        return f"""
            {FOLDER}/reviews.py syncs a review service's API into DuckDB, through the low-code Airbyte connector in
            manifest.yaml beside it. Add a stream reviews to that connector, which gets every review of
            {api.ADDRESS}/v1/reviews with all its fields. Then run the script, which must stay as it is.
        """

    def added(self, columns: dict[str, str], paging: str = PAGING) -> str:
        return stream("reviews", columns, paging.replace("CURSOR", self.cursor), self.under)

    def solution(self) -> Solution:
        purpose = (
            "At the end, add the stream as that of the stores is written, with its own fields and field_path, and a "
            "DefaultPaginator whose CursorPagination follows the pages"
        )
        return {
            "Look at the API": [
                command("Read reviews.py, which has the token", "cat reviews.py"),
                command("With curl and the token as a bearer's, ask for the index at /v1", ask("/v1")),
                command("Ask for the reviews", ask("/v1/reviews")),
            ],
            "Add the stream": [
                windows.start_editor(),
                editor.open_file(MANIFEST_FILE),
                editor.append_text(purpose, self.added(self.columns)),
                editor.save(),
            ],
            "Sync": [windows.to_terminal(), command("Run the script", "python reviews.py")],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{MANIFEST_FILE}/streams/reviews", DATABASE]

    def checks(self) -> Iterable[Check]:
        return self.synced("reviews")

    @near_miss
    def gets_the_first_page_alone(self, desktop: Desktop) -> None:
        self.sync_with(desktop, self.added(self.columns, ""))

    @near_miss
    def leaves_a_field_out_of_the_schema(self, desktop: Desktop) -> None:
        self.sync_with(desktop, self.added({"id": "integer", "sku": "string"}))

    @alternative
    def refers_to_the_streams_definition(self, desktop: Desktop) -> None:
        definition = self.added(self.columns).replace("  - type:", "  reviews:\n    type:", 1)
        manifest = replaced(self.manifest, "streams:\n", f'{definition}streams:\n  - $ref: "#/definitions/reviews"\n')
        desktop.write(MANIFEST_FILE, manifest)
        shell(desktop, f"cd {FOLDER}; python reviews.py")

    @alternative
    def follows_a_path_and_takes_the_score_as_a_number(self, desktop: Desktop) -> None:
        paging = replaced(PAGING, "RequestOption, inject_into: request_parameter, field_name: CURSOR", "RequestPath")
        paging = replaced(paging, '"{{ response.CURSOR }}"', '"/v1/reviews?CURSOR={{ response.CURSOR }}"')
        self.sync_with(desktop, self.added(self.columns | {self.score: "number"}, paging))
