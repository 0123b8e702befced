"""Runs guests under Podman or Docker, for a host that lacks or forbids what runc needs."""

import fcntl
import functools
import hashlib
import json
import os
import resource
import secrets
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from spiderdesk.errors import HostError
from spiderdesk.sandbox import build_inputs, containerfile, host, layers, runc, seccomp
from spiderdesk.sandbox.doctor import Finding
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.recipe import Recipe, stacked

BASE_IMAGE_VARIABLE = "SPIDERDESK_BASE_IMAGE"

# The usual pid_max, to which Podman lowers its own limit of processes.
_ULIMIT = 32768

_built: set[tuple[str, str]] = set()


class Engine:
    def __init__(self, name: str) -> None:
        self.name = name
        self._base_image = os.environ.get(BASE_IMAGE_VARIABLE) or f"debian:{build_inputs.DEBIAN_RELEASE}"

    def examine(self, base: Recipe) -> list[Finding]:
        if not (path := shutil.which(self.name)):
            return [Finding(self.name, False, "not installed", f"install {self.name}")]
        trial = self._call("info")
        detail = trial.stderr.strip()[-300:] if trial.returncode else "it does"
        fix = f"see why `{self.name} info` fails"
        return [Finding(self.name, True, path), Finding(f"{self.name} answers", not trial.returncode, detail, fix)]

    def require_network(self) -> None:
        raise HostError(f"--network needs the runtime runc, since {self.name}'s own networks may reach the host")

    def ensure(self, recipes: Iterable[Recipe], progress: layers.Progress | None = None) -> list[str]:
        # One order for any order of applications, so that they share an image.
        stack = stacked(sorted(stacked(recipes), key=lambda recipe: "" if recipe.system else recipe.key))
        keys = [recipe.key for recipe in stack]
        if (self.name, image := self._image(keys)) not in _built:
            if lacks := [finding for finding in self.examine(stack[0]) if not finding.met]:
                raise HostError(f"{lacks[0].need}: {lacks[0].detail}. To fix it: {lacks[0].fix}")
            host.cache_folder().mkdir(parents=True, exist_ok=True)
            with open(host.cache_folder() / f"{self.name}.lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if self._call("image", "inspect", image).returncode:
                    self._build(stack, image, progress or (lambda recipe, line: None))
            _built.add((self.name, image))
        return keys

    def start(
        self, stack: Sequence[str], command: Sequence[str], limits: Limits, channel: int, log: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        # An engine cannot cap its writable layer on every file system, so all that `user` can write to is in memory.
        scratch = {"/home": limits.disk_mb, "/tmp": limits.disk_mb // 2, "/var/tmp": 16, "/run": 64}
        options = [
            f"--name=spiderdesk-{secrets.token_hex(6)}",
            *("--rm", "--interactive", "--pull=never", "--network=none", "--hostname=desktop", "--log-driver=none"),
            *("--cap-drop=ALL", *(f"--cap-add={name}" for name in runc.CAPABILITIES)),
            *("--security-opt=no-new-privileges", f"--security-opt=seccomp={_seccomp_file()}"),
            *(f"--memory={limits.memory_mb}m", f"--pids-limit={limits.processes + 512}"),
            f"--shm-size={limits.disk_mb // 2}m",
            *(
                f"--tmpfs={folder}:rw,exec,nosuid,nodev,size={size}m,mode={1777 if 'tmp' in folder else 755}"
                for folder, size in scratch.items()
            ),
            *self._own_options(),
        ]
        return subprocess.Popen(
            [self.name, "run", *options, self._image(stack), *command, "--stdio"],
            stdin=channel,
            stdout=channel,
            stderr=log,
            start_new_session=True,
        )

    def kill(self, guest: "subprocess.Popen[bytes]") -> None:
        assert isinstance(guest.args, list)
        self._call("rm", "--force", guest.args[2].removeprefix("--name="))
        guest.kill()

    def package_database(self, stack: Sequence[str]) -> str:
        options = ["--rm", "--network=none", *self._own_options()]
        listed = self._call("run", *options, self._image(stack), "cat", "/var/lib/dpkg/status")
        if listed.returncode:
            raise HostError(f"{self.name} cannot start a container: {listed.stderr.strip()[-600:]}")
        return listed.stdout

    def _own_options(self) -> list[str]:
        options = _ulimits()
        if self.name == "podman":
            # It would pass the host's proxy variables in, and their addresses may hold passwords.
            options.append("--http-proxy=false")
            ids = f"0:{host.guest_root_id()}:{host.GUEST_ID_COUNT}"
            options += [f"--uidmap={ids}", f"--gidmap={ids}"] * host.is_root()
        return options

    def _image(self, keys: Sequence[str]) -> str:
        return "localhost/spiderdesk:" + hashlib.sha256(repr((self._base_image, list(keys))).encode()).hexdigest()[:16]

    def _build(self, stack: Sequence[Recipe], image: str, progress: layers.Progress) -> None:
        whole = Recipe(f"{self.name}-image", on=None)
        progress(whole, layers.STARTING)
        with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
            context, settings, certificates = (Path(scratch, name) for name in ("context", "settings", "certificates"))
            context.mkdir()
            containerfile.write_context(stack, self._base_image, context)
            variables = build_inputs.environment().items()
            settings.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables))
            certificates.write_bytes(build_inputs.host_certificates())
            options = [f"--secret=id={secret.name},src={secret}" for secret in (settings, certificates)]
            options += ["--network=host", *_ulimits(), f"--tag={image}", f"--file={context / 'Containerfile'}"]
            layers.follow_build(
                whole,
                lambda log: subprocess.Popen(
                    [self.name, "build", *options, context], stdin=subprocess.DEVNULL, stdout=log, stderr=log
                ),
                host.cache_folder() / f"{self.name}.log",
                progress,
            )

    def _call(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.name, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)


def _ulimits() -> list[str]:
    """This process's own hard limits. An engine's defaults may be higher than the host allows."""
    kinds = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}
    most = {name: resource.getrlimit(kind)[1] for name, kind in kinds.items()}
    limits = {name: min(limit, _ULIMIT) if limit > 0 else _ULIMIT for name, limit in most.items()}
    return [f"--ulimit={name}={limit}:{limit}" for name, limit in limits.items()]


@functools.cache
def _seccomp_file() -> Path:
    profile = json.dumps(seccomp.profile())
    path = host.cache_folder() / f"seccomp-{hashlib.sha256(profile.encode()).hexdigest()[:12]}.json"
    unfinished = path.with_suffix(f".{secrets.token_hex(4)}")
    unfinished.write_text(profile)
    return unfinished.replace(path)
