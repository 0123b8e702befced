"""The layers that make a desktop look, to a task's scripts, like the machine that they were written for."""

import re
from pathlib import Path
from typing import ClassVar

from spiderdesk.desktop import App
from spiderdesk.desktop.layer import app_layer
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.protocol import HOME
from spiderdesk.sandbox.recipe import Recipe

_HERE = Path(__file__).parent
_LAYOUT = """
    mkdir -p /tmp/apt/lists/partial home/projects
    elsewhere="-qq -o Dir::State::Lists=/tmp/apt/lists -o Dir::Cache=/tmp/apt -o APT::Sandbox::User=root"
    apt-get $elsewhere update --error-on=any
    (cd /tmp/apt && apt-get $elsewhere download wmctrl && dpkg -x wmctrl*.deb unpacked)
    cp /tmp/apt/unpacked/usr/bin/wmctrl bin
    touch home/.dagster/dagster.yaml
"""


def _environment(name: str) -> Recipe:
    """What stands for a conda environment. Its folders are the user's, so that pip can add a project to it."""
    home = f"/opt/spider2v-{name}"
    script = f"""
        cd {home}
        uv venv --no-cache --allow-existing --python /usr/bin/python3 env
        uv pip install --no-cache --python env/bin/python --require-hashes --no-deps --compile-bytecode -r lock.txt
        chmod -R a+rX .
        chown user: env/bin env/lib/python*/site-packages
    """
    lock = (_HERE / "environments" / f"{name}.txt").read_bytes()
    return Recipe(f"spider2v-{name}", on=SYSTEM, files={f"{home}/lock.txt": lock}, script=script)


class Layout(App):
    recipe = app_layer("spider2v", __file__, _LAYOUT)
    memory_mb = 450
    environment: ClassVar = {
        "DAGSTER_HOME": f"{HOME}/.dagster",
        "BROWSER": "/opt/spider2v/bin/google-chrome",
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "DAGSTER_DISABLE_TELEMETRY": "1",
        # It would ask the package index whether a new project's name is taken, and fail for want of an answer.
        "DAGSTER_CLI_PROJECT_SCAFFOLD_IGNORE_PACKAGE_CONFLICT": "1",
    }


class Dbt(App):
    recipe, memory_mb = _environment("dbt"), 200


class Jupyter(App):
    recipe, memory_mb = _environment("jupyter"), 500


class Dagster(App):
    recipe, memory_mb = _environment("dagster"), 900


def apps_for(scripts: str) -> tuple[str, ...]:
    """For a task with these scripts. `Layout` comes first, and so does its folder on the PATH."""
    activated = [name for name in ("dbt", "jupyter", "dagster") if re.search(rf"conda activate {name}\b", scripts)]
    has_editor = {"dbt", "dagster"} & set(activated) or re.search(r"(?m)^\s*code ", scripts)
    return (*(f"{__name__}:{name.title()}" for name in ("layout", *activated)), *["vscode"] * bool(has_editor))
