"""Docker and Podman run the guests on the same layers as runc. Each engine here is the test's own."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import daemons, hosts
from support.helpers import cli, eventually, report_of

import spiderdesk
from spiderdesk.apps import vnc
from spiderdesk.desktop import App
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.errors import HostError
from spiderdesk.sandbox import disk, runtime, store
from spiderdesk.sandbox.recipe import Recipe

CORE = ["calc/*", "terminal/*", "jupyter/*"]
SOME = ["calc/sort-stock", "terminal/failed-requests", "jupyter/rerun-report"]
ISOLATION = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/tasks/test_isolation.py"]


def slow(test):
    return pytest.mark.slow(hosts.needs_root(test))


def test_a_mistyped_or_missing_engine_is_named(tmp_path):
    assert "Did you mean 'podman'" in cli("doctor", "--runtime", "podmen").stderr
    result = cli("setup", "terminal", "--runtime", "docker", env={**os.environ, "PATH": str(tmp_path)})
    assert (result.returncode, "docker: not installed" in result.stderr) == (1, True), result.stderr


@pytest.fixture(scope="module")
def folder():
    """With a short path, for sockets, that remapped users can pass through."""
    made = Path(tempfile.mkdtemp(prefix="engines-"))
    made.chmod(0o755)
    yield made
    store.remove(made)


@pytest.fixture(scope="module", params=["docker", "podman"])
def engine(request, folder):
    own = daemons.docker(folder / "d") if request.param == "docker" else daemons.podman(folder / "p")
    with own as started, pytest.MonkeyPatch.context() as patch:
        for name, value in (started[1] if request.param == "docker" else started).items():
            patch.setenv(name, value)
        patch.setenv("SPIDERDESK_RUNTIME", request.param)
        yield request.param


def passed_by(agent, tasks, out, **options):
    result = cli("run", *tasks, "--agent", agent, "--out", out, timeout=3600, **options)
    assert result.returncode == 0, result.stderr
    return report_of(out)["passed"], report_of(out)["total"]


def failures_of(command, **options):
    result = subprocess.run(command, cwd=hosts.ROOT, capture_output=True, text=True, **options)
    assert " passed" in result.stdout and " error" not in result.stdout.splitlines()[-1], result.stdout + result.stderr
    return [line.partition("::")[2].split()[0] for line in result.stdout.splitlines() if line.startswith("FAILED")]


@slow
def test_doctor_starts_a_container_and_leaves_no_image(engine):
    images = subprocess.check_output([engine, "images", "--quiet"])
    assert "ok    a trial sandbox: it started" in cli("doctor").stdout
    assert subprocess.check_output([engine, "images", "--quiet"]) == images


@slow
def test_the_core_references_pass_on_the_layers_of_runc_and_noop_fails(engine, tmp_path):
    passed_by("noop", SOME, tmp_path / "runc", env=os.environ | {"SPIDERDESK_RUNTIME": "runc"})
    assert passed_by("noop", SOME, tmp_path / "noop") == (0, 3)
    ours, theirs = (json.loads((tmp_path / run / "run.json").read_text())["versions"] for run in ("noop", "runc"))
    assert (ours["runtime"], set(ours["digests"]), ours["debian"]) == (engine, set(theirs["digests"]), theirs["debian"])
    passed, total = passed_by("reference", CORE, tmp_path / "reference")
    assert passed == total >= 34


@slow
def test_the_isolation_tests_pass(engine):
    assert failures_of([sys.executable, *ISOLATION]) == []


@slow
def test_all_pass_when_docker_remaps_its_users(folder, tmp_path):
    (tmp_path / "ids").write_text(f"daemon:{hosts.FIRST_SUBORDINATE_ID}:65536\n")
    ids = f'for kind in uid gid; do mount --bind {tmp_path}/ids /etc/sub$kind; done; exec "$@"'
    remapped = daemons.docker(folder / "r", "--userns-remap=daemon", prefix=["sh", "-ec", ids, "sh"])
    with remapped as (_, variables):
        environment = os.environ | variables | {"SPIDERDESK_RUNTIME": "docker"}
        assert passed_by("reference", SOME, tmp_path / "out", env=environment) == (3, 3)
        assert failures_of([sys.executable, *ISOLATION], env=environment) == []


@slow
@hosts.needs_uidmap
@pytest.mark.skipif(not shutil.which("podman"), reason="Podman is not installed")
def test_all_pass_under_rootless_podman(tmp_path):
    def as_user(*arguments):
        variables = {"SPIDERDESK_RUNTIME": "podman", "CONTAINERS_CONF": hosts.HOME / "podman.conf"}
        return hosts.as_ordinary_user(tmp_path, hosts.PYTHON, *arguments, **variables)

    importing = as_user("-m", "spiderdesk", "layers", "import", "core.tar")
    (tmp_path / "home/podman.conf").write_text(daemons.PODMAN_SETTINGS)
    assert cli("layers", "export", tmp_path / "home/core.tar", *SOME, "--runtime", "runc").returncode == 0
    storage = tmp_path / "home/.config/containers/storage.conf"
    storage.parent.mkdir(parents=True)
    storage.write_text(f'[storage]\ndriver = "vfs"\ngraphroot = "{hosts.HOME}/copies"\n')
    subprocess.run(["chown", "-R", f"{hosts.USER_ID}:{hosts.USER_ID}", tmp_path / "home"], check=True)
    assert (
        'vfs. To fix it: put `driver = "overlay"`' in subprocess.run(importing, capture_output=True, text=True).stderr
    )
    storage.write_text('[storage]\ndriver = "overlay"\n')
    subprocess.run(importing, check=True)
    subprocess.run(as_user("-m", "spiderdesk", "run", *SOME, "--agent", "reference", "--out", "out"), check=True)
    assert report_of(tmp_path / "home/out")["passed"] == 3
    assert failures_of(as_user(*ISOLATION[:-1], hosts.REPOSITORY / ISOLATION[-1])) == []
    store.remove(tmp_path / "home")


@slow
def test_the_guest_is_sealed_and_bounded(engine, monkeypatch, tmp_path):
    proxy = "http://name:secret@localhost:1"
    monkeypatch.setenv("https_proxy", proxy)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    (tmp_path / "config.json").write_text(json.dumps({"proxies": {"default": {"httpsProxy": proxy}}}))
    with spiderdesk.Desktop(limits=spiderdesk.Limits(disk_mb=64)) as desktop:
        assert "secret" not in desktop.run("cat /proc/1/environ; env", user="root").stdout
        assert desktop.run("getent hosts desktop").stdout.startswith("127.0.0.1")
        held = [line.split()[1] for line in desktop.run("grep -E 'Cap(Eff|Bnd)' /proc/1/status").stdout.splitlines()]
        assert held == ["00000000000000eb"] * 2
        assert desktop.run("stat -c %U:%G / /etc/passwd /home /run /tmp /dev/shm").stdout == "root:root\n" * 6
        assert "No space left" in desktop.run("head -c 100M /dev/zero > big").stderr
        writable = desktop.run("find / -xdev -writable ! -type l ! -fstype tmpfs 2>/dev/null").stdout.split()
        assert set(writable) <= {"/tmp", "/var/tmp"}
        desktop.run("rm big")
        data = os.urandom(20 << 20)
        desktop.write("~/data", data)
        assert desktop.read("~/data") == data


def containers(engine):
    listing = [engine, "ps", "--all", "--quiet", "--filter=name=spiderdesk-"]
    return set(subprocess.check_output(listing, text=True).split())


@slow
def test_killing_the_host_leaves_no_container(engine):
    program = "import spiderdesk; d = spiderdesk.Desktop(); print(flush=True); d.run('sleep 999', timeout=999)"
    before = containers(engine)
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, start_new_session=True) as host:
        host.stdout.readline()
        started = containers(engine) - before
        os.killpg(host.pid, signal.SIGKILL)
    assert started
    eventually(lambda: not started & containers(engine))


@slow
def test_a_person_can_play_and_watch(engine):
    with spiderdesk.Desktop([vnc.NAME]) as desktop:
        with vnc.connect(desktop, view_only=True) as screen:
            assert screen.recv(12) == b"RFB 003.008\n"
        eventually(lambda: desktop.run("pgrep x11vnc").returncode)
    assert failures_of([sys.executable, *ISOLATION[:-1], "tests/serve/test_live.py"]) == []


@slow
def test_the_engine_builds_a_layer_that_runc_can_use_and_keeps_nothing_of_the_host(engine, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "http://name:secret@localhost:1")
    script = 'test -n "$PIP_INDEX_URL"; rm /etc/issue; install -o postgres /etc/motd /etc/a; ln /etc/a /etc/b'
    recipe, before = Recipe(f"test-{engine}", SYSTEM, system=True, script=script), containers(engine)
    layer = runtime.current().ensure([recipe])[-1]
    try:
        assert set(store.read_files(layer, "etc")) == {".wh.issue", "a"}
        with pytest.raises(HostError, match=r"wrote /etc/stray$"):
            runtime.current().ensure([Recipe("test-stray", SYSTEM, script="touch /etc/stray")])
        assert containers(engine) == before
        monkeypatch.setenv("SPIDERDESK_RUNTIME", "runc")
        with spiderdesk.Desktop([type("Built", (App,), {"recipe": recipe})], track="shell") as desktop:
            assert desktop.run("stat -c '%U %h' /etc/b /etc/issue").stdout == "postgres 2\n"
        layer.path(packed=True).unlink()
        store.require_form(layer, packed=True)
    finally:
        disk.free(layer.stem)


@slow
def test_a_host_with_only_an_engine_builds_every_layer(engine, tmp_path):
    daemons.import_base_image(engine, os.environ)
    variables = {"SPIDERDESK_CACHE": str(tmp_path / "cache"), "SPIDERDESK_BASE_IMAGE": daemons.BASE_IMAGE}
    variables["PATH"] = f"{hosts.path_without('mmdebstrap', tmp_path / 'bin')}:/usr/sbin"
    assert passed_by("reference", SOME[:2], tmp_path / "out", env=os.environ | variables) == (2, 2)
    assert not list(tmp_path.glob("cache/layers-*/*/"))
    assert cli("layers", "--free", "--all", env=os.environ | variables).returncode == 0
    assert "spiderdesk-desktop" not in subprocess.check_output([engine, "images"], text=True)
