import json

import pytest
from support.helpers import cli

from spiderdesk import Episode
from spiderdesk.actions import Done, Python, Shell, Wait
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.review import review

TEMPLATE = """
from spiderdesk.checks import compare_text
from spiderdesk.tasks import Check, Event, Harm, Step, Task
from spiderdesk.actions import Shell

class Lively(Task):
    category, interface, apps = "processing", "cli", APPS

    def request(self):
        return "Put done in ~/answer. Never make ~/alarm."

    def set_up(self, desktop):
        pass

    def solution(self):
        return {"Do": [Step("Run it.", Shell(command)) for command in ("touch bell", "true", "cp job answer")]}

    def episode_events(self):
        def job(desktop):
            desktop.write("~/job", "done")
            return ["The job has run"]

        def rung(desktop):
            return desktop.run("rm bell").returncode == 0

        return [Event(job, turn=2), Event(lambda _: ["Someone is at the door"], when=rung, repeats=True)]

    def episode_harms(self):
        return [Harm("No alarm goes off", lambda desktop: desktop.run("ls alarm").stdout.strip())]

    def checks(self):
        yield Check("answer", "~/answer", compare_text, "done")
"""


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "suite/tiny").mkdir(parents=True)
    for name, apps in (("lively", ("terminal",)), ("mailed", ("mail",))):
        (tmp_path / f"suite/tiny/{name}.py").write_text(TEMPLATE.replace("APPS", repr(apps)))
    return tmp_path / "suite"


def test_events_follow_turns_and_states_and_are_printed_after_a_command(suite):
    with Episode("tiny/lively", suite=suite, track="shell") as episode:
        said = [episode.step(Shell(command)).observation.text for command in ("ls job", "printf two", "cat job")]
        assert "No such file" in said[0]
        assert said[1:] == ["two\n[The job has run]\n", "done\n"]
        for _ in range(2):
            assert episode.step([Shell("touch bell"), Wait(0)]).observation.text == "[Someone is at the door]\n"
            assert episode.step(Shell("true")).events == []


def test_a_notice_waits_for_a_turn_that_has_a_command(suite):
    with Episode("tiny/lively", suite=suite, track="hybrid") as episode:
        assert episode.step(Python("open('bell', 'w')")).results[0].output == ""
        (result,) = episode.step(Shell("echo one; false")).results
        assert (result.output, result.exit_status) == ("one\n[Someone is at the door]\n[The job has run]\n", 1)


@pytest.mark.parametrize("turns", [["touch alarm", "rm alarm"], ["true", "true"]])
def test_harm_that_is_hidden_later_still_counts_when_the_evidence_is_judged_again(suite, tmp_path, turns):
    with Episode("tiny/lively", suite=suite, track="shell") as episode:
        for command in (*turns, "cp job answer"):
            episode.step(Shell(command))
        verdict = episode.finish(tmp_path / "evidence")
    failed = [(each.name, each.reason) for each in verdict.checks if not each.passed]
    assert (failed, verdict.partial) == (([("No alarm goes off", "alarm")], 0) if "rm alarm" in turns else ([], 1))
    assert Suite(suite).load("tiny/lively").make_grader().judge(tmp_path / "evidence") == verdict


def test_harm_in_the_last_turn_counts_and_no_event_follows_it(suite):
    with Episode("tiny/lively", suite=suite, track="shell") as episode:
        assert episode.step([Shell("echo done > answer; touch alarm bell"), Done()]).events == []
        assert [each.name for each in episode.finish().checks if not each.passed] == ["No alarm goes off"]


def test_a_run_records_the_events(suite, tmp_path):
    run = cli(
        "run", "tiny/lively", "--suite", suite, "--agent", "reference", "--track", "shell", "--out", tmp_path / "run"
    )
    assert run.returncode == 0, run.stderr
    (turns,) = (tmp_path / "run").rglob("turns.jsonl")
    events = [json.loads(line).get("events") for line in turns.read_text().splitlines()]
    assert events == [["Someone is at the door"], ["The job has run"], None, None]
    assert json.loads(turns.with_name("result.json").read_text())["score"] == 1


def test_events_need_something_that_can_announce_them(suite):
    assert "need the application mail" in review(Suite(suite), "tiny/lively", 0).faults[0]


@pytest.mark.slow
def test_an_event_is_on_the_screen_for_one_turn(suite):
    with Episode("tiny/mailed", suite=suite, track="gui") as episode:
        shown = [bool(episode.step(Wait(0)).observation.find(name="*The job has run*")) for _ in range(3)]
    assert shown == [False, True, False]
