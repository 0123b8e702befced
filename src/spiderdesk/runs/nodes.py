"""Joining a Ray cluster, and sending its nodes what they need. They share no disk with us."""

import contextlib
import importlib.util
import io
import logging
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.errors import HostError, missing_extra
from spiderdesk.runs.depot import Depot
from spiderdesk.runs.folder import RESULT_FILE, EpisodeResult, RunFolder
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.sandbox import layers, runtime
from spiderdesk.sandbox.recipe import stacked
from spiderdesk.sandbox.store import Layer
from spiderdesk.tasks import Task

MAX_SHIPPED_BYTES = 64 << 20


class Release(NamedTuple):
    """What must be the same on every node."""

    layers: list[Layer]
    task_version: int
    depot: Depot


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    if not importlib.util.find_spec("ray"):
        raise missing_extra("--ray", "ray")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise HostError(f"cannot join the Ray cluster at {address}: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


def release_of(task: Task, track: str | None, depot: Depot) -> Release:
    return Release(runtime.current().ensure(recipes_for(task.apps, track)), task.version, depot)


def prepare_node(task: Task, track: str | None, release: Release) -> None:
    """The first episode on a node fetches the driver's layers, while the others there wait for it."""
    keys = {recipe.key for recipe in stacked(recipes_for(task.apps, track))}
    if (keys, task.version) != ({layer.key for layer in release.layers}, release.task_version):
        raise HostError("it has another release of spiderdesk; install the same one on every node")
    chosen = runtime.current()
    if not all(layer.is_here() for layer in release.layers):
        chosen.require_ready()
    layers.adopt(release.layers, chosen.packed, release.depot.blob_of)


def archive_of(path: Path, base: Path | None = None, limit: int | None = None) -> bytes:
    members = [each for each in [path, *path.rglob("*")] if "__pycache__" not in each.parts]
    if limit and sum(each.stat().st_size for each in members if each.is_file()) > limit:
        raise HostError(f"{path} holds over {limit >> 20} MiB, which is too much to send to every node")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for member in members:
            if member != (base or path):
                archive.write(member, member.relative_to(base or path))
    return packed.getvalue()


def unpacked(archive: bytes, folder: Path) -> Path:
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(folder)
    return folder


def add_to_episode(archive: bytes, run: RunFolder, key: EpisodeKey) -> None:
    """The logs grow by what is new. The result comes last, so that a crash leaves none without its evidence."""
    folder = run.episode_folder(key)
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        logs = [name for name in files.namelist() if name.endswith(".jsonl") and "/" not in name]
        files.extractall(folder, [name for name in files.namelist() if name not in (*logs, RESULT_FILE)])
        for name in logs:
            with open(folder / name, "ab") as log:
                log.write(files.read(name))
        if RESULT_FILE in files.namelist():
            run.save(EpisodeResult.model_validate_json(files.read(RESULT_FILE)))
