"""What each turn of one episode earns."""

from spiderdesk.episodes import Episode
from spiderdesk.tasks import Verdict


class EndReward:
    """The score, on the last turn."""

    def __init__(self, episode: Episode) -> None:
        self._episode = episode

    def after_turn(self) -> float:
        return 0.0

    def at_end(self, verdict: Verdict, gave_up: bool) -> float:
        return verdict.score


class CheckRewards(EndReward):
    """One share for each check that fails at the start, when it first passes, and one for passing.

    Without that last share, work that damages what was to be kept would earn as much as work that passes.
    """

    def __init__(self, episode: Episode) -> None:
        super().__init__(episode)
        self._unpaid = {check.name for check in episode.check().checks if not check.passed}
        self._share = 1 / (len(self._unpaid) + 1)

    def after_turn(self) -> float:
        return self._pay(self._episode.check()) if self._unpaid else 0.0

    def at_end(self, verdict: Verdict, gave_up: bool) -> float:
        if gave_up and not verdict.passed:
            return 0.0
        return self._pay(verdict) + self._share * verdict.passed

    def _pay(self, verdict: Verdict) -> float:
        earned = self._unpaid & {check.name for check in verdict.checks if check.passed}
        self._unpaid -= earned
        return self._share * len(earned)


REWARDS = {"end": EndReward, "checks": CheckRewards}
