"""Runs a reference solver in the guest."""

import re
import shlex
from pathlib import Path

from spiderdesk.actions import Shell

_SECONDS = 300
"""The most that a reference's program may take."""
_SHARED = re.compile(rf"^from {__package__}\.(_[\w.]+) import .*$", re.MULTILINE)


def program(source: Path, *arguments: str) -> Shell:
    """Runs a Python file of ours in the guest, which keeps no copy of it.

    The guest lacks spiderdesk, so the text of a shared module of this folder replaces the line that imports it.
    """
    text, seen = source.read_text(), set[Path]()
    while found := _SHARED.search(text):
        module = Path(__file__).parent / f"{found[1].replace('.', '/')}.py"
        text = text[: found.start()] + ("" if module in seen else module.read_text()) + text[found.end() :]
        seen.add(module)
    return Shell(f"python - {shlex.join(arguments)} <<'END_OF_PROGRAM'\n{text}END_OF_PROGRAM", timeout=_SECONDS)
