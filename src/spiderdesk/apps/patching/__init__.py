"""Makes a layer's build fail when a patch that is applied at run time no longer fits its application."""

import shlex
from pathlib import Path

_CHECK = (Path(__file__).parent / "check.py").read_text()


def check_patches(python: str, files: str, first: str = "") -> str:
    """A line for a layer's script. `files` is a shell pattern, and `first` is Python to run before their imports."""
    return f"HOME=/tmp {python} -B -c {shlex.quote(_CHECK)} {shlex.quote(first)} {files}"
