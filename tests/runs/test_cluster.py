import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.archives import archive, in_cache, kept_in, tar_of
from support.helpers import TINY_SUITE, read_turns, report_of

from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.sandbox import host, store
from spiderdesk.sandbox.runtime import Runc

AGENT = """
import contextlib, os, pathlib, threading, time
from spiderdesk import Reply, Usage, parse_actions

SOLVE = '''import os
open('double.sh', 'w').write('echo $(( $(cat ~/in/number) * 2 ))')
os.system('bash double.sh > answer')'''

class Roamer:
    def act(self, instruction, observation, results):
        node, marks = os.environ["NODE"], pathlib.Path(os.environ["MARKS"])
        if node == "second":
            if not results:
                with open(marks / "paid", "a") as paid:
                    paid.write("x")
                return Reply(parse_actions("print(1)"), usage=Usage(1, 1, 100))
            (marks / node).touch()
            threading.Event().wait()
        while not (marks / "second").exists():
            time.sleep(0.05)
        with contextlib.suppress(FileExistsError):
            (marks / "gave up").touch(exist_ok=False)
            return Reply(parse_actions("FAIL"), usage=Usage(1, 1, 0.25), details={"node": node})
        text = "DONE" if results else f"```python\\n{SOLVE}\\n```"
        return Reply(parse_actions(text), usage=Usage(1, 1, 0.25), details={"node": node})
"""


pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("ip"), reason="its namespaces need root and iproute2"),
]


def on_a_cluster(tmp_path, *arguments):
    """Runs Python with these. No node has a network. The head has no layer, and the second has another editor."""
    stack = Runc().ensure(recipes_for([]))
    (editor,) = [layer for layer in stack if layer.name == "editor"]
    (own,) = archive(tmp_path / "own.tar", tar_of(), keys=[editor.key], on=editor.on)
    in_cache(tmp_path / "second", "layers", "import", tmp_path / "own.tar")
    for layer in set(stack) - {editor}:
        (tmp_path / "second" / host.layers_folder().name / layer.stem).symlink_to(layer.path(packed=False))
    (tmp_path / "marks").mkdir()
    shutil.copytree(TINY_SUITE, tmp_path / "driver/suite")
    (tmp_path / "driver/mine.py").write_text(AGENT)
    # As PID 1 of its namespace, the script takes the cluster with it when it ends.
    private = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", sys.executable]
    script = Path(__file__).with_name("ray_cluster.py")
    result = subprocess.run([*private, script, tmp_path, *arguments], capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    record = json.loads((tmp_path / "driver/out/run.json").read_text())["versions"]
    assert set(record["digests"]) == {f"{layer.key}@{layer.digest}" for layer in stack} and record["debian"]["chromium"]
    for node, chosen in (("head", editor), ("second", own)):
        kept = kept_in(tmp_path / node)
        assert {layer.stem for layer in stack} < set(kept) and not any(name.endswith(".log") for name in kept)
        assert chosen.digest in next((tmp_path / node).glob("*/editor-*.json")).read_text()
    store.remove(tmp_path / "head")


def test_a_lost_nodes_episodes_run_again_on_the_other(tmp_path):
    run = ["run", "tiny/double", "--suite", "suite", "--agent", "mine:Roamer", "--seeds", "0,1,2,3,4,5", "--out", "out"]
    on_a_cluster(tmp_path, "-m", "spiderdesk", *run, "--retry-failed")
    out = tmp_path / "driver/out"
    assert sorted(episode["status"] for episode in report_of(out)["episodes"]) == ["failed", *["passed"] * 5]
    assert [report_of(out)["retries"][name] for name in ("total", "recovered", "cost")] == [1, 1, 2 * 0.25]
    # The node is killed only after one of its replies has been reported, and others may be on their way.
    lost, rest = divmod(report_of(out)["cost"], 100)
    assert 1 <= lost <= len((tmp_path / "marks/paid").read_text()) and rest == (5 * 2 + 1) * 0.25
    episodes = list(out.glob("episodes/*/*/*-1"))
    assert len(episodes) == 6
    assert {turn["details"]["node"] for episode in episodes for turn in read_turns(episode)} == {"head"}
    assert len(list(out.glob("episodes/*/*/*/evidence/1/answer"))) == 6


def test_a_server_loses_only_a_lost_nodes_episodes(tmp_path):
    on_a_cluster(tmp_path, Path(__file__).with_name("ray_trainer.py"))
    out = tmp_path / "driver/out"
    episodes = report_of(out)["episodes"]
    lost = [each for each in episodes if "Ray lost" in (each["error"] or "")]
    assert 1 <= len(lost) <= 3 and {each["turns"] for each in lost} == {1}
    assert sorted(each["status"] for each in episodes) == ["error"] * (len(lost) + 1) + ["passed"] * (5 - len(lost))
    for each in (each for each in episodes if each["status"] == "passed"):
        folder = out / f"episodes/tiny/double/seed{each['seed']}-abstract-{each['attempt']}"
        assert [turn["turn"] for turn in read_turns(folder)] == [1, 2]
        assert (folder / "evidence/1/answer").is_file() and (folder / "002.png").is_file()
