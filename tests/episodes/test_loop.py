"""Limits, endings and listeners, which are the same under every adapter."""

import pytest
from support.helpers import TINY_SUITE

from spiderdesk import Episode, EpisodeSpec, Limits, Pool, Reply
from spiderdesk.actions import Click, Done, Fail, Invalid, Python, Shell, Wait
from spiderdesk.checks import compare_text
from spiderdesk.episodes import Listener
from spiderdesk.errors import GuestLost, UsageError
from spiderdesk.tasks import Check, Rerun, Step
from spiderdesk.tasks.suite import Suite

SPEC = EpisodeSpec(task="tiny/double", suite=TINY_SUITE, track="shell")
SOLVE = Shell("echo 'echo $(( $(cat ~/in/number) * 2 ))' > double.sh; bash double.sh > answer")
Double = type(Suite(TINY_SUITE).load("tiny/double"))


class Notes(Listener, list):
    def started(self, observation):
        self.append("started")

    def replied(self, reply):
        self.append(reply.text)

    def stepped(self, reply, turn):
        self.append(turn and (turn.observation.text, turn.ending))

    def finished(self, verdict):
        self.append(verdict.score)


def test_a_listener_hears_all_of_an_episode_once():
    with Episode(SPEC) as episode:
        episode.listen(notes := Notes())
        episode.step(Reply([Shell("echo one"), Shell("printf two; false")], "Look."))
        assert episode.observe().table() == episode.last.observation.text and not episode.check().passed
        episode.step(Reply([SOLVE, Done(), Shell("rm answer")], "Solve."))
        assert episode.finish() is episode.finish()
    late = "[not done, because it came after the end of the episode]\n"
    assert notes == [
        "started",
        "Look.",
        ("one\ntwo\n[the command ended with status 1]\n", None),
        "Solve.",
        (late, "done"),
        1,
    ]


def test_a_listener_hears_of_a_reply_whose_desktop_is_lost():
    with Episode(SPEC) as episode:
        episode.listen(notes := Notes())
        episode.desktop.close()
        with pytest.raises(GuestLost):
            episode.step(Reply([Shell("true")], "Paid for."))
    assert notes == ["started", "Paid for.", None]


@pytest.mark.parametrize(
    ("settings", "last", "turns", "ending"),
    [
        ({"max_steps": 2}, SOLVE, 2, "out_of_turns"),
        ({"max_steps": "task"}, SOLVE, 15, "out_of_turns"),
        ({"max_steps": 1}, Fail(), 1, "fail"),
        ({"episode_timeout": 1e-6}, SOLVE, 1, "out_of_time"),
        ({}, Done(), 40, "done"),
    ],
)
def test_the_episode_enforces_its_limits_and_is_graded_as_it_stands(settings, last, turns, ending):
    with Episode(SPEC, **settings) as episode:
        assert not any(episode.step([]).done for _ in range(turns - 1))
        assert episode.step(last).ending == episode.ending == ending
        with pytest.raises(UsageError, match="has ended"):
            episode.step([])
        assert episode.finish().passed == (last == SOLVE)


def test_the_shell_track_takes_no_other_action_and_starts_no_screen():
    with Episode(SPEC) as episode:
        results = episode.step([Click(5, 5), Python("print(1)"), Invalid("x", "no action"), Wait(0.01)]).results
        assert ["the shell track has no keyboard" in (each.error or "") for each in results] == [
            True,
            True,
            False,
            False,
        ]
        assert results[2].error == "no action" and results[3].ok and not episode.desktop.has_screen


@pytest.mark.parametrize(
    ("settings", "allowed"),
    [
        ({"track": None}, [True, True]),
        ({"track": None, "allow_python": False}, [False, False]),
        ({"track": "hybrid", "allow_python": False}, [False, True]),
        ({"track": "gui"}, [False, False]),
    ],
)
def test_what_may_write_a_file(settings, allowed):
    with Episode(SPEC, elements=False, **settings) as episode:
        results = episode.step([Python("open('a', 'w')"), Shell("touch b")]).results
        made = [not episode.desktop.run(["ls", name]).returncode for name in "ab"]
        assert [each.ok for each in results] == made == allowed


def test_a_task_gets_the_disk_that_it_asks_for_in_its_reruns_too():
    class Large(Double):
        desktop_limits = Limits(memory_mb=6000, disk_mb=3000)

        def checks(self):
            size = Rerun("df -m --output=size ~ | tail -1 | xargs > size", []).file("~/size")
            yield Check("size", size, compare_text, "3000")

    task = Large("tiny/large", 0)
    with Episode(task, track="shell") as episode:
        assert episode.step(Shell("df -m --output=size ~")).results[0].output.split()[1] == "3000"
        assert episode.finish().passed
    assert task.expected_memory_mb() == Double("tiny/double", 0).expected_memory_mb() + 6000 - 4096


def test_a_solution_of_commands_can_be_handed_over_with_no_screen():
    class Commands(Double):
        unavailable_in = {"gui": "it has no window"}  # noqa: RUF012

        def solution(self):
            return {"Do": [Step("Solve it.", SOLVE), Step("Look.", Shell("cat answer"))]}

    task = Commands("tiny/commands", 0)
    with Episode(task, track="shell", start_at=1) as episode:
        assert episode.finish().passed and not episode.desktop.has_screen
    with pytest.raises(UsageError, match="cannot be done in the gui track: it has no window"):
        Episode(task, track="gui")


def test_a_pool_gives_an_episode_by_its_spec():
    specs = [SPEC.changed(seed=seed) for seed in range(3)]
    with Pool(tuple(specs), size=2) as pool:
        assert pool.take(specs[2]) is None and pool.take(specs[1].changed(max_steps=3)) is None
        with pool.take(specs[1]) as second:
            assert second.spec == specs[1]
        for episode in pool:
            with episode:
                specs.remove(episode.spec)
    assert [spec.seed for spec in specs] == [1]
