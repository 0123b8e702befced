"""Calls Podman or Docker, and gives it images that are made of our layers."""

import contextlib
import hashlib
import resource
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from spiderdesk.errors import HostError
from spiderdesk.sandbox import doctor, host, oci, store
from spiderdesk.sandbox.doctor import Finding
from spiderdesk.sandbox.store import Layer

IMAGES = "localhost/spiderdesk-desktop"

# The usual pid_max, to which Podman lowers its own limit of processes.
_ULIMIT = 32768


class Client:
    def __init__(self, name: str) -> None:
        self.name = name

    def attempt(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.name, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def call(self, *arguments: str) -> str:
        if (done := self.attempt(*arguments)).returncode:
            raise HostError(f"`{self.name} {arguments[0]}` failed: {done.stderr.strip()[-600:]}")
        return done.stdout

    def image_of(self, stack: Sequence[Layer]) -> str:
        """Loads it if it is new. The engine unpacks only the layers above those that it shares with another image."""
        image = f"{IMAGES}:{hashlib.sha256(' '.join(layer.digest for layer in stack).encode()).hexdigest()[:24]}"
        if self.attempt("image", "inspect", image).returncode:
            with store.locked(self.name):
                if self.attempt("image", "inspect", image).returncode:
                    self.load({layer: layer.path(packed=True) for layer in stack}, image)
        return image

    def storage(self) -> Finding:
        """The driver vfs, which is rootless Podman's default on Debian 12, copies all lower layers for each layer."""
        if self.name == "docker":
            field, fix = "Driver", "give the daemon the storage driver overlay2, with its data on ext4 or xfs"
        else:
            field = "Store.GraphDriverName"
            settings = f"{'/etc' if host.is_root() else '~/.config'}/containers/storage.conf"
            fix = f'put `driver = "overlay"` under `[storage]` in {settings}'
            fix += ", after `podman system reset`, which deletes your images and containers"
        driver = self.call("info", "--format={{." + field + "}}").strip()
        return Finding("storage that shares layers", driver != "vfs", f"the driver is {driver}", fix)

    def load(self, blobs: dict[Layer, Path], image: str) -> None:
        doctor.require([self.storage()], f"run desktops under {self.name}")
        (layout := oci.Layout()).add_image(blobs, image)
        with tempfile.TemporaryFile() as log:
            loading = subprocess.Popen([self.name, "load", "--quiet"], stdin=subprocess.PIPE, stdout=log, stderr=log)
            assert loading.stdin
            with contextlib.suppress(BrokenPipeError), loading, loading.stdin:
                layout.write_tar(loading.stdin)
            if loading.wait():
                log.seek(0)
                raise HostError(f"`{self.name} load` failed: {log.read().decode(errors='replace').strip()[-600:]}")

    def security_options(self) -> str:
        """Docker's, such as `name=userns`."""
        return self.call("info", "--format={{.SecurityOptions}}") if self.name == "docker" else ""

    def common_options(self) -> list[str]:
        """For every container. An engine's own ulimits may be higher than the host allows."""
        kinds = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}
        most = {name: resource.getrlimit(kind)[1] for name, kind in kinds.items()}
        limits = {name: min(limit, _ULIMIT) if limit > 0 else _ULIMIT for name, limit in most.items()}
        options = ["--interactive", "--log-driver=none", "--hostname=desktop", "--add-host=desktop:127.0.0.1"]
        # Podman would pass the host's proxy variables in, and their addresses may hold passwords.
        options += ["--http-proxy=false"] * (self.name == "podman")
        return options + [f"--ulimit={name}={limit}:{limit}" for name, limit in limits.items()]
