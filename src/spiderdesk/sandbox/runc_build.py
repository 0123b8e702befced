"""Builds a layer on this host: Debian with mmdebstrap, and every other under runc."""

import functools
import subprocess
import tarfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from spiderdesk.sandbox import build_inputs, building, content, host, runc
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.sandbox.store import Layer

# As PID 1, a shell ignores the signals that it does not trap.
_BUILD = "trap 'exit 143' TERM INT; tar -xC / --no-overwrite-dir <&3 || exit; sh -e /run/build.sh & wait $!"


def build(recipe: Recipe, below: Sequence[Layer], folder: Path, say: Callable[[str], None]) -> Layer:
    if not below:
        with open(folder / "debian.tar", "wb") as archive:
            building.follow(recipe, functools.partial(_start_bootstrap, archive), say)
        with tarfile.open(folder / "debian.tar") as made:
            return building.from_tar(recipe, below, made, ["dev/"], folder, packed=False)
    files = build_inputs.files_of(recipe) | {"/run/resolv.conf": build_inputs.host_file("/etc/resolv.conf")}
    stems, command, environment = [layer.stem for layer in below], ["sh", "-c", _BUILD], build_inputs.environment()
    with build_inputs.archive_of(files) as source:
        start = functools.partial(runc.start_build, stems, command, environment, folder.name, source.fileno())
        building.follow(recipe, start, say)
    if not recipe.system:
        building.refuse_stray_files(recipe, _files_in(folder / "upper"))
    with content.tar_of(folder / "upper") as tar:
        layer = building.layer_of(recipe, below, content.measure(tar))
    (folder / "upper").rename(folder / layer.stem)
    return layer


def _start_bootstrap(archive: IO[bytes], log: IO[bytes]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["sh", "-c", build_inputs.BOOTSTRAP, "sh", "unshare"],
        env=build_inputs.host_settings() | build_inputs.bootstrap_settings() | host.tool_environment(),
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=archive,
        stderr=log,
        umask=0o022,
    )


def _files_in(folder: Path) -> list[str]:
    find = host.privileged("find", ".", "!", "-type", "d", "-printf", r"/%P\0")
    listed = subprocess.run(find, cwd=folder, env=host.tool_environment(), capture_output=True, check=True)
    return listed.stdout.decode(errors="replace").split("\0")[:-1]
