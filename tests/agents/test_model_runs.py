"""Scripted models on real desktops, through `spiderdesk run`."""

import json
import re
import subprocess
import sys
from functools import cache

import pytest
from support.helpers import read_turns
from support.model_dialects import SPEAKERS
from support.model_server import DUMMY_KEY, Fails, ModelServer

import spiderdesk
from spiderdesk.actions import Write
from spiderdesk.cli import main
from spiderdesk.runs import billing
from spiderdesk.runs.folder import RunFolder
from spiderdesk.tasks.suite import Suite

TASK = "terminal/failed-requests"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["spiderdesk", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    def run(server, *arguments, agent="paper", model="openai:gpt-4o"):
        where = ["--model", model, "--base-url", server.url(model.partition(":")[0]), "--api-key-env", "OPENAI_API_KEY"]
        code = command("run", TASK, "--agent", agent, *where, "--jobs", 1, "--out", tmp_path / "run", *arguments)
        output = "".join(capsys.readouterr())
        assert DUMMY_KEY not in output
        assert not [path for path in tmp_path.rglob("*") if path.is_file() and DUMMY_KEY.encode() in path.read_bytes()]
        return code, output, RunFolder(tmp_path / "run")

    run.command = command
    return run


@cache
def landmarks(screen):
    """The panel's Terminal button, and a point of the terminal's menu bar, as fractions of the screen."""
    with spiderdesk.Episode(TASK, screen=screen) as episode:
        seen, (width, height) = episode.observe(), episode.desktop.screen
    x, y = seen.find("push-button", "Terminal").box.center
    return (x / width, y / height), (0.5, seen.find("menu", "Help").box.center[1] / height)


def solving(terminal_is_open, write, click_launcher, wait, done):
    """Closes the terminal and opens another from the panel, so that a click which misses fails the task."""
    commands = [move.text for step in Suite().load(TASK, 0).steps() for move in step.moves if isinstance(move, Write)]
    plan = [
        (True, lambda request: write("exit\n")),
        (False, click_launcher),
        (True, lambda request: write("; ".join([*commands, "exit\n"]))),
        (False, lambda request: done),
    ]
    return [lambda request: plan.pop(0)[1](request) if terminal_is_open(request) == plan[0][0] else wait]


def turns_of(folder):
    return read_turns(folder.episode_folder(folder.results()[0].key))


@pytest.mark.parametrize("space", ["pyautogui", "json"])
def test_the_paper_agent_solves_a_task_by_its_marks(run, space):
    def table(request):
        return request.text.rpartition("The screen at turn")[2]

    def act(code, **action):
        return f"```python\npyautogui.{code}\n```" if space == "pyautogui" else f"```json\n{json.dumps(action)}\n```"

    def click_launcher(request):
        mark = re.search(r"^(\d+)\tpush-button\tTerminal\t", table(request), re.MULTILINE)[1]
        return act(f"click(index_{mark})", action_type="CLICK", index=int(mark))

    def write(text):
        return act(f"write({text!r})", action_type="TYPING", text=text)

    script = solving(lambda request: "\tterminal\t" in table(request), write, click_launcher, "WAIT", "DONE")
    with ModelServer([Fails(429, DUMMY_KEY), Fails(503), *script]) as server:
        code, _, folder = run(server, "--action-space", space, "--protocol", "paper")
    [result] = folder.results()
    assert (code, result.status, result.ending) == (0, "passed", "done")
    assert result.turns == len(server.requests) - 2
    assert (result.input_tokens, result.cost) == (1000 * result.turns, pytest.approx(0.0035 * result.turns))
    assert turns_of(folder)[0]["details"]["retries"] == ["HTTP 429: [key]", "HTTP 503: scripted failure"]


@pytest.mark.parametrize(
    ("name", "screen"),
    [
        ("claude", "1920x1080"),
        ("openai", "1920x1080"),
        ("gemini", "1280x720"),
        ("qwen2.5", "1920x1080"),
        ("ui-tars", "1280x720"),
        pytest.param("claude-toolset", "2560x1440", marks=pytest.mark.slow),
    ],
)
def test_a_computer_use_model_solves_a_task(run, name, screen):
    speaker, (launcher, menu_bar) = SPEAKERS[name], landmarks(screen)

    def terminal_is_open(request):
        image = request.images[-1]
        return min(image.getpixel((menu_bar[0] * image.width, menu_bar[1] * image.height))) > 200

    script = solving(
        terminal_is_open,
        lambda text: speaker.says(speaker.write(text)),
        lambda request: speaker.says(speaker.click_at(*launcher, request.images[-1])),
        speaker.says(speaker.wait),
        speaker.done,
    )
    with ModelServer(script) as server:
        code, _, folder = run(server, "--screen", screen, agent="computer-use", model=speaker.model)
    [result] = folder.results()
    assert (code, result.status, result.ending) == (0, "passed", "done")
    assert (folder.record["python_actions"], folder.settings.observation) == (False, "screenshot")


def test_an_outage_is_an_error_that_a_later_run_mends(run):
    with ModelServer([Fails(503, f"no upstream for {DUMMY_KEY}")]) as server:
        code, _, folder = run(server, "--observation", "a11y_tree")
        [result] = folder.results()
        assert (code, result.status, result.turns) == (1, "error", 0)
        assert "HTTP 503: no upstream for [key]" in result.error
        server.script = ["DONE"]
        code, _, folder = run(server, "--observation", "a11y_tree")
    assert (code, [result.status for result in folder.results()]) == (0, ["failed"])


def test_a_wrong_key_stops_the_run_with_one_line(tmp_path):
    with ModelServer([Fails(401, f"Incorrect API key provided: {DUMMY_KEY}")]) as server:
        options = ["--model", "openai:gpt-4o", "--base-url", server.url(), "--seeds", "0,1,2", "--jobs", "1"]
        options += ["--api-key-env", "OPENAI_API_KEY"]
        command = [sys.executable, "-m", "spiderdesk", "run", TASK, "--agent", "paper", *options, "--out", tmp_path]
        ended = subprocess.run(command, capture_output=True, text=True)
    told = "the key in OPENAI_API_KEY was refused for openai:gpt-4o (HTTP 401: Incorrect API key provided: [key])"
    assert (ended.returncode, ended.stderr.splitlines()[1:]) == (1, [f"spiderdesk: {told}"])
    assert DUMMY_KEY not in ended.stdout
    assert (len(server.requests), RunFolder(tmp_path).results()) == (1, [])


def test_a_wrong_model_stops_the_run(run):
    with ModelServer([Fails(404, "The model `gpt-4oo` does not exist")]) as server:
        code, output, folder = run(server, "--seeds", "0,1", model="openai:gpt-4oo")
    assert (code, len(server.requests), folder.results()) == (1, 1, [])
    assert output.splitlines()[-1].startswith("spiderdesk: the model openai:gpt-4oo was not found; check --model")


def test_max_cost_stops_the_run_and_a_higher_limit_resumes_it(run):
    with ModelServer(["DONE"]) as server:
        code, output, folder = run(server, "--seeds", "0,1", "--max-cost", 0.003)
        assert (code, len(folder.results())) == (1, 1)
        assert "a higher limit" in output
        code, _, folder = run(server, "--seeds", "0,1", "--max-cost", 1)
    assert (code, len(folder.results()), len(server.requests)) == (0, 2, 2)
    assert billing.spent(folder).cost == pytest.approx(0.007)


def test_rag_sends_and_records_the_best_passages_in_the_form_asked_for(run, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/logs.md").write_text("# Access logs\n\nCount the **failures** with a 5xx status for each path.")
    (tmp_path / "pages/shop.md").write_text("# The shop\n\nIt has a web server.")
    assert run.command("docs", "add", tmp_path / "pages", "--index", tmp_path / "index") == 0
    with ModelServer(["DONE"]) as server:
        _, _, folder = run(server, "--rag", "--index", tmp_path / "index", "--rag-passages", 1, "--rag-form", "html")
    [passage] = turns_of(folder)[0]["details"]["passages"]
    assert passage["title"] == "Access logs"
    assert "<p>" in passage["text"]
    assert passage["text"] in server.requests[0].text
    assert "It has a web server" not in server.requests[0].text
