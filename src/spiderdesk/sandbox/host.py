"""Where this host keeps layers, and which of its user ids the guest gets."""

import os
import re
import shutil
from pathlib import Path

from spiderdesk.errors import HostError

GUEST_ID_COUNT = 65536
# Above the ranges that useradd and systemd hand out, so that no guest id belongs to anyone on the host.
FIRST_ID_UNDER_ROOT = 1_900_000_000


def is_root() -> bool:
    return os.geteuid() == 0


def user_name() -> str | None:
    """None for an id that has no account, as is common in a container."""
    # Windows lacks it, and a client there needs `cache_folder`.
    import pwd

    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return None


def cache_folder() -> Path:
    if chosen := os.environ.get("SPIDERDESK_CACHE"):
        return Path(chosen).absolute()
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spiderdesk"
    except RuntimeError:
        raise HostError(f"user {os.geteuid()} has no home folder; set SPIDERDESK_CACHE to a folder of yours") from None


def layers_folder() -> Path:
    # A layer's files belong to the ids of whoever built it, so `sudo -E` must not share a folder with its user.
    return cache_folder() / f"layers-{os.geteuid()}"


def free_bytes() -> int:
    """On the cache's disk."""
    folder = cache_folder()
    return shutil.disk_usage(next(filter(os.path.exists, (folder, *folder.parents)))).free


def tool_environment() -> dict[str, str]:
    """The environment for runc and mount. Debian keeps runc in sbin, which is not on an ordinary user's PATH."""
    return {
        "PATH": os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin",
        "LC_ALL": "C",
        # From util-linux 2.39, mount otherwise uses fsconfig(2), which refuses a list of layers over 255 bytes.
        "LIBMOUNT_FORCE_MOUNT2": "always",
    }


def python_environment() -> dict[str, str]:
    """For this interpreter as a tool. One that a cluster's modules provide finds its library only through this."""
    return tool_environment() | {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}


def subordinate_range(table: Path) -> int | None:
    """The first id of this user's range in /etc/subuid or /etc/subgid, if it has one that is large enough."""
    text = table.read_text(errors="replace") if table.exists() else ""
    for owner, first, count in re.findall(r"^\s*([^:\n]+):(\d+):(\d+)\s*$", text, re.MULTILINE):
        if owner in (user_name(), str(os.geteuid())) and int(count) >= GUEST_ID_COUNT:
            return int(first)
    return None


def guest_root_id() -> int:
    """Guest id 0, as a command under `privileged` sees it. No guest id is the host's root or its user."""
    return FIRST_ID_UNDER_ROOT if is_root() else 1


def privileged(*command: str) -> list[str]:
    """Wrap a command so that it may mount, in private, and may handle the guest's files."""
    if is_root():
        return ["unshare", "--mount", "--", *command]
    users, groups = subordinate_range(Path("/etc/subuid")), subordinate_range(Path("/etc/subgid"))
    if users is None or groups is None:
        raise HostError(f"user {os.geteuid()} has no subordinate ids; `spiderdesk doctor` says how to add them")
    ranges = [f"--map-users={users},1,{GUEST_ID_COUNT}", f"--map-groups={groups},1,{GUEST_ID_COUNT}"]
    # If it is refused with ranges to map, unshare leaves helpers that hold the caller's pipes for ever.
    if_allowed = ["sh", "-c", 'unshare --user --mount true && exec "$@"', "sh"]
    return [*if_allowed, "unshare", "--user", "--mount", "--map-root-user", *ranges, "--", *command]
