"""From a model's reply to actions."""

from spiderdesk import registry
from spiderdesk.actions import endings, prose, pyautogui_dialect, reasoning, shell_dialect
from spiderdesk.actions.types import TRACKS, Action, Invalid
from spiderdesk.protocol.keys import whole_characters

MAX_REPLY_CHARACTERS = 200_000
MAX_ACTIONS = 200

_DIALECTS = ("pyautogui", "json")


def parse_actions(reply: str, dialect: str = "pyautogui", track: str | None = None) -> list[Action]:
    """The actions in a reply, in order, and at least one.

    No reply raises: what cannot be read becomes an `Invalid` action, whose error reaches the agent when it acts.
    Such a reply does not end the episode. Reasoning is left out. In the `hybrid` track a block of bash is a `Shell`
    action, and in `shell` it is the only kind, whatever the dialect.
    """
    if dialect not in _DIALECTS:
        raise registry.unknown("dialect", dialect, _DIALECTS)
    if track not in (None, *TRACKS):
        raise registry.unknown("track", str(track), TRACKS)
    if len(reply) > MAX_REPLY_CHARACTERS:
        return [Invalid(reply[:1000], f"the reply is over the limit of {MAX_REPLY_CHARACTERS:,} characters")]
    thought, text = reasoning.separate(whole_characters(reply).replace("\r\n", "\n").replace("\r", "\n"))
    if thought and not text:
        return [Invalid(reply[:1000], "the reply holds only reasoning, and no action after it")]
    actions = prose.without_mentions(_parsed(text, dialect, track))
    if len(actions) > MAX_ACTIONS:
        return [Invalid(reply[:1000], f"the reply is over the limit of {MAX_ACTIONS} actions")]
    return endings.guarded(actions)


def _parsed(text: str, dialect: str, track: str | None) -> list[Action]:
    if track == "shell":
        return shell_dialect.parse(text)
    if dialect == "pyautogui":
        return pyautogui_dialect.parse(text, with_shell=track == "hybrid")
    # It loads pydantic, which the others do without.
    from spiderdesk.actions import json_dialect

    return json_dialect.parse(text)
