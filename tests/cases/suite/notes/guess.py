from spiderdesk.checks import graded
from spiderdesk.tasks import Check, Task


def as_good_as_it_says(path, bar):
    return graded(float(path.read_text()), bar, "what it says")


class Guess(Task):
    category, interface, apps, is_graded = "processing", "cli", (), True

    def request(self):
        return "Write a number in ~/a."

    def set_up(self, desktop):
        desktop.write("~/a", "0")

    def checks(self):
        yield Check("It is good", "~/a", as_good_as_it_says, 0.5)
