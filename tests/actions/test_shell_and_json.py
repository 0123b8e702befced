"""Commands in replies, actions as they are stored, and how a report counts them."""

import json

import pytest

from spiderdesk import actions
from spiderdesk.actions import Action, Click, Done, Invalid, Press, Python, Shell, Wait, parse_actions
from spiderdesk.actions.kinds import kind_of
from spiderdesk.errors import UsageError

QUOTED = 'python3 -c "\nprint(1)\n"'
MANUAL = 'x="$(cat <<-END\n' + "```sh\nrm -r data\n```\n" * 50 + '\tEND\n)"'
README = "cat > README.md <<'END'\nRun:\n```python\nprint(1)\n```\nDONE\nEND\nwc -l README.md"


@pytest.mark.parametrize("track", ["hybrid", "shell"])
@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            "I look.\n```bash\nls -l\n```\nThen:\n```sh\necho $((1<<2)) # it's 4\n```",
            [Shell("ls -l"), Shell("echo $((1<<2)) # it's 4")],
        ),
        (f"```bash\n{QUOTED}\n```\nThen:\n```bash\nls\n```\nDONE", [Shell(QUOTED), Shell("ls"), Done()]),
        (f"```bash\n{QUOTED}```\n```bash\necho $'it\\'s'\n```", [Shell(QUOTED), Shell("echo $'it\\'s'")]),
        (f"```bash\n{MANUAL}\n```", [Shell(MANUAL)]),
        ("```bash ls```", [Shell("ls")]),
        (f"```bash\n{README}\n```\nDONE", [Shell(README), Done()]),
        ('```bash\necho "```"\n```', [Shell('echo "```"')]),
        ("```bash\ngrep '<<END' a\n```\nand\n```bash\nls\n```", [Shell("grep '<<END' a"), Shell("ls")]),
        ("<think>```bash\nrm -r data\n```</think>```bash\nls\n```", [Shell("ls")]),
        ("<think>```bash\nrm -r data\nNo.</think>\n```bash\nls\n```", [Shell("ls")]),
        ("```bash\nsed 's,<thought>,</thought> ,' a.xml\n```", [Shell("sed 's,<thought>,</thought> ,' a.xml")]),
        ("```bash\nWAIT\n```", [Wait()]),
    ],
)
def test_a_block_of_bash_is_a_command(track, reply, expected):
    assert parse_actions(reply, track=track) == expected


@pytest.mark.parametrize(
    ("reply", "track", "words"),
    [
        ("```bash\nls\n```", None, "only Python is run"),
        ("```bash\nls\n```", "gui", "only Python is run"),
        ("```python\nprint(1)\n```", "shell", "only bash is run"),
        ("rm -r data", "shell", "holds no action"),
        ("```bash\nrm -r data/ol", "shell", "never closed"),
    ],
)
def test_what_the_track_does_not_run_is_an_error(reply, track, words):
    (action,) = parse_actions(reply, track=track)
    assert isinstance(action, Invalid) and words in action.error


def test_a_block_with_no_language_is_the_tracks_own_and_json_has_a_command_too():
    assert [parse_actions("```\nls\n```", track=track) for track in ("shell", "hybrid")] == [
        [Shell("ls")],
        [Python("ls")],
    ]
    assert parse_actions('{"action_type": "SHELL", "command": "ls", "timeout": 9}', "json") == [Shell("ls", 9)]


EXAMPLES = {
    "Write": ["é\n"],
    "Press": [("ctrl", "s")],
    "KeyDown": ["a"],
    "KeyUp": ["a"],
    "Python": [""],
    "Shell": ["ls", 2.5],
}
EXAMPLES |= {"Invalid": ["a", "b"], "Click": [0, 0, None, "right", 2, ("ctrl",)], "Scroll": [None, None, 3, -1]}
KINDS = [name for name in actions.__all__ if name[0].isupper() and not name.startswith("Action")]


@pytest.mark.parametrize(
    "action", [*(getattr(actions, name)(*EXAMPLES.get(name, ())) for name in KINDS), Press(())], ids=repr
)
def test_every_action_comes_back_from_its_json(action):
    assert Action.from_json(json.loads(json.dumps(action.as_json()))) == action


@pytest.mark.parametrize(
    "stored", [None, {}, {"kind": "Pointed"}, {"kind": ["Done"]}, {"kind": "Write"}, {"kind": "Done", "x": 1}]
)
def test_other_json_is_refused(stored):
    with pytest.raises(UsageError, match="not the JSON of an action"):
        Action.from_json(stored)


@pytest.mark.parametrize(
    ("action", "kind"),
    [
        (Click(1, 2), "gui"),
        (Shell("true"), "code"),
        (Wait(), None),
        (Python("time.sleep(1)"), None),
        (Python("import math\nfor n in range(3): pyautogui.write(str(math.sqrt(n)))"), "gui"),
        (Python("from pyautogui import click\nclick(index_3)"), "gui"),
        (Python("pyautogui.write(open('a').read())"), "code"),
        (Python("import pandas"), "code"),
        (Python("pyautogui.os.system('ls')"), "code"),
        (Python("__import__('os')"), "code"),
    ],
)
def test_python_counts_as_code_only_if_it_reaches_past_the_keyboard_and_mouse(action, kind):
    assert kind_of(action) == kind
