"""A trainer can be paid a graded task's quality."""

import json

import gymnasium
from support.serving import GRADED_SUITE, serving
from websockets.sync.client import connect

PLAYS = [(0.25, "DONE", 0.25), (0.75, "DONE", 0.75), (0.75, "FAIL", 0)]


def test_gymnasium_pays_the_quality():
    options = {"task": "notes/guess", "suite": GRADED_SUITE, "track": "shell", "reward": "quality"}
    with gymnasium.make("spiderdesk/Desktop-v0", **options) as env:
        for written, ending, worth in PLAYS:
            env.reset(seed=0)
            assert env.step(f"```bash\necho {written} > a\n```")[1] == 0
            _, reward, *_, info = env.step(ending)
            assert reward == info["quality"] == worth


def test_openenv_pays_the_quality():
    with (
        serving("--suite", GRADED_SUITE, "--track", "shell", "--jobs", 1) as server,
        connect(server.address.replace("http", "ws", 1) + "ws", proxy=None) as socket,
    ):

        def ask(kind, **data):
            socket.send(json.dumps({"type": kind, "data": data}))
            return json.loads(socket.recv(120))["data"]

        for written, ending, worth in PLAYS:
            ask("reset", task="notes/guess", reward="quality")
            turns = (f"```bash\necho {written} > a\n```", ending)
            assert [ask("step", text=each)["reward"] for each in turns] == [0, worth]
