"""Which program runs the guests on our layers: runc, or a container engine."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from typing import IO, Protocol

from spiderdesk import registry
from spiderdesk.errors import HostError
from spiderdesk.sandbox import doctor, layers, runc, runc_build, skopeo, store
from spiderdesk.sandbox.engine import Engine
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.progress import Progress
from spiderdesk.sandbox.recipe import Recipe, stacked
from spiderdesk.sandbox.store import Layer

VARIABLE = "SPIDERDESK_RUNTIME"
NAMES = ("runc", "podman", "docker")


class Runtime(layers.Builder, Protocol):
    name: str

    def examine(self, base: Recipe) -> list[doctor.Finding]:
        """What this host has and lacks for it."""

    def require_network(self) -> None:
        """Raise HostError unless it can give a guest outbound network."""

    def ensure(self, recipes: Iterable[Recipe], progress: Progress | None = None) -> list[Layer]:
        """Get what is missing. Returns the stack, lowest first."""

    def start(
        self, stack: Sequence[Layer], command: Sequence[str], limits: Limits, channel: int, log: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        """Start `command` as PID 1 of an isolated, throw-away sandbox, which ends when `channel` closes."""

    def kill(self, guest: "subprocess.Popen[bytes]") -> None:
        """End a sandbox that did not end by itself."""

    def package_database(self, stack: Sequence[Layer]) -> str:
        """The text of dpkg's status file."""


class Runc:
    name = "runc"
    packed = False
    require_ready = staticmethod(doctor.require_ready)
    require_network = staticmethod(doctor.require_network)
    build = staticmethod(runc_build.build)
    kill = staticmethod(runc.kill_guest)

    def examine(self, base: Recipe) -> list[doctor.Finding]:
        try:
            bootstrap = not (layers.present([base]) or os.environ.get(skopeo.VARIABLE))
        except (HostError, OSError):  # The cache cannot be used, which is among the findings.
            bootstrap = True
        return doctor.examine(bootstrap)

    def ensure(self, recipes: Iterable[Recipe], progress: Progress | None = None) -> list[Layer]:
        return layers.ensure(self, recipes, progress)

    def start(
        self, stack: Sequence[Layer], command: Sequence[str], limits: Limits, channel: int, log: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        return runc.start_guest([layer.stem for layer in stack], command, limits, channel, log)

    def package_database(self, stack: Sequence[Layer]) -> str:
        databases = [store.inside(layer, "var/lib/dpkg/status") for layer in stack]
        return [database for database in databases if database.is_file()][-1].read_text(encoding="utf-8")


def current() -> Runtime:
    name = os.environ.get(VARIABLE) or "runc"
    if name not in NAMES:
        raise registry.unknown("runtime", name, NAMES)
    return Runc() if name == "runc" else Engine(name)


def debian_packages(recipes: Iterable[Recipe]) -> dict[str, str]:
    """The version of each Debian package in a stack. They cannot be locked, so runs record them."""
    versions, chosen = {}, current()
    system = chosen.ensure(recipe for recipe in stacked(recipes) if recipe.system)
    for paragraph in chosen.package_database(system).strip().split("\n\n"):
        fields = dict(
            line.split(": ", 1) for line in paragraph.splitlines() if line.startswith(("Package: ", "Version: "))
        )
        versions[fields["Package"]] = fields["Version"]
    return versions
