"""Builds layers into the cache. A layer's folder appears whole or not at all."""

import fcntl
import functools
import os
import re
import secrets
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO

from spiderdesk.errors import HostError
from spiderdesk.sandbox import build_inputs, doctor, host, runc
from spiderdesk.sandbox.recipe import Recipe, stacked

Progress = Callable[[Recipe, str], None]
"""Called with the layer that is being built and the newest line of its log."""

STARTING = "starting"

# The host's resolver reaches a build through /run, which is no part of any layer. The archive is whole before it is
# unpacked, so that the log of a failure ends with its cause.
_BOOTSTRAP = f"""
set -eo pipefail
mmdebstrap --mode=unshare --variant=apt --format=tar --aptopt='Acquire::Retries "5"' {build_inputs.DEBIAN_RELEASE} - \\
    --customize-hook='ln -sf /run/resolv.conf "$1/etc/resolv.conf"; echo desktop > "$1/etc/hostname"' \\
    > "$ARCHIVE"
mmtarfilter --idshift "$GUEST_ROOT" < "$ARCHIVE" | "$@"
"""
# As PID 1, a shell ignores the signals that it does not trap.
_BUILD = "trap 'exit 143' TERM INT; tar -xC / --no-overwrite-dir <&3 || exit; sh -e /run/build.sh & wait $!"
# As apt, pip, uv, npm, rattler and the container engines say it.
_NO_NETWORK = re.compile(
    r"Temporary failure (resolving|in name resolution)|Could not (resolve|connect to)|Name or service not known"
    r"|Network is unreachable|Cannot connect to proxy|Failed to establish a new connection|(dns|tcp connect) error"
    r"|\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|dial tcp",
    re.IGNORECASE,
)


def is_built(recipe: Recipe) -> bool:
    return (host.layers_folder() / recipe.key).is_dir()


def ensure(recipes: Iterable[Recipe], progress: Progress | None = None) -> list[str]:
    """Build what is missing of these layers and those below them. Returns the stack's keys, lowest first."""
    layers = stacked(recipes)
    missing = [recipe for recipe in layers if not is_built(recipe)]
    if missing:
        doctor.require_ready(bootstrap=missing[0].on is None)
    for recipe in missing:
        _build_once(recipe, progress or (lambda recipe, line: None))
    return [recipe.key for recipe in layers]


def package_database(stack: Sequence[str]) -> str:
    databases = [host.layers_folder() / key / "var/lib/dpkg/status" for key in stack]
    return [database for database in databases if database.exists()][-1].read_text(encoding="utf-8")


def remove(folder: Path) -> None:
    """Delete a folder whose files belong to guest ids."""
    subprocess.run(host.privileged("rm", "-rf", "--", str(folder)), env=host.tool_environment(), check=True)


def _build_once(recipe: Recipe, progress: Progress) -> None:
    folder = host.layers_folder()
    # Layers hold set-uid programs of the guest's root, which other users of the host have no business with.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(folder / f"{recipe.key}.lock", "w") as lock:
        progress(recipe, STARTING)
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_built(recipe):
            return
        for interrupted in folder.glob(f"{recipe.key}.*.partial"):
            remove(interrupted)
        partial = folder / f"{recipe.key}.{secrets.token_hex(4)}.partial"
        partial.mkdir()
        try:
            start = functools.partial(_start_script, recipe) if recipe.on else _start_bootstrap
            follow_build(recipe, functools.partial(start, partial), folder / f"{recipe.key}.log", progress)
            if not recipe.system:
                _refuse_stray_files(recipe, partial / "upper")
            # A power cut must not leave a named layer whose files never reached the disk.
            finish = 'sync -f "$1" && mv -T "$1" "$2"'
            command = host.privileged("sh", "-c", finish, "sh", str(partial / "upper"), str(folder / recipe.key))
            subprocess.run(command, env=host.tool_environment(), check=True)
        finally:
            remove(partial)


def follow_build(
    recipe: Recipe, start: Callable[[IO[bytes]], "subprocess.Popen[bytes]"], log_path: Path, progress: Progress
) -> None:
    """Start a build, log and report each line that it prints, and raise if it fails."""
    read_end, write_end = os.pipe()
    with open(read_end, errors="replace") as output, open(log_path, "w", buffering=1) as log:
        with open(write_end, "wb") as pipe:
            process = start(pipe)
        try:
            for line in output:
                log.write(line)
                if line.strip():
                    progress(recipe, line.strip())
        except BaseException:
            process.terminate()
            raise
        finally:
            process.wait()
    if process.returncode:
        raise HostError(_account_of_failure(recipe, log_path))


def _account_of_failure(recipe: Recipe, log_path: Path) -> str:
    lines = log_path.read_text().splitlines()
    # Only near the end, since a build may have recovered from an earlier fault of the network.
    if unreached := [line.strip() for line in lines[-100:] if _NO_NETWORK.search(line)]:
        return (
            f"layer {recipe.name} did not build, because its packages could not be fetched over the network: "
            f"{unreached[-1][:300]}\nConnect this machine, or set http_proxy and https_proxy, and try again. "
            f"Only a layer's first build needs the network. The log is {log_path}"
        )
    return "\n".join([f"layer {recipe.name} did not build. Its log, {log_path}, ends:", *lines[-12:]])


def _start_bootstrap(partial: Path, log: IO[bytes]) -> "subprocess.Popen[bytes]":
    (partial / "upper").mkdir()
    extract = host.privileged("tar", "-xpC", str(partial / "upper"), "--numeric-owner", "--exclude=./dev/*")
    environment = {**build_inputs.host_settings(), **host.tool_environment(), "GUEST_ROOT": str(host.guest_root_id())}
    return subprocess.Popen(
        ["bash", "-c", _BOOTSTRAP, "bash", *extract],
        env=environment | {"ARCHIVE": str(partial / "debian.tar")},
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        umask=0o022,
    )


def _start_script(recipe: Recipe, partial: Path, log: IO[bytes]) -> "subprocess.Popen[bytes]":
    files = {
        **recipe.all_files(),
        "/run/build.sh": build_inputs.script_of(recipe).encode(),
        "/run/resolv.conf": build_inputs.host_file("/etc/resolv.conf"),
        build_inputs.CERTIFICATES: build_inputs.host_certificates(),
    }
    environment = build_inputs.environment()
    with tempfile.TemporaryFile() as source:
        build_inputs.write_archive(files, source)
        source.seek(0)
        below = [layer.key for layer in stacked([recipe])[:-1]]
        return runc.start_build(below, ["sh", "-c", _BUILD], environment, partial.name, source.fileno(), log)


def _refuse_stray_files(recipe: Recipe, upper: Path) -> None:
    own = [word for folder in recipe.folders for word in ("-path", f".{folder}", "-prune", "-o")]
    find = ["find", ".", *own, "!", "-type", "d", "-print"]
    listed = subprocess.run(
        host.privileged(*find), cwd=upper, env=host.tool_environment(), capture_output=True, check=True
    )
    if stray := [line[1:] for line in listed.stdout.decode(errors="replace").splitlines()]:
        allowed = " and ".join(recipe.folders)
        raise HostError(f"layer {recipe.name} may write only under {allowed}, but it wrote {', '.join(stray[:5])}")
