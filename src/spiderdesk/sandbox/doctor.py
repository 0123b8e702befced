"""What sandboxes need of the host, and the command that fixes each lack."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spiderdesk.errors import HostError
from spiderdesk.sandbox import host

_DISK_FOR_FIRST_BUILD_GB = 5
_DISK_FOR_LATER_BUILDS_GB = 1
_TUNNELS = "/dev/net/tun"
_DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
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
    findings = [_kernel(), *_programs(bootstrap), *([] if host.is_root() else [_unshare(), _subordinate_ids()])]
    if all(finding.met for finding in findings):
        findings.append(_namespaces())
    if all(finding.met for finding in findings):
        findings.append(_overlay())
    return [*findings, _disk(_DISK_FOR_FIRST_BUILD_GB if bootstrap else _DISK_FOR_LATER_BUILDS_GB), _limits()]


def examine_network() -> list[Finding]:
    """What only a task with outbound network needs."""
    usable = os.access(_TUNNELS, os.R_OK | os.W_OK)
    fix = _as_root(f"modprobe tun && {_as_root(f'chmod 666 {_TUNNELS}')}")
    tunnels = Finding(_TUNNELS, usable, "usable" if usable else "missing, or closed to this user", fix)
    return [*_found({"slirp4netns": "slirp4netns", "ip": "iproute2", "nsenter": "util-linux"}), tunnels]


def require_ready(bootstrap: bool) -> None:
    _require(examine(bootstrap), "run desktops")


def require_network() -> None:
    _require(examine_network(), "give a desktop outbound network")


def _require(findings: list[Finding], purpose: str) -> None:
    if lacks := [finding for finding in findings if not finding.met]:
        lines = [f"  {lack.need}: {lack.detail}. To fix it: {lack.fix}" for lack in lacks]
        raise HostError("\n".join([f"this machine cannot {purpose} yet:", *lines]))


def _as_root(command: str) -> str:
    return command if host.is_root() else f"sudo {command}"


def _version(text: str) -> tuple[int, ...]:
    found = re.search(r"(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else ()


def _kernel() -> Finding:
    return Finding(
        "Linux 5.11 or newer", _version(platform.release()) >= (5, 11), platform.release(), "upgrade the kernel"
    )


def _programs(bootstrap: bool) -> Iterator[Finding]:
    packages = {"runc": "runc", "unshare": "util-linux", "setpriv": "util-linux", "mount": "mount"}
    if not host.is_root():
        packages["newuidmap"] = "uidmap"
    if bootstrap:
        packages["mmdebstrap"] = "mmdebstrap"
        present = _DEBIAN_KEYRING.exists()
        fix = _as_root("apt-get install debian-archive-keyring")
        yield Finding("Debian's keyring", present, "installed" if present else "not installed", fix)
    yield from _found(packages)


def _found(packages: dict[str, str]) -> Iterator[Finding]:
    for program, package in packages.items():
        path = shutil.which(program, path=host.tool_environment()["PATH"])
        yield Finding(program, bool(path), path or "not installed", _as_root(f"apt-get install {package}"))


def _unshare() -> Finding:
    printed = _attempt(["unshare", "--version"]).stdout.strip()
    return Finding("util-linux 2.38 or newer", _version(printed) >= (2, 38), printed, "upgrade it, or run as root")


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


def _disk(needed_gb: int) -> Finding:
    try:
        folder = host.cache_folder()
    except HostError:
        return Finding("a folder for the cache", False, "there is no home folder", "set SPIDERDESK_CACHE to one")
    existing = next(filter(os.path.exists, (folder, *folder.parents)))
    free_gb = shutil.disk_usage(existing).free / 1e9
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
