import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.helpers import cli, report_of

from spiderdesk.tasks.secrecy import Secrets

HERE = Path(__file__).parent
PASSWORD = 'wren&"quartz/9041'
WITH_PASSWORD = os.environ | {"WAREHOUSE_PASSWORD": PASSWORD}
PROBE = """
import json, subprocess, spiderdesk

# Of the guest's own subnet, the gateway, the resolver and the broadcast address could each stand for the host.
closed = [f"{host}:8000" for host in ("127.0.0.1", "0.0.0.0", "[::1]", "192.0.2.2", "192.0.2.3", "192.0.2.255")]
addresses = ["warehouse.test", "10.0.2.9", "169.254.7.7", *closed]
ask = ["curl", "-sg", "--noproxy", "*", "--max-time", "20"]
answers = {"host": {each: subprocess.getoutput(f"curl -s --noproxy '*' {each}") for each in addresses[:4]}}
for network in (False, True):
    with spiderdesk.Desktop(network=network) as desktop:
        answers[network] = {each: said for each in addresses if (said := desktop.run([*ask, each]).stdout)}
        # With none, the agent cannot remove the route that closes link-local addresses.
        answers["capabilities"] = desktop.run("grep CapPrm /proc/self/status").stdout.split()[1]
answers["left"] = subprocess.getoutput("cat /proc/[0-9]*/comm").count("slirp4netns")
print(json.dumps(answers))
"""
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="a private network that can hold sandboxes needs root")


def on_a_private_network(folder, *arguments):
    private = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
    command = [*private, sys.executable, HERE / "private_network.py", sys.executable, *arguments]
    result = subprocess.run(command, cwd=folder, env=WITH_PASSWORD, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@needs_root
def test_the_network_is_reached_only_on_request_and_the_hosts_loopback_never(tmp_path):
    warehouse = {"warehouse.test": "denied", "10.0.2.9": "denied"}
    assert json.loads(on_a_private_network(tmp_path, "-c", PROBE)) == {
        "host": {**warehouse, "169.254.7.7": "denied", "127.0.0.1:8000": "private"},
        "false": {},
        "true": warehouse,
        "capabilities": "0000000000000000",
        "left": 0,
    }


@needs_root
def test_a_task_uses_a_warehouse_and_its_password_is_not_stored(tmp_path):
    options = ("--suite", HERE / "suite", "--agent", "reference", "--network", "--out", "run")
    on_a_private_network(tmp_path, "-m", "spiderdesk", "run", *options)
    assert report_of(tmp_path / "run")["passed"] == 1
    stored = {path: path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()}
    assert [path for path, content in stored.items() if b"quartz" in content] == []
    assert not any(base64.b64encode(f"{PASSWORD}\n".encode()) in content for content in stored.values())
    hidden = {path.name for path, content in stored.items() if b"HIDDEN_WAREHOUSE_PASSWORD" in content}
    assert hidden >= {"episode.json", "turns.jsonl", "password", "002.elements.json"}
    assert "1 verdict is the same" in cli("regrade", tmp_path / "run", "--suite", HERE / "suite").stdout


@pytest.mark.parametrize(
    ("flags", "password", "cause"),
    [
        ((), PASSWORD, "which --network allows"),
        (("--network",), "", "needs the environment variable WAREHOUSE_PASSWORD"),
        (("--network",), "short", "too few to hide"),
    ],
)
def test_a_run_that_lacks_what_a_task_asks_for_does_not_start(tmp_path, flags, password, cause):
    options = ("--suite", HERE / "suite", "--agent", "noop", "--out", tmp_path / "run", *flags)
    result = cli("run", *options, env=os.environ | {"WAREHOUSE_PASSWORD": password})
    assert (result.returncode, cause in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_secret_is_hidden_in_each_way_that_it_is_written(monkeypatch, tmp_path):
    monkeypatch.setenv("KEY", 'a&b "c"/é-1')
    monkeypatch.setenv("LONGER", 'a&b "c"/é-12')
    secrets = Secrets(["KEY", "LONGER"])
    forms = ['a&b "c"/é-1', 'a&b \\"c\\"/\\u00e9-1', "a%26b%20%22c%22%2F%C3%A9-1", "a%26b+%22c%22%2F%C3%A9-1"]
    assert secrets.hidden_in({"forms": forms, 'a&b "c"/é-12': 1}) == {"forms": ["HIDDEN_KEY"] * 4, "HIDDEN_LONGER": 1}
    (tmp_path / forms[2]).write_bytes(b"\xff" + forms[0].encode())
    secrets.hide_under(tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"HIDDEN_KEY": b"\xffHIDDEN_KEY"}
