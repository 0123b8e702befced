"""A run's summary and its episodes as documents for people."""

from collections.abc import Iterator

from spiderdesk.report.document import Document, Table
from spiderdesk.report.failures import TAGS
from spiderdesk.report.layout import (
    Figures,
    duration,
    set_in_words,
    split_rows,
    stand_ins_of,
    track_in_words,
    who,
)
from spiderdesk.wording import counted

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
    document: Document = [Table(["split", "group"], columns, split_rows(summary, cells))]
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
        yield f"{counted(len(tasks), 'task')} ran on stand-ins for these commands: {commands}."
    if published["mean_score"] is not None:
        yield f"Scored as Spider2-V does, with fractions and without errors, it has {published['mean_score']:.1%}."
    if published["faulty"] and (rest := published["without_faulty"])["mean_score"] is not None:
        yield (
            f"Without the {counted(len(published['faulty']), 'task')} known to be faulty, it has "
            f"{rest['mean_score']:.1%}, and passed {rest['passed']} of {rest['total']}."
        )
    yield from (f"{task} is faulty as published. {cause}" for task, cause in published["faulty"].items())
    if published["strictly_judged"]:
        judged = counted(published["strictly_judged"], "episode")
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
        yield f"{counted(unproved, 'task')} {are} to show that the checks can be passed."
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
        unpriced = f" and {counted(summary['unpriced'], 'episode')} of unknown price" * bool(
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
        yield f"Not finished: {counted(summary['unfinished'], 'episode')}. {why}."


def _actions(summary: Figures) -> str:
    gui, code = counted(summary["gui_actions"], "GUI action"), counted(summary["code_actions"], "code action")
    uncounted = f", not counting {counted(summary['uncounted'], 'episode')} whose turns cannot be read"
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
        f"Of {counted(retries['retried'], 'failed episode')} run again, {retries['recovered']:,} then passed. "
        f"No other figure counts the retries. Finished retries: {retries['total']:,}{cost}."
    )
    if owed := retries["error"] + retries["unfinished"]:
        yield f"Retries that ended in an error or are not finished: {owed:,}. --retry-failed resumes them."


def _handicaps(summary: Figures) -> Iterator[str]:
    """Where the agent was shown less than the run's settings promise."""
    if summary["shortened_turns"]:
        episodes = counted(sum(each["shortened_turns"] > 0 for each in summary["episodes"]), "episode")
        yield (
            f"The prompt was shortened in {counted(summary['shortened_turns'], 'turn')} of {episodes}, because the "
            "model's server refused it whole. The model saw less history or a shorter table than the settings say."
        )
    if summary["observations"] and summary["screen"]:
        yield (
            f"Of {counted(summary['observations'], 'observation')}, {summary['partial_observations']:,} had a partial "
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
            episode["task"] + " (stand-ins)" * bool(stand_ins_of(summary, episode)),
            *(episode[name] for name in ("instruction", "status")),
            ", ".join(TAGS.get(tag, tag) for tag in episode["tags"]) or (episode["error"] or "")[:100],
            *(episode[name] for name in (*numbers, "turns")),
            *("" if episode[name] is None else episode[name] for name in ("gui_actions", "code_actions")),
            duration(episode["seconds"]),
        ]
        for episode in episodes
    ]
    return Table([heading, "instruction", "status", "what happened"], [*numbers, "turns", "GUI", "code", "time"], rows)


def _estimate(estimate: Figures) -> list[str]:
    return [f"{estimate['value']:.1%}", _span(estimate["interval"])]


def _span(interval: list[float]) -> str:
    return f"{interval[0] * 100:.1f} to {interval[1] * 100:5.1f}"
