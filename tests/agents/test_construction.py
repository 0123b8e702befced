"""What an agent's constructor gets."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from support.helpers import TINY_SUITE, cli, read_turns

from spiderdesk.agents import Traits
from spiderdesk.errors import UsageError
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.settings import make_settings
from spiderdesk.tasks.suite import Suite

TASK = Suite(TINY_SUITE).load("tiny/double")


class Agent:
    def act(self, instruction, observation, results):
        raise NotImplementedError


class Plain(Agent, dict):
    pass


@dataclass
class Defaults(Agent):
    model: str = "my-own"
    history: int = 5
    options: object = "mine"
    depth: "int" = 1
    careful: bool = False
    notes: Path | None = None
    stop: list[str] | None = None
    version: str = ""
    client: "OnlyForTypeChecking | None" = None  # noqa: F821


class Untyped(Agent):
    traits = Traits(tracks=("shell",))

    def __init__(self, name, screen, track, ratio=0.5, **others):
        self.got = {"name": name, "screen": screen, "track": track, "ratio": ratio, **others}


class Whole(Agent):
    def __init__(self, options, search):
        self.options, self.search = options, search


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setattr("spiderdesk.registry.resolve", lambda kind, name, known: globals()[name.partition(":")[2]])


def made(kind, *agent_args, **given):
    maker = AgentMaker(make_settings(agent=f"mine:{kind.__name__}", tasks={}, agent_args=agent_args, **given))
    maker.refuse_undelivered(Path("no such run"))
    return maker(TASK)


def test_a_constructor_keeps_its_defaults_unless_the_command_gives_the_option():
    assert made(Plain, observation="screenshot") == {} and made(Defaults, observation="screenshot") == Defaults()
    assert made(Defaults, model="openai:x", history=3) == Defaults(model="openai:x", history=3)


def test_an_argument_takes_the_type_of_its_annotation_or_its_default():
    arguments = ("depth=3", "careful=yes", "notes=a=b.txt", 'stop=["x"]', "version=1.10", "options=007")
    assert made(Defaults, *arguments) == Defaults("my-own", 5, "007", 3, True, Path("a=b.txt"), ["x"], "1.10")
    got = made(Untyped, "name=7", "ratio=2", "any-thing=é", temperature=0.3, history=1, track="shell").got
    assert got == {
        "name": "7",
        "screen": (1920, 1080),
        "track": "shell",
        "ratio": 2.0,
        "any_thing": "é",
        "temperature": 0.3,
    }


def test_an_agent_may_ask_for_all_of_the_options_but_gets_no_seed():
    agent = made(Whole, effort="high", screen="1280x720", seeds=(7,))
    assert (agent.options.effort, agent.options.screen.width, agent.search("a query")) == ("high", 1280, [])
    assert not hasattr(agent.options, "seeds")


@pytest.mark.parametrize(
    ("kind", "arguments", "given", "words"),
    [
        (Plain, ["depth=1"], {}, "it takes none"),
        (Plain, [], {"model": "x"}, "--model would never reach.*a parameter `model`"),
        (Defaults, [], {"rag": True}, "takes no `search`"),
        (Defaults, ["dept=1"], {}, "Did you mean 'depth'"),
        (Defaults, ["depth=many"], {}, "depth=many: Input should be a valid integer"),
        (Defaults, ["depth"], {}, "KEY=VALUE"),
        (Defaults, ["depth=1", "depth=2"], {}, "depth twice"),
        (Defaults, ["model=a"], {"model": "b"}, "from --model"),
        (Untyped, [], {}, "needs --agent-arg name=VALUE"),
        (Untyped, ["name=a"], {"track": "gui"}, "cannot work in the gui track"),
        (Whole, ["options=a"], {}, "no --agent-arg"),
    ],
)
def test_what_would_not_arrive_is_refused(kind, arguments, given, words):
    with pytest.raises(UsageError, match=words):
        made(kind, *arguments, **given)


def test_a_run_delivers_and_records_them_and_resumes_only_with_the_same(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import spiderdesk\n"
        "class Agent:\n"
        "    def __init__(self, model, times=1): self.text = model * times\n"
        "    def act(self, *_): return spiderdesk.Reply([spiderdesk.actions.Fail()], self.text)\n"
    )
    command = ["run", "tiny/impossible", "--suite", TINY_SUITE, "--track", "shell", "--agent", "mine:Agent"]
    command += ["--model", "ab", "--out", "run", "--agent-arg"]
    ended = cli(*command, "times=2", cwd=tmp_path)
    run = RunFolder(tmp_path / "run")
    assert [turn["reply"] for turn in read_turns(run.episode_folder(*run.episodes()))] == ["abab"], ended.stdout
    assert "agent_args was {'times': '2'}" in cli(*command, "times=3", cwd=tmp_path).stderr
