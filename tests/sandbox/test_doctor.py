import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support.helpers import cli

from spiderdesk.errors import HostError
from spiderdesk.sandbox import doctor, host


def lacks():
    return {finding.need: finding.fix for finding in doctor.examine() if not finding.met}


def test_this_machine_passes():
    result = cli("doctor")
    assert (result.returncode, "LACKS" in result.stdout) == (0, False)


def test_a_host_that_lacks_nothing_known_still_fails_if_no_sandbox_starts(tmp_path):
    script = '[ "$1" = --version ] && echo runc version 1.2 && exit; echo "cannot mount proc"; exit 1'
    (tmp_path / "runc").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "runc").chmod(0o755)
    result = cli("doctor", env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert (result.returncode, result.stdout.count("LACKS")) == (1, 1)
    assert "LACKS a trial sandbox: cannot mount proc" in result.stdout


def test_root_of_a_user_namespace_fails():
    words = ["unshare", "--user", "--map-root-user", sys.executable, "-m", "spiderdesk", "doctor"]
    result = subprocess.run(words, capture_output=True, text=True)
    assert (result.returncode, "LACKS ids for the guest" in result.stdout) == (1, True)


def test_a_host_that_is_too_old_to_build_is_pointed_to_importing(tmp_path, monkeypatch):
    """These are the versions of Ubuntu 22.04."""
    (tmp_path / "mmdebstrap").write_text("#!/bin/sh\necho mmdebstrap 0.8.4\n")
    (tmp_path / "mmdebstrap").chmod(0o755)
    (tmp_path / "keyring").write_bytes(b"\x99Debian Archive Automatic Signing Key (11/bullseye)")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(doctor, "DEBIAN_KEYRING", tmp_path / "keyring")
    found = {need: "layers import" in fix for need, fix in lacks().items()}
    assert found == {"mmdebstrap 1.3 or newer": True, "Debian's keyring": True}
    doctor.require_ready(bootstrap=False)


def test_a_missing_program_comes_with_its_package(monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, path: None if name == "runc" else which(name, path=path))
    assert lacks()["runc"].endswith("apt-get install runc")
    with pytest.raises(HostError, match="apt-get install runc"):
        doctor.require_ready(bootstrap=False)


def test_missing_subordinate_ids_come_with_the_command(monkeypatch):
    monkeypatch.setattr(host, "is_root", lambda: False)
    monkeypatch.setattr(host, "user_name", lambda: "nobody")
    monkeypatch.setattr(os, "geteuid", lambda: 65534)
    assert lacks()["subordinate ids"].startswith("sudo usermod --add-subuids")


def test_forbidden_namespaces_are_found_by_trying(monkeypatch):
    monkeypatch.setattr(host, "privileged", lambda *_: ["sh", "-c", "echo Operation not permitted; exit 1"])
    (finding,) = [finding for finding in doctor.examine() if finding.need == "user namespaces"]
    assert (finding.met, finding.detail) == (False, "Operation not permitted")


def test_a_refused_namespace_leaves_nothing_to_wait_for(monkeypatch):
    monkeypatch.setattr(host, "is_root", lambda: False)
    monkeypatch.setattr(host, "subordinate_range", lambda _: 100000)
    # The kernel refuses a user namespace to a process whose own id is not mapped.
    done = subprocess.run(["unshare", "--user", *host.privileged("true")], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "not permitted" in done.stderr) == (1, True)


def test_a_full_disk_is_named(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    assert "SPIDERDESK_CACHE" in lacks()["5 GB of disk"]


@pytest.mark.parametrize("home", [{}, {"HOME": "/"}], ids=["no home", "a container's home"])
def test_a_user_with_no_account_gets_findings(home):
    as_stranger = ["unshare", "--user", "--map-user=54321", "--map-group=54321", sys.executable, "-m", "spiderdesk"]
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ} | home
    result = subprocess.run([*as_stranger, "doctor"], env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "")
    assert "user 54321 has no entry in /etc/passwd" in result.stdout
    assert "useradd --uid 54321" in result.stdout
    assert ("set SPIDERDESK_CACHE" in result.stdout) == (not home)


def test_a_malformed_line_of_subordinate_ids_is_passed_over(tmp_path):
    (tmp_path / "subuid").write_text(f"{os.geteuid()}:100000:\n# note\n{os.geteuid()}:200000:65536\r\n")
    assert host.subordinate_range(tmp_path / "subuid") == 200000
