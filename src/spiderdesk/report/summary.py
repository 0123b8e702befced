"""A run's figures, overall and for each split. Errors stay in the denominator."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean, median
from typing import Any, NamedTuple

from spiderdesk.agents import Usage
from spiderdesk.report import statistics
from spiderdesk.report.budgets import Earned, by_budget
from spiderdesk.report.cache import Cache
from spiderdesk.report.failures import TAGS, tags_of
from spiderdesk.report.published import as_published
from spiderdesk.report.splits import facts_of, family_of, grouped, is_published, quality_of, set_of, unproved_among
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.report.tracks import action_counts, allows_python, has_counts, track_facts
from spiderdesk.runs import billing
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.runs.settings import EpisodeKey

_EVERY_K_UP_TO = 10
_SIGN_IN_STEPS = 2
_COUNTED = ("shortened_turns", "observations", "partial_observations", "unsettled_observations")

OtherTries = Mapping[EpisodeKey, Sequence[Usage]]
Cluster = Callable[["Finished"], Hashable]


class Finished(NamedTuple):
    result: EpisodeResult
    tags: list[str]
    reference_turns: int | None
    family: str
    quality: float | None


def summarize(run: RunFolder) -> dict[str, Any]:
    """`total` counts finished episodes, and `unfinished` those that the run still owes."""
    damaged: list[str] = []
    with Cache(run) as cache:
        episodes = [finished(run, result, cache) for result in run.results(damaged.append)]
        others = billing.other_tries(run, (each.result for each in episodes))
        summary = overview(run, episodes, others, cache)
    listed = [
        {**result.model_dump(), **bill_of(result, others), "tags": tags, "reference_turns": turns, "quality": quality}
        for result, tags, turns, _, quality in episodes
    ]
    if any(is_published(run, task) for task in run.settings.tasks):
        summary["published"] = as_published(run, [each.result for each in episodes if not each.result.retry])
    if summary["retries"]:
        summary["retries"]["episodes"] = [each for each in listed if each["retry"]]
    return {**summary, "damaged": damaged, "episodes": [each for each in listed if not each["retry"]]}


def bill_of(result: EpisodeResult, others: OtherTries) -> dict[str, Any]:
    """Where an episode had earlier tries, its tokens and cost with theirs."""
    earlier = others.get(result.key, ())
    return {**(asdict(billing.total([result, *earlier])) if earlier else {}), "tries": len(earlier) + 1}


def finished(run: RunFolder, result: EpisodeResult, cache: Cache | None = None) -> Finished:
    episode = StoredEpisode(run, result.key)

    def from_turns() -> tuple[list[str], dict[str, int | None]]:
        return tags_of(episode, result), {} if has_counts(result) else action_counts(episode, result.turns)

    if cache and (result.status == "failed" or not has_counts(result)):
        given = result.status, result.ending, result.turns, has_counts(result), run.settings.track, allows_python(run)
        tags, counts = cache.of_episode(episode, given, from_turns)
    else:
        tags, counts = from_turns()
    turns, family, quality = _reference_turns(run, result.task), family_of(run, result.task), quality_of(run, result)
    return Finished(result.model_copy(update=counts) if counts else result, tags, turns, family, quality)


def _reference_turns(run: RunFolder, task: str) -> int | None:
    """A turn for each step that is left to the agent, and one to say DONE. A case's reference is a ready program."""
    facts = facts_of(run, task)
    steps = facts.get("steps")
    if not isinstance(steps, int) or facts.get("kind") == "case" or facts.get("difficulty") == "unknown":
        return None
    handed_over = run.settings.steps_done_of(steps)
    signs_in = facts.get("sign_in") and run.settings.signed_out and not handed_over
    return int(steps - handed_over + _SIGN_IN_STEPS * bool(signs_in) + 1)


def overview(
    run: RunFolder, episodes: Sequence[Finished], others: OtherTries, cache: Cache | None = None
) -> dict[str, Any]:
    """The run's bill has its unfinished episodes too, which belong to no group. Retries are only in `retries`."""

    def given() -> object:
        results = [(vars(result) | {"checks": None, "strict": None}, *rest) for result, *rest in episodes]
        tries = [(tuple(key), list(map(asdict, each))) for key, each in others.items()]
        return repr((run.record, run.settings, len(run.planned()), run.retries())), results, tries

    work = functools.partial(_overview, run, episodes, others)
    figures = cache.of_run(given, work) if cache else work()
    return figures | {"folders": list(map(str, run.sources())), "notes": list(run.notes())}


def _overview(run: RunFolder, episodes: Sequence[Finished], others: OtherTries) -> dict[str, Any]:
    retries = _retries(run, [each.result for each in episodes if each.result.retry], others)
    episodes = [each for each in episodes if not each.result.retry]
    others = {key: tries for key, tries in others.items() if not key.retry}
    groups = grouped(run, episodes, lambda each: (each.result.task, each.result.instruction))
    return {
        "agent": run.settings.agent,
        "start_at": run.settings.start_at,
        "model": run.settings.model,
        "set": set_of(run),
        **track_facts(run),
        "open_ended": run.settings.open_ended,
        **_figures(episodes, _family, others),
        "budgets": by_budget([Earned(each.family, each.result, each.quality) for each in episodes]),
        **bill_for([each.result for each in episodes], others),
        "other_tries_cost": billing.total(usage for tries in others.values() for usage in tries).cost,
        "unfinished": len(run.planned()) - len(episodes),
        "unproved": unproved_among(run),
        "retries": retries,
        "by": {
            # Within one template or family, it is the episodes of one seed that are related.
            split: {
                label: _figures(each, _seed if split in ("task", "family") else _family, others)
                for label, each in labels.items()
            }
            for split, labels in groups.items()
        },
    }


def _retries(run: RunFolder, results: Sequence[EpisodeResult], others: OtherTries) -> dict[str, Any] | None:
    if not (begun := run.retries()):
        return None
    statuses = Counter(result.status for result in results)
    return {
        "retried": len({key.first for key in begun}),
        "recovered": len({result.key.first for result in results if result.status == "passed"}),
        "total": len(results),
        **{status: statuses[status] for status in ("passed", "failed", "error")},
        "unfinished": len(begun) - len(results),
        **bill_for(results, {key: tries for key, tries in others.items() if key.retry}),
    }


def _family(episode: Finished) -> str:
    return episode.family


def _seed(episode: Finished) -> int:
    return episode.result.seed


def _figures(episodes: Sequence[Finished], cluster: Cluster, others: OtherTries) -> dict[str, Any]:
    results = [each.result for each in episodes]
    statuses, tags = Counter(result.status for result in results), Counter(t for each in episodes for t in each.tags)
    rate = statistics.rate((cluster(each), each.result.status == "passed") for each in episodes)
    # A failure's turns say more about the limit than about the agent.
    solved = [(r.turns, reference) for r, _, reference, *_ in episodes if r.status == "passed" and reference]
    return {
        "total": len(results),
        **{status: statuses[status] for status in ("passed", "failed", "error")},
        "success_rate": rate.value,
        "interval": [rate.low, rate.high],
        "quality": mean_quality((cluster(each), each.quality) for each in episodes),
        "templates": len({result.task for result in results}),
        "attempts": _by_attempts(episodes, cluster),
        "mean_turns": fmean(result.turns for result in results) if results else None,
        "turns_against_reference": sum(t for t, _ in solved) / sum(r for _, r in solved) if solved else None,
        **bill_for(results, others, only_these=True),
        **{name: sum(getattr(result, name) for result in results) for name in _COUNTED},
        **action_totals(results),
        "seconds": sum(result.seconds for result in results),
        "median_seconds": median(result.seconds for result in results) if results else None,
        "failures": {tag: tags[tag] for tag in {**TAGS, **tags} if tags[tag]},
    }


def mean_quality(episodes: Iterable[tuple[Hashable, float | None]]) -> dict[str, Any] | None:
    """Takes each episode's cluster and quality."""
    if not (qualities := [(cluster, quality) for cluster, quality in episodes if quality is not None]):
        return None
    value, *interval = statistics.mean_share(qualities)
    return {"value": value, "interval": interval, "episodes": len(qualities)}


def action_totals(results: Sequence[EpisodeResult]) -> dict[str, int]:
    return {
        "gui_actions": sum(result.gui_actions or 0 for result in results),
        "code_actions": sum(result.code_actions or 0 for result in results),
        "passed_with_code": sum(result.status == "passed" and bool(result.code_actions) for result in results),
        "uncounted": sum(result.gui_actions is None for result in results),
    }


def bill_for(results: Sequence[EpisodeResult], others: OtherTries, only_these: bool = False) -> dict[str, Any]:
    """With all the `others`, or with `only_these` episodes' earlier tries."""

    def unpriced(each: Usage | EpisodeResult) -> bool:
        return each.cost is None and each.input_tokens > 0

    if only_these and others:
        others = {result.key: others[result.key] for result in results if result.key in others}
    spent = billing.total([*results, *(usage for tries in others.values() for usage in tries)])
    keys = {result.key for result in results if unpriced(result)}
    keys |= {key for key, tries in others.items() if any(map(unpriced, tries))}
    return {**asdict(spent), "unpriced": len(keys)}


def _by_attempts(episodes: Sequence[Finished], cluster: Cluster) -> list[dict[str, Any]]:
    """For each k, over the cases (a template, seed and style) that have finished at least k attempts."""
    cases = defaultdict(list)
    for episode in episodes:
        cases[episode.result.task, episode.result.seed, episode.result.instruction].append(episode)
    counts = [(cluster(each[0]), len(each), sum(e.result.status == "passed" for e in each)) for each in cases.values()]
    most = max((attempts for _, attempts, _ in counts), default=0)

    def mean(estimate: Callable[[int, int, int], float], k: int) -> dict[str, Any]:
        shares = [(name, estimate(attempts, passed, k)) for name, attempts, passed in counts if attempts >= k]
        value, *interval = statistics.mean_share(shares)
        return {"value": value, "interval": interval}

    return [
        {
            "k": k,
            "cases": sum(attempts >= k for _, attempts, _ in counts),
            "pass_at_k": mean(statistics.pass_at_k, k),
            "pass_all_k": mean(statistics.pass_all_k, k),
        }
        for k in range(1, most + 1)
        if k <= _EVERY_K_UP_TO or k.bit_count() == 1 or k == most
    ]
