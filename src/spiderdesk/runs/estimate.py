"""How large the rest of a run will be, before it runs. It starts nothing and writes nothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev

from spiderdesk.episodes.plan import Plan
from spiderdesk.runs import capacity
from spiderdesk.runs.assumptions import Assumptions, Use
from spiderdesk.runs.folder import RUN_FILE, EpisodeResult, RunFolder
from spiderdesk.runs.growth import due
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.runs.writing import refuse_unusable
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import Task

Range = tuple[float, float]

# A few episodes may agree by chance, so their spread counts as at least this over the root of their number.
_LEAST_SPREAD = 1.0
_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Estimate:
    """Of what is left to run. None is not known."""

    episodes: int
    finished: int
    turns: Range
    tokens: Range | None
    cost: Range | None
    seconds: Range
    """On the clock, with `jobs` episodes at a time."""
    jobs: int
    sample: int
    """The finished episodes that it rests on. With none, it rests on assumptions."""


def estimate(settings: Settings, folder: Path | None, jobs: int | None = None, retries: int = 0) -> Estimate:
    """Of the retries, it has those that are due already."""
    if folder:
        refuse_unusable(folder, settings, may_grow=True)
    run = RunFolder(folder) if folder and (folder / RUN_FILE).exists() else None
    first = due(run, settings)
    keys = [*first, *(key for retry in range(1, retries + 1) for key in due(run, settings, retry))]
    finished = len(settings.episodes()) - len(first)
    if not keys:
        return Estimate(0, finished, (0, 0), (0, 0), (0, 0), (0, 0), 0, 0)
    sample = [each for each in run.results() if each.status != "error" and not each.retry] if run else []
    suite = Suite(settings.suite)
    tasks = {task: suite.load(task) for task in settings.tasks}
    plans = {
        name: Plan(task, settings.spec_for(EpisodeKey(name, 0, task.only_style or "abstract", 1)))
        for name, task in tasks.items()
    }
    memory_mb = min(tasks[key.task].expected_memory_mb() for key in keys)
    jobs = min(len(keys), jobs or capacity.default_jobs(memory_mb, settings.traits.thinks))
    if run and sample:
        limits = {task: _limit_in(run, suite, task) for task in run.settings.tasks if task not in plans}
        low, high = _measured(keys, sample, limits | {task: plan.turn_limit or 1 for task, plan in plans.items()})
        most = sum(plans[key.task].turn_limit or 0 for key in keys)
        low, high = (each._replace(turns=min(each.turns, most)) for each in (low, high))
    else:
        low, high = (_assumed(keys, plans, Assumptions(settings, end)) for end in (0, 1))
    # The last round of episodes takes as long as a full one.
    share = math.ceil(len(keys) / jobs) / len(keys)
    return Estimate(
        len(keys),
        finished,
        (low.turns, high.turns),
        _range(low.tokens, high.tokens),
        _range(low.cost, high.cost),
        (low.seconds / jobs, high.seconds * share),
        jobs,
        len(sample),
    )


def total(estimates: Sequence[Estimate]) -> Estimate:
    """Of runs that are played one after another."""

    def added(ranges: Iterable[Range | None]) -> Range | None:
        lows, highs = zip(*(each or (None, None) for each in ranges), strict=True)
        return _range(_sum(lows), _sum(highs))

    return Estimate(
        sum(each.episodes for each in estimates),
        sum(each.finished for each in estimates),
        added(each.turns for each in estimates) or (0, 0),
        added(each.tokens for each in estimates),
        added(each.cost for each in estimates),
        added(each.seconds for each in estimates) or (0, 0),
        max(each.jobs for each in estimates),
        sum(each.sample for each in estimates),
    )


def _limit_in(run: RunFolder, suite: Suite, task: str) -> int:
    """For a task that the command does not name, and that may be gone from the suite."""
    steps = run.record.get("templates", {}).get(task, {}).get("steps") or 0
    own = suite.load(task).turn_limit() if task in suite.files else max(Task.least_turns, 3 * int(steps))
    return run.settings.max_steps or run.settings.turn_limits.get(task) or own


def _assumed(keys: Sequence[EpisodeKey], plans: Mapping[str, Plan], assumptions: Assumptions) -> Use:
    counts = Counter(key.task for key in keys)
    uses = [(assumptions.use(plans[task]), count) for task, count in counts.items()]
    turns, tokens, cost, seconds = (
        _sum(None if (value := use[place]) is None else value * count for use, count in uses) for place in range(4)
    )
    return Use(turns or 0, tokens, cost, seconds or 0)


def _measured(keys: Sequence[EpisodeKey], sample: Sequence[EpisodeResult], limits: Mapping[str, int]) -> list[Use]:
    is_free = not any(each.input_tokens or each.cost for each in sample)
    measures = (
        {each.key: each.turns for each in sample},
        {each.key: each.input_tokens + each.output_tokens for each in sample if not is_free},
        {each.key: each.cost for each in sample if each.cost is not None},
        {each.key: each.seconds for each in sample},
    )
    turns, tokens, cost, seconds = (_projected(keys, values, limits) or (None, None) for values in measures)
    return [Use(turns[end] or 0, tokens[end], cost[end], seconds[end] or 0) for end in (0, 1)]


def _projected(keys: Sequence[EpisodeKey], seen: Mapping[EpisodeKey, float], limits: Mapping[str, int]) -> Range | None:
    """A retry takes what its episode took, an episode what its task's did, and a new task its turn limit's share."""
    if not any(seen.values()):
        return (0, 0) if seen else None
    by_task = defaultdict(list)
    for key, value in seen.items():
        by_task[key.task].append(value)
    means = {task: fmean(values) for task, values in by_task.items()}
    rate = sum(means.values()) / sum(limits[task] for task in means)
    expected = sum(seen.get(key.first, means.get(key.task, rate * limits[key.task])) for key in keys)
    shares = [value / (rate * limits[key.task]) for key, value in seen.items()]
    # A task's episodes are alike, so for new tasks it is the tasks that count.
    new = {key.task for key in keys} - means.keys()
    known, coming = (len(means), len({key.task for key in keys})) if new else (len(seen), len(keys))
    spread = max(stdev(shares) if len(shares) > 1 else 0, _LEAST_SPREAD / math.sqrt(known))
    factor = 1 + _STANDARD_ERRORS * spread * math.sqrt(1 / known + 1 / coming)
    return expected / factor, expected * factor


def _sum(values: Iterable[float | None]) -> float | None:
    listed = list(values)
    return None if None in listed else sum(filter(None, listed))


def _range(low: float | None, high: float | None) -> Range | None:
    return None if low is None or high is None else (low, high)
