"""Writes an episode into a run folder as it goes, whoever chooses its actions."""

import contextlib
import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spiderdesk.desktop.track import kinds_in
from spiderdesk.episodes import Episode, Listener, Reply, Turn, Usage
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.runs import billing
from spiderdesk.runs.folder import TURNS_FILE, EpisodeResult, RunFolder, write_json
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.tasks import Notice, Verdict
from spiderdesk.tasks.secrecy import Secrets
from spiderdesk.tasks.suite import Suite

OBSERVATIONS_FILE = "observations.jsonl"


class Recording(Listener):
    """Make it before the episode, so that a set-up that fails has a place too. Its verdict, or `fail`, ends it."""

    # `follow` sets the first, and the episode's events set the others before they are read.
    _episode: Episode
    _files_seen: dict[str, str]
    _set_up_seconds = _shown_at = _replied_at = 0.0

    def __init__(self, run: RunFolder, key: EpisodeKey, folder: Path | None = None) -> None:
        self.result = EpisodeResult(**key._asdict(), gui_actions=0, code_actions=0)
        self._run = run
        self._folder = folder or run.fresh_episode_folder(key)
        self._secrets: Secrets | None = None
        self._started = time.monotonic()

    def set_up(self, **settings: Any) -> Episode:
        """The episode that the run calls for, with this listening to it. `settings` change its spec."""
        self._started = time.monotonic()
        episode = Episode(self._run.settings.spec_for(self.result.key), **settings)
        try:
            self.follow(episode)
        except BaseException:
            episode.close()
            raise
        return episode

    def follow(self, episode: Episode) -> None:
        # So that no agent works on a task that cannot be graded.
        if obstacle := episode.task.make_grader().obstacle():
            raise UsageError(f"{episode.task.id} cannot run: {obstacle}")
        self._episode, self._secrets = episode, Secrets(episode.task.secrets)
        self._set_up_seconds = self._seconds()
        episode.listen(self, evidence=self._folder)

    def started(self, observation: Observation) -> None:
        # The time that it waited for its agent is no part of the episode's.
        self._started = time.monotonic() - self._set_up_seconds
        self._store(observation)
        episode = self._episode
        facts = {
            "instruction": episode.instruction,
            "turn_limit": episode.turn_limit,
            "set_up_seconds": self._seconds(),
        }
        write_json(self._folder / "episode.json", self._hidden(facts | {"spec": episode.spec.model_dump(mode="json")}))

    def looked(self, observation: Observation) -> None:
        """It replaces the last one. The agent's time for its turn runs on."""
        shown_at = self._shown_at
        self._store(observation)
        self._shown_at = shown_at

    def replied(self, reply: Reply) -> None:
        self._replied_at = time.monotonic()
        self.result.turns = self._episode.turns
        self.result.shortened_turns += reply.details.get("shortened_to") is not None
        if reply.usage:
            self.bill(reply.usage)

    def stepped(self, reply: Reply, turn: Turn | None) -> None:
        seconds = {"agent": round(self._replied_at - self._shown_at, 3)}
        record = {
            "turn": self.result.turns,
            "saw": self._files_seen,
            "reply": reply.text,
            "actions": [action.as_json() for action in reply.actions],
            "results": turn and [result.as_json() for result in turn.results],
            "usage": asdict(reply.usage) if reply.usage else None,
            "details": dict(reply.details),
            "seconds": seconds | ({"desktop": round(time.monotonic() - self._replied_at, 3)} if turn else {}),
        }
        if turn and turn.events:
            record["events"] = list(map(str, turn.events))
            record["messages"] = {at: vars(each) for at, each in enumerate(turn.events) if isinstance(each, Notice)}
        with open(self._folder / TURNS_FILE, "a") as turns:
            turns.write(json.dumps(self._hidden(record), default=lambda each: self._hidden(repr(each))) + "\n")
        kinds = kinds_in(reply.actions, self._episode.spec.track, self._episode.spec.allow_python)
        self.result.gui_actions = (self.result.gui_actions or 0) + kinds["gui"]
        self.result.code_actions = (self.result.code_actions or 0) + kinds["code"]
        if turn:
            self._store(turn.observation)
            self.result.ending = turn.ending

    def finished(self, verdict: Verdict) -> None:
        self._save(self.result.judged(verdict).model_copy(update={"ending": self._episode.ending}))

    def bill(self, usage: Usage) -> None:
        """A reply is billed as it comes. Call this for a request that was paid for and gave none."""
        billing.record(self._folder, usage)
        self.result = self.result.model_copy(update=asdict(billing.total([self.result, usage])))

    def keep(self, name: str, content: bytes) -> None:
        (self._folder / name).write_bytes(self._hidden(content))

    def fail(self, error: str) -> EpisodeResult:
        if not self._secrets:
            with contextlib.suppress(UsageError):
                self._secrets = Secrets(Suite(self._run.settings.suite).load(self.result.task).secrets)
        self._save(self.result.model_copy(update={"error": error}))
        return self.result

    def _save(self, result: EpisodeResult) -> None:
        texts = self._hidden(result.model_dump(include={"checks", "error"}))
        result = EpisodeResult.model_validate(result.model_dump() | texts | {"seconds": self._seconds()})
        self._run.save(result)
        self.result = result

    def _store(self, seen: Observation) -> None:
        """Observation N is what the agent sees after N turns. The screenshot is kept even where the agent gets none."""
        quality = {"partial": seen.partial, "settled": seen.settled}
        files = self._files_of(seen, f"{self.result.turns:03}", quality)
        for name, content in files.values():
            (self._folder / name).write_bytes(content)
        with open(self._folder / OBSERVATIONS_FILE, "a") as observations:
            observations.write(json.dumps({"after_turns": self.result.turns, **quality}) + "\n")
        self.result.observations += 1
        self.result.partial_observations += seen.partial
        self.result.unsettled_observations += not seen.settled
        self._files_seen = {kind: name for kind, (name, _) in files.items()}
        self._shown_at = time.monotonic()

    def _files_of(self, seen: Observation, stem: str, quality: dict[str, bool]) -> dict[str, tuple[str, bytes]]:
        if seen.text is not None:
            return {"text": (f"{stem}.txt", self._hidden(seen.text).encode(errors="replace"))}
        files = {"screenshot": (f"{stem}.png", seen.screenshot)}
        if self._episode.spec.elements:
            listed = {**quality, "elements": self._hidden([vars(each) for each in seen.elements])}
            files["elements"] = (f"{stem}.elements.json", json.dumps(listed, separators=(",", ":")).encode())
        if self._run.settings.observation_kind == "som":
            files["marked"] = (f"{stem}.marked.png", seen.marked(self._run.settings.table_tokens))
        return files

    def _hidden(self, value: Any) -> Any:
        return self._secrets.hidden_in(value) if self._secrets else value

    def _seconds(self) -> float:
        return round(time.monotonic() - self._started, 3)
