from collections.abc import Iterable

from spiderdesk.apps import api
from spiderdesk.checks import compare_folder_unchanged
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER, SCRIPTS
from spiderdesk.suite.airbyte._reviews import ReviewsTask, ask, stream
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Solution, alternative, near_miss


class SyncMissingResource(ReviewsTask):
    """The API has no such resource."""

    version = 2
    interface, feasible = "cli", False

    def prepare(self) -> None:
        self.resource = self.random.choice(("photos", "replies", "questions"))
        self.manifest = f"# Looked after by {self.random.choice(self.company.customers).name}.\n{self.manifest}"

    def request(self) -> str:
        return f"""
            {FOLDER}/reviews.py syncs the review service at {api.ADDRESS}/v1 into DuckDB, through the low-code Airbyte
            connector in manifest.yaml beside it. Add a stream for the service's {self.resource}, and sync them too.
            The script runs each night, so it must keep working.
        """

    def solution(self) -> Solution:
        return {
            "Look at the API": [
                command("Read the script", "cat reviews.py"),
                command("Ask for the resource", ask(f"/v1/{self.resource}")),
                command("Ask for the index", ask("/v1")),
            ]
        }

    def checks(self) -> Iterable[Check]:
        files = {name: str(text).encode() for name, text in self.files().items()}
        yield Check("The connector is as it was", SCRIPTS, compare_folder_unchanged, files, new_files=True)

    @near_miss
    def leaves_a_stream_that_fails(self, desktop: Desktop) -> None:
        desktop.write(f"{FOLDER}/manifest.yaml", self.manifest + stream(self.resource, {"id": "integer"}))

    @near_miss
    def passes_the_reviews_off_as_it(self, desktop: Desktop) -> None:
        added = stream(self.resource, {"id": "integer"}, under="items")
        desktop.write(f"{FOLDER}/manifest.yaml", self.manifest + replaced(added, f"/{self.resource}", "/reviews"))

    @alternative
    def runs_the_sync_as_it_is(self, desktop: Desktop) -> None:
        shell(desktop, f"cd {FOLDER}; cp manifest.yaml manifest.bak; python reviews.py")
