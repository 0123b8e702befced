"""An episode's turns as one agent would have been shown them, and would have replied."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from spiderdesk.actions import Action, Invalid, Python, Shell, Wait, Write, parse_actions
from spiderdesk.actions.reasoning import separate
from spiderdesk.actions.types import Pointed
from spiderdesk.agents.computer_use.controls import Controls, Unwritable
from spiderdesk.agents.computer_use.dialects import DIALECTS
from spiderdesk.agents.computer_use.history import LEFT_OUT
from spiderdesk.agents.computer_use.text_forms import FORMS, notes_on
from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.paper.prompt import shown_text, system_prompt
from spiderdesk.errors import UsageError
from spiderdesk.observation import Element, Observation
from spiderdesk.observation.table import element_table
from spiderdesk.report.exports.training.code import typed_actions
from spiderdesk.report.exports.training.moments import Moment
from spiderdesk.report.phrasing import as_json_reply, as_reply
from spiderdesk.report.stored import StoredEpisode

TEXT_DIALECTS = tuple(name for name, form in FORMS.items() if form.write)
_SECONDS_TO_LOOK = 2
Part = str | bytes
"""Of a message: a text, or a PNG."""


class Dialect(ABC):
    system: str
    left_out: str | None = None
    """What stands for a screenshot that is older than the history. With none, that whole turn is dropped."""

    def __init__(self, episode: StoredEpisode, options: AgentOptions) -> None:
        self.episode, self.options = episode, options

    @abstractmethod
    def shown(self, number: int, moment: Moment) -> list[Part]: ...

    @abstractmethod
    def parsed(self, reply: str) -> list[Action]: ...

    @abstractmethod
    def _written(self, words: str, moment: Moment) -> tuple[str, list[Action]]:
        """The reply, and the actions that it spells out. Raises Unwritable."""

    def mark_of(self, moment: Moment, element: Element) -> int | None:
        return None

    def as_recorded(self, moment: Moment) -> str | None:
        """The reply as it was written, if this agent would do the same with it."""
        return moment.turn.reply if self.parsed(moment.turn.reply) == moment.actions else None

    def with_reasoning(self, reasoning: str, reply: str) -> str:
        """Unless the agent would not part the two at the same place."""
        both = f"<think>\n{reasoning.strip()}\n</think>\n\n{reply}"
        return both if reasoning.strip() and separate(both).reasoning == reasoning.strip() else reply

    def reply(self, words: str, moment: Moment) -> str:
        """Words that the agent would take for an action, as a quoted screen might be, are dropped."""
        bare, actions = self._written("", moment)
        read = self.parsed(bare)
        is_code = any(isinstance(each, Python) for each in read)
        if any(isinstance(each, Invalid) for each in read) or (not is_code and _texts(read) != _texts(actions)):
            raise Unwritable("one of its texts")
        sentences = re.split(r"(?<=[.!?])\s+|\n", words)
        for attempt in (words, " ".join(each for each in sentences if self._is_prose(each, moment, read))):
            if self._is_prose(attempt, moment, read):
                return self._written(attempt, moment)[0]
        return bare

    def _is_prose(self, words: str, moment: Moment, read: list[Action]) -> bool:
        reply = self._written(words, moment)[0]
        return not separate(reply).reasoning and self.parsed(reply) == read


def _texts(actions: Sequence[Action]) -> list[str]:
    typed = [each.text for each in actions if isinstance(each, Write)]
    return typed + [each.command.strip() for each in actions if isinstance(each, Shell)]


def _in_short_waits(moment: Moment, actions: Sequence[Action]) -> list[Action]:
    """For a dialect whose wait has one length. A longer one ended when the screen changed, so its real time counts."""

    def times(wait: Wait) -> int:
        taken = moment.turn.seconds.get("desktop", 0) - _SECONDS_TO_LOOK
        return max(1, math.ceil(min(wait.seconds, taken) / Wait().seconds))

    return [each for action in actions for each in ([Wait()] * times(action) if isinstance(action, Wait) else [action])]


class PaperDialect(Dialect):
    """That of `--agent paper`."""

    def __init__(self, episode: StoredEpisode, options: AgentOptions) -> None:
        super().__init__(episode, options)
        self.system = system_prompt(options)
        self._has_marks = options.observation == "som" and options.track != "shell"
        self._marks: dict[int, frozenset[int]] = {}

    def shown(self, number: int, moment: Moment) -> list[Part]:
        options = self.options
        text = shown_text(options, number, moment.seen, moment.results)
        if options.track == "shell":
            return [text]
        name = f"{moment.screen:03}.elements.json"
        if options.observation not in ("screenshot", self.episode.run.settings.observation) and not self.episode.file(
            name
        ):
            raise UsageError(
                f"{self.episode.id} lacks the elements {name}, which --observation {options.observation} shows"
            )
        if options.observation == "a11y_tree":
            return [text]
        picture = self.episode.screenshot(moment.screen)
        if self._has_marks:
            stored = self.episode.read(f"{moment.screen:03}.marked.png")
            picture = stored or replace(moment.seen, screenshot=picture).marked(options.table_tokens)
        return [text, picture]

    def parsed(self, reply: str) -> list[Action]:
        return parse_actions(reply, self.options.action_space, self.options.track)

    def as_recorded(self, moment: Moment) -> str | None:
        if not self._has_marks and any(map(_uses_a_mark, moment.actions)):
            return None
        # The agent drops the end of a reply that was cut off, or all of it, whatever it says.
        was_cut_off = moment.details.get("finish_reason") and any(isinstance(each, Invalid) for each in moment.actions)
        is_own = "dialect" not in self.episode.turns[0].details
        return moment.turn.reply if was_cut_off and is_own else super().as_recorded(moment)

    def mark_of(self, moment: Moment, element: Element) -> int | None:
        """Only one that can be read in the table, which may be cut short."""
        if not self._has_marks or element not in (elements := moment.seen.elements):
            return None
        if moment.screen not in self._marks:
            notes = Observation(b"", [], moment.seen.partial, moment.seen.settled).table().splitlines()[1:]
            self._marks[moment.screen] = element_table(elements, notes, self.options.table_tokens, True).marks
        return mark if (mark := elements.index(element) + 1) in self._marks[moment.screen] else None

    def _written(self, words: str, moment: Moment) -> tuple[str, list[Action]]:
        is_json = self.options.action_space == "json" and self.options.track != "shell"
        actions: list[Action] = []
        for action in moment.actions:
            stays = isinstance(action, Python) and not is_json and (self._has_marks or not _uses_a_mark(action))
            actions += [action] if stays else typed_actions(action, moment.seen, self.options.screen)
        actions = [self._aimed(each, moment) for each in _in_short_waits(moment, actions)]
        try:
            return f"{words}\n{as_json_reply(actions) if is_json else as_reply(actions)}".strip(), actions
        except TypeError:
            raise Unwritable("a sideways scroll") from None

    def _aimed(self, action: Action, moment: Moment) -> Action:
        """By its mark, if the point is the very middle of an element that has one."""
        if not isinstance(action, Pointed) or not self._has_marks:
            return action
        there = [each for each in moment.seen.elements if each.box.center == (action.x, action.y)]
        there = [moment.target] if moment.target in there and moment.target else there
        for element in sorted(there, key=lambda each: each.box.width * each.box.height):
            if mark := self.mark_of(moment, element):
                return replace(action, x=None, y=None, mark=mark)
        return action


def _uses_a_mark(action: Action) -> bool:
    if isinstance(action, Python):
        return bool(re.search(r"\bindex_\d", action.code))
    return isinstance(action, Pointed) and action.mark is not None


class TextDialect(Dialect):
    """That of `--agent computer-use` with an open model."""

    left_out = LEFT_OUT

    def __init__(self, episode: StoredEpisode, options: AgentOptions, name: str) -> None:
        super().__init__(episode, options)
        self._name, self._form = name, FORMS[name]
        self._frame = next(each for each in DIALECTS if each.name == name).frame(options.screen)
        self.system = self._form.system_prompt(self._frame)

    def shown(self, number: int, moment: Moment) -> list[Part]:
        notes = notes_on(moment.seen, moment.results if self.options.feedback else [])
        return [*filter(None, [notes]), self._frame.scaled(self.episode.screenshot(moment.screen))]

    def parsed(self, reply: str) -> list[Action]:
        return self._form.actions_in(reply, Controls(self._frame))

    def as_recorded(self, moment: Moment) -> str | None:
        is_own = self.episode.turns[0].details.get("dialect") == self._name
        is_kept = is_own and (not moment.is_example or super().as_recorded(moment))
        return self._form.in_history(moment.turn.reply) if is_kept else None

    def _written(self, words: str, moment: Moment) -> tuple[str, list[Action]]:
        actions = [
            each for action in moment.actions for each in typed_actions(action, moment.seen, self.options.screen)
        ]
        if self._name.startswith("ui-tars"):
            actions = _in_short_waits(moment, actions)
        assert self._form.write
        return self._form.write(words, actions, self._frame), actions


def require_text_dialect(name: str) -> None:
    if name not in TEXT_DIALECTS:
        raise UsageError(f"--dialect for training data is one of {', '.join(TEXT_DIALECTS)}, not {name!r:.60}")
