"""A registry and container engines of the test's own, each with its own folder, socket or port."""

import contextlib
import re
import shutil
import subprocess

import pytest
from support.helpers import eventually

BASE_IMAGE = "localhost/spiderdesk-test-debian"
# crun, which Podman prefers, refuses a host that has cgroups of both versions.
PODMAN_SETTINGS = "[engine]\nruntime = 'runc'\n"


@contextlib.contextmanager
def _running(command, log_path, ready):
    with open(log_path, "w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            found = eventually(lambda: process.poll() is not None or re.search(ready, log_path.read_text()))
            assert found is not True, log_path.read_text()
            yield process, found
        finally:
            process.terminate()


@contextlib.contextmanager
def registry(folder):
    """Yields its host and port. Debian's package is only unpacked, since installing it would start a service."""
    if not (program := shutil.which("docker-registry")):
        own = "-qq -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD -o APT::Sandbox::User=$(id -un)"
        fetch = f"mkdir -p lists/partial; apt-get {own} update; apt-get {own} download docker-registry; dpkg -x *.deb ."
        subprocess.run(["sh", "-c", fetch], cwd=folder, check=True, capture_output=True)
        program = folder / "usr/bin/docker-registry"
    settings = (
        f"version: 0.1\nstorage: {{filesystem: {{rootdirectory: '{folder}/data'}}}}\nhttp: {{addr: '127.0.0.1:0'}}"
    )
    (folder / "registry.yml").write_text(settings)
    with _running([program, "serve", folder / "registry.yml"], folder / "log", r"listening on ([\d.:]+)") as (_, found):
        yield found[1]


@contextlib.contextmanager
def docker(folder, *options, prefix=(), private_network=False):
    """Yields the daemon, and the variables that lead a client to it. It changes nothing of the host's network."""
    if not shutil.which("dockerd"):
        pytest.skip("Docker's daemon is not installed")
    folder.mkdir(exist_ok=True)
    (folder / "daemon.json").write_text("{}")
    address = f"unix://{folder}/sock"
    words = ["dockerd", f"--host={address}", f"--data-root={folder}/data", f"--exec-root={folder}/exec"]
    words += [f"--pidfile={folder}/pid", f"--config-file={folder}/daemon.json", *options]
    words += ["--iptables=false", "--ip-forward=false", "--ip-masq=false"]
    private = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    words = [*private, *words] if private_network else [*words, "--bridge=none"]
    # Docker leaves mounts behind, which go with a namespace.
    with _running(["unshare", "--mount", *prefix, *words], folder / "log", "API listen on") as (process, _):
        yield process, {"DOCKER_HOST": address, "DOCKER_CONFIG": str(folder / "client")}


@contextlib.contextmanager
def podman(folder):
    """Yields the variables that keep its images in `folder`."""
    if not shutil.which("podman"):
        pytest.skip("Podman is not installed")
    folder.mkdir(exist_ok=True)
    storage = f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/data"\nrunroot = "{folder}/run"\n'
    (folder / "storage.conf").write_text(storage)
    (folder / "podman.conf").write_text(f"{PODMAN_SETTINGS}tmp_dir = '{folder}/tmp'\n")
    try:
        yield {"CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"), "CONTAINERS_CONF": str(folder / "podman.conf")}
    finally:
        subprocess.run(["umount", "--quiet", "--lazy", folder / "data/overlay"])


def import_base_image(engine, environment):
    """What `debian:bookworm` would be, with this host's own certificate authorities."""
    trust = "--setup-hook=mkdir -p $1/usr/local/share && cp -r /usr/local/share/ca-certificates $1/usr/local/share"
    script = f'mmdebstrap --quiet --variant=apt --format=tar "$1" bookworm - | {engine} import - {BASE_IMAGE}'
    subprocess.run(["bash", "-o", "pipefail", "-c", script, "bash", trust], env=environment, check=True)
