"""What must be shown of a template for it to be proved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spiderdesk.tasks import Task
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.replay import seeds_to_replay_on

SOLUTION, NOTHING, REPLAY = "the solution", "doing nothing", "its actions replayed on another seed"
RANKING = "the baselines and the solution"
GROUPS = ("solution", "replay", "near-misses", "alternatives", "ranking")

_SEEDS_AHEAD, _RANKED_SEEDS = 20, 10


@dataclass(frozen=True)
class Claim:
    """That on this seed, `case` passes or fails as it should. A case may be a near miss's or an alternative's name.

    The solution's claim is also that doing nothing earns nothing, and that its end state fails once it is damaged.
    """

    task: str
    seed: int
    case: str
    should_pass: bool

    @property
    def group(self) -> str:
        named = {SOLUTION: "solution", NOTHING: "solution", REPLAY: "replay", RANKING: "ranking"}
        return named.get(self.case, "alternatives" if self.should_pass else "near-misses")

    def __str__(self) -> str:
        if self.case == NOTHING:
            return f"{self.task}: it sets up, and doing nothing scores 0"
        if self.case == REPLAY:
            return f"{self.task} seed {self.seed}: {REPLAY} fail"
        if self.case == RANKING:
            return f"{self.task} seed {self.seed}: {RANKING} come out in order"
        first = "doing nothing fails and " if self.case == SOLUTION else ""
        return f"{self.task} seed {self.seed}: {first}{self.case} {'passes' if self.should_pass else 'fails'}"


def claims_of(suite: Suite, task_id: str, seeds: Sequence[int]) -> Iterator[Claim]:
    first = suite.load(task_id, seeds[0])
    if not first.steps():
        yield Claim(task_id, 0, NOTHING, False)
        return
    kinds = [first, *_of_the_other_kind(suite, first)]
    yield from (
        Claim(task_id, seed, SOLUTION, True) for seed in dict.fromkeys([*seeds, *(each.seed for each in kinds)])
    )
    for task in kinds:
        for should_pass in (False, True):
            yield from (Claim(task_id, task.seed, name, should_pass) for name in task.end_states(should_pass))
        if seeds_to_replay_on(suite, task):
            yield Claim(task_id, task.seed, REPLAY, False)
    if first.is_graded:
        yield from (Claim(task_id, first.seed + ahead, RANKING, True) for ahead in range(_RANKED_SEEDS))


def _of_the_other_kind(suite: Suite, task: Task) -> Iterator[Task]:
    """The next seed that has a twist if this one has none, or the other way round."""
    for ahead in range(1, _SEEDS_AHEAD + 1) if task.draws_a_twist() else ():
        if (other := suite.load(task.id, task.seed + ahead)).seed_twist() != task.seed_twist():
            yield other
            return
