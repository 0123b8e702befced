"""Layers through Debian's docker-registry on loopback."""

import json
import os
import random
import re
import signal
import socket
import subprocess
import sys

import pytest
from support import daemons
from support.archives import archive, entry, folder, in_cache, kept_in, tar_of
from support.helpers import cli, eventually

from spiderdesk.errors import HostError, UsageError
from spiderdesk.sandbox import layers, skopeo, store, transfer
from spiderdesk.sandbox.progress import headlines, silent
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.sandbox.runtime import Runc

BASE = Recipe("base", None)
TOP = Recipe("top", BASE)
TARS = [tar_of(folder("opt"), entry("opt/note", random.Random(size).randbytes(size))) for size in (9000, 3000)]


class NeverBuilds(Runc):
    def build(self, recipe, *_):
        raise HostError(f"it would build {recipe.name}")


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with daemons.registry(data := tmp_path_factory.mktemp("registry")) as address:
        yield address, data


@pytest.fixture
def pushed(registry, tmp_path, monkeypatch):
    """The reference, its layers and the digest of the whole. The test then has an empty cache."""
    reference = f"{registry[0]}/lab/{tmp_path.name.lower().strip('_')}:v1"
    archive(tmp_path / "a.tar", *TARS, keys=[BASE.key, TOP.key])
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path / "first"))
    sent = transfer.import_file(tmp_path / "a.tar", False, silent)
    digest = transfer.push(sent, skopeo.Registry(reference), silent)
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path / "cache"))
    yield reference, sent, digest
    for cache in ("first", "cache"):
        store.remove(tmp_path / cache)


def blob_file(registry, reference, layer):
    (listed,) = [each for each in transfer.listed_by(skopeo.Registry(reference)) if each.layer == layer]

    def stored(digest):
        return next(registry[1].glob(f"data/**/blobs/sha256/*/{digest.partition(':')[2]}/data"))

    return stored(json.loads(stored(listed.manifest.digest).read_text())["layers"][0]["digest"])


def test_what_was_pushed_is_pulled_by_its_tag_or_its_digest(pushed, tmp_path):
    reference, sent, digest = pushed
    for each in (f"{reference.removesuffix(':v1')}@{digest}", reference):
        assert "2 layers are ready" in in_cache(tmp_path / "cache", "layers", "pull", each).stdout
        assert layers.present([TOP]) == sent
    assert store.read_files(sent[1], "opt")["note"] in TARS[1]


def test_the_file_and_the_registry_hold_what_other_programs_can_move(pushed, tmp_path):
    reference, sent, _ = pushed
    copy = ["skopeo", "copy", "--quiet", "--all", "--src-tls-verify=false", "--dest-tls-verify=false"]
    subprocess.run([*copy, "oci-archive:a.tar", f"docker://{reference}-copy"], cwd=tmp_path, check=True)
    subprocess.run([*copy, f"docker://{reference}-copy", "oci-archive:b.tar"], cwd=tmp_path, check=True)
    assert transfer.import_file(tmp_path / "b.tar", False, silent) == sent


def test_a_killed_pull_goes_on_with_what_it_lacks(pushed, registry, tmp_path):
    reference, (base, top), _ = pushed
    # The registry waits for ever to read this one.
    held = blob_file(registry, reference, top)
    held.rename(tmp_path / "held")
    os.mkfifo(held)
    try:
        pull = [sys.executable, "-m", "spiderdesk", "layers", "pull", reference]
        with subprocess.Popen(pull, stderr=subprocess.DEVNULL, start_new_session=True) as pulling:
            eventually(base.is_here)
            os.killpg(pulling.pid, signal.SIGKILL)
    finally:
        (tmp_path / "held").replace(held)
    assert not top.is_here()
    again = in_cache(tmp_path / "cache", "layers", "pull", reference)
    assert re.findall(r"Pulling layer (\w+)", again.stderr) == ["top"]
    assert layers.present([TOP]) == [base, top]
    assert not any(name.endswith(".partial") for name in kept_in(tmp_path / "cache"))


def test_a_blob_that_was_damaged_in_the_registry_is_refused(pushed, registry, tmp_path):
    reference, (_, top), _ = pushed
    whole = (blob := blob_file(registry, reference, top)).read_bytes()
    blob.write_bytes(whole[::-1])
    try:
        with pytest.raises(HostError, match=r"(?i)digest"):
            transfer.pull(skopeo.Registry(reference), {TOP.key}, False, silent)
    finally:
        blob.write_bytes(whole)
    assert kept_in(tmp_path / "cache") == []


def test_a_configured_registry_is_tried_before_building(pushed, monkeypatch):
    reference, sent, _ = pushed
    monkeypatch.setenv("SPIDERDESK_REGISTRY", reference)
    assert layers.ensure(NeverBuilds(), [TOP]) == sent
    with pytest.raises(HostError, match="it would build own"):
        layers.ensure(NeverBuilds(), [Recipe("own", TOP)])


def test_its_layer_is_not_put_on_another_than_it_was_built_on(pushed, tmp_path, monkeypatch):
    archive(tmp_path / "own.tar", tar_of(folder("etc")), keys=[BASE.key])
    transfer.import_file(tmp_path / "own.tar", False, silent)
    monkeypatch.setenv("SPIDERDESK_REGISTRY", pushed[0])
    said = []
    with pytest.raises(HostError, match="it would build top"):
        layers.ensure(NeverBuilds(), [TOP], headlines(said.append))
    assert "stands on other layers" in said[0]


def test_a_registry_that_does_not_answer_is_named_and_the_layer_built(tmp_path, monkeypatch):
    said = []
    with socket.create_server(("127.0.0.1", 0)) as closed:
        monkeypatch.setenv("SPIDERDESK_REGISTRY", f"127.0.0.1:{closed.getsockname()[1]}/lab")
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path))
    with pytest.raises(HostError, match="it would build base"):
        layers.ensure(NeverBuilds(), [BASE], headlines(said.append))
    assert "connection refused" in said[0]


@pytest.mark.parametrize("reference", ["layers", "lab/layers", "https://localhost/a", "me:secret@localhost/a", "-x/a"])
def test_a_reference_must_name_its_host_and_nothing_else(reference):
    with pytest.raises(UsageError, match="HOST/NAME") as refusal:
        skopeo.Registry(reference)
    assert "secret" not in str(refusal.value)


@pytest.mark.slow
def test_a_run_takes_the_layers_that_another_machine_pushed(registry, tmp_path):
    reference, run = f"{registry[0]}/lab/real", ["run", "terminal/failed-requests", "--agent", "reference", "--out"]
    assert "Pushed" in cli("layers", "push", reference, "terminal").stdout
    there = in_cache(tmp_path / "cache", *run, tmp_path / "there", SPIDERDESK_REGISTRY=reference)
    store.remove(tmp_path / "cache")
    assert ("reference passed 1 of 1" in there.stdout, "Building" in there.stderr) == (True, False), there.stderr
    cli(*run, tmp_path / "here")
    assert json.loads(cli("compare", tmp_path / "here", tmp_path / "there", "--json").stdout)["warnings"] == []
