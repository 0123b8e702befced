"""Builds a layer in a container of Podman or Docker, for a host that cannot do so itself."""

import contextlib
import io
import json
import os
import secrets
import subprocess
import tarfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, cast

from spiderdesk.sandbox import build_inputs, building, runc
from spiderdesk.sandbox.engine_client import Client
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.sandbox.store import Layer

BASE_IMAGE_VARIABLE = "SPIDERDESK_BASE_IMAGE"

_UNPACK = "tar -xC / --no-overwrite-dir && exec </dev/null"
_BUILD = f"{_UNPACK} && chmod 1777 /tmp && sh -e /run/build.sh"
_BOOTSTRAP = f"""
{_UNPACK} && apt-get update >&2 && apt-get install --yes --no-install-recommends mmdebstrap ca-certificates >&2 || exit
cat {build_inputs.CERTIFICATES} >> /etc/ssl/certs/ca-certificates.crt
unset APT_CONFIG
{build_inputs.BOOTSTRAP}"""
# What an engine adds to a container, or mounts there.
_ENGINES_OWN = ("dev/", "proc/", "sys/", "run/", "tmp/", "etc/hosts", "etc/hostname", "etc/resolv.conf", "etc/mtab")


def build(client: Client, recipe: Recipe, below: Sequence[Layer], folder: Path, say: Callable[[str], None]) -> Layer:
    name = f"spiderdesk-build-{secrets.token_hex(6)}"
    # Values go through the client's environment, where other users cannot read a proxy's password.
    settings = build_inputs.host_settings() | ({} if below else build_inputs.bootstrap_settings())
    fixed = {"PATH": runc.SYSTEM_PATH, **build_inputs.environment()}
    options = [f"--name={name}", "--cap-add=SYS_CHROOT", *client.common_options()]
    # A proxy may be on the host's loopback. Docker cannot lend its network to a container whose users it remaps.
    options += [] if "name=userns" in client.security_options() else ["--network=host"]
    options += [f"--env={key}" if key in settings else f"--env={key}={fixed[key]}" for key in fixed | settings]
    if below:
        options += ["--tmpfs=/run:exec", "--tmpfs=/tmp:exec,size=8g", "--shm-size=512m"]
        options += [client.image_of(below), "sh", "-c", _BUILD]
    else:
        base = os.environ.get(BASE_IMAGE_VARIABLE) or f"debian:{build_inputs.DEBIAN_RELEASE}"
        options += [base, "sh", "-c", _BOOTSTRAP, "sh", "root"]
    with contextlib.ExitStack() as held:
        held.callback(client.attempt, "rmi", f"localhost/{name}")
        held.callback(client.attempt, "rm", "--force", name)
        source = held.enter_context(build_inputs.archive_of(build_inputs.files_of(recipe)))
        with open(folder / "made.tar", "wb") as printed:

            def start(log: IO[bytes]) -> "subprocess.Popen[bytes]":
                words, output = [client.name, "run", *options], log if below else printed
                return subprocess.Popen(words, env=os.environ | settings, stdin=source, stdout=output, stderr=log)

            building.follow(recipe, start, say)
        if below:
            client.call("commit", name, f"localhost/{name}")
            (folder / "made.tar").unlink()
            client.call("save", f"--output={folder / 'made.tar'}", f"localhost/{name}")
        made = held.enter_context(tarfile.open(folder / "made.tar"))
        if below:
            return building.from_tar(recipe, below, _top_of(made, len(below)), _ENGINES_OWN, folder, packed=True)
        return building.from_tar(recipe, below, made, ["dev/"], folder, packed=True)


def _top_of(saved: tarfile.TarFile, count_below: int) -> tarfile.TarFile:
    (image,) = json.load(cast(IO[bytes], saved.extractfile("manifest.json")))
    # A container that changed nothing may have added no layer.
    tops = [saved.extractfile(path) for path in image["Layers"][count_below:]]
    return tarfile.open(fileobj=tops[0] if tops else io.BytesIO(bytes(2 * tarfile.BLOCKSIZE)))
