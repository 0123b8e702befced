import json

import pytest
from support.helpers import TINY_SUITE

import spiderdesk
from spiderdesk.actions import Done, Fail, Move, Python, Write
from spiderdesk.checks import Comparison, compare_text
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.errors import GuestError, UsageError
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Output, Rerun, perform
from spiderdesk.tasks.check_grader import NOTHING_ELSE


@pytest.fixture
def episode():
    with spiderdesk.Episode("tiny/double", suite=TINY_SUITE, seed=5) as started:
        yield started


def reasons(verdict):
    return {check.name: check.reason for check in verdict.checks if not check.passed}


def test_a_solved_episode_scores_and_its_folder_alone_gives_the_same_verdict(episode, tmp_path):
    perform(episode.desktop, episode.task.steps())
    assert episode.step([Done()]).done
    verdict = episode.finish(tmp_path)
    episode.close()
    assert (verdict.score, verdict.partial) == (1, 1)
    assert episode.task.make_grader().judge(tmp_path) == verdict
    assert json.loads((tmp_path / "expected.json").read_text())["checks"]["file"]["expected"] == str(
        2 * episode.task.number
    )


def test_the_score_is_all_or_nothing_with_partial_credit_beside_it(episode):
    episode.task.pastes(episode.desktop)
    verdict = episode.finish()
    assert (verdict.score, verdict.partial, list(reasons(verdict))) == (0, 2 / 3, ["rerun"])


def test_a_rerun_earns_part_of_its_credit_if_it_says_its_share_at_the_start(episode):
    def half_right(path, _):
        return Comparison(False, "one of two is right", 0.5)

    evidence = Rerun("echo 1 > answer", []).file("~/answer")
    checks = [Check("unsaid", evidence, half_right, None), Check("said", evidence, half_right, None, share_at_start=0)]
    episode.task.checks = lambda: checks
    assert [check.progress for check in episode.check().checks[:2]] == [0, 0.5]


def test_partial_is_0_for_doing_nothing_and_once_a_guard_is_broken(episode):
    assert episode.check().partial == 0
    episode.task.pastes(episode.desktop)
    episode.desktop.run("touch ~/in/more")
    verdict = episode.check()
    assert (verdict.partial, [check.name for check in verdict.checks if check.guard]) == (0, ["kept", NOTHING_ELSE])


def test_a_goal_whose_items_were_all_right_at_the_start_earns_nothing_until_it_is_met(episode, monkeypatch):
    check = Check("sorted", "~/in/number", lambda *_: spiderdesk.checks.Comparison(False, "unsorted", share=1), "")
    monkeypatch.setattr(episode.task, "checks", lambda: [check])
    episode.grader.begin(episode.desktop)
    assert episode.finish().partial == 0


def test_fail_passes_only_after_a_look_and_neither_earns_anything_alone():
    with spiderdesk.Episode("tiny/impossible", suite=TINY_SUITE, track="shell") as episode:
        assert episode.check(gave_up=True).partial == 0
        episode.task.only_looks(episode.desktop)
        assert (episode.check().partial, episode.check(gave_up=True).score) == (0, 1)


def test_fail_scores_nothing_even_with_the_work_done(episode):
    episode.task.adds(episode.desktop)
    episode.step([Fail()])
    assert list(reasons(episode.finish())) == ["The agent does not give up"]


def test_a_turn_goes_on_past_an_error_and_stops_at_the_end(episode):
    turn = episode.step([Move(-1, 0), Python("print(1)"), Done(), Python("open('late', 'w')")])
    assert [result.ok for result in turn.results] == [False, True, True, False]
    assert episode.desktop.run("test -e late").returncode == 1
    with pytest.raises(UsageError, match="has ended"):
        episode.step([])


def test_python_can_be_forbidden():
    with spiderdesk.Episode("tiny/double", suite=TINY_SUITE, allow_python=False) as episode:
        assert "does not allow" in episode.step([Python("open('x', 'w')")]).results[0].error
        assert episode.desktop.run("test -e x").returncode == 1


def test_check_lets_the_agent_and_its_jobs_go_on(episode):
    episode.desktop.open("~", app="terminal")
    episode.step([Write("cat > double.sh\n")])
    assert episode.check().score == 0
    episode.step([Write("echo $((2 * $(cat in/number)))\n"), Python("pyautogui.hotkey('ctrl', 'd')")])
    episode.step([Write("bash double.sh > answer\n")])
    assert episode.check().score == 1
    assert episode.finish().score == 1


def test_check_reruns_code_only_when_something_has_changed(episode):
    reruns = []
    rerun = Rerun("bash double.sh > answer", ["~/double.sh"], set_up=reruns.append)
    checks = [Check("rerun", rerun.file("~/answer"), compare_text, "2"), Check("file", "~/said", compare_text, "yes")]
    episode.task.checks = lambda: checks

    def after(command, **ending):
        episode.desktop.run(command)
        return set(reasons(episode.check(**ending))), len(reruns)

    assert after("echo '. ./two.sh' > double.sh; echo 'echo 3' > two.sh; echo no > said") == ({"rerun", "file"}, 1)
    assert after("touch double.sh said") == ({"rerun", "file"}, 1)
    assert after("echo 'echo 2' > two.sh") == ({"file"}, 2)
    assert after("echo yes > said")[0] == set()
    assert after("true", gave_up=True)[0] == {"The agent does not give up"}
    assert after("true")[0] == set()
    broken, before = after("echo 0 > in/number")
    assert broken == {NOTHING_ELSE}
    episode.finish()
    assert len(reruns) == before + 1


def test_a_pause_leaves_a_shells_job_in_the_foreground(episode):
    episode.desktop.open("~", app="terminal")
    episode.step([Write("bash\n")])
    episode.step([Write("cat > notes\n")])
    for _ in range(60):
        with Inspector(episode.desktop).user_paused():
            assert episode.desktop.run("true", user="root").returncode == 0
    assert episode.desktop.run("ps -o stat= -C cat").stdout.strip().endswith("+")


def test_unsaved_work_does_not_count():
    with spiderdesk.Episode("calc/sort-stock") as episode:
        *work, save = episode.task.steps()
        perform(episode.desktop, work)
        assert episode.check().score == 0
        perform(episode.desktop, [save])
        assert episode.finish().score == 1


@pytest.mark.parametrize(
    ("damage", "check", "cause"),
    [
        ("rm answer", "file", "there is none"),
        ("mv answer real; ln -s real answer", "file", "symbolic link"),
        ("rm answer; mkfifo answer", "file", "pipe"),
        ("rm answer; mkdir answer", "file", "folder"),
        ("truncate -s 100G answer", "file", "over the limit of 64 MiB"),
        ("chmod 0 answer", "file", "permission denied"),
        ("ln -s /etc in/link", "kept", "link in it is a link"),
        ("mv in real; ln -s real in", "kept", "symbolic link"),
        ("cd in; touch $(seq 10001)", "kept", "over 10,000 files"),
        (r"touch in/$'\xff\n'", "kept", "found"),
        ("cd in; for _ in $(seq 30); do d=$(printf %0200d 0); mkdir $d; cd $d; done; touch deep", "kept", "too long"),
        ("echo 'exit 4' > double.sh", "rerun", "status 4"),
        ("echo 'sleep 99' > double.sh", "rerun", "over 5 s"),
        ("echo 'rm answer' > double.sh", "rerun", "there is none"),
    ],
)
def test_a_bad_answer_fails_with_its_reason_and_is_no_error(episode, damage, check, cause):
    episode.task.adds(episode.desktop)
    episode.desktop.run(damage)
    assert cause in reasons(episode.finish())[check]


def test_a_databases_log_is_collected_beside_it(tmp_path, episode):
    program = """import sqlite3, time
db = sqlite3.connect('answer', isolation_level=None)
db.executescript('pragma journal_mode=wal; create table t(n); insert into t values (7)')
open('ready', 'w'); time.sleep(999)"""
    episode.desktop.launch("writer", ["python3", "-c", program])
    episode.desktop.run("until [ -e ready ]; do sleep 0.05; done")
    episode.finish(tmp_path)
    assert spiderdesk.checks.compare_query(tmp_path / "evidence/1/answer", [{"n": 7}], query="select n from t").passed


def test_a_command_that_complains_on_stdout_is_quoted(episode, monkeypatch):
    command = "echo no such adapter | tr a-z A-Z; exit 2"
    with pytest.raises(GuestError, match="status 2: NO SUCH ADAPTER"):
        shell(episode.desktop, command)
    evidence = {"output": Output(command), "rerun": Rerun(command, []).file("~/answer")}
    checks = [Check(name, each, spiderdesk.checks.compare_text, "") for name, each in evidence.items()]
    monkeypatch.setattr(episode.task, "checks", lambda: checks)
    assert [check.reason.endswith(": NO SUCH ADAPTER") for check in episode.finish().checks[:2]] == [True, True]


def test_a_rerun_is_set_up_and_given_what_a_command_printed(episode, monkeypatch):
    dump = Output("cat /home/user/in/number", name="dump")
    rerun = Rerun("cat prepared /tmp/dump > both", [dump], set_up=lambda fresh: fresh.write("~/prepared", "first "))
    check = Check("rerun", rerun.file("~/both"), spiderdesk.checks.compare_text, "first 12")
    monkeypatch.setattr(episode.task, "checks", lambda: [check])
    assert not episode.check().passed
    episode.desktop.write("~/in/number", "12")
    assert episode.finish().passed


def test_a_rerun_is_given_the_code_that_the_agent_added_but_not_its_data(episode):
    episode.desktop.write("~/lib/twice", "#!/bin/bash\necho $(( $(cat ~/in/number) * 2 ))")
    episode.desktop.run("chmod +x lib/twice; lib/twice > kept")
    episode.task.leave(episode.desktop, "cat kept || lib/twice")
    assert episode.finish().passed


def test_a_turn_out_of_time_begins_no_more_actions_but_can_end(episode, monkeypatch):
    monkeypatch.setattr("spiderdesk.episodes.episode.TURN_SECONDS", 0)
    turn = episode.step([Python("open('late', 'w')"), Done()])
    assert ("had taken over" in turn.results[0].error, turn.done) == (True, True)
    assert episode.desktop.run("test -e late").returncode == 1
