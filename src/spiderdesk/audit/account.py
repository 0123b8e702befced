"""A check's outcome, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

from spiderdesk.audit import sampling
from spiderdesk.audit.checking import Checked, CheckedRun
from spiderdesk.audit.findings import one_line
from spiderdesk.wording import counted

LIMITS = (
    "A replay shows that the recorded actions reach the recorded verdict, under the stated settings. No check can show "
    "which model or person chose those actions, or that it had not seen the answers; that this run or its seeds were "
    "not the best of several; or that the screenshots, replies, tokens, costs and times are true."
)
_UNREPLAYED = "Nothing was replayed, so the evidence was taken on trust, and evidence can be forged."
_DIVERGES = (
    "An honest episode can fail to replay too, as when its actions name an id or a time that was on its screen. "
    "Look at it with `spiderdesk view` before you call it forged."
)
_HEADINGS = {"fault": "Faults", "unchecked": "Not checked", "note": "Notes"}
_MOST_LISTED = 40
_FIGURES = (
    "agent",
    "model",
    "set",
    "track",
    "total",
    "passed",
    "failed",
    "error",
    "success_rate",
    "interval",
    "quality",
)


def exit_status(checked: Checked) -> int:
    return 1 if checked.count("fault") else 3 if checked.count("unchecked") else 0


def as_json(checked: Checked) -> dict[str, Any]:
    runs = [
        {
            "folder": run.folder,
            "stated": run.stated and {name: run.stated[name] for name in _FIGURES},
            "recomputed": run.recomputed and {name: run.recomputed[name] for name in _FIGURES},
            "judged": len(run.judged),
            "replays": [
                {**each.result.key._asdict(), "status": each.result.status, "agrees": each.agrees, "tries": each.tries}
                for each in run.replays
            ],
            "findings": [finding._asdict() for finding in run.findings],
        }
        for run in checked.runs
    ]
    return {"ok": not exit_status(checked), "digest": checked.digest, "draw": checked.draw, "runs": runs}


def in_words(checked: Checked) -> Iterator[str]:
    if checked.digest:
        yield f"The pack is {checked.digest}\n"
    for run in checked.runs:
        if run.folder:
            yield f"== {one_line(run.folder)} =="
        yield from _figures(run)
        yield from _replays(run, checked.draw)
        yield from _findings(run)
        yield ""
    replays = [each for run in checked.runs for each in run.replays]
    if not all(each.agrees for each in replays):
        yield _DIVERGES
    yield LIMITS
    faults, gaps = checked.count("fault"), checked.count("unchecked")
    outcome = f"Found {counted(faults, 'fault')}" if faults else "Found no fault"
    yield f"\n{outcome}" + f", but {counted(gaps, 'part')} could not be checked" * bool(gaps and not faults) + "."


def _figures(run: CheckedRun) -> Iterator[str]:
    if not (run.stated and (figures := run.recomputed)):
        return
    who = figures["agent"] + f" ({figures['model']})" * bool(figures["model"])
    track = (
        f"the {figures['track']} track" if figures["track_given"] else f"no track (it amounts to {figures['track']})"
    )
    yield one_line(f"The run states that its agent was {who}, in {track}.")
    yield one_line(f"The set is {figures['set']}.") if figures["set"] else "Its tasks are no named set."
    yield f"As recorded:  {_score(run.stated)}"
    yield f"Judged again: {_score(figures)}"


def _score(figures: dict[str, Any]) -> str:
    words = f"passed {figures['passed']:,} of {figures['total']:,}"
    if figures["total"]:
        low, high = figures["interval"]
        words += f", {figures['success_rate']:.1%} (95% interval {low:.1%} to {high:.1%})"
    if figures["quality"]:
        words += f", quality {figures['quality']['value']:.2f}"
    return words + f"; {figures['error']:,} with no verdict" * bool(figures["error"])


def _replays(run: CheckedRun, draw: str) -> Iterator[str]:
    if not run.replays:
        yield _UNREPLAYED
        return
    agreeing, is_all = [each for each in run.replays if each.agrees], len(run.replays) == len(run.replayable)
    later = sum(each.tries > 1 for each in agreeing)
    yield (
        f"Replayed {len(run.replays):,} of {counted(len(run.judged), 'judged episode')}"
        + f" (--draw {draw} repeats this sample)" * (not is_all)
        + f": {len(agreeing):,} reached the same verdict"
        + f", {later:,} of them on a later try" * bool(later)
        + "."
    )
    earned = sum(sampling.has_earned(each) for each in run.replayable if not each.key.retry)
    drawn = sum(sampling.has_earned(each.result) for each in agreeing if not each.result.key.retry)
    if len(agreeing) == len(run.replays) and 0 < drawn < earned:
        least = sampling.fewest_caught(earned, drawn)
        yield (
            f"The sample has {drawn:,} of the {earned:,} that scored. Had {least:,} or more of those been forged, "
            f"it would have had one of them with a chance of at least {sampling.CONFIDENCE:.0%}."
        )


def _findings(run: CheckedRun) -> Iterator[str]:
    for kind, heading in _HEADINGS.items():
        if found := [each for each in run.findings if each.kind == kind]:
            yield f"\n{heading}:"
            yield from (f"- {each.about or 'The run'}: {each.text}" for each in found[:_MOST_LISTED])
            if len(found) > _MOST_LISTED:
                yield f"- and {len(found) - _MOST_LISTED:,} more, which --json lists"
