"""`spiderdesk serve` and `spiderdesk.connect`, with real desktops."""

import asyncio
import contextlib
import hashlib
import io
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx2
import numpy as np
import pytest
from PIL import Image
from support.helpers import cli, descendants, eventually, read_turns, report_of
from support.leftovers import Watch
from support.serving import NOTES_SUITE, serving

import spiderdesk
from spiderdesk import Reply, Usage
from spiderdesk.actions import Click, Done, Shell, Wait
from spiderdesk.client.wire import picture_in
from spiderdesk.errors import GuestLost, ServerError, UsageError
from spiderdesk.serve.sessions import api
from spiderdesk.serve.sessions.app import make_service, service_app
from spiderdesk.serve.sessions.bodies import Wanted
from spiderdesk.serve.sessions.offer import offer_of
from spiderdesk.serve.sessions.records import Records
from spiderdesk.serve.sessions.rollout import LocalRollout
from spiderdesk.tasks.suite import Suite
from spiderdesk.web import WebServer

TASK = "notes/two-words"
SOLVE = "printf one > a; cat keep > b"
SHELL = ("--suite", NOTES_SUITE, "--track", "shell")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "run"


@pytest.fixture(scope="module")
def served(out):
    with serving(*SHELL, "--out", out, "--jobs", 3) as running:
        yield running


@pytest.fixture
def server(served):
    with spiderdesk.connect(served.address) as connected:
        yield connected
        eventually(lambda: not connected.status()["desktops"])


def folder_of(out, seed):
    return out / "episodes" / TASK / f"seed{seed}-abstract-1"


def result_of(out, seed):
    path = folder_of(out, seed) / "result.json"
    return json.loads(eventually(lambda: path.exists() and path.read_text()))


def test_an_episode_is_played_graded_and_recorded(server, out):
    with server.episode(TASK, seed=np.int64(1)) as episode:
        assert episode.instruction.startswith(Suite(NOTES_SUITE).load(TASK, 1).request())
        assert (episode.turn_limit, episode.observe().text, episode.message.image) == (15, "", None)
        assert episode.instruction in episode.message.text
        assert "```bash" in episode.system_prompt
        turn = episode.step("First one.\n```bash\nprintf one > a; echo é票; exit_with() { return 3; }; exit_with\n```")
        assert (turn.results[0].output, turn.results[0].exit_status, turn.done) == ("é票\n", 3, False)
        assert episode.check().partial == 0.5
        episode.step(Reply([Shell("cat keep > b")], "said", Usage(5, 7, 0.25), {"note": [1]}))
        assert (episode.step(Done()).ending, episode.turns) == ("done", 3)
        with pytest.raises(UsageError, match="has ended"):
            episode.step(Done())
        assert (episode.finish().passed, episode.finish().score, episode.finish().checks) == (True, 1, [])
        assert episode.finish(reasons=True).checks[0].name == "a is written"
    (recorded,) = [each for each in report_of(out)["episodes"] if each["seed"] == 1]
    assert (recorded["status"], recorded["turns"], recorded["cost"]) == ("passed", 3, 0.25)
    assert read_turns(folder_of(out, 1))[1]["details"] == {"note": [1]}


def pixels(png):
    """Two processes now and then compress one picture to other bytes."""
    picture = Image.open(io.BytesIO(png))
    return picture.size, hashlib.sha256(picture.tobytes()).hexdigest()


def test_the_screen_comes_as_it_does_from_a_local_episode_and_other_settings_get_their_own_run(server, out):
    server.episode(TASK, seed=2).close()
    settings = {"seed": 2, "track": "hybrid", "screen": (1280, 720)}
    with server.episode(TASK, **settings) as remote, spiderdesk.Episode(TASK, suite=NOTES_SUITE, **settings) as local:
        there, here = remote.observe(), local.observe()
        assert (there.elements, there.table()) == (here.elements, here.table())
        assert pixels(there.screenshot) == pixels(here.screenshot)
        assert pixels(remote.message.image) == pixels(there.marked()) == pixels(here.marked())
        assert pixels(there.marked(64)) == pixels(here.marked(64))
        actions = [Shell("ls"), Click(mark=9999), Click(*there.find("push-button", "Terminal").box.center)]
        assert remote.step(actions).results == local.step(actions).results
        remote.step(Shell("(sleep 1; gnome-terminal -- sh -c 'echo later; cat') >/dev/null 2>&1 &"))
        acted_on = eventually(lambda: (seen := remote.observe()).find(text="later*") and seen)
        assert not remote.finish().passed
    assert (folder_of(out / "settings-2", 2) / "002.png").read_bytes() == acted_on.screenshot
    assert "settings-2" in cli("report", out).stderr
    assert (report_of(out)["track"], report_of(out / "settings-2")["track"]) == ("shell", "hybrid")


def test_a_group_shares_a_first_picture_only_where_nothing_that_can_be_read_differs(tmp_path):
    def altered(shown, size, **changes):
        picture = Image.open(io.BytesIO(picture_in(shown["observation"] | {"marked": None})))
        picture.paste("red", (300, 300, 300 + size, 300 + size))
        picture.save(png := io.BytesIO(), "PNG")
        return {"observation": shown["observation"] | {"screenshot": b64encode(png.getvalue()).decode(), **changes}}

    offer = offer_of(NOTES_SUITE, [TASK], None, False, {})
    order, task = offer.order(Wanted(task=TASK))
    with spiderdesk.Episode(order.spec) as episode:
        rollout = LocalRollout(episode, order.view)
        _, own = rollout.begin(Records(tmp_path, order, True, print).reserve(order, task))
        renamed = [each | {"name": "run 7f3a"} for each in own["observation"]["elements"]]
        assert rollout.begin_like(altered(own, 200)) == rollout.begin_like(altered(own, 9, elements=renamed)) == own
        shared = rollout.begin_like(other := altered(own, 9))["observation"]
    assert shared["screenshot"] == other["observation"]["screenshot"] != own["observation"]["screenshot"]
    assert (folder_of(tmp_path, 0) / "000.marked.png").read_bytes() == picture_in(shared)


def test_async_episodes_queue_for_room_and_a_cancelled_one_leaves_the_queue(served):
    async def solve(episode):
        await episode.step([Shell(SOLVE), Done()])
        return (await episode.finish()).score

    async def status_is(server, **wanted):
        while not wanted.items() <= (await server.status()).items():
            await asyncio.sleep(0.02)

    async def main():
        async with spiderdesk.connect(served.address) as server:
            with pytest.raises(UsageError, match="room for 3"):
                await server.group(TASK, size=4)
            await server.warm(TASK, seed=3, size=3)
            await status_is(server, warm=3)
            async with server.group(TASK, seed=3, size=3) as group:
                waiting, leaving = (asyncio.ensure_future(server.episode(TASK, seed=seed)) for seed in (4, 5))
                await status_is(server, warm=0, desktops=3, queued=2)
                leaving.cancel()
                await status_is(server, queued=1)
                assert await asyncio.gather(*map(solve, group)) == [1, 1, 1]
            async with await waiting as episode:
                assert await solve(episode) == 1
            await status_is(server, sessions=0, desktops=0)

    asyncio.run(asyncio.wait_for(main(), 120))


def test_a_step_that_was_given_up_and_sent_again_runs_once(served):
    count = Shell("echo x >> count; sleep 1; wc -l < count")

    async def main():
        async with spiderdesk.connect(served.address) as server, server.episode(TASK, seed=6) as episode:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(episode.step(count), 0.3)
            turns = [await episode.step(count), *await asyncio.gather(episode.step(count), episode.step(count))]
            return sorted(turn.results[0].output for turn in turns)

    assert asyncio.run(main()) == ["1\n", "2\n", "3\n"]


class Relay:
    """Passes bytes on, keeps what the server sent, and can drop the next answer to a turn."""

    def __init__(self, address):
        parts, self.heard, self.drops = urlsplit(address), bytearray(), 0
        self._target, self._listener = (parts.hostname, parts.port), socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.address = self.origin + parts.path
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, far = self._listener.accept()[0], socket.create_connection(self._target)
            for ends in ((near, far, False), (far, near, True)):
                threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink, is_answer):
        with source, contextlib.suppress(OSError):
            while chunk := source.recv(1 << 16):
                if is_answer and self.drops and b"counted" in chunk:
                    self.drops -= 1
                    break
                self.heard += chunk * is_answer
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_RDWR)


def test_a_lost_answer_is_asked_for_again_and_no_connection_is_told_the_seed_or_the_reasons(served, caplog):
    seed, relay = 918273645, Relay(served.address)
    caplog.set_level(logging.INFO)
    with spiderdesk.connect(relay.address) as server, server.episode(TASK, seed=seed) as episode:
        relay.drops = 2
        assert episode.step(Shell("echo x >> count; echo counted $(wc -l < count)")).results[0].output == "counted 1\n"
        assert (relay.drops, episode.turns) == (0, 1)
        episode.step(Shell("printf wrong > b"))
        episode.check()
        with spiderdesk.connect(episode.address) as policy, policy.attach() as own:
            assert (own.instruction, own.turns) == (episode.instruction, 2)
            for forbidden in (
                own.check,
                policy.status,
                lambda: policy.episode(TASK),
                lambda: own.finish(reasons=True),
                lambda: own.step(Reply([Wait(0)], usage=Usage(cost=-1))),
            ):
                with pytest.raises(UsageError, match="needs the server's token"):
                    forbidden()
            assert httpx2.delete(f"{episode.address}sessions/{episode.id}").status_code == 403
            with server.episode(TASK) as other:
                assert httpx2.get(f"{episode.address}sessions/{other.id}").status_code == 403
            own.step("DONE")
            assert own.finish().score == 0
        assert (episode.wait().passed, episode.turns, episode.ending) == (False, 3, "done")
        secret = Suite(NOTES_SUITE).load(TASK, seed).secret
        for hidden in (str(seed), secret, "b is written", str(NOTES_SUITE)):
            assert hidden.encode() not in relay.heard
        assert secret in episode.finish(reasons=True).checks[1].reason
        assert secret.encode() in relay.heard
    assert urlsplit(served.address).path not in caplog.text


def test_a_failed_set_up_names_its_cause_only_in_the_log(server, served):
    with pytest.raises(GuestLost, match="the server's log has the cause") as raised:
        server.group("notes/broken", seed=77, size=2)
    assert "77" not in str(raised.value)
    eventually(lambda: "cannot set up seed 77" in served.log.read_text() and not server.status()["sessions"])


def test_a_lost_desktop_is_an_error_and_not_a_failure(server, served, out):
    with server.episode(TASK, seed=7) as episode:
        (init,) = [pid for pid, command in descendants(served.process.pid).items() if is_init(pid)]
        os.kill(init, signal.SIGKILL)
        for call in (lambda: episode.step(Shell("ls")), episode.finish):
            with pytest.raises(GuestLost):
                call()
    assert result_of(out, 7)["status"] == "error"


def is_init(pid):
    with contextlib.suppress(OSError), open(f"/proc/{pid}/status") as status:
        return any(line.startswith("NSpid") and line.split()[2:][-1:] == ["1"] for line in status)


def test_closing_cuts_a_long_step_short(server, out):
    with ThreadPoolExecutor() as threads, server.episode(TASK, seed=8) as episode:
        stepping = threads.submit(episode.step, Shell("sleep 876"))
        eventually(lambda: any("876" in command for command in descendants(os.getpid()).values()))
        episode.close()
        with pytest.raises(GuestLost, match="closed"):
            stepping.result()
    assert result_of(out, 8)["error"] == "its client closed it"


CLIENT = """
import sys, spiderdesk
episode = spiderdesk.connect(sys.argv[1], lease=2).episode("notes/two-words", seed=9)
print("ready", flush=True)
input()
"""


def test_a_killed_clients_episode_is_reaped_and_a_quiet_clients_is_kept(server, served, out):
    with spiderdesk.connect(served.address, lease=2) as quiet, quiet.episode(TASK, seed=10) as thinking:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", CLIENT, served.address], **pipes) as client:
            assert client.stdout.readline() == b"ready\n"
            client.kill()
        assert result_of(out, 9)["error"] == "its client was silent for 2 s"
        assert thinking.step(Shell("echo here")).results[0].output == "here\n"


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"task": "notes/two-word"}, "Did you mean 'notes/two-words'"),
        ({"task": "../../etc/passwd"}, "no task"),
        ({"task": TASK, "seed": -1}, "`seed`"),
        ({"task": TASK, "seed": 10**40}, "`seed`"),
        ({"task": TASK, "seed": "3"}, "`seed`"),
        ({"task": TASK, "trak": "gui"}, "Did you mean 'track'"),
        ({"task": TASK, "track": ["gui"]}, "no track"),
        ({"task": TASK, "screen": "9x9"}, "a screen is"),
        ({"task": TASK, "observation": "video"}, "observation"),
        ({"task": TASK, "start_at": 99}, "start"),
        *(({"task": TASK, name: "os:system"}, "not for a client") for name in ("suite", "with_apps", "limits")),
        ({"task": TASK, "network": True}, "not for a client"),
        ({}, "`task`"),
        ([], "JSON object"),
        (b"{", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b'{"task": "a", "lease": NaN}', "not JSON"),
        (b"[" * 100_000, "not JSON"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_bad_start_is_refused_by_name(served, body, named):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = httpx2.put(f"{served.address}sessions/bad", content=content)
    assert response.status_code == 400
    assert named in response.json()["error"]


def test_bad_turns_cost_nothing_and_keys_are_kept_to_their_requests(server, served):
    with server.episode(TASK, seed=11) as episode, httpx2.Client(base_url=served.address) as http:

        def put(key, body):
            return http.put(f"sessions/{episode.id}/turns/{key}", content=json.dumps(body))

        bad = [
            {},
            {"text": 5},
            {"txt": "DONE"},
            {"code": "ls", "actions": []},
            {"code": "ls", "text": "DONE"},
            {"actions": [{"kind": "Explode"}]},
            {"actions": [{"kind": "Shell"}]},
            {"actions": [{"kind": "Shell", "command": {"a": 1}}]},
            {"actions": [{"kind": "Wait", "seconds": "soon"}]},
            {"actions": [{"kind": "Wait"}] * 201},
            {"text": "WAIT", "usage": {"cost": "free"}},
            {"text": "WAIT", "usage": {"price": 1}},
        ]
        assert [put(f"bad{number}", body).status_code for number, body in enumerate(bad)] == [400] * len(bad)
        assert put("a key", {"text": "DONE"}).status_code == 400
        first = put("1", {"code": "echo '```' \ud83d"}).json()
        assert (first["turn"], put("1", {"code": "echo '```' \ud83d"}).json()) == (1, first)
        assert put("1", {"code": "ls"}).status_code == 409
        assert [put(key, {"code": "true"}).json()["turn"] for key in "23456"] == [2, 3, 4, 5, 6]
        assert put("1", {"code": "echo '```' \ud83d"}).status_code == 409
        assert http.put(f"sessions/{episode.id}", json={"task": TASK, "seed": 12}).status_code == 409
        assert http.get("sessions/nobody").status_code == 410
        assert "over the limit" in episode.step("x" * 300_000).results[0].error
        with pytest.raises(UsageError, match="limit of 4 MiB"):
            episode.step("x" * (5 << 20))


def test_an_oversized_request_is_refused_before_it_is_sent(served):
    parts = urlsplit(served.address)
    with socket.create_connection((parts.hostname, parts.port), timeout=20) as raw:
        raw.sendall(
            f"PUT {parts.path}sessions/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: {1 << 30}\r\n\r\n".encode()
        )
        assert raw.recv(100).startswith(b"HTTP/1.1 413")


def test_it_listens_on_loopback_and_needs_its_token(served):
    parts = urlsplit(served.address)
    assert parts.hostname == "127.0.0.1"
    for path in ("", "/status", "/mcp", "/health", "/wrong/status"):
        assert httpx2.get(f"http://{parts.netloc}{path}").status_code == 403
    for address, kind, words in (
        (f"http://{parts.netloc}/wrong/", UsageError, "does not know that token"),
        (f"http://{parts.netloc}", UsageError, "http://HOST:PORT/TOKEN/"),
        (f"http://127.0.0.1:{closed_port()}/token/", ServerError, "cannot be reached"),
    ):
        with pytest.raises(kind, match=words), spiderdesk.connect(address):
            pass


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as own:
        return own.getsockname()[1]


def test_slow_work_is_answered_with_202_and_goes_on_and_an_idle_episode_is_ended(monkeypatch):
    monkeypatch.setattr(api, "HOLD_SECONDS", 0.02)
    logged, offer = [], offer_of(NOTES_SUITE, [TASK], None, False, {"track": "shell"})
    service = make_service(offer, None, logged.append, jobs=1, idle_seconds=2)
    with WebServer(service_app(service, "token")) as web, spiderdesk.connect(web.url("token")) as server:
        assert server.tasks() == [TASK]
        with server.episode(TASK) as episode:
            waiting = httpx2.put(f"{web.url('token')}sessions/next", json={"task": TASK})
            assert (waiting.status_code, waiting.json()) == (202, {"state": "queued", "ahead": 0})
            assert episode.step(Shell(f"sleep 2.5; {SOLVE}; echo late")).results[0].output == "late\n"
            assert episode.finish().passed
        with server.episode(TASK) as forgotten:
            eventually(lambda: len(logged) == 3)
            with pytest.raises(GuestLost, match="left alone"):
                forgotten.step(Done())
        with server.episode(TASK) as handed_over, spiderdesk.connect(handed_over.address) as policy:
            policy.attach().step(Shell("printf one > a"))
            assert (handed_over.wait().partial, handed_over.ending) == (0.5, "out_of_time")
            handed_over.close()
            with pytest.raises(GuestLost, match="is gone"):
                policy.attach()
    assert sum("made no call for 2 s" in line for line in logged) == 2


def test_an_episode_that_runs_out_of_time_between_turns_is_graded_as_it_stands(server, served, out):
    with server.episode(TASK, seed=14, episode_timeout=0.5) as episode:
        eventually(lambda: "seed 14: failed" in served.log.read_text())
        turn = episode.step(Shell(SOLVE))
        assert (turn.ending, turn.results[0].ok, episode.finish().score) == ("out_of_time", False, 0)
    (path,) = out.glob("**/seed14-abstract-1/result.json")
    assert json.loads(path.read_text())["ending"] == "out_of_time"


def test_a_run_folder_that_cannot_be_written_is_the_servers_error(tmp_path):
    service = make_service(offer_of(NOTES_SUITE, [TASK], None, False, {"track": "shell"}), tmp_path, print)
    (tmp_path / "episodes").touch()
    with (
        WebServer(service_app(service, "token")) as web,
        spiderdesk.connect(web.url("token")) as server,
        pytest.raises(ServerError, match="cannot write to its run folder"),
    ):
        server.episode(TASK)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_server_that_is_stopped_leaves_nothing_and_the_next_adds_to_its_run(tmp_path, number):
    watch, token = Watch(), "a-token-of-my-own-choosing"
    with serving(*SHELL, "--out", tmp_path, env=watch.environment | {"SPIDERDESK_TOKEN": token}) as first:
        assert first.address.endswith(f"/{token}/")
        assert report_of(tmp_path)["episodes"] == []
        with spiderdesk.connect(first.address, lease=1) as server, server.episode(TASK) as episode:
            server.warm(TASK, seed=1)
            stepping = ThreadPoolExecutor().submit(episode.step, Shell("sleep 654"))
            eventually(lambda: any("654" in command for command in descendants(first.process.pid).values()))
            first.process.send_signal(number)
            assert type(stepping.exception(60)) is (GuestLost if number == signal.SIGTERM else ServerError)
            assert first.process.wait() == (0 if number == signal.SIGTERM else -number)
            with pytest.raises(ServerError):
                episode.step(Done())
    watch.assert_nothing_is_left()
    if number == signal.SIGTERM:
        with serving(*SHELL, "--out", tmp_path) as second, spiderdesk.connect(second.address) as server:
            server.episode(TASK).finish()
        assert [(each["attempt"], each["status"]) for each in report_of(tmp_path)["episodes"]] == [
            (1, "error"),
            (2, "failed"),
        ]


def test_bad_options_are_refused_before_it_listens(tmp_path):
    (tmp_path / "mine.txt").touch()
    for arguments, environment, words in (
        (["--out", tmp_path], {}, "is no run folder"),
        ([], {"SPIDERDESK_TOKEN": "short"}, "16 or more"),
        (["--track", "mouse"], {}, "no track"),
    ):
        refused = cli("serve", *arguments, env=os.environ | environment)
        assert (refused.returncode, refused.stdout) == (2, "")
        assert words in refused.stderr


ELSEWHERE = """
import os, sys
import asyncio, gymnasium, httpx2, subprocess, typer
for name in ("fcntl", "pwd", "grp", "resource", "termios"):
    sys.modules[name] = None
for name in ("fork", "geteuid", "getuid", "killpg", "sched_getaffinity", "setsid"):
    delattr(os, name)
import spiderdesk, spiderdesk.cli
with spiderdesk.connect() as server, server.episode("notes/two-words", seed=13, track="gui") as episode:
    reply = spiderdesk.Reply(spiderdesk.parse_actions("DONE"), usage=spiderdesk.Usage())
    assert episode.step(reply).observation.marked(100)
spiderdesk.cli.app(["session", "start", "notes/two-words", "--idle-timeout", "1"], standalone_mode=False)
print(sorted({name.split(".")[1] for name in sys.modules if name.startswith("spiderdesk.")}))
"""


def test_the_client_needs_nothing_that_only_linux_has(server, served, tmp_path):
    environment = {"PATH": "", "SPIDERDESK_SERVER": served.address, "SPIDERDESK_CACHE": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-c", ELSEWHERE], env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert not {"desktop", "episodes", "tasks", "guest"} & set(
        json.loads(ended.stdout.splitlines()[-1].replace("'", '"'))
    )


def test_a_connection_closes_while_its_heartbeats_are_failing():
    address = f"http://127.0.0.1:{closed_port()}/token/"

    def close_many():
        for _ in range(100):
            server = spiderdesk.connect(address)
            server._connection._lease, server._connection._starting = 0.004, {"lost"}
            threading.Event().wait(0.02)
            server.close()
        closed.set()

    closed = threading.Event()
    threading.Thread(target=close_many, daemon=True).start()
    assert closed.wait(120)
