"""What each turn of one episode earns."""

from spiderdesk.episodes import Episode
from spiderdesk.tasks import Verdict


class EndReward:
    """The score, on the last turn."""

    def __init__(self, episode: Episode) -> None:
        self._episode = episode

    def after_turn(self) -> float:
        return 0.0

    def at_end(self, verdict: Verdict) -> float:
        return verdict.score


class CheckRewards(EndReward):
    """The change in `partial`, which may be negative. So an episode's return depends only on its end state."""

    _paid = 0.0

    def after_turn(self) -> float:
        return self.at_end(self._episode.check())

    def at_end(self, verdict: Verdict) -> float:
        reward, self._paid = verdict.partial - self._paid, verdict.partial
        return reward


class QualityReward(EndReward):
    """Unlike `partial`, a quality goes on rising after the work has passed."""

    def at_end(self, verdict: Verdict) -> float:
        return verdict.partial if verdict.quality is None else verdict.quality


REWARDS = {"end": EndReward, "checks": CheckRewards, "quality": QualityReward}
