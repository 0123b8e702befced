"""The frozen pack in format1 is a run of this, so its request and checks must stay as they are."""

from spiderdesk.actions import Shell
from spiderdesk.checks import compare_text
from spiderdesk.tasks import Check, Step, Task


class Double(Task):
    category, interface, apps = "processing", "cli", ("terminal",)

    def prepare(self):
        self.number = self.random.randrange(10**11, 10**12)

    def request(self):
        return f"Write twice the number in ~/number to ~/answer. This is job {self.seed}."

    def set_up(self, desktop):
        desktop.write("~/number", str(self.number))

    def solution(self):
        return {"Work": [Step("Double it.", Shell("echo $(( $(cat number) * 2 )) > answer"))]}

    def checks(self):
        yield Check("It is doubled", "~/answer", compare_text, str(2 * self.number))
