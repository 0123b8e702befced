"""The pack: what it leaves out, and what a stranger's may not do. `format1` is a real one: never edit it."""

import hashlib
import json
import os
import shutil
import stat
import zipfile

import pytest
from audit.forging import HERE, SUITE, checked, edited, episode, found
from support.helpers import cli, report_of

from spiderdesk.audit import contents, pack
from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RunFolder

FORMAT_1 = HERE / "format1/result.zip"
EPISODE = "run/episodes/sums/double/seed0-abstract-1"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, changes):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members(FORMAT_1) | changes).items():
            if content is not None:
                archive.writestr(name, content)
    return path


def manifest_with(**fields):
    return {"manifest.json": json.dumps(json.loads(members(FORMAT_1)["manifest.json"]) | fields)}


def test_format_1_opens_whole(tmp_path):
    outcome = checked(FORMAT_1, replays=None)
    assert not found(outcome)
    assert [(each.result.status, each.agrees) for each in outcome.runs[0].replays] == [
        ("passed", True),
        ("passed", True),
        ("failed", True),
    ]
    shutil.unpack_archive(FORMAT_1, tmp_path)
    assert report_of(tmp_path / "run")["passed"] == 2


def test_a_pack_has_the_records_and_the_same_bytes_each_time(run, tmp_path):
    evidence = episode(run, 0) / "evidence"
    (evidence / "2/empty").mkdir(parents=True)
    odd = os.fsdecode(b"50%25 \\ caf\xe9\n\xe6\x95\xb0.png")
    for path in (evidence / "2" / odd, episode(run, 0) / "000.png", episode(run, 0) / "agent.log", run / ".env"):
        path.write_bytes(b"\0")
    first, again, small = (tmp_path / name for name in "abc")
    assert pack.write_pack(RunFolder(run), first) == pack.write_pack(RunFolder(run), again)
    pack.write_pack(RunFolder(run), small, screenshots=False)
    assert members(first).keys() - members(small).keys() == {f"{EPISODE}/000.png"}
    assert not [name for name in members(first) if name.endswith((".env", ".log", ".lock"))]
    assert pack.unpack(first, tmp_path / "out") == []
    assert sorted(os.listdir(episode(tmp_path / "out", 0) / "evidence/2")) == [odd, "empty"]
    with pytest.raises(UsageError, match="exists"):
        pack.write_pack(RunFolder(run), first)


def test_a_pack_has_none_of_the_packers_paths_or_keys(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", home := "/home/jo")
    monkeypatch.setenv("ACME_API_KEY", "sk-from-the-environment")
    monkeypatch.setenv("PGPASSWORD", "abstract")
    command = (
        f"A_TOKEN=one1 {home}/agent --api-key 'two 2' --max-tokens 9 -H 'Authorization: Bearer three3' pg://u:four4@h"
    )
    with edited(run / "run.json") as record:
        record["settings"]["agent_args"] = {"command": command, "api_key": "five5", "max_tokens": "7"}
        record["settings"]["extra_body"] = {"headers": {"x-api-key": "six6"}, "top_k": 20}
    with edited(episode(run, 0) / "turns.jsonl") as turns:
        turns[0] |= {"reply": "I have sk-from-the-environment", "details": {"log": [f"{home}/log", "/home/joe"]}}
    with edited(episode(run, 0) / "result.json") as result:
        result["error"] = f"KeyError (in act, {home}/agent.py:3)"
    pack.write_pack(RunFolder(run), out := tmp_path / "out.zip")
    text = b"".join(members(out).values()).decode()
    for private in (f"{home}/", str(SUITE), "sk-from", "one1", "two 2", "three3", "four4", "five5", "six6"):
        assert private not in text
    assert all(kept in text for kept in ("~/agent ", "--max-tokens 9", '"max_tokens": "7"', '"top_k": 20', "/home/joe"))
    monkeypatch.undo()
    assert not found(checked(out))


def test_a_file_that_differs_from_the_manifest_is_a_fault(tmp_path):
    changes = {f"{EPISODE}/000.txt": "changed", f"{EPISODE}/001.txt": None, f"{EPISODE}/000.png": "added"}
    assert found(checked(rewritten(tmp_path / "pack", changes))) == [
        f"{EPISODE}/000.png: the manifest does not list it",
        f"{EPISODE}/000.txt: its digest is not the manifest's",
        f"{EPISODE}/001.txt: the manifest lists it, and the pack lacks it",
    ]


def _member(name, **facts):
    member = zipfile.ZipInfo(name)
    for fact, value in facts.items():
        setattr(member, fact, value)
    return member


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({f"{EPISODE}/evidence/../../../../../../escaped": "x"}, "no plain file of a run"),
        ({f"{EPISODE}/evidence/{'%2E%2E%2F' * 6}escaped": "x"}, "no plain file of a run"),
        ({"run//escaped": "x"}, "no plain file of a run"),
        ({"run/agent.py": "x"}, "no plain file of a run"),
        ({_member(f"{EPISODE}/evidence/link", external_attr=stat.S_IFLNK << 16): ".."}, "no plain file of a run"),
        ({_member(f"{EPISODE}/evidence/x", compress_type=zipfile.ZIP_BZIP2): "x"}, "no plain file of a run"),
        ({"run/run%2Ejson": "{}"}, "a file twice"),
        ({f"{EPISODE}/evidence/1": "x"}, "cannot be read as a pack"),
        ({"run/run.json": None}, "no run.json"),
        ({"manifest.json": None}, "is no pack"),
        ({"manifest.json": "[]"}, "damaged manifest"),
        ({"manifest.json": "[" * 100_000}, "cannot be read as a pack"),
        ({"format": 2, "files": None}, "upgrade spiderdesk"),
        ({"empty_folders": ["run/episodes/../../escaped"]}, "no folder of a run"),
    ],
)
def test_a_pack_that_no_packer_made_is_refused(tmp_path, changes, words):
    is_manifest = changes.keys() & {"format", "empty_folders"}
    path = rewritten(tmp_path / "pack", manifest_with(**changes) if is_manifest else changes)
    with pytest.raises(UsageError, match=words):
        pack.unpack(path, tmp_path / "out")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (contents, "MOST_FILES", 20),
        (contents, "MOST_FILE_BYTES", 1 << 20),
        (contents, "MOST_BYTES", 1 << 20),
        (contents, "MOST_PATH_CHARACTERS", 40),
        (pack, "_FREE_BYTES", 0),
        (pack._Bounded, "most", 1000),
    ],
)
def test_a_pack_over_a_limit_is_refused_before_anything_is_written(tmp_path, monkeypatch, module, limit, value):
    path = rewritten(tmp_path / "pack", {f"{EPISODE}/evidence/zeros": bytes(8 << 20)})
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(UsageError, match="the limit of"):
        pack.unpack(path, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_member_that_understates_its_size_is_not_inflated(tmp_path):
    with zipfile.ZipFile(path := rewritten(tmp_path / "pack", {}), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name := f"{EPISODE}/evidence/zeros", bytes(8 << 20))
        archive.getinfo(name).file_size = 10
    with pytest.raises(UsageError, match="Bad CRC"):
        pack.unpack(path, tmp_path / "out")


def test_a_download_that_was_cut_short_and_a_link_in_a_folder_are_named(run, tmp_path):
    (tmp_path / "cut.zip").write_bytes(FORMAT_1.read_bytes()[:-100])
    said = cli("check", tmp_path / "cut.zip")
    assert (said.returncode, said.stdout) == (2, "") and "cut.zip cannot be read as a pack" in said.stderr
    (episode(run, 0) / "evidence/link").symlink_to(tmp_path / "cut.zip")
    for command in (lambda: checked(run), lambda: pack.write_pack(RunFolder(run), tmp_path / "new.zip")):
        with pytest.raises(UsageError, match="evidence/link is a link"):
            command()


def test_the_printed_digest_is_the_files():
    assert checked(FORMAT_1).digest == f"sha256:{hashlib.sha256(FORMAT_1.read_bytes()).hexdigest()}"
