"""Starts a program under runc on a stack of layers."""

import contextlib
import functools
import json
import os
import secrets
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from spiderdesk.errors import UsageError
from spiderdesk.sandbox import host, seccomp
from spiderdesk.sandbox.limits import Limits

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
ENVIRONMENT = {"PATH": SYSTEM_PATH, "LANG": "C.UTF-8", "HOME": "/root"}
CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "SETUID", "SETGID", "KILL"]

_PID_FILE = "mnt/pid"
# Far longer than runc takes between making a cgroup and putting a process in it.
_ABANDONED_SECONDS = 600
# mount(2) cuts its options off at 4,096 bytes, and the others need some of those.
_LONGEST_LAYER_LIST = 3800
_BUILD_CAPABILITIES = [*CAPABILITIES, "FSETID", "SETFCAP", "SYS_CHROOT"]

# Runs in a private mount namespace, so all that it mounts, runc's state included, goes when the sandbox does.
# The layers' paths are relative, so the guest's mount table names no folder of the host, and neither the length of the
# cache's path nor a comma or colon in it matters.
_LAUNCH = """
set -e
mount -t tmpfs -o mode=755 spiderdesk /mnt
mkdir /mnt/root /mnt/scratch
if [ -z "$CHANGES" ]; then
    CHANGES=/mnt/scratch
    mount -t tmpfs -o "size=${DISK_MB}m,nr_inodes=500k,mode=755" scratch "$CHANGES"
fi
mkdir -m 755 "$CHANGES/upper" "$CHANGES/work"
chown "$GUEST_ROOT:$GUEST_ROOT" "$CHANGES/upper"
mount -c -t overlay -o "lowerdir=$LAYERS,upperdir=$CHANGES/upper,workdir=$CHANGES/work,userxattr" overlay /mnt/root
printf %s "$CONFIG" > /mnt/config.json
exec 3<&0 </dev/null
exec $SUPERVISOR runc --root /mnt/state run --bundle /mnt --pid-file /mnt/pid --no-new-keyring --preserve-fds 1 "$NAME"
"""


def start_guest(
    stack: Sequence[str], command: Sequence[str], limits: Limits, channel: int, log: IO[bytes]
) -> "subprocess.Popen[bytes]":
    """Start `command` as PID 1 of an isolated, throw-away sandbox, with `channel` as its descriptor 3."""
    config = _config(command, {}, CAPABILITIES, scratch={"/run": 64, "/dev/shm": limits.disk_mb // 2})
    config["linux"]["namespaces"].append({"type": "network"})
    config["mounts"].append(_mount("/sys", "sysfs", "ro", "noexec", "nodev"))
    if host.is_root():
        memory = limits.memory_mb << 20
        # The margin lets PID 1 work on when the user has reached its own limit of processes.
        config["linux"]["resources"] = {"memory": {"limit": memory}, "pids": {"limit": limits.processes + 512}}
    return _launch(stack, config, {"DISK_MB": str(limits.disk_mb)}, channel, log)


def pid_of(guest: "subprocess.Popen[bytes]") -> int:
    """The host's number for its PID 1."""
    return int(Path(f"/proc/{guest.pid}/root", _PID_FILE).read_text())


def kill_guest(guest: "subprocess.Popen[bytes]") -> None:
    """Kill PID 1 rather than runc, which then removes the cgroups."""
    try:
        os.kill(pid_of(guest), signal.SIGKILL)
    except (OSError, ValueError):
        guest.kill()


@functools.cache
def sweep_cgroups() -> None:
    """Remove those that a killed runc left. The kernel refuses to remove one that holds a process."""
    for pattern in ("spiderdesk-*", "*/spiderdesk-*"):
        for cgroup in Path("/sys/fs/cgroup").glob(pattern):
            with contextlib.suppress(OSError):
                if time.time() - cgroup.stat().st_mtime > _ABANDONED_SECONDS:
                    cgroup.rmdir()


def start_build(
    layers: Sequence[str],
    command: Sequence[str],
    environment: Mapping[str, str],
    changes: str,
    source: int,
    log: IO[bytes],
) -> "subprocess.Popen[bytes]":
    """Start `command` with the host's network. What it writes lands in `changes`/upper, in the layers' folder."""
    config = _config(command, environment, _BUILD_CAPABILITIES, scratch={"/run": 64, "/dev/shm": 512, "/tmp": 8192})
    # A build has no channel whose closing would end it, so runc is told when its parent dies and passes that on.
    return _launch(layers, config, {"CHANGES": changes, "SUPERVISOR": "setpriv --pdeathsig TERM"}, source, log)


def _launch(
    layers: Sequence[str], config: dict[str, Any], settings: Mapping[str, str], descriptor: int, log: IO[bytes]
) -> "subprocess.Popen[bytes]":
    if len(listed := ":".join(reversed(layers))) > _LONGEST_LAYER_LIST:
        sizes = f"their names take {len(listed):,} bytes, and the limit is {_LONGEST_LAYER_LIST:,}"
        raise UsageError(f"{len(layers)} layers are too many for one desktop: {sizes}")
    name = f"spiderdesk-{secrets.token_hex(6)}"
    if host.is_root():
        sweep_cgroups()
        config["linux"]["cgroupsPath"] = f"/{name}"
    environment = {
        **host.tool_environment(),
        **settings,
        "NAME": name,
        "LAYERS": listed,
        "GUEST_ROOT": str(host.guest_root_id()),
        "CONFIG": json.dumps(config),
    }
    # In a session of its own, runc outlives a kill of the host's process group, and so removes its cgroups.
    return subprocess.Popen(
        host.privileged("sh", "-c", _LAUNCH),
        cwd=host.layers_folder(),
        env=environment,
        stdin=descriptor,
        stdout=log,
        stderr=log,
        start_new_session=True,
        umask=0o022,
    )


def _config(
    command: Sequence[str], environment: Mapping[str, str], capabilities: Sequence[str], scratch: Mapping[str, int]
) -> dict[str, Any]:
    ids = [{"containerID": 0, "hostID": host.guest_root_id(), "size": host.GUEST_ID_COUNT}]
    granted = [f"CAP_{name}" for name in capabilities]
    variables = {**ENVIRONMENT, **environment}
    return {
        "ociVersion": "1.0.2",
        "hostname": "desktop",
        "root": {"path": "/mnt/root"},
        "process": {
            "args": list(command),
            "cwd": "/",
            "env": [f"{name}={value}" for name, value in variables.items()],
            "user": {"uid": 0, "gid": 0},
            "capabilities": dict.fromkeys(("bounding", "effective", "permitted"), granted),
            "noNewPrivileges": True,
        },
        "mounts": [
            _mount("/proc", "proc", "noexec", "nodev"),
            _mount("/dev", "tmpfs", "mode=755", "size=1m"),
            _mount("/dev/pts", "devpts", "noexec", "newinstance", "ptmxmode=0666", "mode=0620", "gid=5", "max=64"),
            *(
                _mount(folder, "tmpfs", "nodev", f"size={size}m", "mode=755" if folder == "/run" else "mode=1777")
                for folder, size in scratch.items()
            ),
        ],
        "linux": {
            "namespaces": [{"type": kind} for kind in ("user", "pid", "mount", "ipc", "uts", "cgroup")],
            "uidMappings": ids,
            "gidMappings": ids,
            "seccomp": seccomp.profile(),
            "maskedPaths": [
                *(
                    f"/proc/{name}"
                    for name in ("acpi", "cmdline", "kcore", "keys", "scsi", "sched_debug", "timer_list")
                ),
                "/sys/firmware",
            ],
            "readonlyPaths": [f"/proc/{name}" for name in ("bus", "fs", "irq", "sys", "sysrq-trigger")],
        },
    }


def _mount(destination: str, kind: str, *options: str) -> dict[str, Any]:
    return {"destination": destination, "type": kind, "source": kind, "options": ["nosuid", *options]}
