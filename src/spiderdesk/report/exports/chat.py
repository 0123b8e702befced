"""Passed episodes as conversations for fine-tuning, in the prompt and the dialect of the paper's agent."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spiderdesk.actions import Action, ActionResult, Invalid, Shell, parse_actions
from spiderdesk.agents.models.briefing import brief, feedback
from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.paper.prompt import shell_turn, system_prompt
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
    if not (turns := episode.turns):
        return
    options = _options_for(episode)
    passages = [Passage(**each) for each in turns[0].details.get("passages", [])] if options.rag else []
    task = brief(episode.instruction, lambda _: passages).text
    shown = [_shown(episode, screen) for screen in range(len(turns))]
    replies = [_reply(turn, options, _is_in_a_vendors_dialect(episode)) for turn in turns]
    for last in range(len(turns)) if per_turn else [len(turns) - 1]:
        first = max(0, last - options.history) if per_turn else 0
        messages: list[Message] = [{"role": "system", "content": system_prompt(options)}]
        for screen in range(first, last + 1):
            opening = [{"type": "text", "text": task}] * (screen == first)
            parts = [*opening, *shown[screen]]
            # As the agent sends it, since servers of text-only models may take nothing but one string.
            content = "\n\n".join(part["text"] for part in parts) if options.track == "shell" else parts
            messages.append({"role": "user", "content": content})
            # A reply that has a line of its own is only context here, and one that went wrong is no example.
            went_wrong = any(result.get("error") for result in turns[screen].results or [])
            weight = {"weight": 0} if went_wrong or (per_turn and screen < last) else {}
            messages.append({"role": "assistant", "content": replies[screen], **weight})
        if any(message["role"] == "assistant" and "weight" not in message for message in messages):
            yield messages


def _options_for(episode: StoredEpisode) -> AgentOptions:
    """Those with which the paper's agent could have taken these turns."""
    options = episode.run.settings
    actions = (action for turn in episode.turns for action in turn.typed_actions())
    # With no track an agent of one's own may run commands, but the paper's is offered none.
    if not options.track and any(isinstance(action, Shell) for action in actions):
        options = options.model_copy(update={"track": "hybrid"})
    if all(_parsed(turn.reply, options) == turn.typed_actions() or _was_cut_off(turn) for turn in episode.turns):
        return options
    return options.model_copy(update={"action_space": "pyautogui"})


def _is_in_a_vendors_dialect(episode: StoredEpisode) -> bool:
    """Its replies then spell out calls that the prompt here does not offer."""
    return "dialect" in episode.turns[0].details


def _shown(episode: StoredEpisode, screen: int) -> list[Message]:
    options = episode.run.settings
    if options.track == "shell":
        if not episode.file(name := f"{screen:03}.txt"):
            raise UsageError(f"{episode.id} lacks the output {name}")
        return [{"type": "text", "text": shell_turn(screen + 1, episode.read(name).decode(errors="replace"))}]
    kind, seen = options.observation, episode.elements(screen)
    before = episode.turns[screen - 1].results if screen and options.feedback else None
    results = [ActionResult(each["error"], each["output"], each.get("exit_status")) for each in before or []]
    told = feedback(results) if results else ""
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


def _reply(turn: Turn, options: AgentOptions, is_vendors: bool) -> str:
    """As it was written if the paper's agent would have done the same with it, and else with its actions as code."""
    actions = turn.typed_actions()
    if _parsed(turn.reply, options) == actions or (_was_cut_off(turn) and not is_vendors):
        return turn.reply
    words, code = "" if is_vendors else turn.reply.partition("```")[0].strip(), as_reply(actions)
    both = f"{words}\n{code}".strip()
    return both if _parsed(both, options) == _parsed(code, options) else code


def _was_cut_off(turn: Turn) -> bool:
    """The paper's agent drops the end of such a reply, or all of it, whatever it says."""
    return bool(turn.details.get("finish_reason")) and any(isinstance(each, Invalid) for each in turn.typed_actions())


def _parsed(reply: str, options: AgentOptions) -> list[Action]:
    return parse_actions(reply, options.action_space, options.track)
