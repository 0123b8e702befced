"""Layers through a file: what arrives, and what is refused."""

import gzip
import io
import json
import os
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support import hosts
from support.archives import archive, entry, folder, in_cache, kept_in, tar_of
from support.helpers import cli, report_of

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.errors import HostError
from spiderdesk.sandbox import content, disk, host, layer_tar, layers, shifted, store, transfer
from spiderdesk.sandbox.progress import silent
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.sandbox.runtime import Runc

FIXTURE = Path(__file__).parent / "format1/layers.tar"
GOOD = tar_of(folder("opt"), entry("opt/note", random.Random(0).randbytes(5000)))
EVERY_KIND = r"""
    mkdir -p /opt/kinds && cd /opt/kinds
    echo data > file; ln file hard; ln -s /etc/passwd soft; mkfifo pipe; touch -d @1700000000.123456789 file
    install -m 4750 -o postgres -g service /dev/null private; install -d -m 2700 -o 65534 closed
    echo 1 > "$(printf 'caf\351 数\nx')"; echo 2 > "$(printf %0200d 0)"
    rm /etc/issue; rm -r /etc/skel; mkdir /etc/skel; touch /etc/skel/only
"""
LISTING = (
    "cd /opt/kinds; find . -printf '%p %y %m %U:%G %n %T@ %l\\n' | sort; cat hard; ls -A /etc/skel /etc/issue 2>&1"
)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path / "cache"))
    yield tmp_path / "cache"
    store.remove(tmp_path / "cache")


def seen_on(recipe):
    with Desktop([type("Kinds", (App,), {"recipe": recipe})], track="shell") as desktop:
        return desktop.run(LISTING, user="root").stdout


def test_a_layer_that_was_exported_and_imported_is_the_same_to_the_guest(tmp_path):
    recipe = Recipe("test-kinds", SYSTEM, system=True, script=EVERY_KIND)
    layer = Runc().ensure([recipe])[-1]
    try:
        built = seen_on(recipe)
        transfer.export([layer], tmp_path / "first.tar", silent)
        assert disk.free(layer.stem) and not layer.is_here()
        assert cli("layers", "import", tmp_path / "first.tar").returncode == 0
        assert seen_on(recipe) == built
        transfer.export([layer], tmp_path / "second.tar", silent)
    finally:
        disk.free(layer.stem)
    assert (tmp_path / "first.tar").read_bytes() == (tmp_path / "second.tar").read_bytes()
    for sign in (
        "./private f 4750 902:",
        "./hard f 644 0:0 2 1700000000.123456789",
        "/etc/skel:\nonly\n",
        "No such file",
    ):
        assert sign in built


def test_the_first_format_opens_whole_and_packs_to_the_same_digest(cache):
    (layer,) = transfer.import_file(FIXTURE, False, silent)
    assert store.read_files(layer, "opt/kinds")["file"] == b"data\n"
    with content.tar_of(layer.path(packed=False)) as tar:
        packed = tar.read()
    assert content.measure(io.BytesIO(packed)) == layer.measure
    with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        assert (tar.getmember("opt/kinds/private").uid, tar.getmember("opt/kinds/file").uid) == (902, 0)
        assert {"etc/.wh.issue", "etc/skel/.wh..wh..opq"} < set(tar.getnames())


def test_another_programs_tar_becomes_what_its_folder_would_give(cache):
    (layer,) = transfer.import_file(FIXTURE, True, silent)
    shuffled, normalised = io.BytesIO(), io.BytesIO()
    with tarfile.open(layer.path(packed=True)) as ours, tarfile.open(fileobj=shuffled, mode="w") as theirs:
        for member in random.Random(1).sample(ours.getmembers(), len(ours.getmembers())):
            data = ours.extractfile(member) if member.isreg() else None
            theirs.addfile(member.replace(name=f"./{member.name}", uname="someone"), data)
        theirs.addfile(tarfile.TarInfo("./dev/null"))
    with tarfile.open(fileobj=io.BytesIO(shuffled.getvalue())) as theirs:
        layer_tar.normalise(theirs, ["dev/"], normalised)
    assert content.measure(io.BytesIO(normalised.getvalue())) == layer.measure


def test_a_shifted_copy_differs_only_in_its_owners_and_is_made_once(cache):
    (layer,) = transfer.import_file(FIXTURE, True, silent)
    copy = shifted.ensure(layer)
    with tarfile.open(layer.path(packed=True)) as ours, tarfile.open(copy.path(packed=True)) as theirs:
        for before, after in zip(ours, theirs, strict=True):
            owner = {"uid": before.uid + host.FIRST_ID_UNDER_ROOT, "gid": before.gid + host.FIRST_ID_UNDER_ROOT}
            assert after.get_info() == before.get_info() | owner | {"chksum": after.chksum}
        assert theirs.extractfile("opt/kinds/file").read() == b"data\n"
    layer.path(packed=True).unlink()
    assert shifted.ensure(layer) == copy


def link(name, target, kind=tarfile.SYMTYPE):
    return entry(name, type=kind, linkname=str(target))


HOSTILE = {
    "a path upwards": (lambda outside: [entry("../../../outside/new")], "no plain path"),
    "an absolute path": (lambda outside: [entry(f"{outside}/new")], "no plain path"),
    "a write through a link": (lambda outside: [link("way", outside), entry("way/new")], "in no folder"),
    "a write over a link": (lambda outside: [link("way", outside / "own"), entry("way", b"x")], "comes twice"),
    "a folder over a link": (lambda outside: [link("way", outside), folder("way")], "comes twice"),
    "a hard link outwards": (lambda outside: [link("way", outside / "own", tarfile.LNKTYPE)], "links to no file"),
    "a hard link to a link": (lambda outside: [link("a", outside / "own"), link("b", "a", tarfile.LNKTYPE)], "no file"),
    "a deletion upwards": (lambda outside: [entry(".wh...")], "deletes what it may not"),
    "a device": (lambda outside: [entry("disk", type=tarfile.BLKTYPE, devmajor=8)], "is a device"),
    "an owner of the host": (lambda outside: [entry("program", mode=0o4755, uid=2**32 - 1_900_000_000)], "an owner"),
    "a negative owner": (lambda outside: [entry("program", pax_headers={"uid": "-1"})], "an owner"),
    "an attribute": (lambda outside: [folder("a", pax_headers={"SCHILY.xattr.user.overlay.redirect": "/"})], "attrib"),
    "a huge header": (lambda outside: [entry("a", pax_headers={"comment": "x" * (2 << 20)})], "over 1 MiB"),
    "a time that is no number": (lambda outside: [entry("a", pax_headers={"mtime": "nan"})], "impossible time"),
    "entries after the end": (lambda outside: [bytes(1024), entry("../a")], "goes on after its end"),
}


@pytest.mark.parametrize("packed", [False, True], ids=["for runc", "for an engine"])
@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_layer_is_refused_with_all_that_came_with_it(cache, tmp_path, kind, packed):
    (outside := tmp_path / "outside").mkdir()
    (outside / "own").write_text("of the host")
    before = [path.stat() for path in (outside, outside / "own")]
    entries, cause = HOSTILE[kind]
    archive(tmp_path / "a.tar", GOOD, tar_of(*entries(outside)))
    with pytest.raises(HostError, match=f"layer made1 of .*a.tar is refused: .*{cause}"):
        transfer.import_file(tmp_path / "a.tar", packed, silent)
    assert kept_in(cache) == []
    assert [path.stat() for path in (outside, outside / "own")] == before


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"size": 1024}, "larger than its stated 1,024 bytes"),
        ({"size": 10**18}, "need 1,000,000,000.0 GB"),
        ({"digest": f"sha256:{0:064}"}, "does not match its digest"),
        ({"key": f"../../outside-{0:012}"}, "not one of spiderdesk's layers .key"),
    ],
)
def test_what_is_stated_falsely_is_refused(cache, tmp_path, stated, cause):
    archive(tmp_path / "a.tar", GOOD, **stated)
    with pytest.raises(HostError, match=cause):
        transfer.import_file(tmp_path / "a.tar", False, silent)
    assert kept_in(cache) == []


def test_a_changed_byte_or_a_cut_in_any_blob_is_refused(cache, tmp_path):
    archive(path := tmp_path / "a.tar", GOOD)
    whole, draw = path.read_bytes(), random.Random(2)
    with tarfile.open(path) as tar:
        blobs = [member for member in tar if member.name.startswith("blobs/")]
    # The fifth byte of the gzipped one is part of a time, which only the blob's own digest covers.
    for place in (blob.offset_data + within for blob in blobs for within in (4, draw.randrange(blob.size))):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(HostError, match="is refused"):
                transfer.import_file(path, False, silent)
    assert (len(blobs), kept_in(cache)) == (4, [])


def foreign(index):
    data = json.dumps(index).encode()
    digest = content.measure(io.BytesIO(data)).digest
    top = json.dumps({"manifests": [{"digest": digest, "size": len(data)}]}).encode()
    return tar_of(entry("index.json", top), entry(f"blobs/{digest.replace(':', '/')}", data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no tar file"),
        (gzip.compress(FIXTURE.read_bytes()), "compressed"),
        (GOOD, "no OCI archive"),
        (foreign({"manifests": []}), "another program's image"),
        (foreign({"manifests": [], "annotations": {"spiderdesk.format": "2"}}), "needs a newer release"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named(cache, tmp_path, data, cause):
    (tmp_path / "a.tar").write_bytes(data)
    with pytest.raises(HostError, match=cause):
        transfer.import_file(tmp_path / "a.tar", False, silent)


def test_the_commands_refuse_in_one_line_and_write_nothing(tmp_path):
    (tmp_path / "empty.tar").touch()
    for arguments, status, cause in (
        (["import", tmp_path / "empty.tar"], 1, "is refused"),
        (["import", tmp_path / "none.tar"], 2, "there is no file"),
        (["export", tmp_path / "none/a.tar", "calc"], 2, "its own folder does not exist"),
        (["export", tmp_path / "a.tar", "clac"], 2, "Did you mean 'calc'"),
    ):
        result = in_cache(tmp_path / "cache", "layers", *arguments)
        assert (result.returncode, cause in result.stderr, result.stderr.count("\n")) == (status, True, 1)
    assert (kept_in(tmp_path / "cache"), list(tmp_path.glob("a.tar*"))) == ([], [])


def test_imported_layers_take_the_place_of_others_and_nothing_is_mixed(cache, tmp_path):
    base = Recipe("base", None)
    top, other = Recipe("top", base), Recipe("other", base)
    ours = archive(tmp_path / "a.tar", GOOD, GOOD, keys=[base.key, other.key])
    theirs = archive(tmp_path / "b.tar", tar_of(folder("etc")), GOOD, keys=[base.key, top.key])
    transfer.import_file(tmp_path / "a.tar", False, silent)
    assert layers.present([top, other]) == ours
    transfer.import_file(tmp_path / "b.tar", False, silent)
    assert layers.present([top, other]) == theirs
    transfer.import_file(tmp_path / "a.tar", False, silent)
    assert layers.ensure(Runc(), [other]) == ours
    transfer.import_file(tmp_path / "b.tar", False, silent)
    assert layers.ensure(Runc(), [other]) == ours, "a process keeps to what it has used"


def test_a_layer_whose_files_were_changed_is_not_sent(cache, tmp_path):
    (layer,) = transfer.import_file(FIXTURE, False, silent)
    subprocess.run(host.privileged("touch", str(layer.path(packed=False) / "opt/kinds/file")), check=True)
    with pytest.raises(HostError, match="have changed since it was made"):
        transfer.export([layer], tmp_path / "a.tar", silent)
    assert list(tmp_path.glob("a.tar*")) == []


def test_a_layers_link_leads_the_host_to_none_of_its_own_files(cache, tmp_path):
    (tmp_path / "own.js").write_text("of the host")
    archive(tmp_path / "a.tar", tar_of(folder("opt"), link("opt/a.js", tmp_path / "own.js"), link("var", tmp_path)))
    (layer,) = transfer.import_file(tmp_path / "a.tar", False, silent)
    assert store.read_files(layer, "opt") == {}
    with pytest.raises(HostError, match="leads out"):
        store.inside(layer, "var/own.js")


@pytest.mark.slow
@hosts.needs_root
@hosts.needs_uidmap
def test_a_machine_with_no_network_solves_a_task_from_a_file_whoever_wrote_it(tmp_path):
    """Root's file goes to an ordinary user, and that user's file back to root. Neither has mmdebstrap."""
    path, task = hosts.path_without("mmdebstrap", tmp_path / "bin"), "calc/sort-stock"
    (tmp_path / "home").mkdir()
    assert cli("layers", "export", tmp_path / "home/roots.tar", task).returncode == 0
    as_user = {"binds": {"/srv/bin": path}, "PATH": "/srv/bin"}
    as_root = ["env", f"PATH={path}", f"SPIDERDESK_CACHE={tmp_path / 'cache'}", sys.executable, "-m", "spiderdesk"]

    def offline(*arguments, user):
        words = hosts.as_ordinary_user(tmp_path, hosts.PYTHON, "-m", "spiderdesk", **as_user) if user else as_root
        words = ["unshare", "--net", *words, *arguments]
        done = subprocess.run(words, cwd=tmp_path / "home", capture_output=True, text=True)
        assert (done.returncode, "uilding layer" in done.stderr) == (0, False), done.stdout + done.stderr

    for user, source, out in ((True, "roots.tar", "users"), (False, "users.tar", "roots")):
        offline("layers", "import", source, user=user)
        offline("doctor", user=user)
        offline("run", task, "--agent", "reference", "--out", out, user=user)
        assert report_of(tmp_path / "home" / out)["passed"] == 1
        if user:
            offline("layers", "export", "users.tar", task, user=True)
    records = [json.loads((tmp_path / "home" / out / "run.json").read_text()) for out in ("users", "roots")]
    assert records[0]["versions"]["digests"] == records[1]["versions"]["digests"] != []
    (passwd,) = (tmp_path / "home").glob(".cache/spiderdesk/*/debian-*/etc/passwd")
    assert os.stat(passwd).st_uid == hosts.FIRST_SUBORDINATE_ID
    for made in ("home", "cache"):
        store.remove(tmp_path / made)
