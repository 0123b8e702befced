"""What sandboxes need of the host, and the command that fixes each lack."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from spiderdesk.errors import HostError
from spiderdesk.sandbox import host, runc, store, trial
from spiderdesk.sandbox.build_inputs import DEBIAN_KEYRING, DEBIAN_RELEASE
from spiderdesk.sandbox.limits import Limits

TRIAL = "a trial sandbox"

_DISK_FOR_FIRST_BUILD_GB = 5
_DISK_FOR_LATER_BUILDS_GB = 1
_TUNNELS = "/dev/net/tun"
_TRIAL_SECONDS = 60
_IMPORT = "bring layers from another machine with `spiderdesk layers import` or `pull`"
# Each switch, the value that forbids user namespaces, and the value that allows them.
_NAMESPACE_SWITCHES = (
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "16384"),
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
)


@dataclass(frozen=True)
class Finding:
    need: str
    met: bool
    detail: str
    fix: str = ""


def examine(bootstrap: bool = True) -> list[Finding]:
    """Look at the host. `bootstrap` includes what only the very first layer's build needs."""
    if sys.platform != "linux":
        return [Finding("Linux", False, f"this is {platform.system()}", "use a Linux machine or virtual machine")]
    findings = [_processor(), at_least("Linux", (5, 11), platform.release(), "upgrade the kernel"), *_programs()]
    findings += [_own_ids()] if host.is_root() else [_unshare(), _subordinate_ids()]
    for attempt in (_namespaces, _overlay, _trial):
        if all(finding.met for finding in findings):
            findings.append(attempt())
    findings += _for_bootstrap() if bootstrap else []
    return [*findings, _disk(_DISK_FOR_FIRST_BUILD_GB if bootstrap else _DISK_FOR_LATER_BUILDS_GB), _limits()]


def examine_network() -> list[Finding]:
    """What only a task with outbound network needs."""
    usable = os.access(_TUNNELS, os.R_OK | os.W_OK)
    fix = _as_root(f"modprobe tun && {_as_root(f'chmod 666 {_TUNNELS}')}")
    tunnels = Finding(_TUNNELS, usable, "usable" if usable else "missing, or closed to this user", fix)
    return [*_found({"slirp4netns": "slirp4netns", "ip": "iproute2", "nsenter": "util-linux"}), tunnels]


def require_ready(bootstrap: bool = False) -> None:
    require(examine(bootstrap), "run desktops")


def require_network() -> None:
    require(examine_network(), "give a desktop outbound network")


def require(findings: list[Finding], purpose: str) -> None:
    if lacks := [finding for finding in findings if not finding.met]:
        lines = [f"  {lack.need}: {lack.detail}. To fix it: {lack.fix}" for lack in lacks]
        raise HostError("\n".join([f"this machine cannot {purpose} yet:", *lines]))


def at_least(what: str, oldest: tuple[int, int], printed: str, fix: str) -> Finding:
    found = re.search(r"(\d+)\.(\d+)", printed)
    new_enough = bool(found and tuple(map(int, found.groups())) >= oldest)
    return Finding(f"{what} {oldest[0]}.{oldest[1]} or newer", new_enough, printed, fix)


def _as_root(command: str) -> str:
    return command if host.is_root() else f"sudo {command}"


def _version_of(program: str) -> str:
    return _attempt([program, "--version"]).stdout.strip().partition("\n")[0]


def _processor() -> Finding:
    return Finding("an x86-64 processor", platform.machine() == "x86_64", platform.machine(), "use such a machine")


def _programs() -> Iterator[Finding]:
    packages = {"runc": "runc", "unshare": "util-linux", "setpriv": "util-linux", "mount": "mount"}
    for finding in _found(packages | ({} if host.is_root() else {"newuidmap": "uidmap"})):
        yield finding
        if finding.need == "runc" and finding.met:
            yield at_least("runc", (1, 1), _version_of("runc"), "upgrade it")


def _for_bootstrap() -> Iterator[Finding]:
    (present,) = _found({"mmdebstrap": "mmdebstrap"})
    if present.met:
        yield at_least("mmdebstrap", (1, 3), _version_of("mmdebstrap"), f"{_IMPORT}, or use --runtime docker")
    else:
        yield replace(present, fix=f"{present.fix}, or {_IMPORT}")
    if not DEBIAN_KEYRING.exists():
        fix = f"{_as_root('apt-get install debian-archive-keyring')}, or {_IMPORT}"
        yield Finding("Debian's keyring", False, "not installed", fix)
    else:
        # Each key's name has its release's.
        knows = DEBIAN_RELEASE.encode() in DEBIAN_KEYRING.read_bytes()
        detail = f"it has {'the' if knows else 'no'} keys of {DEBIAN_RELEASE}"
        yield Finding("Debian's keyring", knows, detail, f"{_IMPORT}, or use --runtime docker")


def _found(packages: dict[str, str]) -> Iterator[Finding]:
    for program, package in packages.items():
        path = shutil.which(program, path=host.tool_environment()["PATH"])
        yield Finding(program, bool(path), path or "not installed", _as_root(f"apt-get install {package}"))


def _unshare() -> Finding:
    return at_least("util-linux", (2, 38), _version_of("unshare"), "upgrade it, or run as root")


def _own_ids() -> Finding:
    """Root of a user namespace, as in a rootless container, has only the ids that it was given."""
    first, end = host.guest_root_id(), host.guest_root_id() + host.GUEST_ID_COUNT
    tables = [Path(f"/proc/self/{kind}_map").read_text().splitlines() for kind in ("uid", "gid")]
    mapped = all(
        any(int(start) <= first and end <= int(start) + int(count) for start, _, count in map(str.split, table))
        for table in tables
    )
    detail = "present" if mapped else f"this is root of a user namespace, which lacks the ids {first} to {end - 1}"
    return Finding("ids for the guest", mapped, detail, "run outside it, or as a user with subordinate ids inside it")


def _subordinate_ids() -> Finding:
    if not (name := host.user_name()):
        # newuidmap refuses such a user, whatever /etc/subuid says.
        command = f"sudo useradd --uid {os.geteuid()} --create-home spiderdesk"
        return Finding("a user account", False, f"user {os.geteuid()} has no entry in /etc/passwd", command)
    tables = [Path("/etc/subuid"), Path("/etc/subgid")]
    lacking = [str(table) for table in tables if host.subordinate_range(table) is None]
    taken = [re.findall(r":(\d+):(\d+)", table.read_text(errors="replace")) for table in tables if table.exists()]
    first = max([100000, *(int(start) + int(count) for ranges in taken for start, count in ranges)])
    free = f"{first}-{first + host.GUEST_ID_COUNT - 1}"
    return Finding(
        "subordinate ids",
        not lacking,
        f"{name} has no range of {host.GUEST_ID_COUNT} in {' or '.join(lacking)}" if lacking else "present",
        f"sudo usermod --add-subuids {free} --add-subgids {free} {name}",
    )


def _namespaces() -> Finding:
    trial = _attempt(host.privileged("unshare", "--user", "--map-root-user", "--net", "--pid", "--fork", "true"))
    fix = "run on a host, or in a container, that allows user and mount namespaces"
    for name, forbidding, allowing in _NAMESPACE_SWITCHES:
        switch = Path("/proc/sys", *name.split("."))
        if switch.exists() and switch.read_text().strip() == forbidding:
            fix = _as_root(f"sysctl -w {name}={allowing}")
    return Finding("user namespaces", trial.returncode == 0, trial.stdout.strip() or "allowed", fix)


def _overlay() -> Finding:
    need, fix = "overlay mounts in the cache", "set SPIDERDESK_CACHE to a folder of yours on ext4, xfs or btrfs"
    # As long a list as a desktop's, since some versions of mount refuse only those.
    lower = [f"layer-{number:016}" for number in range(20)]
    options = f"lowerdir={':'.join(lower)},upperdir=u,workdir=w,userxattr"
    mount = f"mkdir {' '.join(lower)} u w m && mount -t overlay -o {options} overlay m && umount m"
    try:
        host.cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=host.cache_folder()) as folder:
            trial = _attempt(host.privileged("sh", "-c", mount), folder)
    except (OSError, HostError) as error:
        return Finding(need, False, str(error), fix)
    return Finding(need, trial.returncode == 0, trial.stdout.strip() or str(host.cache_folder()), fix)


def _trial() -> Finding:
    """Started just as a desktop is, so it meets whatever the other findings did not think of."""
    fix = "in a container, give it the flags of docs/hosts.md; or use --runtime docker or podman"
    try:
        with store.staging() as folder, tempfile.TemporaryFile() as log, open(os.devnull) as nothing:
            (program := folder / trial.PATH.lstrip("/")).write_bytes(trial.PROGRAM)
            for path in (folder, program):
                path.chmod(0o755)
            guest = runc.start_guest([folder.name], [trial.PATH], Limits(), nothing.fileno(), log)
            try:
                guest.wait(_TRIAL_SECONDS)
            except subprocess.TimeoutExpired:
                runc.kill_guest(guest)
            log.seek(0)
            printed = log.read().decode(errors="replace").strip()[-400:]
    except (OSError, HostError) as error:
        return Finding(TRIAL, False, str(error), fix)
    status = guest.wait()
    return Finding(TRIAL, not status, (printed or f"it ended with status {status}") if status else "it started", fix)


def _disk(needed_gb: int) -> Finding:
    try:
        folder, free_gb = host.cache_folder(), host.free_bytes() / 1e9
    except HostError:
        return Finding("a folder for the cache", False, "there is no home folder", "set SPIDERDESK_CACHE to one")
    fix = "free some space, or set SPIDERDESK_CACHE to a folder on another disk"
    return Finding(f"{needed_gb} GB of disk", free_gb >= needed_gb, f"{free_gb:.1f} GB free in {folder}", fix)


def _limits() -> Finding:
    how = "cgroups" if host.is_root() else "rlimits and a watchdog in the guest, since only root gets cgroups"
    return Finding("limits on memory and processes", True, f"enforced by {how}")


def _attempt(command: list[str], folder: str | None = None) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=host.tool_environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, str(error))
