"""A trainer can be paid a graded task's quality."""

import json

import gymnasium
import pytest
from support.serving import serving
from websockets.sync.client import connect

TEMPLATE = """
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
"""
PLAYS = [(0.25, "DONE", 0.25), (0.75, "DONE", 0.75), (0.75, "FAIL", 0)]


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/guess.py").write_text(TEMPLATE)
    return tmp_path


def test_gymnasium_pays_the_quality(suite):
    options = {"task": "notes/guess", "suite": suite, "track": "shell", "reward": "quality"}
    with gymnasium.make("spiderdesk/Desktop-v0", **options) as env:
        for written, ending, worth in PLAYS:
            env.reset(seed=0)
            assert env.step(f"```bash\necho {written} > a\n```")[1] == 0
            _, reward, *_, info = env.step(ending)
            assert reward == info["quality"] == worth


def test_openenv_pays_the_quality(suite):
    with (
        serving("--suite", suite, "--track", "shell", "--jobs", 1) as server,
        connect(server.address.replace("http", "ws", 1) + "ws", proxy=None) as socket,
    ):

        def ask(kind, **data):
            socket.send(json.dumps({"type": kind, "data": data}))
            return json.loads(socket.recv(120))["data"]

        for written, ending, worth in PLAYS:
            ask("reset", task="notes/guess", reward="quality")
            turns = (f"```bash\necho {written} > a\n```", ending)
            assert [ask("step", text=each)["reward"] for each in turns] == [0, worth]
