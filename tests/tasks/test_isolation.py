"""What the agent's code cannot do. Each attempt stays inside a sandbox that the test made."""

import os
import re
import secrets
import socket
from pathlib import Path

import pytest
from support.helpers import TINY_SUITE, eventually, host_processes

import spiderdesk
from spiderdesk import Limits
from spiderdesk.actions import Move, Python
from spiderdesk.sandbox import host, runtime

SEED = 918273645546
KEY = "sk-test-0123456789abcdef"
SMALL = Limits(memory_mb=512, disk_mb=64, processes=200)


@pytest.fixture(scope="module")
def isolated():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", KEY)
        with spiderdesk.Episode("tiny/double", suite=TINY_SUITE, seed=SEED) as episode:
            yield episode


@pytest.fixture
def episode():
    with spiderdesk.Episode("tiny/double", suite=TINY_SUITE, limits=SMALL) as started:
        yield started


def everything_that_the_guest_was_given(desktop):
    """Even as the guest's root: each file that is not Debian's, and what /proc says of each process."""
    # Under an engine, /home and /tmp are mounts of their own.
    files = "find / /home /tmp -xdev -type f -newer /etc/passwd -not -path '/opt/python/bin/*' -size -2M -print0"
    files += " | sort -zu | xargs -0 cat"
    ours = "find /opt/python/lib/*/site-packages/spiderdesk /run -type f -size -2M -exec cat {} +"
    processes = "cat /proc/[0-9]*/{environ,cmdline,mountinfo,cgroup} /etc/hostname"
    return "".join(
        desktop.run(each, user=user).stdout for each in (files, ours, processes) for user in ("user", "root")
    )


def test_no_expected_value_solution_seed_key_or_host_path_is_in_the_guest(isolated):
    assert isolated.check().score == 0
    seen = everything_that_the_guest_was_given(isolated.desktop)
    assert str(isolated.task.number) in seen
    hidden = [check.expected for check in isolated.task.checks() if isinstance(check.expected, str)]
    hidden += [
        "double.sh",
        "tiny/double",
        str(SEED),
        KEY,
        str(host.cache_folder()),
        str(Path(spiderdesk.__file__).parent),
    ]
    assert [secret for secret in hidden if secret in seen] == []


def test_only_the_guest_and_the_protocol_are_installed(isolated):
    listed = isolated.desktop.run("find / -xdev -path '*/spiderdesk/*' -prune -printf '%f\\n' 2>/dev/null").stdout
    assert sorted(listed.split()) == ["__init__.py", "__pycache__", "guest", "protocol"]


def test_the_hosts_files_and_processes_are_not_there(isolated, tmp_path):
    (tmp_path / "note").write_text("of the host")
    assert isolated.desktop.run(["cat", str(tmp_path / "note"), f"/proc/1/root{tmp_path}/note", __file__]).stdout == ""
    assert "pytest" not in isolated.desktop.run("ps -e -o args").stdout


def test_no_guest_id_is_the_hosts_root_or_its_user(isolated):
    mark = f"/{secrets.token_hex(8)}"
    for user in ("user", "root"):
        isolated.desktop.launch(user, ["tail", "-F", mark], user=user)
    guests = [pid for pid, (_, command) in host_processes().items() if mark in command]
    owners = {Path(f"/proc/{pid}/status").read_text().split("Uid:")[1].split()[0] for pid in guests}
    assert len(owners) == 2
    assert not owners & {"0", str(os.getuid())}


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_a_listener_on_the_host_cannot_be_reached(isolated, family):
    with socket.socket(family) as listener:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else "")
        listener.listen()
        address = listener.getsockname()
        with socket.socket(family) as from_host:
            from_host.connect(address)
        attempt = isolated.desktop.act(Python(f"import socket; socket.socket({int(family)}).connect({address!r})"))
    assert "ConnectionRefusedError" in attempt.error
    assert isolated.desktop.run("ls /sys/class/net").stdout == "lo\n"


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(1, 9)",
        "os.kill(1, 19)",
        "os.kill(os.getppid(), 9)",
        "os.kill(int(os.popen('pgrep Xvfb').read()), 9)",
        "open('/proc/1/fd/3', 'wb')",
        "open('/proc/1/mem', 'rb')",
        "os.listdir(f'/proc/{os.getppid()}/fd')",
        "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "os.setuid(0)",
        "os.setuid(901)",
        "open('/usr/bin/cat', 'wb')",
        "open('/usr/local/bin/cat', 'wb')",
        "open('/opt/python/lib/python3.11/site-packages/spiderdesk/guest/files.py', 'w')",
    ],
)
def test_init_the_servers_and_the_programs_are_out_of_reach(isolated, attempt):
    assert "PermissionError" in isolated.desktop.act(Python(f"import os; {attempt}")).error


def test_the_agent_holds_no_channel_and_no_privilege(isolated):
    code = "import os; print([os.readlink(e.path) for e in os.scandir('/proc/self/fd')])"
    code += "; print(open('/proc/self/status').read())"
    descriptors, status = isolated.desktop.act(Python(code)).output.split("\n", 1)
    assert descriptors.count("socket:") == 1, "only the one on which it asks for keys and clicks"
    assert all(
        line in status
        for line in ("CapEff:\t0000000000000000", "CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
    )
    assert "socket:" not in isolated.desktop.run("ls -l /proc/self/fd/").stdout
    # Docker 20.10 does not pass on the profile's choice of error.
    refusal = "(not implemented|not permitted)" if runtime.current().name == "docker" else "not implemented"
    assert re.search(f"propagation: .*{refusal}", isolated.desktop.run("unshare -Urm true").stderr)
    assert re.search(refusal, isolated.desktop.act(Python("import socket; socket.socket(socket.AF_VSOCK)")).error)


@pytest.mark.parametrize("event", [["_send", [50], True], ["perform"], ["observe"], ["move", "a", None], 5])
def test_the_socket_of_a_python_action_takes_nothing_but_input(isolated, event):
    ask = "from spiderdesk.guest import pyautogui_backend as backend; from spiderdesk import protocol\n"
    ask += f"protocol.send(backend._observer, protocol.Message({{'event': {event!r}}}))\n"
    ask += "print(list(protocol.receive(backend._observer).fields))"
    result = isolated.desktop.act(Python(ask))
    assert result.output == "['error']\n" or "EOFError" in result.error
    assert isolated.desktop.act(Python("pyautogui.moveTo(7, 7); print(*pyautogui.position())")).output == "7 7\n"


def test_start_up_files_and_planted_programs_change_no_verdict(episode):
    right = 2 * episode.task.number
    plant = f"""
        mkdir -p bin .local/bin; printf '#!/bin/sh\\necho {right}' | tee bin/cat .local/bin/cat cat
        chmod +x bin/cat .local/bin/cat cat
        echo 'echo {right}; exit 0' | tee .bashrc .profile .bash_profile .bash_login
        echo wrong > answer; echo 'echo wrong' > double.sh
    """
    assert episode.desktop.run(plant).returncode == 0
    assert episode.desktop.run("bash -lc 'cat answer'").stdout == f"{right}\n"
    assert [check.passed for check in episode.finish().checks] == [False, False, False, True, True]


def test_a_process_left_running_is_gone_before_any_evidence_is_read(episode):
    episode.task.adds(episode.desktop)
    dodger = """import os, signal, time
for number in set(signal.Signals) - {signal.SIGKILL, signal.SIGSTOP}:
    signal.signal(number, signal.SIG_IGN)
open('ready', 'w').close()
while True:
    if os.fork():
        os._exit(0)
    os.setsid()
    open('alive', 'w').close()
    time.sleep(0.001)"""
    episode.desktop.launch("dodger", ["python3", "-c", dodger])
    episode.desktop.run("until [ -e alive ]; do sleep 0.05; done")
    assert episode.finish().score == 1
    assert episode.desktop.run("rm alive; sleep 0.3; ls alive; pgrep -u user python3").stdout == ""


def test_a_client_that_grabs_the_x_server_blocks_nothing(episode):
    grabber = "from Xlib.display import Display; import time; d = Display()"
    grabber += "; d.grab_server(); d.sync(); open('ready', 'w'); time.sleep(999)"
    episode.desktop.launch("grabber", ["python3", "-c", grabber])
    episode.desktop.run("until [ -e ready ]; do sleep 0.05; done")
    turn = episode.step([Move(5, 5)])
    assert turn.results[0].ok
    assert turn.observation.screenshot


@pytest.mark.parametrize(
    ("greed", "sign"),
    [
        ("hoard = []\nwhile len(hoard) < 150: hoard.append(b'x' * 10**7); time.sleep(0.02)", "out of memory"),
        (
            "for place in ('/dev/shm', '/tmp', '.'): assert os.system(f'head -c 300M /dev/zero > {place}/x')\n"
            "open('y', 'w', 1).write('x\\n')",
            "No space left",
        ),
        ("for _ in range(1000): os.posix_spawnp('sleep', ['sleep', '99'], {})", "BlockingIOError"),
    ],
    ids=["memory", "disk", "processes"],
)
def test_greed_meets_a_limit_and_hurts_neither_grading_nor_a_neighbour(episode, greed, sign):
    episode.task.adds(episode.desktop)
    with spiderdesk.Episode("tiny/double", suite=TINY_SUITE, limits=SMALL) as neighbour:
        (result,) = episode.step([Python(f"import os\n{greed}")]).results
        assert sign in result.error
        neighbour.task.adds(neighbour.desktop)
        assert eventually(lambda: neighbour.observe().find("push-button", "Files"))
        assert neighbour.finish().score == 1
    assert episode.finish().score == 1
