"""What a study's runs show: each arm's rate, and its paired difference from the first."""

from dataclasses import dataclass

from spiderdesk.report.splits import family_of
from spiderdesk.report.statistics import Difference, Rate, paired_difference, rate
from spiderdesk.report.stored import OnDamage, StoredEpisode
from spiderdesk.report.summary import action_totals
from spiderdesk.report.tracks import track_facts, with_counts
from spiderdesk.runs import billing
from spiderdesk.runs.folder import Damaged, EpisodeResult, RunFolder
from spiderdesk.studies import compounding
from spiderdesk.studies.stored import StoredStudy
from spiderdesk.studies.study import Study

_Outcomes = dict[tuple[str | int, ...], bool]


@dataclass(frozen=True)
class Row:
    arm: str
    rate: Rate
    difference: Difference | None
    errors: int
    cost: float | None
    track: str
    track_given: bool
    gui_actions: int
    code_actions: int


@dataclass(frozen=True)
class Findings:
    study: str
    question: str
    measure: str
    rows: list[Row]
    compounding: compounding.Compounding | None


def findings_of(study: Study | StoredStudy, on_damage: OnDamage = lambda _: None) -> Findings:
    """Of the arms that have begun. An episode that ended in an error counts as not passed."""
    rows: list[Row] = []
    first: _Outcomes = {}
    by_length: list[tuple[int, bool]] = []
    for arm in study.arms:
        if not (run := arm.run()):
            continue
        results = [result for result in run.results(on_damage) if not result.retry]
        outcomes = _probes(run, results, on_damage) if arm.settings.grounding else _episodes(run, results)
        first = first if rows else outcomes
        facts = track_facts(run)
        actions = action_totals([with_counts(StoredEpisode(run, result.key), result) for result in results])
        rows.append(
            Row(
                arm.label,
                rate((key[0], passed) for key, passed in outcomes.items()),
                paired_difference(first, outcomes) if rows else None,
                sum(result.status == "error" for result in results),
                billing.spent(run, with_retries=False).cost,
                facts["track"],
                facts["track_given"],
                actions["gui_actions"],
                actions["code_actions"],
            )
        )
        for result in results:
            steps = run.record["templates"][result.task]["steps"]
            by_length.append((steps - arm.settings.steps_done_of(steps), result.status == "passed"))
    measure = "clicks that hit" if study.arms[0].settings.grounding else "episodes passed"
    fitted = compounding.fit(by_length) if by_length and any(arm.settings.handover for arm in study.arms) else None
    return Findings(study.design.name, study.design.question, measure, rows, fitted)


def _episodes(run: RunFolder, results: list[EpisodeResult]) -> _Outcomes:
    """A key's first item is what the intervals cluster by."""
    return {
        (family_of(run, each.task), each.task, each.seed, each.attempt): each.status == "passed" for each in results
    }


def _probes(run: RunFolder, results: list[EpisodeResult], on_damage: OnDamage) -> _Outcomes:
    hits: _Outcomes = {}
    for result in results:
        try:
            turns = StoredEpisode(run, result.key).whole_turns()
        except Damaged as damage:
            on_damage(f"{damage}. That episode is left out.")
            continue
        for details in (turn.details for turn in turns if "grounding" in turn.details):
            hits[result.task, result.seed, result.attempt, details["step"]] = details["grounding"]["hit"]
    return hits
