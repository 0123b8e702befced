"""A report is the same with the cache as without it, whatever happens to the folder or the cache."""

import json
import os
import shutil

import pytest
from report.made_runs import DONE, add_episode, element, new_run, python, turn

from spiderdesk.report import cache, summarize, summary
from spiderdesk.runs.folder import RunFolder

CLICKS = [turn(python(f"pyautogui.click({x}, 1)")) for x in (1, 2)]
FAILED = "episodes/a/x/seed0-abstract-1"


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "LEAST_EPISODES", 0)
    monkeypatch.setattr(cache, "SETTLED_NS", 0)
    return tmp_path / "cache" / f"reports-{os.geteuid()}"


@pytest.fixture
def path(tmp_path):
    run = new_run(tmp_path / "run", {"a/x": {}, "a/y": {}}, seeds=[0, 1])
    screens = {f"{n:03}.elements.json": {"elements": [element("A", [0, 0, 9, 9])]} for n in range(3)}
    add_episode(run, "a/x", "failed", CLICKS, files=screens, cost=1)
    add_episode(run, "a/y", "passed", [turn(DONE)])
    add_episode(run, "a/y", None, seed=1)
    return run.path


def report(path):
    return summarize(RunFolder(path))


def uncached(path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(cache, "LEAST_EPISODES", 100)
        return report(path)


def replace(path, old, new):
    """With the same size and mtime, as a careful forger or `rsync -t` leaves it."""
    before = path.stat()
    assert old in path.read_text() and len(old) == len(new)
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def move_out(folder):
    folder.symlink_to(folder.rename(folder.parents[4] / "outside"))


def test_a_second_report_works_nothing_out_again_and_writes_nothing_to_the_run(path, monkeypatch):
    files, first = sorted(path.rglob("*")), report(path)
    assert first == uncached(path, monkeypatch) and first["failures"] == {"wrong_done": 1, "idle_clicks": 1}
    for name in ("tags_of", "action_counts", "_overview"):
        monkeypatch.setattr(summary, name, lambda *_: pytest.fail("it was worked out again"))
    assert report(path) == first
    assert sorted(path.rglob("*")) == files


@pytest.mark.parametrize(
    "change",
    [
        lambda run: replace(run / FAILED / "result.json", '"failed"', '"passed"'),
        lambda run: replace(run / FAILED / "result.json", '"done"', '"fail"'),
        lambda run: replace(run / FAILED / "turns.jsonl", "click(2", "write(2"),
        lambda run: replace(run / FAILED / "001.elements.json", '"A"', '"B"'),
        lambda run: (run / FAILED / "002.elements.json").unlink(),
        lambda run: (run / FAILED / "turns.jsonl").unlink(),
        lambda run: replace(run / "run.json", "processing", "processinG"),
        lambda run: replace(run / "run.json", '"attempts": 1', '"attempts": 2'),
        lambda run: shutil.copytree(run / FAILED, run / f"{FAILED}.try1"),
        lambda run: (run / f"{FAILED}-retry1").mkdir(),
        lambda run: (run / "episodes/a/y/seed1-abstract-1/usage.jsonl").write_text('{"usage": {"cost": 2}}'),
        lambda run: add_episode(RunFolder(run), "a/x", "passed", seed=1),
        lambda run: move_out(run / FAILED),
    ],
)
def test_any_change_to_the_folder_shows(path, monkeypatch, change):
    before = report(path)
    change(path)
    assert before != report(path) == uncached(path, monkeypatch)


def test_a_file_that_has_only_just_been_written_is_not_relied_on(path, kept, monkeypatch):
    monkeypatch.setattr(cache, "SETTLED_NS", 60 * 10**9)
    report(path)
    (file,) = kept.iterdir()
    assert list(json.loads(file.read_bytes()[32:])) == [""]


@pytest.mark.parametrize(
    "damage", [lambda data: data.replace(b"idle_clicks", b"unparseable"), lambda data: data[:50], lambda _: b""]
)
def test_a_damaged_cache_is_made_anew(path, kept, damage):
    first = report(path)
    (file,) = kept.iterdir()
    file.write_bytes(damage(whole := file.read_bytes()))
    assert file.read_bytes() != whole
    assert report(path) == first and file.read_bytes() == whole


def test_a_cache_is_not_used_by_other_code_nor_in_a_folder_that_others_can_write_to(path, kept, monkeypatch):
    first = report(path)
    (file,) = kept.iterdir()
    forged = file.read_bytes()[32:].replace(b"idle_clicks", b"unparseable")
    file.write_bytes(cache._checksum(forged) + forged)
    assert report(path) != first
    file.write_bytes(cache._checksum(forged) + forged)
    kept.chmod(0o777)
    assert report(path) == first
    kept.chmod(0o700)
    monkeypatch.setattr(cache, "_code", lambda: "another release")
    assert report(path) == first


def test_a_report_needs_no_cache_folder(path, monkeypatch):
    monkeypatch.setenv("SPIDERDESK_CACHE", str(path / "run.json" / "below a file"))
    assert report(path) == uncached(path, monkeypatch)
