"""Gives a client a run's episodes one at a time, each once, and sees that each is graded."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from spiderdesk.episodes import Episode, Reply
from spiderdesk.errors import SpiderdeskError, UsageError, account_of
from spiderdesk.retrieval import Passage, Warehouse
from spiderdesk.runs.description import describe_run
from spiderdesk.runs.documents import open_warehouse
from spiderdesk.runs.folder import TURNS_FILE, Damaged, EpisodeResult, RunFolder
from spiderdesk.runs.recording import Recording
from spiderdesk.runs.runner import TRIES
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.runs.writing import locked, open_for_writing, refuse_unusable
from spiderdesk.sandbox.progress import headlines
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.wording import counted

SERVED_FILE = "served"
"""In an episode's folder from the moment that a client may have seen any of it."""
START_SECONDS = 25.0
"""How long a call waits for a desktop. Clients give up on a call after 30 to 60 seconds."""

_POLL_SECONDS = 0.1
STILL_STARTING = "The desktop is still starting, which can take minutes. Call `instruction` again."
_NONE_LEFT = "No task is left, and none is given twice. For a new run, the user starts this server with another --out."


class Served(NamedTuple):
    episode: Episode
    recording: Recording


class Session:
    """Nothing starts until a client asks for a task, so one that only lists the tools spends no episode.

    Hold `lock` around `current`, `take_turn` and the reading of what they give.
    """

    def __init__(self, out: Path, settings: Settings, index: Path | None, log: Callable[[str], None]) -> None:
        refuse_unusable(out, settings)
        out.mkdir(parents=True, exist_ok=True)
        self.settings = settings
        self.lock = threading.Lock()
        self._out, self._index, self._log = out, index, log
        self._opened = ExitStack()
        self._run: RunFolder | None = None
        self._waiting = settings.episodes()
        self._starting: Future[Served] | None = None
        self._served: Served | None = None
        self._closed = False
        self._warehouse: Warehouse | None = None
        self._searches: list[dict[str, Any]] = []

    @property
    def tasks_left(self) -> int:
        return len(self._waiting)

    def current(self, begin: bool = False) -> Served:
        """The episode under way. Among several, only `begin` starts one, so that no stray action lands on the next."""
        if self._closed:
            raise Refusal("The server is stopping.")
        if self._served:
            return self._served
        if not self._starting:
            if not self._waiting:
                raise Refusal(_NONE_LEFT)
            if not begin and len(self.settings.episodes()) > 1:
                raise Refusal("No task is under way. Call `instruction` for the next one.")
            self._starting = Future()
            threading.Thread(target=self._start_into, args=(self._starting,), daemon=True).start()
        deadline = time.monotonic() + START_SECONDS
        while not wait([self._starting], _POLL_SECONDS).done or self._closed:
            if self._closed or time.monotonic() > deadline:
                raise Refusal(STILL_STARTING)
        started, self._starting = self._starting, None
        served = started.result()
        assert self._run
        (self._run.episode_folder(served.recording.result.key) / SERVED_FILE).touch()
        self._served = served
        return served

    def take_turn(self, reply: Reply) -> Served:
        """A turn that ends the episode also grades it."""
        served = self.current()
        searches, self._searches = self._searches, []
        try:
            served.episode.step(replace(reply, details={"searches": searches}) if searches else reply)
        except Exception as error:  # noqa: BLE001 - whatever it was, the episode needs a result
            self._end(served, error)
            raise Refusal("The desktop was lost, so this task has ended as an error. Call `instruction`.") from None
        if served.episode.ending:
            self._end(served)
        return served

    def search(self, query: str) -> list[Passage]:
        """A search is recorded with the next turn."""
        try:
            self._warehouse = self._warehouse or open_warehouse(self._index)
            apps = self._served.episode.task.app_names() if self._served else ()
            passages = self._warehouse.search(query, self.settings.rag_passages, apps=apps)
        except (SpiderdeskError, OSError) as error:
            self._log(str(error))
            raise Refusal("There is no index of documents to search. `spiderdesk docs add` builds one.") from None
        self._searches.append({"query": query, "passages": [asdict(passage) for passage in passages]})
        return passages

    def close(self) -> None:
        """Let a turn that is under way end, and then grade the episode as it stands."""
        self._closed = True
        with self.lock:
            if self._served:
                self._end(self._served)
            if self._starting and self._starting.done() and not self._starting.exception():
                self._starting.result().episode.close()
            self._opened.close()

    def _end(self, served: Served, error: Exception | None = None) -> None:
        self._served = None
        episode, recording = served
        with episode:
            try:
                if error:
                    raise error
                episode.finish()
            except Exception as fault:  # noqa: BLE001 - as in take_turn
                recording.fail(account_of(fault))
        result = recording.result
        if not self._waiting:
            self._opened.close()
        why = f": {result.error}" if result.error else ""
        self._log(f"{result.task}: {result.status}, after {counted(result.turns, 'turn')}{why}")

    def _start_into(self, started: Future[Served]) -> None:
        try:
            started.set_result(self._start_next())
        except Refusal as refusal:
            started.set_exception(refusal)
        except Exception as error:  # noqa: BLE001 - the waiting call must hear of it
            self._log(account_of(error))
            started.set_exception(Refusal("The desktop could not start. The server's log, on stderr, says why."))

    def _start_next(self) -> Served:
        run = self._run = self._run or self._open_run()
        if not self._waiting:
            self._opened.close()
            raise Refusal(_NONE_LEFT)
        key = self._waiting.pop(0)
        for _ in range(TRIES - 1):
            with suppress(Exception):
                return _start(run, key)
        return _start(run, key)

    def _open_run(self) -> RunFolder:
        refuse_unusable(self._out, self.settings)
        description = {**describe_run(self.settings, headlines(self._log)), "warehouse": self._describe_warehouse()}
        if _in_use(self._out):
            # After a reconnection, the last server may still be grading.
            self._log(f"waiting for another spiderdesk to finish with {self._out}")
            while _in_use(self._out):
                time.sleep(_POLL_SECONDS)
        run = self._opened.enter_context(open_for_writing(self._out, self.settings, description))
        served = [key for key in self._waiting if (run.episode_folder(key) / SERVED_FILE).exists()]
        for key in served:
            _account_for_kill(run, key)
        self._waiting = [key for key in self._waiting if key not in served]
        return run

    def _describe_warehouse(self) -> dict[str, Any] | None:
        try:
            with open_warehouse(self._index) as warehouse:
                return warehouse.describe()
        except (SpiderdeskError, OSError):
            return None


def _in_use(out: Path) -> bool:
    try:
        with locked(out):
            return False
    except UsageError:
        return True


def _account_for_kill(run: RunFolder, key: EpisodeKey) -> None:
    """A served episode is never given again, so one without a result that can be read becomes an error."""
    try:
        if run.result(key):
            return
        error = "the server was killed before it could grade"
    except Damaged:
        error = "its result was damaged; `spiderdesk regrade` gives the verdict again"
    path = run.episode_folder(key) / TURNS_FILE
    turns = path.read_bytes().count(b"\n") if path.exists() else 0
    run.save(EpisodeResult(**key._asdict(), turns=turns, error=error))


def _start(run: RunFolder, key: EpisodeKey) -> Served:
    recording = Recording(run, key)
    with ExitStack() as on_failure:
        try:
            episode = on_failure.enter_context(recording.set_up())
            episode.observe()
        except Exception as error:
            recording.fail(account_of(error))
            raise
        on_failure.pop_all()
    return Served(episode, recording)
