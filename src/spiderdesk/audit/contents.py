"""Which of a run folder's files make its record, and how many and how large they may be."""

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RunFolder

MOST_FILES = 500_000
MOST_FILE_BYTES = 256 << 20
MOST_BYTES = 32 << 30
MOST_PATH_CHARACTERS = 1000

_RUN = r"(?:settings-[0-9]+/)?"
_EPISODE = rf"{_RUN}episodes/[^/]+/[^/]+/[^/]+"
_RECORD = re.compile(rf"{_RUN}run\.json|{_EPISODE}/(?:[\w.-]+\.(?:json|jsonl|png|txt)|evidence/.+)", re.DOTALL)
_FOLDER = re.compile(rf"settings-[0-9]+|{_RUN}episodes(?:/[^/]+){{0,3}}|{_EPISODE}/evidence(?:/.+)?", re.DOTALL)
_SCREENSHOT = re.compile(rf"{_EPISODE}/[0-9]+(?:\.marked)?\.png")
_EVIDENCE = re.compile(rf"{_EPISODE}/evidence/.+", re.DOTALL)


class Contents(NamedTuple):
    files: dict[str, int]
    """Each one's size, by its path in the run folder."""
    empty_folders: list[str]
    """An empty folder can be evidence, or all that is left of an episode."""


def is_record(name: str) -> bool:
    return bool(_RECORD.fullmatch(name)) and _stays_inside(name)


def is_folder(name: str) -> bool:
    return bool(_FOLDER.fullmatch(name)) and _stays_inside(name)


def is_screenshot(name: str) -> bool:
    return bool(_SCREENSHOT.fullmatch(name))


def is_evidence(name: str) -> bool:
    return bool(_EVIDENCE.fullmatch(name))


def contents_of(run: RunFolder, screenshots: bool) -> Contents:
    """Whatever else lies in the folder, such as a command's log or someone's notes, is no part of it."""
    files, empty, waiting = dict[str, int](), list[str](), [""]
    while waiting:
        folder = waiting.pop()
        before = len(files) + len(waiting)
        with os.scandir(run.path / folder) as entries:
            for entry in entries:
                name = f"{folder}/{entry.name}" if folder else entry.name
                if entry.is_dir(follow_symlinks=False):
                    waiting += [name] * is_folder(name)
                elif entry.is_file(follow_symlinks=False):
                    if is_record(name) and (screenshots or not is_screenshot(name)):
                        files[name] = entry.stat().st_size
                elif is_record(name) or is_folder(name):
                    raise UsageError(f"{run.path / name} is a link or a special file, which no run has")
        empty += [folder] * (len(files) + len(waiting) == before)
    refuse_too_large(run.path, files, empty)
    return Contents(dict(sorted(files.items())), sorted(empty))


def copy_records(run: RunFolder, into: Path) -> None:
    """All but the screenshots. A check reads this copy, so it can neither alter the run nor follow a link."""
    contents = contents_of(run, screenshots=False)
    require_disk_space(into, sum(contents.files.values()))
    for folder in {*contents.empty_folders, *map(os.path.dirname, contents.files)}:
        os.makedirs(into / folder, exist_ok=True)
    for name in contents.files:
        shutil.copyfile(run.path / name, into / name)


def refuse_too_large(source: Path, sizes: dict[str, int], folders: Collection[str]) -> None:
    names = {*sizes, *folders}
    if long := [name for name in names if len(name) > MOST_PATH_CHARACTERS]:
        raise UsageError(f"{source} has a path over the limit of {MOST_PATH_CHARACTERS:,} characters: {long[0]!r:.200}")
    for name in list(names):
        while (name := name.rpartition("/")[0]) and name not in names and len(names) <= MOST_FILES:
            names.add(name)
    if len(names) > MOST_FILES:
        raise UsageError(f"{source} has more than the limit of {MOST_FILES:,} files and folders")
    if large := [name for name, size in sizes.items() if size > MOST_FILE_BYTES]:
        raise UsageError(f"{source} has a file over the limit of {MOST_FILE_BYTES >> 20} MiB: {large[0]!r:.200}")
    if sum(sizes.values()) > MOST_BYTES:
        raise UsageError(f"{source} holds more than the limit of {MOST_BYTES >> 30} GiB")


def require_disk_space(folder: Path, size: int) -> None:
    if size > shutil.disk_usage(folder.parent).free / 2:
        raise UsageError(
            f"the run's {size >> 20:,} MiB would take over half of the free space in {folder.parent}; set TMPDIR"
        )


def _stays_inside(name: str) -> bool:
    return "\0" not in name and not {"", ".", ".."} & set(name.split("/"))
