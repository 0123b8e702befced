import http.client
import io
import json
import re
import signal
import socket
import struct
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

import pytest
from report.commands import printed, serving
from report.made_runs import DONE, HOSTILE, add_episode, new_run, turn

from spiderdesk.errors import UsageError
from spiderdesk.report.viewer.server import serve
from spiderdesk.report.viewer.site import Site
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.writing import locked

FAILED = "episodes/calc/total/seed0-abstract-1"


def get(server, path, **headers):
    address = urlsplit(getattr(server, "url", server))
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    connection.request(
        "GET", address.path + path, headers={name.replace("_", "-"): value for name, value in headers.items()}
    )
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def data(server, path):
    return json.loads(get(server, path).body.removeprefix(b"deliver(").removesuffix(b");\n"))


def test_the_command_serves_on_loopback_until_it_is_interrupted(run):
    command = [sys.executable, "-m", "spiderdesk", "view", str(run.path), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
            port = urlsplit(url).port
            assert b"<title>spiderdesk" in get(url, "").body
            with pytest.raises(UsageError, match=f"cannot listen on port {port}"):
                serve(Site(run), port)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


SLOW_VIDEO = """
import sys, threading
from spiderdesk.cli import app
from spiderdesk.report.viewer import server

def write_video(episode, path):
    print("under way", flush=True)
    threading.Event().wait()

server.write_video = write_video
app(sys.argv[1:])
"""


def test_ctrl_c_waits_for_no_video_and_a_dropped_connection_prints_nothing(run):
    def ask(path):
        client = socket.create_connection((address.hostname, address.port))
        client.sendall(f"GET {address.path}{path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        return client

    command = [sys.executable, "-c", SLOW_VIDEO, "view", str(run.path), "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            address = urlsplit(re.search(r"http://\S+", process.stdout.readline())[0])
            with ask(f"{FAILED}/atif") as dropped:
                dropped.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            assert get(address.geturl(), f"{FAILED}/atif").status == 200
            with ask(f"{FAILED}/video"):
                assert process.stdout.readline() == "under way\n"
                process.send_signal(signal.SIGINT)
                assert (process.communicate(timeout=60), process.returncode) == (("", ""), 0)
        finally:
            process.kill()


def test_a_user_who_knows_only_the_port_reads_nothing(server):
    root, token = f"http://127.0.0.1:{urlsplit(server.url).port}/", urlsplit(server.url).path.strip("/")
    for path in ("", "run.js", "guess/run.js", f"{FAILED}/000.png", f"{FAILED}/atif", f"{token[:-1]}/run.js"):
        response = get(root, path)
        assert (response.status, token.encode() in response.body) == (403, False), path
    assert token.encode() not in get(server, "run.js", Host="example.test").body
    assert get(server, "run.js").headers["Referrer-Policy"] == "no-referrer"


def test_only_its_own_pages_may_ask(server):
    assert urlsplit(server.url).hostname == "127.0.0.1"
    for host in ("localhost:9000", "127.0.0.1"):
        assert get(server, "run.js", Host=host).status == 200
    for host in ("example.test", "127.0.0.1.example.test", "localhost:80@example.test", ""):
        assert get(server, "run.js", Host=host).status == 403
    for site, status in {"cross-site": 403, "same-site": 403, "same-origin": 200}.items():
        assert get(server, "run.js", Sec_Fetch_Site=site).status == status
    assert get(server, "run.js").headers["Cross-Origin-Resource-Policy"] == "same-origin"
    linked = get(server, "", Sec_Fetch_Site="cross-site")
    assert (linked.status, linked.headers["Content-Security-Policy"]) == (200, "frame-ancestors 'none'")


def test_nothing_outside_the_run_is_served_or_exported(server, run, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("outside the run\n")
    folder = run.path / FAILED
    for name in ("001.png", "evidence/1/page.html", "001.elements.json"):
        (folder / name).unlink()
        (folder / name).symlink_to(secret)
    stored = json.loads((folder / "expected.json").read_text())
    stored["checks"] |= {name: {"evidence": name} for name in (str(secret), "../../../../../secret.txt", "evidence")}
    (folder / "expected.json").write_text(json.dumps(stored))
    paths = [
        "../secret.txt",
        "%2e%2e/secret.txt",
        str(secret),
        f"{FAILED}/../../../../../secret.txt",
        "run.json",
        "%00",
    ]
    for path in [*paths, f"{FAILED}/001.png", f"{FAILED}/evidence-1.bin", f"{FAILED}/evidence/1/page.html"]:
        assert get(server, path).status == 404, path
    printed("view", run.path, "--export", tmp_path / "site")
    exported = [path for path in (tmp_path / "site").rglob("*") if path.is_file()]
    assert tmp_path / "site" / FAILED / "002.png" in exported
    assert not [path for path in exported if b"outside the run" in path.read_bytes()]


def test_an_episode_cannot_be_elsewhere(server, run, tmp_path):
    (run.path / FAILED).rename(tmp_path / "elsewhere")
    (run.path / FAILED).symlink_to(tmp_path / "elsewhere")
    assert b"leads out of" in get(server, f"{FAILED}/000.png").body
    assert [row["task"] for row in data(server, "run.js")["episodes"] if row["status"] == "damaged"] == ["calc/total"]
    with pytest.raises(UsageError, match="is no template's id"):
        Site(new_run(tmp_path / "other", {"../../elsewhere": {}}))


def test_evidence_can_only_be_saved(server):
    (found,) = data(server, f"{FAILED}/episode.js")["checks"][0]["found"]
    response = get(server, f"{FAILED}/{found['link']}")
    assert (found["name"], found["link"], response.body) == ("page.html", "evidence-1.bin", HOSTILE.encode())
    headers = ("Content-Type", "Content-Disposition", "X-Content-Type-Options")
    assert [response.headers[name] for name in headers] == ["application/octet-stream", "attachment", "nosniff"]
    assert "sandbox" in response.headers["Content-Security-Policy"]


def test_the_revision_changes_when_the_run_does(server, run):
    def state():
        revision = data(server, "revision.js")
        contents = data(server, "run.js")
        assert contents["revision"] == revision
        row = next((row for row in contents["episodes"] if row["task"] == "dbt/test"), {})
        return revision, row.get("status"), row.get("turns"), contents["summary"]["total"]

    states = [state()]
    assert state() == states[0]
    folder = add_episode(run, "dbt/test", None, files={"turns.jsonl": b'{"reply": "half a li'})
    states.append(state())
    add_episode(run, "dbt/test", None, [turn(DONE)])
    states.append(state())
    add_episode(run, "dbt/test", "passed", [turn(DONE)])
    states.append(state())
    (folder / "result.json").write_text("{")
    states.append(state())
    assert len({each[0] for each in states}) == 5
    expected = [("unfinished", 0, 3), ("unfinished", 1, 3), ("passed", 1, 4), ("damaged", None, 3)]
    assert [each[1:] for each in states[1:]] == expected
    assert "result.json is damaged" in data(server, "episodes/dbt/test/seed0-abstract-1/episode.js")["damage"]


def test_a_run_with_no_episodes_yet_is_reported_exported_and_followed(tmp_path):
    run = new_run(tmp_path / "run", {}, open_ended=True)
    for options in ([], ["--episodes"], ["--format", "markdown"]):
        assert printed("report", run.path, *options).strip() == "This run has no episodes yet."
    assert json.loads(printed("report", run.path, "--json"))["total"] == 0
    assert len(printed("report", run.path, "--episodes", "--format", "csv").splitlines()) == 1
    printed("view", run.path, "--export", tmp_path / "site")
    assert b'"episodes":[]' in (tmp_path / "site/run.js").read_bytes()
    with serving(Site(run, live=True)) as server:
        assert data(server, "run.js")["episodes"] == []
        run = new_run(run.path, {"calc/sort": {}}, open_ended=True, track="gui", screen=(1280, 720))
        assert data(server, "run.js")["track_in_words"] == "The track is gui. The screen is 1280x720."
        add_episode(run, "calc/sort", "passed", seed=5)
        assert [row["id"] for row in data(server, "run.js")["episodes"]] == ["calc/sort/seed5-abstract-1"]


def test_an_episode_can_be_saved_from_the_page(server):
    archive = zipfile.ZipFile(io.BytesIO(get(server, f"{FAILED}/atif").body))
    assert {"trajectory.json", "images/003.png"} <= set(archive.namelist())
    video = get(server, f"{FAILED}/video")
    assert video.headers["Content-Disposition"] == 'attachment; filename="calc-total-seed0-abstract-1.mp4"'
    assert video.body[4:8] == b"ftyp"
    assert b"no screenshots" in get(server, "episodes/dbt/build/seed0-abstract-1/video").body


def test_a_run_has_stopped_when_no_one_holds_its_folder(server, run):
    with locked(run.path):
        going = data(server, "run.js")
    stopped = data(server, "run.js")
    assert (going["stopped"], stopped["stopped"]) == (False, True)
    assert going["revision"] != stopped["revision"]


def test_a_reference_episode_and_the_seeds_and_retries_that_come_later_are_found(run, tmp_path):
    reference = new_run(tmp_path / "reference", {"calc/total": {}}, agent="reference")
    with serving(Site(run, reference, live=True)) as server:
        before = data(server, "revision.js")
        assert data(server, f"{FAILED}/episode.js")["reference"] is None
        add_episode(reference, "calc/total", "passed", [turn(DONE)])
        assert data(server, "revision.js") != before
        assert data(server, data(server, f"{FAILED}/episode.js")["reference"] + "/episode.js")["status"] == "passed"
        run = new_run(run.path, {"calc/total": {}}, seeds=[0, 1])
        add_episode(run, "calc/total", "failed", seed=1)
        add_episode(run, "calc/total", "passed", retry=1)
        shown = data(server, "run.js")
        assert [(row["seed"], row["retry"]) for row in shown["episodes"]] == [(0, 0), (0, 1), (1, 0)]
        assert (shown["summary"]["passed"], shown["summary"]["total"]) == (0, 2)


def test_a_run_that_is_opened_again_has_its_turns_and_figures_from_the_cache(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("spiderdesk.report.cache.LEAST_EPISODES", 0)
    monkeypatch.setattr("spiderdesk.report.cache.SETTLED_NS", 0)
    first = Site(run).file("run.js")
    for name in ("action_counts", "_overview"):
        monkeypatch.setattr(f"spiderdesk.report.summary.{name}", lambda *_: pytest.fail("it was worked out again"))
    assert Site(run).file("run.js") == first


def test_shards_are_viewed_as_one_run_unless_they_are_kept_apart(tmp_path):
    def exported(name):
        return json.loads((tmp_path / name).read_bytes()[len("deliver(") : -3])

    shards = [new_run(tmp_path / f"shard{seed}", {"a/a": {}}, seeds=[seed]) for seed in (0, 1)]
    for seed, status in enumerate(["passed", "failed"]):
        add_episode(shards[seed], "a/a", status, seed=seed, files={"000.png": bytes([seed])})
    printed("view", *(each.path for each in shards), "--export", tmp_path / "one")
    assert (exported("one/run.js")["name"], exported("one/run.js")["summary"]["success_rate"]) == (
        "shard0 + shard1",
        0.5,
    )
    assert (tmp_path / "one/episodes/a/a/seed1-abstract-1/000.png").read_bytes() == b"\1"
    printed("view", *(each.path for each in shards), "--apart", "--export", tmp_path / "two")
    assert [row["success_rate"] for row in exported("two/run.js")["rows"]] == [1, 0]
    assert "share no finished episode" in exported("two/flips/1-2.js")["problem"]


def test_a_reference_of_other_versions_is_refused(run, tmp_path):
    reference = new_run(tmp_path / "reference", {"calc/total": {"version": 2}}, agent="reference")
    add_episode(reference, "calc/total", "passed")
    for live in (False, True):
        with pytest.raises(UsageError, match="at the same version"):
            Site(run, RunFolder(reference.path), live)
