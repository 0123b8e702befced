"""Starts a run in a folder, or resumes the one that is there if its settings are the same."""

import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import FORMAT, LOCK_FILE, RUN_FILE, RunFolder, write_json
from spiderdesk.runs.settings import EXTENT, Settings

# What a folder may have while another process is starting a run in it.
_WHILE_STARTING = {LOCK_FILE, RUN_FILE, f"{RUN_FILE}.new"}
_CHANGES_SHOWN = 12


class OtherRun(UsageError):
    """A folder holds a run that an episode with these settings does not belong in."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with open(path / LOCK_FILE, "w") as lock:
        # A viewer holds it for an instant, to see whether the run has stopped.
        deadline = time.monotonic() + 1
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise UsageError(f"another spiderdesk is writing to {path}") from None
                time.sleep(0.02)
        yield


def refuse_unusable(path: Path, settings: Settings, may_grow: bool = False) -> None:
    """Writes nothing, so a command can ask before it spends minutes on layers."""
    if (path / RUN_FILE).exists():
        stored = RunFolder(path).settings
        changed = stored.conflicts_with(settings)
        if not (changed or may_grow):
            fixed = [name for name in EXTENT if not (name == "tasks" and settings.open_ended)]
            other = [name for name in fixed if getattr(stored, name) != getattr(settings, name)]
            changed = [f"{name} was {getattr(stored, name)!r:.200}" for name in other]
        if changed:
            was = "; ".join(changed[:_CHANGES_SHOWN]) + "; and more" * (len(changed) > _CHANGES_SHOWN)
            raise OtherRun(f"{path} holds a run with other settings ({was}); give --out another folder")
    elif path.exists() and not (path.is_dir() and set(os.listdir(path)) <= _WHILE_STARTING):
        raise UsageError(f"{path} exists and is no run folder; give --out a new or empty folder")
    nearest = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UsageError(f"{nearest} is no folder that you can write to; give --out another folder")


@contextmanager
def open_for_writing(
    path: Path, settings: Settings, description: dict[str, Any], may_grow: bool = False
) -> Iterator[RunFolder]:
    """Start a run, or resume one that has the same settings. `description` is recorded when it starts.

    A caller that gives `may_grow` brings the record up to date itself.
    """
    refuse_unusable(path, settings, may_grow)
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        if not (path / RUN_FILE).exists():
            write_json(path / RUN_FILE, {"format": FORMAT, "settings": settings.model_dump(), **description})
        # Another writer may have started its run here before the lock was ours.
        refuse_unusable(path, settings, may_grow)
        run = RunFolder(path)
        run.results(on_damage=lambda why: print(f"spiderdesk: {why}", file=sys.stderr))
        run.settings = run.settings.model_copy(update={"api_key_env": settings.api_key_env})
        if not may_grow and run.pending():
            note_layers(run, description)
        yield run


def layers_of_both(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, list[str]]:
    """For the versions of a run that has episodes from two records."""
    names = ("layers", "digests")
    listed = {name: [each.get("versions", {}).get(name, []) for each in (earlier, later)] for name in names}
    return {name: list(dict.fromkeys([*first, *second])) for name, (first, second) in listed.items()}


def note_layers(run: RunFolder, description: dict[str, Any]) -> None:
    """For a run that is about to go on, perhaps with further layers or rebuilt ones."""
    versions, both = run.record.get("versions", {}), layers_of_both(run.record, description)
    if not (changed := {name: each for name, each in both.items() if versions.get(name, each) != each}):
        return
    known = versions.get("digests", [])
    added = {each.partition("@")[0].rpartition("-")[0] for each in both["digests"] if each not in known}
    if any(each.partition("@")[0].rpartition("-")[0] in added for each in known):
        print("spiderdesk: the run goes on with other layers than it began with, and records both", file=sys.stderr)
    packages = (description.get("versions", {}).get("debian") or {}) | (versions.get("debian") or {})
    versions |= changed | ({"debian": packages} if packages else {})
    write_json(run.path / RUN_FILE, run.record)
