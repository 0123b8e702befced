"""Checks a pack or a run folder: its files, its records, its verdicts, and a sample of replays."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spiderdesk.audit import contents, coverage, pack, provenance, sampling, verdicts
from spiderdesk.audit.claim import Claim
from spiderdesk.audit.findings import Finding, fault, note, unchecked
from spiderdesk.audit.replay import Permissions, Replayed, replay
from spiderdesk.errors import HostError, UsageError, account_of
from spiderdesk.report import summarize
from spiderdesk.runs import capacity
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.runs.workers import in_parallel
from spiderdesk.sandbox import runtime
from spiderdesk.sandbox.progress import headlines
from spiderdesk.tasks.task import recipes_of
from spiderdesk.wording import counted


@dataclass(frozen=True)
class Options:
    draw: str
    """It decides the sample, so the packer must not be able to guess it."""
    replays: int | None
    """None is all."""
    suite: Path | None = None
    allowed: Permissions = field(default_factory=Permissions)
    jobs: int | None = None
    say: Callable[[str], None] = lambda _: None


@dataclass
class CheckedRun:
    folder: str
    """Empty, except for a server's further runs."""
    findings: list[Finding] = field(default_factory=list)
    stated: dict[str, Any] | None = None
    recomputed: dict[str, Any] | None = None
    """A report's figures, from the verdicts as they are recorded and as they were given again."""
    judged: dict[EpisodeKey, EpisodeResult] = field(default_factory=dict)
    replayable: list[EpisodeResult] = field(default_factory=list)
    replays: list[Replayed] = field(default_factory=list)


@dataclass(frozen=True)
class Checked:
    digest: str | None
    """A pack's."""
    draw: str
    runs: list[CheckedRun]

    def count(self, kind: str) -> int:
        return sum(finding.kind == kind for run in self.runs for finding in run.findings)


def check(source: Path, options: Options) -> Checked:
    """It reads a copy, so `source` is never altered."""
    if not (source.is_file() or source.is_dir()):
        raise UsageError(f"{source} is neither a pack nor a run folder")
    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
        copy = Path(scratch).resolve()

        def in_the_source(text: object) -> str:
            return str(text).replace(str(copy), str(source))

        try:
            if source.is_dir():
                contents.copy_records(RunFolder(source), copy)
            digest, damage = (None, []) if source.is_dir() else (pack.digest_of(source), pack.unpack(source, copy))
            names = ["", *(each.name for each in RunFolder(copy).further_runs())]
            runs = [_check_run(Claim(copy / name, source, options.suite), name, options) for name in names]
        except UsageError as error:
            raise UsageError(in_the_source(error)) from None
        runs[0].findings[:0] = damage
        for run in runs:
            run.findings = [each._replace(text=in_the_source(each.text)) for each in run.findings]
    return Checked(digest, options.draw, runs)


def _check_run(claim: Claim, folder: str, options: Options) -> CheckedRun:
    checked = CheckedRun(folder)
    findings = checked.findings
    findings += [*provenance.check_set(claim), *provenance.check_tasks(claim), *provenance.check_settings(claim)]
    findings += coverage.check_coverage(claim.run)
    results = list({result.key: result for result in claim.run.results()}.values())
    options.say(f"Judging {counted(len(results), 'episode')} again.")
    for result in results:
        judged, amiss = verdicts.examine(claim, result)
        findings += amiss
        checked.judged |= {result.key: judged} if judged else {}
    try:
        checked.stated, checked.recomputed = summarize(claim.run), verdicts.figures_from(claim, checked.judged)
    except Exception as error:  # noqa: BLE001 - a stranger's record can be wrong in any way
        findings.append(fault("", f"its figures cannot be worked out: {account_of(error)}"))
    if regraded := len(list(claim.run.path.glob("episodes/*/*/*/result.first.json"))):
        findings.append(note(f"`regrade` has changed {counted(regraded, 'result')} since the run"))
    if options.replays != 0:
        findings += _replay_sample(claim, checked, options)
    findings += provenance.check_software(claim)
    return checked


def _replay_sample(claim: Claim, checked: CheckedRun, options: Options) -> Iterator[Finding]:
    track = claim.settings.track
    tasks = {key.task: claim.tasks[key.task] for key in checked.judged}
    obstacles = {name: why for name, task in tasks.items() if (why := options.allowed.obstacle_to(task, track))}
    for name, why in obstacles.items():
        yield unchecked(name, f"its episodes cannot be replayed: {why}")
    checked.replayable = [result for result in checked.judged.values() if result.task not in obstacles]
    if not (sample := sampling.sample_of(checked.replayable, options.replays, options.draw)):
        return
    drawn = [tasks[name] for name in {result.task for result in sample}]
    jobs = options.jobs or capacity.default_jobs(max(task.expected_memory_mb() for task in drawn), thinks=False)
    try:
        runtime.current().ensure(recipes_of(drawn, track), headlines(options.say))
        options.say(f"Replaying {counted(len(sample), 'episode')}, {min(jobs, len(sample))} at a time.")
        for each in in_parallel(lambda result: replay(claim, result, options.allowed), sample, jobs):
            checked.replays.append(each)
            outcome = f"the same verdict on try {each.tries}" if each.agrees else "another verdict on every try"
            options.say(f"[{len(checked.replays)}/{len(sample)}] {each.result.key}: {outcome}")
    except HostError as error:
        yield unchecked("", f"this machine cannot replay: {error}")
    checked.replays.sort(key=lambda each: each.result.key)
    yield from (finding for each in checked.replays for finding in each.findings)
