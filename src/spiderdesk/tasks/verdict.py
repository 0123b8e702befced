"""How an end state was judged."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    reason: str
    """For a failure, what was expected and what was found."""


@dataclass(frozen=True)
class Verdict:
    checks: list[CheckResult]
    published_score: float | None = None
    """For another benchmark's task, the score by its rules, which may be a fraction and may need only one check."""
    strict: CheckResult | None = None
    """For such a task, what our own comparisons say, if it has a gold file. It is no part of the score."""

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
        """The share of the checks that passed, for training. Doing nothing passes those that guard against damage."""
        return sum(check.passed for check in self.checks) / len(self.checks)
