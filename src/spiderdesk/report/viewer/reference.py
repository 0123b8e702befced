"""The run of the reference solution that is shown beside another. It may still be going."""

from collections.abc import Sequence

from spiderdesk.errors import UsageError
from spiderdesk.report.stored import OnDamage, StoredEpisode, episode_id
from spiderdesk.report.viewer.following import Follower, digest
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.settings import EpisodeKey


class Reference:
    def __init__(self, run: RunFolder, on_damage: OnDamage) -> None:
        self._follower = Follower(run)
        self._read(self._follower.refresh(), on_damage)

    def refresh(self) -> str:
        """Returns a revision, which changes when its passed episodes do."""
        with self._follower.lock:
            if (revision := self._follower.refresh()) != self._seen:
                self._read(revision, lambda _: None)
            return digest(self._keys)

    def refuse_unrelated(self, runs: Sequence[RunFolder], live: bool) -> None:
        """While it is followed, a template that it has yet to pass will do, and so will a run that may gain any."""
        own = self._follower.run
        if live and any(run.settings.open_ended for run in (own, *runs)):
            return
        templates = own.settings.tasks.items() if live else self._solutions.keys()
        if not any(templates & run.settings.tasks.items() for run in runs):
            names = ", ".join(str(run.source) for run in runs)
            raise UsageError(f"{own.path} has passed none of the templates of {names}, at the same version")

    def solution_for(self, run: RunFolder, key: EpisodeKey) -> str | None:
        """Its folder in the site. Another seed's solution takes the same steps, so it is better than none."""
        seeds = self._solutions.get((key.task, run.settings.tasks[key.task]), {})
        found = seeds.get(key.seed) or next(iter(seeds.values()), None)
        return f"reference/{episode_id(found)}" if found else None

    def episode(self, name: str) -> StoredEpisode | None:
        return StoredEpisode(self._follower.run, self._keys[name]) if name in self._keys else None

    def _read(self, revision: str, on_damage: OnDamage) -> None:
        run = self._follower.run
        solutions: dict[tuple[str, int], dict[int, EpisodeKey]] = {}
        for result in run.results(on_damage):
            if result.status == "passed":
                template = result.task, run.settings.tasks[result.task]
                solutions.setdefault(template, {}).setdefault(result.seed, result.key)
        self._keys = {episode_id(key): key for seeds in solutions.values() for key in seeds.values()}
        self._solutions, self._seen = solutions, revision
