"""Several runs as the rows of one table, with a column for each category. docs/reports.md describes its JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from spiderdesk.report import statistics
from spiderdesk.report.differences import caveats, labels_for, unnamed_differences
from spiderdesk.report.splits import facts_of, family_of, quality_of, set_of, unproved_among
from spiderdesk.report.stored import episode_id
from spiderdesk.report.summary import bill_for, mean_quality
from spiderdesk.report.tracks import track_facts
from spiderdesk.runs import billing
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.tasks.task import CATEGORIES

Row = dict[str, Any]


def table_of(runs: Sequence[RunFolder], folders: Sequence[RunFolder]) -> dict[str, Any]:
    """With a row for each of `runs`, which are made of the `folders`. Retries are in no figure."""
    labels = dict(zip(runs, labels_for(runs), strict=True))
    rows = [_row(run, label, folders) for run, label in labels.items()]
    found = {category for row in rows for category in row["categories"]}
    reasons = [*caveats(labels), *_gaps(rows)]
    return {
        "categories": [each for each in CATEGORIES if each in found] + sorted(found - {*CATEGORIES}),
        "rows": rows,
        "comparable": not reasons,
        "caveats": reasons,
        "notes": [*unnamed_differences(labels), *_notes(rows)],
    }


def flips(a: Row, b: Row) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """The pairs of episodes of which only one passed. As in `compare`, two rows of one style each are paired."""
    one_style = all(len({each["instruction"] for each in row["episodes"]}) == 1 for row in (a, b))
    names = ("task", "seed", "attempt", *["instruction"] * (not one_style))
    partners = {tuple(each[name] for name in names): each for each in b["episodes"]}
    pairs = ((each, partners.get(tuple(each[name] for name in names))) for each in a["episodes"])
    return [(x, y) for x, y in pairs if y and (x["status"] == "passed") != (y["status"] == "passed")]


def _row(run: RunFolder, label: str, folders: Sequence[RunFolder]) -> Row:
    damaged: list[str] = []
    everything = run.results(damaged.append)
    results = [result for result in everything if not result.retry]
    others = {key: tries for key, tries in billing.other_tries(run, everything).items() if not key.retry}
    by_category = defaultdict(list)
    for result in results:
        by_category[_category(run, result)].append(result)
    bill, of_finished = bill_for(results, others), bill_for(results, others, only_these=True)
    is_priced = of_finished["cost"] is not None and not of_finished["unpriced"]
    return {
        "label": label,
        "folders": list(map(str, run.sources())),
        "agent": run.settings.agent,
        "model": run.settings.model,
        "set": set_of(run),
        **track_facts(run),
        **_figures(run, results),
        "categories": {category: _figures(run, each) for category, each in by_category.items()},
        **bill,
        "cost_per_episode": of_finished["cost"] / len(results) if is_priced else None,
        "unfinished": len(run.planned()) - len(results),
        "unproved": unproved_among(run),
        "retries": len(everything) - len(results),
        "damaged": damaged,
        "notes": list(run.notes()),
        "episodes": [_episode(run, result, folders) for result in results],
    }


def _category(run: RunFolder, result: EpisodeResult) -> str:
    return str(facts_of(run, result.task).get("category", "unknown"))


def _figures(run: RunFolder, results: Sequence[EpisodeResult]) -> dict[str, Any]:
    statuses = Counter(result.status for result in results)
    rate = statistics.rate((family_of(run, result.task), result.status == "passed") for result in results)
    return {
        "total": len(results),
        **{status: statuses[status] for status in ("passed", "failed", "error")},
        "templates": len({result.task for result in results}),
        "success_rate": rate.value,
        "interval": [rate.low, rate.high],
        "quality": mean_quality((family_of(run, result.task), quality_of(run, result)) for result in results),
    }


def _episode(run: RunFolder, result: EpisodeResult, folders: Sequence[RunFolder]) -> dict[str, Any]:
    """`run` is its folder's place among those given, and `id` its path under that folder's episodes/."""
    part, stored = run.origin(result.key)
    return {
        **{name: getattr(result, name) for name in ("task", "seed", "instruction", "attempt", "status", "cost")},
        "category": _category(run, result),
        "quality": quality_of(run, result),
        "folder": str(part.source),
        "run": folders.index(part),
        "id": episode_id(stored),
    }


def _counted(rows: Sequence[Row], name: str) -> str:
    return ", ".join(f"{row[name]:,} in “{row['label']}”" for row in rows if row[name])


def _gaps(rows: Sequence[Row]) -> Iterator[str]:
    if unfinished := _counted(rows, "unfinished"):
        yield f"Unfinished episodes are left out: {unfinished}."
    if len(rows) > 1:
        counts = [Counter(each["task"] for each in row["episodes"]) for row in rows if not row["unfinished"]]
        shared = set.intersection(*map(set, counts)) if counts else set()
        totals = [sum(each[task] for task in shared) for each in counts]
        weights = ({each[task] / total for each, total in zip(counts, totals, strict=True)} for task in shared)
        if any(max(each) - min(each) > 1e-12 for each in weights):
            yield "The rows weigh the tasks differently, since some tasks have more episodes than others."


def _notes(rows: Sequence[Row]) -> Iterator[str]:
    if errors := _counted(rows, "error"):
        yield f"Errors count as not passed: {errors}."
    if unproved := _counted(rows, "unproved"):
        yield f"Tasks that are unproved, since they have no solution: {unproved}."
    if unpriced := _counted([row for row in rows if row["cost"] is not None], "unpriced"):
        yield f"Episodes of unknown price are missing from the cost: {unpriced}."
    if retries := _counted(rows, "retries"):
        yield f"Retries of failed episodes are left out: {retries}."
    for row in rows:
        yield from (f"“{row['label']}”: {note}" for note in row["notes"])
