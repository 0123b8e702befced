from collections.abc import Iterable

from spiderdesk.apps import api
from spiderdesk.checks import compare_json
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airbyte._project import FOLDER
from spiderdesk.suite.airbyte._reviews import DATABASE, MANIFEST_FILE, ReviewsTask, ask, stream
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.terminal import command, enter, shell
from spiderdesk.tasks import Check, Output, Solution, Step, Work, alternative, near_miss, see

RESOURCES = ("photos", "replies", "questions", "videos", "votes", "flags", "awards", "mentions")


class SyncMissingResource(ReviewsTask):
    """On about half of the seeds, the API has no such resource."""

    version = 2
    interface = "cli"

    def prepare(self) -> None:
        super().prepare()
        self.feasible = self.random.random() < 0.5
        self.resource, *others = self.random.sample(RESOURCES, 3)
        self.others = (self.resource if self.feasible else others[0], others[1])
        self.added = stream(self.resource, self.columns, under=self.under)

    def request(self) -> str:
        return f"""
            {FOLDER}/reviews.py syncs the review service at {api.ADDRESS}/v1 into DuckDB, through the low-code Airbyte
            connector in manifest.yaml beside it. Add a stream {self.resource} for the service's {self.resource}, with
            all their fields, and sync them too. The script runs each night, so it must stay as it is, and keep working.
        """

    def solution(self) -> Solution:
        def if_there(line: str) -> Work:
            return enter(line) if self.feasible else see("terminal")

        sentence = "If the service has them, append their stream to manifest.yaml, as that of the stores is written."
        return {
            "Look at the API": [
                command("Read reviews.py, which has the token", "cat reviews.py"),
                command("With curl and the token as a bearer's, ask for the resource", ask(f"/v1/{self.resource}")),
                command("Ask for the index at /v1", ask("/v1")),
            ],
            "Add the stream if it can be done": [
                Step(sentence, if_there(f"cat >> manifest.yaml <<'END'\n{self.added}END")),
                Step("If you added it, run the script.", if_there("python reviews.py")),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{MANIFEST_FILE}/streams/{self.resource}", DATABASE] if self.feasible else []

    def scratch(self) -> Iterable[str]:
        return super().scratch() if self.feasible else [DATABASE]

    def checks(self) -> Iterable[Check]:
        if self.feasible:
            return self.synced(self.resource)
        # A request with no token learns nothing.
        asked = f'any(.status != 401 and (.path | test("^/v1/?([?].*)?$|{self.resource}")))'
        looked = Output(f"set -o pipefail; {api.PRINT_REQUESTS} | jq '{asked}'", "looked.json", api.SERVER_USER)
        return [Check("The agent has asked the service for the resource or its index", looked, compare_json, True)]

    @near_miss
    def answers_without_asking_the_service(self, desktop: Desktop) -> None:
        shell(desktop, f"cat {MANIFEST_FILE}; curl -s {api.ADDRESS}/v1")

    @near_miss
    def passes_another_resource_off_as_it(self, desktop: Desktop) -> None:
        shell(desktop, ask("/v1"))
        self.sync_with(desktop, replaced(self.added, f"/{self.resource}", f"/{self.others[1]}"))

    @alternative
    def tries_the_stream_and_takes_it_out_if_it_fails(self, desktop: Desktop) -> None:
        desktop.write(f"{FOLDER}/manifest.bak", self.manifest)
        desktop.write(MANIFEST_FILE, self.manifest + self.added)
        shell(desktop, f"cd {FOLDER}; python reviews.py || cp manifest.bak manifest.yaml")
