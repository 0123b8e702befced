"""Layers are mounted whatever the host's `mount`, their number and the cache's path."""

import os
import shutil
import subprocess
import sys

import pytest
from support import hosts
from support.helpers import cli

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.errors import UsageError
from spiderdesk.sandbox import host, runc, store
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.sandbox.runtime import Runc

DBT_RUN = ["run", "dbt/customer-value", "--agent", "noop"]
# What util-linux 2.39 and later do. The slow tests below use the real one.
NEWER_MOUNT = """
if [ "$LIBMOUNT_FORCE_MOUNT2" != always ] && echo "$*" | grep -qE 'lowerdir=[^,]{256}'; then
    echo "mount: wrong fs type, bad option, bad superblock on overlay" >&2; exit 32
fi
exec %s "$@"
"""


def path_with_mount(folder, script):
    (folder / "mount").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "mount").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def test_many_layers_build_and_start_from_a_cache_with_any_path(tmp_path, monkeypatch):
    built = {layer: layer.path(packed=False) for layer in Runc().ensure(recipes_for([]))}
    below = Runc().ensure([SYSTEM])[-1]
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path / "a, b: c" / ("long" * 60) / ("long" * 60)))
    monkeypatch.setenv("PATH", path_with_mount(tmp_path, NEWER_MOUNT % shutil.which("mount")))
    host.layers_folder().mkdir(parents=True)
    for layer, folder in built.items():
        layer.path(packed=False).symlink_to(folder)
        store.choose(layer)
    top = SYSTEM
    for number in range(150):
        top = Recipe(f"app-{number}", top)
        store.choose(below := store.Layer(key=top.key, on=below.digest, digest=f"sha256:{number:064}", size=0))
        below.path(packed=False).mkdir()
        (below.path(packed=False) / f"file-{number}").touch()
    counting = Recipe("count", top, script="mkdir /opt/count; ls /file-* | wc -l > /opt/count/found")
    try:
        with Desktop([type("Count", (App,), {"recipe": counting})]) as desktop:
            assert desktop.run("cat /opt/count/found; ls /file-* | wc -l").stdout == "150\n150\n"
    finally:
        store.remove(host.layers_folder())


def test_more_layers_than_the_kernel_takes_are_refused():
    with pytest.raises(UsageError, match="300 layers are too many"):
        runc.start_guest([f"app-{number:012}" for number in range(300)], ["true"], Limits(), 0, sys.stderr)


@pytest.fixture(scope="module")
def debian_13(tmp_path_factory):
    """Its `mount` and all that it needs, unpacked and not installed."""
    root = tmp_path_factory.mktemp("trixie")
    subprocess.run(["mmdebstrap", "--quiet", "--variant=extract", "--include=mount", "trixie", root], check=True)
    return root


def mount_of(root):
    libraries = f"{root}/usr/lib/x86_64-linux-gnu"
    return f'exec {libraries}/ld-linux-x86-64.so.2 --library-path {libraries} {root}/usr/bin/mount "$@"'


@pytest.mark.slow
@hosts.needs_root
def test_a_dbt_template_starts_with_debian_13s_mount(debian_13, tmp_path):
    environment = os.environ | {"PATH": path_with_mount(tmp_path, mount_of(debian_13))}
    assert "util-linux 2.41" in subprocess.check_output(["mount", "--version"], env=environment, text=True)
    result = cli(*DBT_RUN, "--out", tmp_path / "out", env=environment)
    assert (result.returncode, "noop passed 0 of 1" in result.stdout) == (0, True), result.stdout


@pytest.mark.slow
@hosts.needs_root
@hosts.needs_uidmap
def test_it_starts_for_an_ordinary_user_too(debian_13, tmp_path):
    (tmp_path / "bin").mkdir()
    path_with_mount(tmp_path / "bin", mount_of("/srv/trixie"))
    program = f"{hosts.PYTHON} -m spiderdesk"
    script = f"{program} layers import dbt.tar; {program} {' '.join(DBT_RUN)} --out out"
    binds = {"/srv/trixie": debian_13, "/srv/bin": tmp_path / "bin"}
    command = hosts.as_ordinary_user(tmp_path, "sh", "-ec", script, binds=binds, PATH="/srv/bin:/usr/bin:/bin")
    cli("layers", "export", tmp_path / "home/dbt.tar", DBT_RUN[1])
    result = subprocess.run(command, capture_output=True, text=True)
    store.remove(tmp_path / "home")
    assert (result.returncode, "noop passed 0 of 1" in result.stdout) == (0, True), result.stdout + result.stderr
