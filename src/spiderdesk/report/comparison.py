"""Two runs, episode against episode."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple

from spiderdesk.errors import UsageError
from spiderdesk.report.splits import family_of, grouped, quality_of, set_of
from spiderdesk.report.statistics import mean_change, paired_difference, rate
from spiderdesk.report.tracks import track_facts, track_label
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.runs.settings import SCREEN_SETTINGS
from spiderdesk.wording import some_of

_NAMES_SHOWN = 8
_SIDES = attrgetter("a"), attrgetter("b")


class _Pair(NamedTuple):
    a: EpisodeResult
    b: EpisodeResult
    family: str
    qualities: tuple[float | None, float | None]

    @property
    def flipped(self) -> bool:
        return _passed(self.a) != _passed(self.b)


def compare(a: RunFolder, b: RunFolder) -> dict[str, Any]:
    """Every figure is over the episodes that both have finished, without retries. A difference is B's less A's."""
    damaged: list[str] = []
    in_a, in_b = ([each for each in run.results(damaged.append) if not each.retry] for run in (a, b))
    # Two runs of one style each are a comparison of those styles.
    one_style = len(a.settings.instructions) == len(b.settings.instructions) == 1
    pairing = attrgetter("task", "seed", "attempt") if one_style else attrgetter("key")
    partners = {pairing(result): result for result in in_b}
    pairs = [
        _Pair(ours, theirs, family_of(a, ours.task), (quality_of(a, ours), quality_of(b, theirs)))
        for ours in in_a
        if (theirs := partners.get(pairing(ours)))
    ]
    if not pairs:
        why = damaged[0] if damaged else "none has the same task, seed and style"
        raise UsageError(f"{a.path} and {b.path} share no finished episode: {why}")
    groups = grouped(a, pairs, lambda pair: (pair.a.task, pair.a.instruction))
    tasks = groups.pop("task")
    return {
        "runs": {"a": _described(a), "b": _described(b)},
        **_figures(pairs),
        "by": {split: {label: _figures(each) for label, each in labels.items()} for split, labels in groups.items()},
        "flipped": [_flips(task, each) for task, each in tasks.items() if any(pair.flipped for pair in each)],
        "warnings": [*_track_and_screen(a, b), *damaged, *_differences(a, b), *_gaps(pairs, len(in_a), len(in_b))],
    }


def _described(run: RunFolder) -> dict[str, Any]:
    who = {"agent": run.settings.agent, "model": run.settings.model}
    return {"path": str(run.path), **who, "set": set_of(run), **track_facts(run)}


def _passed(result: EpisodeResult) -> bool:
    return result.status == "passed"


def _figures(pairs: Sequence[_Pair]) -> dict[str, Any]:
    first, second = ({(each.family, each.a.key): _passed(side(each)) for each in pairs} for side in _SIDES)
    change = paired_difference(first, second)
    rates = [rate((family, passed) for (family, _), passed in side.items()) for side in (first, second)]
    return {
        "pairs": change.pairs,
        "templates": len({each.a.task for each in pairs}),
        **{
            side: {"passed": found.passed, "success_rate": found.value, "interval": [found.low, found.high]}
            for side, found in zip("ab", rates, strict=True)
        },
        "difference": change.value,
        "interval": [change.low, change.high],
        **{name: asdict(change)[name] for name in ("p_value", "gained", "lost")},
        **_quality(pairs),
    }


def _quality(pairs: Sequence[_Pair]) -> dict[str, Any]:
    graded = [(each.family, a, b) for each in pairs for a, b in [each.qualities] if a is not None and b is not None]
    if not graded:
        return {}
    value, low, high, p_value = mean_change((family, b - a) for family, a, b in graded)
    means = {"a": fmean(a for _, a, _ in graded), "b": fmean(b for _, _, b in graded)}
    change = {"difference": value, "interval": [low, high], "p_value": p_value}
    return {"quality": {"pairs": len(graded), **means, **change}}


def _flips(task: str, pairs: Sequence[_Pair]) -> dict[str, Any]:
    flipped = [pair for pair in pairs if pair.flipped]
    return {
        "task": task,
        "pairs": len(pairs),
        "gained": sum(_passed(b) for _, b, *_ in flipped),
        "lost": sum(_passed(a) for a, *_ in flipped),
        "episodes": [
            {"seed": a.seed, "instruction": a.instruction, "attempt": a.attempt, "a": a.status, "b": b.status}
            for a, b, *_ in flipped
        ],
    }


def _track_and_screen(a: RunFolder, b: RunFolder) -> Iterator[str]:
    if track_label(a) != track_label(b):
        panel = " With none, every application is on the panel." * (bool(a.settings.track) != bool(b.settings.track))
        yield (
            f"The track differs: {track_label(a)} in A, {track_label(b)} in B. "
            f"The agents were not given the same means.{panel}"
        )
    if _both_have_screens(a, b) and a.settings.screen != b.settings.screen:
        yield f"The screen's size differs: {a.settings.screen} in A, {b.settings.screen} in B."


def _both_have_screens(a: RunFolder, b: RunFolder) -> bool:
    return "shell" not in (a.settings.track, b.settings.track)


def _differences(a: RunFolder, b: RunFolder) -> Iterator[str]:
    left_out = (
        "tasks",
        "turn_limits",
        "own_seeds",
        "track",
        "screen",
        *SCREEN_SETTINGS * (not _both_have_screens(a, b)),
    )
    # A setting that an older folder lacks has its default.
    ours, theirs = (run.settings.model_dump(mode="json") | run.record["settings"] for run in (a, b))
    for name in {**ours, **theirs}:
        if name not in left_out and ours.get(name) != theirs.get(name):
            yield f"The setting {name} differs: {ours.get(name)!r:.120} in A, {theirs.get(name)!r:.120} in B."
    for task in _changed(a.settings.tasks, b.settings.tasks):
        versions = f"version {a.settings.tasks[task]} in A and {b.settings.tasks[task]} in B"
        yield f"{task} is {versions}, so its episodes may not be the same task."
    ours, theirs = (_software(run) for run in (a, b))
    if changed := _changed(ours, theirs):
        yield f"The software differs: {some_of(changed, _NAMES_SHOWN)}."
    yield from _other_content(a, b)
    if _changed(*({"warehouse": found} if (found := run.record.get("warehouse")) else {} for run in (a, b))):
        yield "The document warehouses differ."


def _other_content(a: RunFolder, b: RunFolder) -> Iterator[str]:
    """One recipe gives other bytes on another day, or on another machine."""
    digests: dict[str, set[str]] = {}
    for run in (a, b):
        for key, _, digest in (each.partition("@") for each in run.record.get("versions", {}).get("digests", [])):
            digests.setdefault(key, set()).add(digest)
    if names := list(dict.fromkeys(key.rpartition("-")[0] for key, found in digests.items() if len(found) > 1)):
        remedy = "`spiderdesk layers export` gives two machines the same"
        listed = some_of(names, _NAMES_SHOWN)
        yield f"The layers' content digests differ, since they were built apart: {listed}. {remedy}."


def _software(run: RunFolder) -> dict[str, object]:
    versions = {name: value for name, value in run.record.get("versions", {}).items() if name != "digests"}
    layers = {f"the layer {name.rpartition('-')[0]}": name for name in versions.pop("layers", [])}
    debian = {"Debian's packages": versions.pop("debian")} if "debian" in versions else {}
    return versions | layers | debian


def _changed(ours: dict[str, Any], theirs: dict[str, Any]) -> list[str]:
    return [name for name in ours if name in theirs and ours[name] != theirs[name]]


def _gaps(pairs: Sequence[_Pair], in_a: int, in_b: int) -> Iterator[str]:
    if max(in_a, in_b) > len(pairs):
        yield f"Episodes with no partner are left out: {in_a - len(pairs)} of A's and {in_b - len(pairs)} of B's."
    errors = [sum(side(pair).status == "error" for pair in pairs) for side in _SIDES]
    if any(errors):
        yield f"Errors count as not passed: {errors[0]} in A and {errors[1]} in B."
