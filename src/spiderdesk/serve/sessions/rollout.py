"""One episode of a server. Its calls block, and take and give plain data, so it can live on another machine."""

import io
from dataclasses import asdict, replace
from typing import Protocol

import numpy as np
from PIL import Image

from spiderdesk.agents.models.briefing import brief
from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.paper.prompt import shown_text, system_prompt
from spiderdesk.client.wire import Json, observation_as_json, observation_in
from spiderdesk.episodes import Episode
from spiderdesk.observation import Observation
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.recording import Recording
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.tasks import Verdict
from spiderdesk.turn import Reply

Place = tuple[RunFolder, EpisodeKey]
"""Where an episode is recorded."""

_MOST_PIXELS_APART = 0.005


class Rollout(Protocol):
    def begin(self, place: Place | None) -> tuple[Json, Json]:
        """What stays the same for the whole episode, and its first screen."""

    def begin_like(self, other: Json) -> Json:
        """Its first screen, with the picture of another's if the two differ only as a caret or a scrollbar does."""

    def look(self) -> Json: ...

    def step(self, reply: Reply) -> Json: ...

    def check(self, gave_up: bool) -> Json: ...

    def finish(self, out_of_time: bool) -> Json: ...

    def fail(self, error: str) -> None:
        """Record that it has no verdict."""

    def interrupt(self) -> None:
        """End the desktop from another thread, to cut a call short."""

    def close(self) -> None: ...


class LocalRollout:
    def __init__(self, episode: Episode, view: AgentOptions) -> None:
        self._episode, self._view = episode, view
        self._recording: Recording | None = None

    def begin(self, place: Place | None) -> tuple[Json, Json]:
        episode, view = self._episode, self._view
        if place:
            run, key = place
            self._recording = Recording(run, key, run.episode_folder(key))
            self._recording.follow(episode)
        facts = {
            "instruction": episode.instruction,
            "system_prompt": system_prompt(view),
            "turn_limit": episode.turn_limit,
            "settings": view.model_dump(include={"track", "screen", "observation", "action_space", "table_tokens"}),
        }
        return facts, self._shown(episode.last.observation)

    def begin_like(self, other: Json) -> Json:
        own, theirs = self._episode.last.observation, observation_in(other["observation"], 0)
        if not (own.screenshot and theirs.screenshot and _look_alike(own, theirs)):
            return self._shown(own)
        shared = replace(own, screenshot=theirs.screenshot)
        if self._recording:
            self._recording.looked(shared)
        return self._shown(shared)

    def look(self) -> Json:
        return self._shown(self._episode.observe())

    def step(self, reply: Reply) -> Json:
        return self._shown(self._episode.step(reply).observation)

    def check(self, gave_up: bool) -> Json:
        return _as_json(self._episode.check(gave_up=gave_up))

    def finish(self, out_of_time: bool) -> Json:
        episode = self._episode
        episode.ending = episode.ending or ("out_of_time" if out_of_time else None)
        return _as_json(episode.finish()) | {"turn": episode.turns, "ending": episode.ending}

    def fail(self, error: str) -> None:
        if self._recording:
            self._recording.fail(error)

    def close(self) -> None:
        self._episode.close()

    interrupt = close

    def _shown(self, seen: Observation) -> Json:
        episode, view = self._episode, self._view
        results = episode.last.results
        opening = [] if episode.turns else [brief(episode.instruction, lambda _: ()).text]
        message = "\n\n".join([*opening, shown_text(view, episode.turns + 1, seen, results)])
        marked = seen.marked(view.table_tokens) if view.observation == "som" and seen.screenshot else b""
        if view.observation == "a11y_tree":
            seen = replace(seen, screenshot=b"")
        return {
            "turn": episode.turns,
            "ending": episode.ending,
            "results": [result.as_json() for result in results],
            "events": list(episode.last.events),
            "message": message,
            "observation": observation_as_json(seen, marked),
        }


def _look_alike(own: Observation, other: Observation) -> bool:
    """Only the elements can show that no id or time differs, which a policy might go on to use."""
    if not own.elements or own.partial or other.partial or own.elements != other.elements:
        return False
    ours, theirs = (np.asarray(Image.open(io.BytesIO(each.screenshot)).convert("RGB")) for each in (own, other))
    return bool((ours != theirs).any(axis=2).mean() <= _MOST_PIXELS_APART)


def _as_json(verdict: Verdict) -> Json:
    return {
        "status": "passed" if verdict.passed else "failed",
        "score": verdict.score,
        "partial": verdict.partial,
        **({"quality": verdict.quality} if verdict.graded else {}),
        "checks": [asdict(check) for check in verdict.checks],
    }
