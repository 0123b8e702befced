"""Whether a run has each episode that it calls for, once, and no other."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spiderdesk.audit.findings import Finding, fault, note
from spiderdesk.runs.folder import RESULT_FILE, TURNS_FILE, Damaged, RunFolder, read_result
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.tasks.grader import EXPECTED_FILE
from spiderdesk.wording import counted


def check_coverage(run: RunFolder) -> Iterator[Finding]:
    planned, episodes, tries = run.planned(), run.episodes(), run.try_folders()
    if not planned:
        yield fault("", "it has no episode")
    for key in dict.fromkeys(episodes):
        try:
            if not run.result(key):
                yield note(f"{key} is unfinished") if key.retry else fault(key, "it is missing or unfinished")
        except Damaged as damage:
            yield fault(key, str(damage))
    known = {Path(folder) for key in episodes for folder in tries.get(key, ())}
    for folder in sorted(set(run.path.glob("episodes/*/*/*")) - known):
        yield fault(folder.relative_to(run.path), "the run's settings do not call for it, so its figures leave it out")
    if run.settings.open_ended:
        yield from _gaps_in(planned)
        yield note("it is open-ended, so nothing says which episodes it should have")
    yield from _earlier_tries(run, {key: tries[key] for key in dict.fromkeys(episodes) if key in tries})


def _gaps_in(keys: list[EpisodeKey]) -> Iterator[Finding]:
    attempts = defaultdict(list)
    for key in keys:
        attempts[key._replace(attempt=1)].append(key.attempt)
    for first, numbers in sorted(attempts.items()):
        if max(numbers) > len(numbers):
            yield fault(first, f"it has only {len(numbers)} of its first {max(numbers)} attempts")


def _earlier_tries(run: RunFolder, tries: dict[EpisodeKey, list[str]]) -> Iterator[Finding]:
    begun = 0
    for key, folders in tries.items():
        last = run.episode_folder(key)
        earlier = sorted(set(map(Path, folders)) - {last})
        if {each.name for each in earlier} != {f"{last.name}.try{n}" for n in range(1, len(earlier) + 1)}:
            yield fault(key, "its earlier tries are not numbered from 1 without a gap")
        for folder in earlier:
            if outcome := _outcome_of(folder):
                yield fault(key, f"it was run again, although its earlier {folder.suffix[1:]} {outcome}")
        begun += any((folder / TURNS_FILE).exists() for folder in earlier)
    if begun:
        yield note(f"{counted(begun, 'episode')} began again after a try in which the agent had taken turns")


def _outcome_of(folder: Path) -> str:
    with suppress(Damaged, FileNotFoundError):
        if (status := read_result(folder / RESULT_FILE).status) != "error":
            return f"had {status}"
    return "had reached its grading" if (folder / EXPECTED_FILE).exists() else ""
