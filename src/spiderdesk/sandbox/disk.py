"""The disk that layers take, and giving it back."""

import contextlib
import re
import subprocess
from pathlib import Path

from spiderdesk.sandbox import host, store


def sizes() -> dict[str, int]:
    """The bytes of each layer in all its forms, by its name in the store."""
    folder = host.layers_folder()
    paths = [path for path in sorted(folder.glob("*")) if re.fullmatch(store.KEY, _stem(path.name))]
    found: dict[str, int] = {}
    if paths:
        # Another command may remove files as they are counted, so du's status says nothing.
        words = ["du", "--summarize", "--block-size=1", "--", *(path.name for path in paths)]
        words = host.privileged(*words) if any(map(Path.is_dir, paths)) else words
        listed = subprocess.run(words, cwd=folder, env=host.tool_environment(), capture_output=True, text=True)
        for size, name in map(str.split, listed.stdout.splitlines()):
            found[_stem(name)] = found.get(_stem(name), 0) + int(size)
    return found


def labels() -> dict[Path, store.Layer]:
    return {path: layer for path in host.layers_folder().glob("*.json") if (layer := store.read_label(path))}


def in_use() -> set[str]:
    """The layers under any running desktop or build."""
    stems: set[str] = set()
    for table in Path("/proc").glob("[0-9]*/mountinfo"):
        with contextlib.suppress(OSError):
            for stack in re.findall(r"lowerdir=([^,\s]+)", table.read_text(errors="replace")):
                stems.update(stack.split(":"))
    return stems


def free(stem: str) -> bool:
    """Remove a layer, unless it is in use. It is gone whole before its first file is deleted."""
    folder = host.layers_folder()
    if stem in in_use():
        return False
    for path, layer in labels().items():
        if layer.stem == stem:
            path.unlink(missing_ok=True)
            (folder / f"{layer.key}.log").unlink(missing_ok=True)
    (folder / f"{stem}{store.PACKED}").unlink(missing_ok=True)
    with contextlib.suppress(FileNotFoundError):
        (folder / stem).rename(folder / f"{stem}.partial")
    store.sweep()
    return True


def _stem(name: str) -> str:
    return name.removesuffix(store.PACKED)
