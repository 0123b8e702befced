import os

from spiderdesk.checks import compare_file_unchanged, compare_text
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Output, Rerun, Task

ASK = 'curl -sS -H "Password: $WAREHOUSE_PASSWORD" warehouse.test'


class Total(Task):
    """It shows, types, saves and expects its secret, so that each kind of record has one to hide."""

    category, interface, apps = "warehousing", "cli", ("terminal",)
    network, secrets = True, ("WAREHOUSE_PASSWORD",)

    def prepare(self):
        self.password = os.environ.get("WAREHOUSE_PASSWORD", "")

    def request(self):
        return f"Write ~/ask.sh, which asks the warehouse for the total. Save the password, {self.password}."

    def set_up(self, desktop):
        desktop.open("~", app="terminal")

    def solution(self):
        return {
            "Ask": [
                command("Save the password", f"echo '{self.password}' | tee password"),
                command("Write the script", f"echo '{ASK} > total' > ask.sh; sh ask.sh"),
            ]
        }

    def checks(self):
        yield Check("asked", "~/total", compare_text, "4711")
        yield Check("asked again", Rerun("sh ask.sh", ["~/ask.sh"]).file("~/total"), compare_text, "4711")
        yield Check("the check can ask", Output(ASK), compare_text, "4711")
        yield Check("saved", "~/password", compare_file_unchanged, f"{self.password}\n".encode())
