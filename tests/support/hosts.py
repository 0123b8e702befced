"""Other hosts than this one, made of it: with no network, or with an ordinary user."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

USER_ID, FIRST_SUBORDINATE_ID = 54321, 1_800_000_000
HOME, ROOT = Path("/srv/home"), Path(__file__).parents[2]
REPOSITORY = Path("/srv/repository")
# The interpreter may lie in root's home.
PYTHON = Path("/srv/python", Path(sys.executable).resolve().relative_to(Path(sys.base_prefix).resolve()))

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it makes namespaces and users, which needs root")
needs_uidmap = pytest.mark.skipif(not shutil.which("newuidmap"), reason="it needs uidmap")


def as_ordinary_user(folder, *command, binds=(), **variables):
    """The words that run a command as a user who exists only for it. Its home, HOME, is `folder`/home."""
    (folder / "home").mkdir(exist_ok=True)
    os.chown(folder / "home", USER_ID, USER_ID)
    account = f"tester:x:{USER_ID}:{USER_ID}::{HOME}:/bin/sh\n"
    (folder / "passwd").write_text(Path("/etc/passwd").read_text() + account)
    (folder / "ids").write_text(f"tester:{FIRST_SUBORDINATE_ID}:65536\n")
    packages = Path(pytest.__file__).parents[1]
    folders = {HOME: folder / "home", "/srv/python": sys.base_prefix, REPOSITORY: ROOT, "/srv/packages": packages}
    files = {"/etc/passwd": folder / "passwd", "/etc/subuid": folder / "ids", "/etc/subgid": folder / "ids"}
    script = ["mount -t tmpfs -o mode=755 srv /srv", f"install -d -m 700 -o {USER_ID} /srv/run"]
    for target, source in (folders | dict(binds)).items():
        script += [f"mkdir -p {target}", f"mount --bind {shlex.quote(str(source))} {target}"]
    script += [f"mount --bind {shlex.quote(str(source))} {target}" for target, source in files.items()]
    usual = {"PATH": "/usr/bin:/bin", "HOME": HOME, "XDG_RUNTIME_DIR": "/srv/run", "LD_LIBRARY_PATH": "/srv/python/lib"}
    usual["PYTHONPATH"] = f"{REPOSITORY}/src:/srv/packages"
    settings = [f"{name}={value}" for name, value in (usual | variables).items()]
    user = ["setpriv", f"--reuid={USER_ID}", f"--regid={USER_ID}", "--clear-groups", "env", "-i", *settings]
    # What the command leaves running, as Podman does, ends with its pid namespace.
    private = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    return [*private, "sh", "-ec", "\n".join([*script, f"cd {HOME}", '"$@"']), "sh", *user, *map(str, command)]


def path_without(program, folder):
    """A PATH with all that the system's has, but for one program."""
    folder.mkdir()
    for path in Path("/usr/bin").iterdir():
        if path.name != program:
            (folder / path.name).symlink_to(path)
    return folder
