"""How an end state was judged."""

from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    reason: str
    """For a failure, what was expected and what was found."""
    guard: bool = False
    """Whether it passed at the start. Any other check is a goal."""
    progress: float = 0
    """For a goal that failed, how far its items have come since the start, from 0 to 1."""
    quality: float | None = None
    wrong_items: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    checks: list[CheckResult]
    published_score: float | None = None
    """For another benchmark's task, the score by its rules, which may be a fraction and may need only one check."""
    strict: CheckResult | None = None
    """For such a task, what our own comparisons say, if it has a gold file. It is no part of the score."""
    indivisible: bool = False
    """Whether no part of the work is worth anything alone, as when the right answer is FAIL."""
    graded: bool = False

    @property
    def passed(self) -> bool:
        return self.score == 1

    @property
    def score(self) -> float:
        """All or nothing, for our own tasks."""
        if self.published_score is not None:
            return self.published_score
        return float(all(check.passed for check in self.checks))

    @property
    def partial(self) -> float:
        """The share of the goals that are met, for training. It is 0 for doing nothing, and once a guard is broken."""
        if self.passed or self.indivisible or self.published_score is not None:
            return self.score
        if self.breaks_a_guard:
            return 0.0
        return fmean(1 if check.passed else check.progress for check in self.checks if not check.guard)

    @property
    def quality(self) -> float | None:
        """For graded work, that of its one graded check. It is 0 with nothing to grade, and once a guard is broken."""
        if not self.graded:
            return None
        return 0.0 if self.breaks_a_guard else max(check.quality or 0.0 for check in self.checks)

    @property
    def breaks_a_guard(self) -> bool:
        return any(check.guard and not check.passed for check in self.checks)
