"""The `Shell` action, on a desktop with no screen."""

import pytest

import spiderdesk
from spiderdesk.actions import Shell

STUBBORN = "python -c 'import time\ntry: time.sleep(998)\nexcept KeyboardInterrupt: pass'"


@pytest.fixture(scope="module")
def guest():
    with spiderdesk.Desktop(track="shell", shell_timeout=20) as shared:
        yield shared


@pytest.fixture
def sh(guest):
    yield lambda command, timeout=None: guest.act(Shell(command, timeout))
    guest.act(Shell("cd; kill $(jobs -p)"))
    guest.act(Shell("exit"))


def test_the_folder_variables_functions_and_jobs_last(sh):
    assert sh("mkdir -p 'a b' && cd 'a b'; x=1; export Y=2; f() { echo f$1; }; sleep 999 &").ok
    assert sh("echo $PWD $x $(printenv Y) $(f 3) $(pgrep -c sleep)").output == "/home/user/a b 1 2 f3 1\n"


def test_both_streams_come_in_order_with_the_exit_status(sh):
    result = sh("echo one; echo two >&2; printf three; (exit 7)")
    assert (result.output, result.exit_status, result.ok) == ("one\ntwo\nthree", 7, False)
    assert sh("true") == spiderdesk.actions.ActionResult(None, "", 0)


@pytest.mark.parametrize(
    "command, output",
    [
        ("cat <<'END'\né 数 😀 '\"!$x\\\n\tEND\nEND", "é 数 😀 '\"!$x\\\n\tEND\n"),
        ('echo "a!b" # a comment', "a!b\n"),
        ("cat; read line; echo $?", "1\n"),
        ("printf 'a\\377b'", "a\ufffdb"),
        ("", ""),
        (f"x={'y' * 150_000}; echo ${{#x}}", "150000\n"),
    ],
    ids=range(6),
)
def test_a_command_is_run_as_it_is_written(sh, command, output):
    assert sh(command).output == output


@pytest.mark.parametrize(
    "mistake", ["echo 'open", "if true; then", "nosuchprogram", "set -u; echo $unset", "cat <<X; ("]
)
def test_a_mistake_is_an_error_and_the_shell_goes_on(sh, mistake):
    sh("kept=yes")
    result = sh(mistake)
    assert result.exit_status and result.output.startswith("bash: ")
    assert sh("echo $kept").output == "yes\n"


@pytest.mark.parametrize(
    "failing, status",
    [
        ("(exit 4); echo no", 4),
        ("f() { false; echo no; }; f; echo no", 1),
        ("(false; echo no); echo no", 1),
        ("false && :", 1),
    ],
)
def test_set_e_ends_its_own_command_and_not_the_shell(sh, failing, status):
    result = sh(f"export kept=yes; set -euo pipefail; false || echo begun; {failing}")
    assert (result.output.strip(), result.exit_status) == ("begun", status)
    assert sh("false; echo $kept").output == "yes\n"


def test_a_redirection_ends_with_its_command_and_a_signal_adds_no_noise(sh):
    assert sh("exec > run.log 2>&1; echo logged").output == ""
    assert sh("cat run.log").output == "logged\n"
    assert "tcsetattr" not in sh("python -c 'import os; os.abort()'").output


def test_long_output_keeps_its_head_and_tail(sh):
    output = sh("seq 1000000").output
    assert output.startswith("1\n2\n") and output.endswith("\n999999\n1000000\n")
    assert "bytes are left out here" in output and len(output) == 16_000
    assert sh("echo next").output == "next\n"


@pytest.mark.parametrize(
    "endless",
    [
        "sleep 998",
        STUBBORN,
        f"({STUBBORN}; touch after)",
        "trap '' INT; sleep 998",
        "while :; do :; done",
        "yes > /dev/null | (sleep 998 & wait)",
    ],
)
def test_the_time_limit_stops_the_command_and_no_more(sh, endless):
    sh("kept=yes; sleep 999 &")
    result = sh(f"echo begun; {endless}; touch after", timeout=0.5)
    assert (result.error, result.exit_status) == ("the command ran for over 0.5 s and was stopped", None)
    assert result.output.startswith("begun\n")
    assert sh("echo $kept; pgrep -a sleep | cut -d' ' -f2-; ls after").output.startswith("yes\nsleep 999\nls: cannot")


@pytest.mark.parametrize(
    "command, status",
    [("exit 3", 3), ("kill -9 $$", 137), ("kill -STOP $$; touch after", None)],
)
def test_a_shell_that_ends_is_replaced_in_the_same_folder(sh, command, status):
    sh("cd /tmp")
    result = sh(command, timeout=1)
    assert result.exit_status == status and "The shell has ended" in result.output
    assert sh("pwd; pgrep -f 'sleep 99[8]'; ls after").output.startswith("/tmp\nls: cannot")


@pytest.mark.parametrize("action", [Shell("true", 0), Shell("true", 10**6), Shell("a\0b"), Shell("x" * 200_001)])
def test_what_is_over_a_limit_is_refused(guest, action):
    result = guest.act(action)
    assert result.error and result.exit_status is None


def test_no_screen_starts_and_the_shell_starts_where_the_terminal_would():
    with spiderdesk.Desktop(track="shell") as desktop:
        desktop.write("~/work/notes.txt", "hello")
        desktop.open("~/work", app="terminal")
        desktop.open("~/work/notes.txt")
        seen = desktop.act(Shell("echo $PWD $DISPLAY; ps -e -o comm=")).output.split()
        assert seen[0] == "/home/user/work" and set(seen[1:]) == {"python", "bash", "ps"}
        # A set-up that needs the screen gets it, with what was opened.
        assert desktop.observe().find("text", text="hello", window="*Mousepad")
        assert desktop.opened == [("terminal", "/home/user/work"), ("editor", "/home/user/work/notes.txt")]


def test_with_a_screen_a_command_and_the_keyboard_see_each_others_work(desktop):
    desktop.act(Shell("echo first > note.txt; mousepad note.txt > /dev/null 2>&1 &"))
    desktop.wait_for("the editor", lambda seen: seen.find("text", text="first*", state="focused"))
    desktop.act(spiderdesk.actions.Python("pyautogui.write('the '); pyautogui.hotkey('ctrl', 's')"))
    assert desktop.act(Shell("cat note.txt")).output == "the first\n"
