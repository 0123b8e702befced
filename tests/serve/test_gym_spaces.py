import copy

import pytest
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spiderdesk.actions import Click, Done, Invalid, parse_actions
from spiderdesk.desktop.screen import DEFAULT_SCREEN
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.serve.gym.environment import DesktopEnv
from spiderdesk.serve.gym.spaces import Replies, UnicodeText

any_text = st.text(st.characters(), max_size=12)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(any_text, any_text)
@example("\ud800\0😀" * 4, "")
def test_any_text_crosses_shared_memory(first, second):
    space = UnicodeText(12)
    memory = create_shared_memory(space, n=2)
    view = read_from_shared_memory(space, memory, n=2)
    write_to_shared_memory(space, 0, first, memory)
    write_to_shared_memory(space, 1, second, memory)
    kept = copy.deepcopy(view)
    write_to_shared_memory(space, 0, second, memory)
    assert first in space
    assert kept == (first, second)
    assert view[:] == (second, second)


def test_the_spaces_have_edges():
    assert "abcd" not in UnicodeText(3) and b"a" not in UnicodeText(3) and UnicodeText(3).sample() in UnicodeText(3)
    assert all(
        each in Replies("json", DEFAULT_SCREEN) for each in ("", "\0😀" * 200_000, Done(), [], [Click(1, 2), Done()])
    )
    assert not any(
        each in Replies("json", DEFAULT_SCREEN) for each in (None, 3, b"DONE", ["DONE"], {"action_type": "DONE"})
    )


@pytest.mark.parametrize("dialect", ["pyautogui", "json"])
def test_a_sampled_reply_is_an_action(dialect):
    (action,) = parse_actions(Replies(dialect, DEFAULT_SCREEN).sample(), dialect)
    assert not isinstance(action, Invalid)


@pytest.mark.parametrize("filler", [" " * 8, " Abcdefg", "😀", "\ud800"])
def test_the_fullest_table_is_in_the_space(filler):
    space = DesktopEnv("terminal/failed-requests", observation="a11y_tree", table_tokens=500).observation_space
    table = Observation(b"", [Element("text", "", filler * 200, Box(0, 0, 1, 1))] * 20).table(500)
    assert filler in table and table in space["table"]
