"""A registry of layers, reached with skopeo, which takes the logins of Docker and Podman."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from spiderdesk.errors import HostError, UsageError
from spiderdesk.sandbox.content import DIGEST

VARIABLE = "SPIDERDESK_REGISTRY"

# The host must be named, or skopeo would send the layers to Docker Hub.
_REFERENCE = re.compile(
    r"(?P<repository>(?P<host>localhost|\[[0-9a-f:]+\]|[\w-]+(\.[\w-]+)+|[\w-]+(?=:\d))(:\d+)?(/[a-z0-9][a-z0-9._-]*)+)"
    rf"(:\w[\w.-]{{0,127}}|@{DIGEST})?",
    re.ASCII,
)
_LISTING_SECONDS = 60


class Registry:
    def __init__(self, reference: str) -> None:
        self._reference = reference.strip().removeprefix("docker://")
        if not (parts := _REFERENCE.fullmatch(self._reference)):
            # It is not repeated, since it may hold a password.
            raise UsageError("a registry's reference is HOST/NAME, HOST/NAME:TAG or HOST/NAME@DIGEST, with no https://")
        self.repository = parts["repository"]
        # As Docker does. Any other registry without TLS is named in registries.conf.
        self._on_loopback = bool(re.fullmatch(r"localhost|127(\.\d+){3}|\[::1\]", parts["host"]))
        if not shutil.which("skopeo"):
            raise HostError("a registry is reached with skopeo, which is not installed: apt-get install skopeo")

    def __str__(self) -> str:
        return self._reference

    def index(self) -> bytes:
        reading = ["inspect", "--raw", *self._plain(""), f"docker://{self}"]
        return self._call("read", f"--command-timeout={_LISTING_SECONDS}s", *reading)

    def pull(self, manifest_digest: str, layout: Path) -> None:
        source = f"docker://{self.repository}@{manifest_digest}"
        self._copy("pull from", layout, *self._plain("src-"), source, f"oci:{layout.name}:layer")

    def push(self, layout: Path) -> str:
        """Returns the digest that names what was pushed."""
        options = ["--all", "--digestfile=digest", *self._plain("dest-")]
        self._copy("push to", layout, *options, f"oci:{layout.name}:latest", f"docker://{self}")
        return (layout.parent / "digest").read_text().strip()

    def _plain(self, side: str) -> list[str]:
        return [f"--{side}tls-verify=false"] * self._on_loopback

    def _copy(self, doing: str, layout: Path, *arguments: str) -> None:
        # From the layout's folder, since skopeo would cut a path off at a colon.
        self._call(doing, "copy", "--quiet", "--retry-times=3", *arguments, folder=layout.parent)

    def _call(self, doing: str, *arguments: str, folder: Path | None = None) -> bytes:
        done = subprocess.run(["skopeo", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise HostError(f"cannot {doing} {self}: {last.partition(' msg=')[2].strip(chr(34))[-500:] or last[-500:]}")
        return done.stdout


def configured() -> Registry | None:
    return Registry(reference) if (reference := os.environ.get(VARIABLE)) else None
