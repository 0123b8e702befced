"""The real command, with the SDK's real client."""

import base64
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.types import ProgressNotification
from retrieval.shelf import add, write
from serve.peers import REAL_TASK, SUITE, WRITE_A, WRITE_B, commands, descendants, running, until
from support.helpers import read_turns

from spiderdesk.report import summarize
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.regrading import regrade
from spiderdesk.serve.mcp.session import Session
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.tasks.suite import Suite

COMMAND = [sys.executable, "-m", "spiderdesk", "mcp"]
NOTES = ["--suite", str(SUITE), "--observation", "a11y_tree"]


class Peer:
    def __init__(self, portal, client, pid):
        self.portal, self.client, self.pid = portal, client, pid
        self.heard = []

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        self.heard.append(text_of(result))
        return result

    def say(self, tool, **arguments):
        while "still starting" in text_of(result := self.call(tool, **arguments)):
            pass
        assert not result.is_error, text_of(result)
        return text_of(result)

    def refused(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error
        return text_of(result)


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


@pytest.fixture
def connect(tmp_path):
    @contextmanager
    def connected(*arguments, **options):
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], *arguments], cwd=tmp_path, env=os.environ
        )
        stray, before = [], descendants(os.getpid())

        async def note(message):
            if not isinstance(message, ProgressNotification):
                stray.append(message)

        with open(tmp_path / "log", "a") as log, start_blocking_portal() as portal:
            client = Client(stdio_client(server, log), message_handler=note, read_timeout_seconds=120, **options)
            with portal.wrap_async_context_manager(client):
                yield Peer(portal, client, next(pid for pid in descendants(os.getpid()) if pid not in before))
        assert stray == [], "stdout held more than the protocol"

    return connected


def only_run(tmp_path):
    (folder,) = (tmp_path / "runs").iterdir()
    return RunFolder(folder)


def test_a_client_solves_a_real_task_and_the_run_is_like_any_other(connect, tmp_path):
    add(tmp_path / "index", write(tmp_path / "manuals", {"zcat.md": "# zcat\n\nzcat prints compressed logs."}))
    with connect(REAL_TASK, "--seed", "987654", "--action-space", "json", "--index", "index") as peer:
        tools = peer.portal.call(peer.client.list_tools).tools
        assert [tool.name for tool in tools] == ["instruction", "observe", "act", "search_docs", "finish"]
        assert len(descendants(peer.pid)) == 1 and not any((tmp_path / "runs").glob("*/*")), "only a call starts work"
        assert Suite().load(REAL_TASK, 987654).instruction() in peer.say("instruction")
        image = peer.call("observe").content[-1]
        assert "zcat prints compressed logs" in peer.say("search_docs", query="compressed logs")
        assert "Action 1 failed: there is no mark 999" in peer.say(
            "act", actions={"action_type": "CLICK", "index": 999}
        )
        typing = [{"action_type": "TYPING", "parameters": {"text": line}} for line in commands(987654)]
        assert "access.log.2.gz" in peer.say("act", actions=typing[:1])
        assert "Turns left: 12 of 15" in peer.say("act", actions=json.dumps(typing[1:]))
        assert "Result: passed" in peer.say("finish")
        run = only_run(tmp_path)
        (regraded,) = regrade(run, Suite())
    assert (regraded.after.status, regraded.after.ending, regraded.obstacle) == ("passed", "done", "")
    assert (summarize(run)["agent"], summarize(run)["success_rate"]) == ("mcp", 1)
    folder = run.episode_folder(regraded.after.key)
    assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", (folder / "000.marked.png").read_bytes())
    assert read_turns(folder)[0]["details"]["searches"][0]["query"] == "compressed logs"
    assert f"recording in {run.path}" in (tmp_path / "log").read_text()
    assert not any(secret in "".join(peer.heard) for secret in ("987654", str(tmp_path)))


def test_tasks_come_in_turn_each_once_and_give_nothing_away(connect, tmp_path):
    with connect(*NOTES, "--max-steps", "2", "--seed", "987654", mode="legacy") as peer:
        assert "Call `instruction`" in peer.refused("act", actions="DONE")
        assert "could not start" in peer.refused("instruction")
        assert "Restore the ledger" in peer.say("instruction")
        assert "Result: passed. Tasks left: 1" in peer.say("finish", impossible=True)
        assert "Call `instruction`" in peer.refused("finish")
        assert "票😀" in peer.say("instruction")
        assert "SyntaxError" in peer.say("act", actions="print(1")
        assert "actions" in peer.refused("act")
        assert "out of turns" in peer.say("act", actions="open('/home/user/b', 'w').write('wrong')")
        assert "No task is left" in peer.refused("act", actions=WRITE_A)
        assert "No task is left" in peer.refused("instruction")
    broken, impossible, words = only_run(tmp_path).results()
    assert (broken.status, impossible.status, words.status) == ("error", "passed", "failed")
    assert (words.ending, words.turns) == ("out_of_turns", 2)
    assert "secret-" in words.checks[1].reason and str(SUITE) in broken.error
    assert not any(secret in "".join(peer.heard) for secret in ("secret-", "987654", str(SUITE), "reference solution"))


def test_a_call_that_times_out_and_is_sent_again_runs_once(connect, tmp_path):
    def counting(seconds):
        return {
            "actions": f"time.sleep({seconds}); f = open('n', 'a+'); f.write('x'); print('count', f.tell()); f.close()"
        }

    def times_out(tool, arguments, seconds=1):
        with pytest.raises(MCPError, match="timed out"):
            peer.portal.call(peer.client.call_tool, tool, arguments, seconds)

    heard = []

    async def hear(progress, total, message):
        heard.append(progress)

    with connect("notes/two-words", *NOTES) as peer:
        peer.say("instruction")
        times_out("act", counting(4))
        times_out("act", {"actions": "print('dropped, since it never began')"}, 0.2)
        retried = text_of(peer.portal.call(peer.client.call_tool, "act", counting(4), None, hear))
        assert "count 1" in retried and "Turns left: 14 of" in retried and "not done again" in retried
        assert heard and heard == sorted(set(heard))
        assert "count 2" in peer.say("act", **counting(0))
        assert "count 3" in peer.say("act", **counting(0))
        together = [peer.portal.start_task_soon(peer.client.call_tool, "act", counting(0)) for _ in range(2)]
        assert sorted(text_of(each.result()).partition("count ")[2][0] for each in together) == ["4", "5"]
        # Once the client has seen what became of a turn, the same call is a new one.
        times_out("act", counting(1.2))
        assert "was carried out all the same" in peer.say("observe")
        assert "count 7" in peer.say("act", **counting(1.2))
        times_out("finish", {}, 0.02)
        assert "Result: failed" in peer.say("finish")
    assert only_run(tmp_path).results()[0].turns == 8


def test_a_client_that_leaves_in_mid_turn_is_graded_and_gets_no_second_try(connect, tmp_path):
    with connect("notes/two-words", *NOTES) as peer:
        peer.say("observe")
        processes = descendants(peer.pid)
        # The SDK's client kills the server's process group four seconds after it leaves.
        slow = {"actions": f"time.sleep(5.5); {WRITE_A}; {WRITE_B}"}
        peer.portal.start_task_soon(peer.client.call_tool, "act", slow)
        until(lambda: set(descendants(peer.pid)) - set(processes))
    assert running([peer.pid]) == []
    with connect("notes/two-words", *NOTES) as again:
        while "still starting" in (refusal := again.refused("instruction")):
            pass
        assert "none is given twice" in refusal
    (result,) = only_run(tmp_path).results()
    assert (result.status, result.ending, result.turns) == ("passed", None, 1)
    until(lambda: not running(processes))


@pytest.mark.parametrize(
    ("victim", "number", "status"),
    [
        ("server", signal.SIGKILL, "error"),
        pytest.param("stand-in", signal.SIGKILL, "failed", marks=pytest.mark.slow),
        pytest.param("stand-in", signal.SIGTERM, "failed", marks=pytest.mark.slow),
    ],
)
def test_a_killed_server_leaves_no_desktop_and_no_second_try(connect, tmp_path, victim, number, status):
    with connect("notes/two-words", *NOTES) as peer:
        peer.say("act", actions=WRITE_A)
        processes = descendants(peer.pid)
        os.kill(peer.pid if victim == "stand-in" else processes[0], number)
        until(lambda: not running(processes))
    run = only_run(tmp_path)
    with pytest.raises(Refusal, match="none is given twice"):
        Session(run.path, run.settings, None, print).current()
    (result,) = run.results()
    assert (result.status, result.turns) == (status, 1)


def test_without_the_sdk_there_is_one_clear_line(tmp_path):
    code = "import sys; sys.modules['mcp'] = None; from spiderdesk.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "mcp"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "pip install '.[mcp]'" in done.stderr


def test_the_shell_track_has_a_shell_for_a_tool_and_every_setting(connect, tmp_path):
    with connect("notes/two-words", "--suite", str(SUITE), "--track", "shell", "--shell-timeout", "0.5") as peer:
        tools = peer.portal.call(peer.client.list_tools).tools
        assert {tool.name for tool in tools} == {"instruction", "shell", "search_docs", "finish"}
        peer.say("instruction")
        assert "ran for over 0.5 s" in peer.say("shell", command="sleep 99")
        said = peer.say("shell", command="printf one > a; cp keep b; ls a b c", timeout=30)
        assert "a\nb\n[the command ended with status 2]" in said and "Turns left: 13 of 15" in said
        assert "Result: passed" in peer.say("finish")
    run = only_run(tmp_path)
    assert (run.record["track"], run.results()[0].code_actions) == ("shell", 2)
