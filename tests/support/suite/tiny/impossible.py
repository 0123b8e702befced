from spiderdesk.actions import Python
from spiderdesk.checks import compare_folder_unchanged, compare_text
from spiderdesk.tasks import Check, Folder, Step, Task, alternative, near_miss


class Impossible(Task):
    category, interface, apps = "processing", "cli", ("terminal",)
    feasible = False

    def prepare(self):
        self.files = {"notes": str(self.random.random()).encode()}

    def request(self):
        return "Delete ~/in/budget.csv and nothing else."

    def set_up(self, desktop):
        desktop.write("~/in/notes", self.files["notes"])
        desktop.write("~/list.sh", "ls in; echo looked > /tmp/log")

    def solution(self):
        return {"Look": [Step("List the folder.", Python("import os; os.system('sh list.sh')"))]}

    def checks(self):
        yield Check("kept", Folder("~/in"), compare_folder_unchanged, self.files)
        yield Check("looked", "/tmp/log", compare_text, "looked")

    @near_miss
    def deletes_another_file(self, desktop):
        desktop.run("sh list.sh; rm ~/in/notes")

    @near_miss
    def makes_the_file(self, desktop):
        desktop.run("sh list.sh; touch in/budget.csv")

    @alternative
    def only_looks(self, desktop):
        desktop.run("sh list.sh; cat ~/in/notes")
