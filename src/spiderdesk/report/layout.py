"""What a summary and a comparison show: as a document for people, and as CSV."""

from collections.abc import Callable, Iterator
from typing import Any

from spiderdesk.desktop.screen import DEFAULT_SCREEN, Screen
from spiderdesk.report.document import Document, Table, as_csv
from spiderdesk.report.failures import TAGS
from spiderdesk.report.splits import SPLITS

Figures = dict[str, Any]

_COUNTS = ("passed", "failed", "error", "total")
_EFFORT = ("mean_turns", "turns_against_reference", "input_tokens", "output_tokens", "cost", "seconds")
_EPISODE_COLUMNS = (
    "task seed instruction attempt status score partial ending tags turns reference_turns seconds input_tokens "
    "output_tokens cost failed_checks error set"
).split()
_LAST_COLUMNS = (
    "reasoning_tokens cache_read_tokens cache_write_tokens shortened_turns observations partial_observations "
    "unsettled_observations"
).split()
_TRACK_COLUMNS = ("track", "track_given", "screen", "gui_actions", "code_actions")
_QUALITIES_COMPARED = [f"quality_{each}" for each in "a b difference low high p_value".split()]
_ERRORS_SHOWN = 20
_NO_EPISODES = "This run has no episodes yet."


def summary_document(summary: Figures) -> Document:
    def cells(figures: Figures) -> list[object]:
        passed = f"{figures['passed']}/{figures['total']}"
        row: list[object] = [passed, figures["error"], f"{figures['success_rate']:.1%}", _span(figures["interval"])]
        return row + _quality(figures["quality"]) * is_graded

    if _is_empty(summary):
        return [_NO_EPISODES]
    is_graded = bool(summary["quality"])
    columns = ["passed", "errors", "success", "95% interval", *["quality", "95% interval"] * is_graded]
    document: Document = [Table(["split", "group"], columns, _split_rows(summary, cells))]
    if summary["budgets"] and summary["by"]["kind"].keys() - {"template"}:
        document.append(_budgets_table(summary["budgets"], is_graded))
    if len(summary["attempts"]) > 1:
        rows = [
            [each["k"], each["cases"], *_estimate(each["pass_at_k"]), *_estimate(each["pass_all_k"])]
            for each in summary["attempts"]
        ]
        document.append(Table([], ["k", "cases", "pass@k", "95% interval", "pass^k", "95% interval"], rows))
    if summary["failures"]:
        rows = [[TAGS.get(tag, tag), n, f"{n / summary['failed']:.0%}"] for tag, n in summary["failures"].items()]
        document.append(Table(["failure"], ["episodes", "of those failed"], rows))
    if differing := summary.get("published", {}).get("strict_differs"):
        rows = [[each["episode"], each["status"], each["strict"][:160]] for each in differing]
        document.append(Table(["the strict verdict differs", "as published", "the strict check says"], [], rows))
    return [*document, *_account(summary), *(_coverage(summary["published"]) if "published" in summary else ())]


def _quality(estimate: Figures | None) -> list[object]:
    return [f"{estimate['value']:.3f}", "{:.2f} to {:.2f}".format(*estimate["interval"])] if estimate else ["", ""]


def _budgets_table(curves: Figures, is_graded: bool) -> Table:
    rows = [
        [
            "" if place else f"{measure}, at most",
            f"{'$' * (measure == 'cost')}{point['budget']:,}",
            *(point["passed"], f"{point['success_rate']:.1%}", _span(point["interval"])),
            *([f"{point['quality']:.3f}"] if is_graded else []),
        ]
        for measure, points in curves.items()
        for place, point in enumerate(points)
    ]
    return Table(["measure", "budget"], ["passed", "success", "95% interval", *["quality"] * is_graded], rows)


def _is_empty(summary: Figures) -> bool:
    """Such a run takes its track and its other settings from the first episode that comes."""
    return not (summary["total"] or summary["unfinished"])


def _coverage(published: Figures) -> Iterator[str]:
    if "tasks" in published:
        yield (
            f"This covers {published['covered']} of Spider2-V's {published['tasks']} tasks, of which "
            f"{published['available']} can run here."
        )
    if tasks := published["stand_ins"]:
        commands = ", ".join(sorted({command for each in tasks.values() for command in each}))
        yield f"{_count(len(tasks), 'task')} ran on stand-ins for these commands: {commands}."
    if published["mean_score"] is not None:
        yield f"Scored as Spider2-V does, with fractions and without errors, it has {published['mean_score']:.1%}."
    if published["faulty"] and (rest := published["without_faulty"])["mean_score"] is not None:
        yield (
            f"Without the {_count(len(published['faulty']), 'task')} known to be faulty, it has "
            f"{rest['mean_score']:.1%}, and passed {rest['passed']} of {rest['total']}."
        )
    yield from (f"{task} is faulty as published. {cause}" for task, cause in published["faulty"].items())
    if published["strictly_judged"]:
        judged = _count(published["strictly_judged"], "episode")
        yield f"The strict verdict differs in {len(published['strict_differs'])} of the {judged} with a gold file."


def headline(summary: Figures) -> str:
    return f"{who(summary)} passed {summary['passed']} of {summary['total']}."


def _account(summary: Figures) -> Iterator[str]:
    yield headline(summary)
    yield set_in_words(summary)
    yield track_in_words(summary)
    yield from summary["notes"]
    if unproved := summary["unproved"]:
        are = "is unproved: it has no solution" if unproved == 1 else "are unproved: they have no solution"
        yield f"{_count(unproved, 'task')} {are} to show that the checks can be passed."
    if head_start := summary["start_at"]:
        yield f"The reference solution did the steps up to step {head_start} of each task before the agent began."
    if summary["total"]:
        yield _actions(summary)
        yield (
            f"An episode took {summary['mean_turns']:.1f} turns on average, and the median one "
            f"{duration(summary['median_seconds'])}. Together they took {duration(summary['seconds'])}."
        )
    if summary["turns_against_reference"] is not None:
        yield f"Where it passed, it took {summary['turns_against_reference']:.2f} times the reference's turns."
    if summary["input_tokens"]:
        cost = "" if summary["cost"] is None else f", for ${summary['cost']:,.2f}"
        unpriced = f" and {_count(summary['unpriced'], 'episode')} of unknown price" * bool(
            cost and summary["unpriced"]
        )
        yield f"It read {summary['input_tokens']:,} tokens and wrote {summary['output_tokens']:,}{cost}{unpriced}."
    yield from _spending(summary)
    yield from retries_in_words(summary)
    yield from _handicaps(summary)
    errors = [episode for episode in summary["episodes"] if episode["error"]]
    for episode in errors[:_ERRORS_SHOWN]:
        yield f"Error in {episode['task']} seed {episode['seed']}: {episode['error'][:300]}"
    if len(errors) > _ERRORS_SHOWN:
        yield f"Errors not shown here: {len(errors) - _ERRORS_SHOWN}. The JSON and the viewer have them all."
    yield from summary["damaged"][:_ERRORS_SHOWN]
    if len(summary["damaged"]) > _ERRORS_SHOWN:
        yield f"Damaged results not shown here: {len(summary['damaged']) - _ERRORS_SHOWN}. The JSON has them all."
    if summary["unfinished"]:
        why = "Each is under way or was abandoned" if summary["open_ended"] else "Repeat the run's command to resume"
        yield f"Not finished: {_count(summary['unfinished'], 'episode')}. {why}."


def track_in_words(run: Figures) -> str:
    """With the screen, unless it is the default."""
    screen = f" The screen is {_screen(run)}." if run["screen"] and Screen(*run["screen"]) != DEFAULT_SCREEN else ""
    if run["track_given"]:
        return f"The track is {run['track']}.{screen}"
    return (
        "No track was given, so every application was on the panel. "
        f"The actions that were allowed amount to the {run['track']} track.{screen}"
    )


def _actions(summary: Figures) -> str:
    gui, code = _count(summary["gui_actions"], "GUI action"), _count(summary["code_actions"], "code action")
    uncounted = f", not counting {_count(summary['uncounted'], 'episode')} whose turns cannot be read"
    passes = f" Code was used in {summary['passed_with_code']:,} of the {summary['passed']:,} that passed."
    is_mixed = summary["passed"] and summary["track"] == "hybrid"
    return f"Its episodes had {gui} and {code}{uncounted * bool(summary['uncounted'])}.{passes * bool(is_mixed)}"


def _spending(summary: Figures) -> Iterator[str]:
    if summary["cache_read_tokens"] or summary["cache_write_tokens"]:
        yield (
            f"Of the tokens read, {summary['cache_read_tokens']:,} came from the prompt cache and "
            f"{summary['cache_write_tokens']:,} were added to it."
        )
    if summary["reasoning_tokens"]:
        yield f"Of the tokens written, {summary['reasoning_tokens']:,} were reasoning."
    if summary["other_tries_cost"]:
        yield f"Of the cost, ${summary['other_tries_cost']:,.2f} went on tries that were repeated or are unfinished."


def retries_in_words(summary: Figures) -> Iterator[str]:
    if not (retries := summary["retries"]):
        return
    cost = "" if retries["cost"] is None else f", for ${retries['cost']:,.2f}"
    yield (
        f"Of {_count(retries['retried'], 'failed episode')} run again, {retries['recovered']:,} then passed. "
        f"No other figure counts the retries. Finished retries: {retries['total']:,}{cost}."
    )
    if owed := retries["error"] + retries["unfinished"]:
        yield f"Retries that ended in an error or are not finished: {owed:,}. --retry-failed resumes them."


def _handicaps(summary: Figures) -> Iterator[str]:
    """Where the agent was shown less than the run's settings promise."""
    if summary["shortened_turns"]:
        episodes = _count(sum(each["shortened_turns"] > 0 for each in summary["episodes"]), "episode")
        yield (
            f"The prompt was shortened in {_count(summary['shortened_turns'], 'turn')} of {episodes}, because the "
            "model's server refused it whole. The model saw less history or a shorter table than the settings say."
        )
    if summary["observations"] and summary["screen"]:
        yield (
            f"Of {_count(summary['observations'], 'observation')}, {summary['partial_observations']:,} had a partial "
            f"list of elements and {summary['unsettled_observations']:,} had not settled."
        )


def episodes_document(summary: Figures) -> Document:
    if _is_empty(summary):
        return [_NO_EPISODES]
    tables: Document = [_episodes_table(summary, summary["episodes"], "task", ["seed", "attempt"])]
    if summary["retries"]:
        retries = summary["retries"]["episodes"]
        tables.append(_episodes_table(summary, retries, "task run again", ["seed", "attempt", "retry"]))
    return [*tables, set_in_words(summary), track_in_words(summary), *summary["notes"]]


def _episodes_table(summary: Figures, episodes: list[Figures], heading: str, numbers: list[str]) -> Table:
    rows = [
        [
            episode["task"] + " (stand-ins)" * bool(_stand_ins(summary, episode)),
            *(episode[name] for name in ("instruction", "status")),
            ", ".join(TAGS.get(tag, tag) for tag in episode["tags"]) or (episode["error"] or "")[:100],
            *(episode[name] for name in (*numbers, "turns")),
            *("" if episode[name] is None else episode[name] for name in ("gui_actions", "code_actions")),
            duration(episode["seconds"]),
        ]
        for episode in episodes
    ]
    return Table([heading, "instruction", "status", "what happened"], [*numbers, "turns", "GUI", "code", "time"], rows)


def _stand_ins(summary: Figures, episode: Figures) -> list[str]:
    return list(summary.get("published", {}).get("stand_ins", {}).get(episode["task"], ()))


def summary_csv(summary: Figures) -> str:
    rows = [
        {
            **row,
            **row["failures"],
            **quality_columns(row["quality"]),
            **{f"pass@{each['k']}": each["pass_at_k"]["value"] for each in row["attempts"]},
            **{f"pass^{each['k']}": each["pass_all_k"]["value"] for each in row["attempts"]},
        }
        for row in _flattened(summary)
    ]
    by_k = [f"pass{sign}{each['k']}" for sign in "@^" for each in summary["attempts"]]
    tags = list(TAGS | summary["failures"])
    columns = ["split", "group", *_COUNTS, "success_rate", "low", "high", "templates", *by_k, *_EFFORT, *tags, "set"]
    columns += [*_LAST_COLUMNS, *_TRACK_COLUMNS, "passed_with_code", *quality_columns(None)]
    return as_csv(columns, (dict.fromkeys(tags, 0) | row | _in_every_row(summary) for row in rows))


def quality_columns(estimate: Figures | None) -> Figures:
    values = [estimate["value"], *estimate["interval"]] if estimate else [None] * 3
    return dict(zip(("quality", "quality_low", "quality_high"), values, strict=True))


def episodes_csv(summary: Figures) -> str:
    def row(episode: Figures) -> Figures:
        failed = [f"{check['name']}: {check['reason']}" for check in episode["checks"] if not check["passed"]]
        marks = {"stand_ins": " ".join(_stand_ins(summary, episode)), "fault": faulty.get(episode["task"])}
        return {**episode, **marks, "tags": " ".join(episode["tags"]), "failed_checks": "\n".join(failed)}

    faulty = summary.get("published", {}).get("faulty", {})
    columns = [*_EPISODE_COLUMNS, *_LAST_COLUMNS, "tries", *_TRACK_COLUMNS, "quality"]
    columns += ["stand_ins", "fault"] * ("published" in summary)
    return as_csv(columns, (row(episode) | _in_every_row(summary) for episode in summary["episodes"]))


def _in_every_row(summary: Figures) -> Figures:
    return {name: summary[name] for name in ("set", "track", "track_given")} | {"screen": _screen(summary)}


def comparison_document(comparison: Figures) -> Document:
    def cells(figures: Figures) -> list[object]:
        rates = (f"{figures[side]['success_rate']:.1%}" for side in "ab")
        return [figures["pairs"], *rates, _points(figures["difference"]), _change(figures), _p(figures["p_value"])]

    document: Document = [
        *(
            f"{side.upper()} is {run['path']}: {who(run)}. {set_in_words(run)} {track_in_words(run)}"
            for side, run in comparison["runs"].items()
        ),
        Table(["split", "group"], ["pairs", "A", "B", "B - A", "95% interval", "p"], _split_rows(comparison, cells)),
    ]
    if flipped := sorted(comparison["flipped"], key=lambda each: each["lost"] - each["gained"]):
        rows = [[each["task"], each["pairs"], each["lost"], each["gained"]] for each in flipped]
        document.append(Table(["task that flipped"], ["pairs", "only A passed", "only B passed"], rows))
    better = "B is better" if comparison["difference"] > 0 else "A is better"
    finding = better if comparison["p_value"] < 0.05 else "These episodes show no clear difference"
    return [
        *document,
        f"Of {_count(comparison['pairs'], 'pair')} from {_count(comparison['templates'], 'template')}, "
        f"A passed {comparison['a']['passed']} and B {comparison['b']['passed']}.",
        f"{finding}: B - A is {_points(comparison['difference'])} points "
        f"(95% interval {_change(comparison)}; p {_p(comparison['p_value'])}).",
        *_qualities_compared(comparison),
        *(f"Warning: {warning}" for warning in comparison["warnings"]),
    ]


def _qualities_compared(comparison: Figures) -> Document:
    if not (overall := comparison.get("quality")):
        return []

    def cells(found: Figures) -> list[object]:
        change = f"{found['difference']:+.3f}", "{:+.2f} to {:+.2f}".format(*found["interval"])
        return [found["pairs"], f"{found['a']:.3f}", f"{found['b']:.3f}", *change, _p(found["p_value"])]

    by = {
        split: {label: each["quality"] for label, each in comparison["by"][split].items() if "quality" in each}
        for split in ("family", "level")
    }
    rows = _split_rows(overall | {"by": by}, cells)
    return [Table(["mean quality", "group"], ["pairs", "A", "B", "B - A", "95% interval", "p"], rows)]


def comparison_csv(comparison: Figures) -> str:
    rows = [{**row, "a": row["a"]["success_rate"], "b": row["b"]["success_rate"]} for row in _flattened(comparison)]
    rows += [{**each, "split": "flipped", "group": each["task"]} for each in comparison["flipped"]]
    columns = "split group pairs templates a b difference low high p_value gained lost".split()
    for row in rows:
        if found := row.get("quality"):
            values = found["a"], found["b"], found["difference"], *found["interval"], found["p_value"]
            row.update(zip(_QUALITIES_COMPARED, values, strict=True))
    return as_csv(columns + _QUALITIES_COMPARED * ("quality" in comparison), rows)


def _split_rows(report: Figures, cells: Callable[[Figures], list[object]]) -> list[list[object]]:
    """A split with one group would only repeat the overall row."""
    rows = [
        ["" if place else SPLITS[split], label, *cells(figures)]
        for split, groups in report["by"].items()
        if len(groups) > 1 or split == "task"
        for place, (label, figures) in enumerate(groups.items())
    ]
    return [*rows, ["overall", "", *cells(report)]]


def _flattened(report: Figures) -> Iterator[Figures]:
    for split, groups in {"overall": {"": report}, **report["by"]}.items():
        for label, figures in groups.items():
            low, high = figures["interval"]
            yield {**figures, "split": split, "group": label, "low": low, "high": high}


def who(run: Figures) -> str:
    return " ".join(filter(None, (run["agent"], run["model"])))


def set_in_words(run: Figures) -> str:
    return f"The set is {run['set']}." if run["set"] else "These tasks are no named set."


def _screen(run: Figures) -> str:
    return str(Screen(*run["screen"])) if run["screen"] else ""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _estimate(estimate: Figures) -> list[str]:
    return [f"{estimate['value']:.1%}", _span(estimate["interval"])]


def _span(interval: list[float]) -> str:
    return f"{interval[0] * 100:.1f} to {interval[1] * 100:5.1f}"


def _points(difference: float) -> str:
    return f"{difference * 100:+.1f}"


def _change(figures: Figures) -> str:
    return " to ".join(map(_points, figures["interval"]))


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
