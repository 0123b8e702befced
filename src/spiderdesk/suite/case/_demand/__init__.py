"""The Trail Pantry, a range that the ledger does not hold, and the demand for it. Two families are set there."""

import re
from pathlib import Path

from spiderdesk.actions import Shell
from spiderdesk.suite.case import program

_IMPORT = re.compile(rf"^from {re.escape(__name__)}\.(\w+) import .*$", re.MULTILINE)


def bundled(source: Path, *arguments: str) -> Shell:
    """As `program`, with the text of each of this folder's modules in place of the line that imports it."""
    command, seen = program(source, *arguments).command, set[str]()
    while found := _IMPORT.search(command):
        text = "" if found[1] in seen else Path(__file__).with_name(f"{found[1]}.py").read_text()
        seen.add(found[1])
        command = command[: found.start()] + text + command[found.end() :]
    return Shell(command, timeout=300)
