"""Runs guests under Podman or Docker, for a host that lacks or forbids what runc needs."""

import contextlib
import hashlib
import json
import re
import secrets
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO

from spiderdesk.errors import HostError
from spiderdesk.sandbox import (
    build_inputs,
    content,
    doctor,
    engine_build,
    host,
    layers,
    runc,
    seccomp,
    shifted,
    store,
    trial,
)
from spiderdesk.sandbox.doctor import Finding
from spiderdesk.sandbox.engine_client import IMAGES, Client
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.progress import Progress
from spiderdesk.sandbox.recipe import Recipe, stacked
from spiderdesk.sandbox.store import Layer

# The oldest that were tried.
_OLDEST = {"docker": (20, 10), "podman": (4, 3)}
# Docker puts the proxies of its client's settings into every container, and their addresses may hold passwords.
_PROXIES = [
    name for kind in ("http", "https", "ftp", "no", "all") for name in (f"{kind}_proxy", f"{kind.upper()}_PROXY")
]


class Engine:
    packed = True

    def __init__(self, name: str) -> None:
        self.name = name
        self._client = Client(name)

    def examine(self, base: Recipe | None = None) -> list[Finding]:
        if not (path := shutil.which(self.name)):
            return [Finding(self.name, False, "not installed", f"install {self.name}")]
        findings = [Finding(self.name, True, path)]
        field = ".ServerVersion" if self.name == "docker" else ".Version.Version"
        asked = self._client.attempt("info", "--format={{" + field + "}}")
        version, answers = asked.stdout.strip(), not asked.returncode and bool(asked.stdout.strip())
        detail = "it does" if answers else asked.stderr.strip()[-300:]
        findings.append(Finding(f"{self.name} answers", answers, detail, f"see why `{self.name} info` fails"))
        if answers:
            findings.append(doctor.at_least(self.name, _OLDEST[self.name], version, f"upgrade {self.name}"))
            findings.append(self._client.storage())
        if all(finding.met for finding in findings):
            findings.append(self._trial())
        return findings

    def require_ready(self, bootstrap: bool = False) -> None:
        doctor.require(self.examine(), f"run desktops under {self.name}")

    def require_network(self) -> None:
        raise HostError(f"--network needs the runtime runc, since {self.name}'s own networks may reach the host")

    def build(self, recipe: Recipe, below: Sequence[Layer], folder: Path, say: Callable[[str], None]) -> Layer:
        return engine_build.build(self._client, recipe, below, folder, say)

    def ensure(self, recipes: Iterable[Recipe], progress: Progress | None = None) -> list[Layer]:
        if not shutil.which(self.name):
            self.require_ready()
        stack = stacked(recipes)
        found = {layer.key: layer for layer in layers.ensure(self, stack, progress)}
        # An engine shares a layer only among images that have the same layers below it, so the large ones go first.
        apps = sorted((each for each in stack if not each.system), key=lambda each: (-found[each.key].size, each.key))
        return [found[recipe.key] for recipe in stacked([*apps, *stack])]

    def start(
        self, stack: Sequence[Layer], command: Sequence[str], limits: Limits, channel: int, log: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        shift = self._shift()
        flags = ["--stdio", *["--user-namespace", str(shift)] * (self.name == "docker")]
        words = self._run(self._image_of(stack, shift), [*command, *flags], limits)
        return subprocess.Popen(words, stdin=channel, stdout=channel, stderr=log, start_new_session=True)

    def attach(self, guest: "subprocess.Popen[bytes]", command: Sequence[str], user: str, stream: int) -> None:
        # The engine starts it outside the guest's own user namespace.
        if shift := self._shift():
            number = shift + int(self._client.call("exec", f"--user={shift}", _name_of(guest), "id", "-u", user))
            user = f"{number}:{number}"
        words = [self.name, "exec", "--interactive", f"--user={user}", _name_of(guest), *command]
        client = subprocess.Popen(words, stdin=stream, stdout=stream, stderr=subprocess.DEVNULL, start_new_session=True)
        threading.Thread(target=client.wait, daemon=True).start()

    def kill(self, guest: "subprocess.Popen[bytes]") -> None:
        self._client.attempt("rm", "--force", _name_of(guest))
        guest.kill()

    def package_database(self, stack: Sequence[Layer]) -> str:
        image = self._image_of(stack, self._shift())
        return self._client.call(*self._run(image, ["cat", "/var/lib/dpkg/status"], Limits())[1:])

    def free_images(self) -> None:
        """Each is loaded again when it is next needed. The engine keeps one that a desktop is using."""
        if images := self._client.call("images", "--format={{.Repository}}:{{.Tag}}", IMAGES).split():
            self._client.attempt("rmi", *images)

    def _shift(self) -> int:
        """What we must add to the guest's ids, so that none is the host's. Most engines do that themselves."""
        maps_ids = self.name == "podman" or re.search("name=(userns|rootless)", self._client.security_options())
        return 0 if maps_ids else host.FIRST_ID_UNDER_ROOT

    def _image_of(self, stack: Sequence[Layer], shift: int) -> str:
        return self._client.image_of([shifted.ensure(layer) for layer in stack] if shift else stack)

    def _run(self, image: str, command: Sequence[str], limits: Limits) -> list[str]:
        # An engine cannot cap its writable layer on every file system, so all that `user` can write to is in memory.
        scratch = {"/home": limits.disk_mb, "/tmp": limits.disk_mb // 2, "/var/tmp": 16, "/run": 64}
        options = [
            f"--name=spiderdesk-{secrets.token_hex(6)}",
            *("--rm", "--pull=never", "--network=none", *self._client.common_options()),
            *(f"--env={name}={value}" for name, value in runc.ENVIRONMENT.items()),
            *("--cap-drop=ALL", *(f"--cap-add={name}" for name in runc.CAPABILITIES)),
            *("--security-opt=no-new-privileges", f"--security-opt=seccomp={_seccomp_file()}"),
            *(f"--memory={limits.memory_mb}m", f"--pids-limit={limits.processes + 512}"),
            f"--shm-size={limits.disk_mb // 2}m",
            *(
                f"--tmpfs={folder}:rw,exec,nosuid,nodev,size={size}m,mode={1777 if 'tmp' in folder else 755}"
                for folder, size in scratch.items()
            ),
        ]
        if self.name == "podman":
            options += [f"--{kind}map=0:{host.guest_root_id()}:{host.GUEST_ID_COUNT}" for kind in ("uid", "gid")]
        else:
            # The guest needs the capability to make its user namespace, and then gives it up.
            options += ["--cap-add=SETFCAP", *(f"--env={name}=" for name in _PROXIES)]
        return [self.name, "run", *options, image, *command]

    def _trial(self) -> Finding:
        image = f"{IMAGES}:trial-{secrets.token_hex(6)}"
        try:
            with store.staging() as folder, contextlib.ExitStack() as afterwards:
                with build_inputs.archive_of({trial.PATH: trial.PROGRAM}) as tar:
                    measure = content.compress(tar, folder / "blob")
                self._client.load({Layer(key=f"trial-{0:012}", on="", **measure._asdict()): folder / "blob"}, image)
                afterwards.callback(self._client.attempt, "rmi", image)
                self._client.call(*self._run(image, [trial.PATH], Limits())[1:])
        except (HostError, OSError) as error:
            return Finding(doctor.TRIAL, False, str(error), f"see why `{self.name} run` fails")
        return Finding(doctor.TRIAL, True, "it started")


def _name_of(guest: "subprocess.Popen[bytes]") -> str:
    assert isinstance(guest.args, list)
    return str(guest.args[2].removeprefix("--name="))


def _seccomp_file() -> Path:
    profile = json.dumps(seccomp.profile())
    path = host.cache_folder() / f"seccomp-{hashlib.sha256(profile.encode()).hexdigest()[:12]}.json"
    if not path.exists():
        unfinished = path.with_suffix(f".{secrets.token_hex(4)}")
        unfinished.write_text(profile)
        unfinished.replace(path)
    return path
