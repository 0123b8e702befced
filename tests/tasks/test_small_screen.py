"""The reference solutions on the smallest screen."""

import pytest
from support.helpers import cli

from spiderdesk.actions import Click, Scroll, Wait
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.runs.folder import RunFolder
from spiderdesk.suite.neighbours import reach
from spiderdesk.tasks import Step, Target, click
from spiderdesk.tasks.reference_policy import ReferencePolicy, Stuck
from spiderdesk.tasks.sets import sets_in
from spiderdesk.tasks.suite import Suite

PAGE = Element("document-web", "Form", "", Box(0, 0, 200, 200))


def page(*buttons):
    return Observation(b"", [PAGE, *(Element("push-button", name, "", Box(10, 10, 20, 20)) for name in buttons)])


def reaching_save():
    return ReferencePolicy([Step("Click Save.", reach(click("push-button", "Save"), over=Target("document-web")))])


def test_a_solution_scrolls_only_to_what_is_missing_and_turns_back_at_the_end():
    assert reaching_save().next_turn(page("Save")).actions == [Click(20, 20)]
    policy, down, up = reaching_save(), Scroll(100, 100, up=-3), Scroll(100, 100, up=3)
    screens = [Observation(b"", []), page("Middle"), page("End"), page("End"), page("End"), page("Save")]
    assert [policy.next_turn(seen).actions[0] for seen in screens] == [Wait(5), down, down, Wait(30), up, Click(20, 20)]


def test_a_solution_does_not_scroll_for_ever():
    policy = reaching_save()
    with pytest.raises(Stuck, match="never saw role 'push-button', name 'Save'"):
        for _ in range(30):
            policy.next_turn(page())


@pytest.mark.slow
@pytest.mark.parametrize("task_id", sets_in(Suite().folder)["quick"].templates)
def test_quick_is_solved_with_keyboard_and_mouse_alone(tmp_path, task_id):
    small = ["--track", "gui", "--screen", "1280x720"]
    ended = cli("run", task_id, "--set", "quick", "--agent", "reference", *small, "--out", tmp_path)
    assert [result.status for result in RunFolder(tmp_path).results()] == ["passed"], ended.stdout + ended.stderr
