"""What a run has spent, over every try of every episode, finished or not."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from spiderdesk.agents import Usage
from spiderdesk.runs.folder import RESULT_FILE, TURNS_FILE, Damaged, EpisodeResult, RunFolder, read_result
from spiderdesk.runs.settings import EpisodeKey

USAGE_FILE = "usage.jsonl"
TOKENS = ("input_tokens", "output_tokens", "reasoning_tokens", "cache_read_tokens", "cache_write_tokens")

_USAGE = TypeAdapter(Usage)


def total(usages: Iterable[Usage | EpisodeResult]) -> Usage:
    """Its cost is None if no price is known."""
    listed = list(usages)
    costs = [each.cost for each in listed if each.cost is not None]
    tokens = {name: sum(getattr(each, name) for each in listed) for name in TOKENS}
    return Usage(cost=sum(costs) if costs else None, **tokens)


def record(folder: Path, usage: Usage) -> None:
    """Call it as soon as a reply is paid for, since its turn may never be written."""
    with open(folder / USAGE_FILE, "a") as file:
        file.write(json.dumps({"usage": asdict(usage)}, default=float) + "\n")


def other_tries(run: RunFolder, results: Iterable[EpisodeResult]) -> dict[EpisodeKey, list[Usage]]:
    """What each try spent that gave none of these results: it was repeated, cut short or damaged, or is under way."""
    finished, folders = {result.key for result in results}, run.try_folders()
    tries: dict[EpisodeKey, list[Usage]] = defaultdict(list)
    for key in run.episodes():
        own = folders.get(key, ())
        if len(own) > (key in finished) or any(".try" in folder.rpartition("/")[2] for folder in own):
            last = run.episode_folder(key) if key in finished else None
            tries[key] += [spent_in(folder) for folder in map(Path, own) if folder != last]
    return dict(tries)


def spent(run: RunFolder, with_retries: bool = True) -> Usage:
    every = other_tries(run, ()).items()
    return total(usage for key, tries in every if with_retries or not key.retry for usage in tries)


def spent_in(folder: Path) -> Usage:
    """By one try. Its result has the sum, and without one the lines that can be read are added up."""
    with contextlib.suppress(Damaged):
        if is_plain(folder / RESULT_FILE):
            return total([read_result(folder / RESULT_FILE)])
    # Either file may be damaged or missing, and neither ever says too much.
    sums = [total(_usages_in(folder / name)) for name in (USAGE_FILE, TURNS_FILE)]
    return max(sums, key=lambda each: (each.cost or 0, each.input_tokens + each.output_tokens))


def _usages_in(path: Path) -> Iterator[Usage]:
    for line in path.read_bytes().splitlines() if is_plain(path) else ():
        with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
            yield _USAGE.validate_python(json.loads(line)["usage"])


def is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
