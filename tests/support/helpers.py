"""What several folders of tests share."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

from spiderdesk.actions import Click

TINY_SUITE = Path(__file__).parent / "suite"


def cli(*arguments, **options):
    command = [sys.executable, "-m", "spiderdesk", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **{"timeout": 900} | options)


def report_of(folder):
    return json.loads(cli("report", folder, "--json").stdout)


def eventually(condition, seconds=60):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def click_on(desktop, *arguments, **where):
    element = desktop.wait_for(f"{arguments} {where}", lambda seen: seen.find(*arguments, **where), timeout=60)
    assert desktop.act(Click(*element.box.center)).ok
    return element


def host_processes():
    """The parent and command line of each live process, by its id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            state, parent = (folder / "stat").read_text().rpartition(") ")[2].split()[:2]
            if state != "Z":
                found[int(folder.name)] = (int(parent), (folder / "cmdline").read_text(errors="replace"))
    return found


def running(part_of_command):
    return any(part_of_command in command for _, command in host_processes().values())


def descendants(pid):
    processes = host_processes()
    family = {pid}
    while children := {child for child, (parent, _) in processes.items() if parent in family} - family:
        family |= children
    return {member: processes[member][1] for member in family - {pid}}


def read_turns(episode_folder):
    """A last line that a crash cut short is left out."""
    path = episode_folder / "turns.jsonl"
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []
