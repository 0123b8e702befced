"""Passed episodes as conversations for fine-tuning, in the prompt and the dialect of the paper's agent."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spiderdesk.actions import ActionResult, parse_actions
from spiderdesk.agents.models.briefing import brief, feedback
from spiderdesk.agents.paper.prompt import system_prompt
from spiderdesk.errors import UsageError
from spiderdesk.report.output import new_path
from spiderdesk.report.phrasing import as_reply
from spiderdesk.report.stored import OnDamage, StoredEpisode, Turn, export_each
from spiderdesk.retrieval import Passage

Message = dict[str, Any]


def write_conversations(
    episodes: Sequence[StoredEpisode], out: Path, per_turn: bool = False, on_damage: OnDamage = lambda _: None
) -> tuple[int, int]:
    """Returns how many passed episodes were written, and how many lines they made."""
    passed = [each for each in episodes if (result := each.run.result(each.key)) and result.status == "passed"]
    if not passed:
        raise UsageError(f"there is nothing to export: none of the {len(episodes)} episodes passed")
    lines = 0
    with new_path(out) as draft, open(draft, "w") as file:

        def write(episode: StoredEpisode) -> None:
            nonlocal lines
            try:
                conversations = list(_conversations(episode, per_turn))
            except (KeyError, TypeError) as error:
                raise UsageError(f"the record of {episode.id} is damaged: {error!r:.80}") from None
            file.writelines(json.dumps({"messages": messages}) + "\n" for messages in conversations)
            lines += len(conversations)

        written = export_each(passed, write, on_damage)
    return len(written), lines


def _conversations(episode: StoredEpisode, per_turn: bool) -> Iterator[list[Message]]:
    settings, turns = episode.run.settings, episode.turns
    if not turns:
        return
    # Where an agent is only asked where it would click, it is the reference that plays.
    agent = "reference" if episode.run.record["settings"].get("grounding") else settings.agent
    options = settings if agent == "paper" else settings.model_copy(update={"action_space": "pyautogui"})
    passages = [Passage(**each) for each in turns[0].details.get("passages", [])] if options.rag else []
    task = brief(episode.instruction, lambda _: passages).text
    shown = [_shown(episode, screen) for screen in range(len(turns))]
    replies = [_reply(turn, agent) for turn in turns]
    for last in range(len(turns)) if per_turn else [len(turns) - 1]:
        first = max(0, last - options.history) if per_turn else 0
        messages: list[Message] = [{"role": "system", "content": system_prompt(options)}]
        for screen in range(first, last + 1):
            opening = [{"type": "text", "text": task}] * (screen == first)
            messages.append({"role": "user", "content": [*opening, *shown[screen]]})
            # A reply that has a line of its own is only context here, and one that went wrong is no example.
            went_wrong = any(result.get("error") for result in turns[screen].results or [])
            weight = {"weight": 0} if went_wrong or (per_turn and screen < last) else {}
            messages.append({"role": "assistant", "content": replies[screen], **weight})
        if any(message["role"] == "assistant" and "weight" not in message for message in messages):
            yield messages


def _shown(episode: StoredEpisode, screen: int) -> list[Message]:
    options = episode.run.settings
    kind, seen = options.observation, episode.elements(screen)
    before = episode.turns[screen - 1].results if screen and options.feedback else None
    told = feedback([ActionResult(each["error"], each["output"]) for each in before]) if before else ""
    table = "" if kind == "screenshot" else seen.table(options.table_tokens, marks=kind == "som")
    text = {"type": "text", "text": "\n\n".join(filter(None, [told, f"The screen at turn {screen + 1}:", table]))}
    if kind == "a11y_tree":
        return [text]
    if not (picture := episode.read(f"{screen:03}.png")):
        raise UsageError(f"{episode.id} lacks the screenshot {screen:03}.png")
    if kind == "som":
        stored = episode.read(f"{screen:03}.marked.png")
        picture = stored or replace(seen, screenshot=picture).marked(options.table_tokens)
    address = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    return [text, {"type": "image_url", "image_url": {"url": address}}]


def _reply(turn: Turn, agent: str) -> str:
    """As it was written if the paper's agent would have done the same with it, and else with its actions as code."""
    if agent == "paper" or [action.as_json() for action in parse_actions(turn.reply)] == turn.actions:
        return turn.reply
    # A computer-use reply spells out calls in its vendor's dialect, which the prompt here does not offer.
    words = "" if agent == "computer-use" else turn.reply.partition("```")[0].strip()
    code = as_reply(turn.actions)
    both = f"{words}\n{code}".strip()
    return both if parse_actions(both) == parse_actions(code) else code
