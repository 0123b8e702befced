"""Which program runs the guests: runc on our own layers, or a container engine on an image that it builds."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from typing import IO, Protocol

from spiderdesk import registry
from spiderdesk.errors import HostError
from spiderdesk.sandbox import doctor, layers, runc
from spiderdesk.sandbox.engine import Engine
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.recipe import Recipe

VARIABLE = "SPIDERDESK_RUNTIME"
NAMES = ("runc", "podman", "docker")


class Runtime(Protocol):
    name: str

    def examine(self, base: Recipe) -> list[doctor.Finding]:
        """What this host has and lacks for it."""

    def require_network(self) -> None:
        """Raise HostError unless it can give a guest outbound network."""

    def ensure(self, recipes: Iterable[Recipe], progress: layers.Progress | None = None) -> list[str]:
        """Build what is missing. Returns the keys of the stack, lowest first."""

    def start(
        self, stack: Sequence[str], command: Sequence[str], limits: Limits, channel: int, log: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        """Start `command` as PID 1 of an isolated, throw-away sandbox, which ends when `channel` closes."""

    def kill(self, guest: "subprocess.Popen[bytes]") -> None:
        """End a sandbox that did not end by itself."""

    def package_database(self, stack: Sequence[str]) -> str:
        """The text of dpkg's status file."""


class Runc:
    name = "runc"
    ensure = staticmethod(layers.ensure)
    require_network = staticmethod(doctor.require_network)
    start = staticmethod(runc.start_guest)
    kill = staticmethod(runc.kill_guest)
    package_database = staticmethod(layers.package_database)

    def examine(self, base: Recipe) -> list[doctor.Finding]:
        try:
            bootstrap = not layers.is_built(base)
        except (HostError, OSError):  # The cache cannot be used, which is among the findings.
            bootstrap = True
        return doctor.examine(bootstrap)


def current() -> Runtime:
    name = os.environ.get(VARIABLE) or "runc"
    if name not in NAMES:
        raise registry.unknown("runtime", name, NAMES)
    return Runc() if name == "runc" else Engine(name)


def debian_packages(stack: Sequence[str]) -> dict[str, str]:
    """The version of each Debian package in a stack. They cannot be locked, so runs record them."""
    versions = {}
    for paragraph in current().package_database(stack).strip().split("\n\n"):
        fields = dict(
            line.split(": ", 1) for line in paragraph.splitlines() if line.startswith(("Package: ", "Version: "))
        )
        versions[fields["Package"]] = fields["Version"]
    return versions
