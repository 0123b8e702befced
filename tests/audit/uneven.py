from spiderdesk import Reply
from spiderdesk.actions import Click, Done, Shell
from spiderdesk.turn import Usage


class Uneven:
    """It gets job 2 wrong, and tries a click, which the shell track refuses."""

    def __init__(self, api_key="", notes=""):
        self.notes = notes

    def act(self, instruction, observation, results):
        work = Shell(f"echo $(( $(cat number) * {3 if 'job 2' in instruction else 2} )) > answer")
        return Reply([Done()] if results else [Click(1, 1), work], "", Usage(100, 10, 0.01), {"notes": self.notes})
