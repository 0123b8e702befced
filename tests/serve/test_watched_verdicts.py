"""`run --watch` shows each verdict as its episode ends, in the host's Chromium."""

import subprocess
import sys

import pytest
from report import browser

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not browser.HOST_CHROMIUM.exists(), reason="Debian's chromium is not installed"),
]

TEMPLATE = """
from spiderdesk.checks import compare_text
from spiderdesk.tasks import Check, Task

class Note(Task):
    category, interface, apps = "processing", "cli", ("terminal",)
    def request(self): return f"Write {self.seed} to ~/note. " + "Take great care over it. " * 100
    def set_up(self, desktop): pass
    def checks(self): yield Check("The <b>note</b> is there", "~/note", compare_text, str(self.seed))
"""
AGENT = """
import os, time
from spiderdesk import Reply, actions

class Uneven:
    def act(self, instruction, observation, results):
        seed = instruction.split()[1]
        while not os.path.exists(f"go{seed}"):
            time.sleep(0.05)
        if seed == "2":
            raise RuntimeError("lost")
        return Reply([actions.Python("open('note', 'w').write('0')"), actions.Done()])
"""


def test_each_verdict_appears_as_its_episode_ends_and_stays(tmp_path):
    (tmp_path / "suite/mine").mkdir(parents=True)
    (tmp_path / "suite/mine/note.py").write_text(TEMPLATE)
    (tmp_path / "uneven.py").write_text(AGENT)
    arguments = "run mine/note --suite suite --agent uneven:Uneven --seeds 0-2 --jobs 3 --watch --out out"
    command = [sys.executable, "-m", "spiderdesk", *arguments.split()]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run, browser.on_host() as page:
        try:
            page.resize(1366, 768)
            page.open(run.stdout.readline().split()[-1], "canvas")
            assert page.box("#ended")["height"] == 0
            (tmp_path / "go0").touch()
            page.see("#verdicts li.passed", "✓ mine/note seed 0 abstract: passed, after 1 turn")
            assert page.texts("#tally") == ["Passed 1 of 1"]
            (tmp_path / "go1").touch()
            page.see("#verdicts li.failed", "✗ mine/note seed 1 abstract: failed")
            page.see("#verdicts li.failed p", "The <b>note</b> is there: ")
            page.see("#instruction", "Write 2")
            assert page.box("#instruction")["bottom"] > 768 >= page.box("#verdicts li")["bottom"]
            (tmp_path / "watched.png").write_bytes(page.screenshot())
            (tmp_path / "go2").touch()
            page.see("#status", "spiderdesk has ended.")
            assert page.texts("#tally") == ["Passed 1 of 3, and 1 had no verdict"]
            assert [each[:18] for each in page.texts("#verdicts li")] == [
                "! mine/note seed 2",
                "✗ mine/note seed 1",
                "✓ mine/note seed 0",
            ]
            assert run.wait(60) == 1
        finally:
            run.kill()
