"""The disk that built layers take, and giving it back."""

import contextlib
import fcntl
import re
import secrets
import subprocess
from pathlib import Path

from spiderdesk.sandbox import host, layers

_KEY = r"[a-z][a-z0-9-]*-[0-9a-f]{12}"


def sizes() -> dict[str, int]:
    """The bytes of each layer, by its key. That includes what an interrupted build left of one."""
    folder = host.layers_folder()
    names = [path.name for path in sorted(folder.glob("*/")) if re.fullmatch(rf"{_KEY}(\..*\.partial)?", path.name)]
    found: dict[str, int] = {}
    if names:
        # A build that is under way may remove files as they are counted, so du's status says nothing.
        command = host.privileged("du", "--summarize", "--block-size=1", "--", *names)
        listed = subprocess.run(command, cwd=folder, env=host.tool_environment(), capture_output=True, text=True)
        for size, name in map(str.split, listed.stdout.splitlines()):
            key = name.partition(".")[0]
            found[key] = found.get(key, 0) + int(size)
    return found


def in_use() -> set[str]:
    """The layers under any running desktop or build."""
    keys: set[str] = set()
    for table in Path("/proc").glob("[0-9]*/mountinfo"):
        with contextlib.suppress(OSError):
            for stack in re.findall(r"lowerdir=([^,\s]+)", table.read_text(errors="replace")):
                keys.update(stack.split(":"))
    return keys


def free(key: str) -> bool:
    """Remove a layer, unless it is in use or being built. It is gone whole before its first file is deleted."""
    folder = host.layers_folder()
    with open(folder / f"{key}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        if key in in_use():
            return False
        with contextlib.suppress(FileNotFoundError):
            (folder / key).rename(folder / f"{key}.{secrets.token_hex(4)}.partial")
        for remains in folder.glob(f"{key}.*.partial"):
            layers.remove(remains)
        (folder / f"{key}.log").unlink(missing_ok=True)
    return True
