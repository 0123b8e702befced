import subprocess
import sys

import pytest

MAKE = 'print(gymnasium.make("spiderdesk/Desktop-v0", task="calc/monthly-totals").action_space)'


def python(code):
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium, spiderdesk, importlib; importlib.reload(spiderdesk)",
        "import spiderdesk, gymnasium",
    ],
    ids=["gymnasium first", "spiderdesk first"],
)
def test_either_import_may_come_first(imports):
    assert python(f"{imports}; {MAKE}") == "Replies('pyautogui')"


def test_the_package_and_its_command_load_nothing_heavy():
    heavy = "{'mcp', 'pydantic', 'PIL'}"
    assert python(f"import spiderdesk.cli, sys; print({heavy} & sys.modules.keys())") == "set()"
