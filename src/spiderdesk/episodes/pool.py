"""Episodes that are set up before they are asked for."""

import threading
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Any, NamedTuple, Self

from spiderdesk.actions import Wait
from spiderdesk.episodes.episode import Episode, spec_of
from spiderdesk.episodes.spec import EpisodeSpec
from spiderdesk.errors import UsageError
from spiderdesk.protocol import TREE_LAG_SECONDS
from spiderdesk.tasks.task import Task

_MOST_WAITS = 3


class _Coming(NamedTuple):
    spec: EpisodeSpec | None
    """None if the settings were refused."""
    episode: Future[Episode]


class Pool:
    """Gives an episode for each spec or (task, seed), in order, and keeps the next `size` ready in the background.

    `options` are those of `Episode`. An episode that is taken is yours to close. If its set-up failed, taking it
    raises that error, and the pool goes on with the next.
    """

    def __init__(
        self, episodes: Iterable[EpisodeSpec | tuple[str | Task, int]], *, size: int = 1, **options: Any
    ) -> None:
        if not isinstance(size, int) or size < 1:
            raise UsageError(f"a pool's size is a whole number from 1 up, not {size!r}")
        self._wanted = iter(episodes)
        self._options = options
        self._coming: list[_Coming] = []
        self._lock = threading.Lock()
        for _ in range(size):
            self._begin_next()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Episode:
        with self._lock:
            if not self._coming:
                raise StopIteration
            self._begin_next()
            coming = self._coming.pop(0)
        return coming.episode.result()

    def take(self, spec: EpisodeSpec) -> Episode | None:
        """The episode with this spec, out of its turn, if one is ready or being set up."""
        with self._lock:
            if not (coming := next((each for each in self._coming if each.spec == spec), None)):
                return None
            self._begin_next()
            self._coming.remove(coming)
        return coming.episode.result()

    @property
    def ready(self) -> int:
        """How many episodes are waiting to be taken."""
        with self._lock:
            return sum(coming.episode.done() for coming in self._coming)

    def close(self) -> None:
        """End the episodes that were not taken. It waits for those that are being set up."""
        with self._lock:
            left, self._coming = self._coming, []
        for coming in left:
            if not coming.episode.exception():
                coming.episode.result().close()

    def _begin_next(self) -> None:
        if (wanted := next(self._wanted, None)) is None:
            return
        task, seed = (wanted, wanted.seed) if isinstance(wanted, EpisodeSpec) else wanted
        settings, episode = self._options | {"seed": seed}, Future[Episode]()
        try:
            self._coming.append(_Coming(spec_of(task, **settings), episode))
        except UsageError:
            self._coming.append(_Coming(None, episode))
        threading.Thread(target=_prepare, args=(task, settings, episode), daemon=True).start()


def warmed(task: str | Task | EpisodeSpec, **settings: Any) -> Episode:
    """An episode whose first observation is ready."""
    episode = Episode(task, **settings)
    try:
        desktop, elements = episode.desktop, episode.spec.elements
        # A look at a screen that has been still for this long is kept. A late repaint cuts the wait short.
        for _ in range(0 if episode.spec.track == "shell" else _MOST_WAITS):
            desktop.act(Wait(TREE_LAG_SECONDS))
            if desktop.observe(elements=elements) is desktop.observe(elements=elements):
                break
    except BaseException:
        episode.close()
        raise
    return episode


def _prepare(task: str | Task | EpisodeSpec, settings: dict[str, Any], coming: Future[Episode]) -> None:
    try:
        coming.set_result(warmed(task, **settings))
    except BaseException as error:  # noqa: BLE001 - raised again for whoever takes the episode
        coming.set_exception(error)
