"""Draws the Trails app's members, its tests, and what the members did. An array's axes are member and week.

NumPy never changes the streams of `RandomState`, so a seed gives the same case on every machine.
"""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spiderdesk.world import calendar
from spiderdesk.world.ledger.constants import STORES

Array = NDArray[Any]

SPLIT, INVITATION, CAMPAIGN, ROLLOUT = "A/B test", "invitation", "campaign", "roll-out"
FLAWS = ("changed split", "bucketing", "bots", "shared salt", "lost logging")
PLATFORMS = ("iOS", "Android", "web")

_DESIGNS = (SPLIT, SPLIT, CAMPAIGN, SPLIT, INVITATION, SPLIT, ROLLOUT, SPLIT, CAMPAIGN, INVITATION, SPLIT, SPLIT)
_QUIET_WEEKS, _PERSISTENCE = 5, 0.75


class Size(NamedTuple):
    members: int
    weeks: int
    tests: int
    enrolled: float
    """The share of the members in a randomised test, on average."""
    flaws: int
    """How many of `FLAWS` the seed draws."""
    flawed: float
    """The chance that a randomised test has each of those."""
    noise: float
    """Of a member's week, and of the spells of keenness that last some weeks."""


def _none() -> Array:
    return np.zeros(0, int)


@dataclass(eq=False)
class Trial:
    design: str
    start: int
    end: int
    """The first week without it."""
    lift: float
    flaws: list[str]
    platform: int
    """The one that its flaws strike."""
    salt: str = ""
    shares: list[float] = field(default_factory=list)
    """The treatment's planned share of those who enter in each week."""
    twin: "Trial | None" = None
    aim: int = 0
    """A campaign favours keen members if it is 1, and lapsed ones if it is -1."""
    lost: range = range(0)
    spoiled_arm: bool = True
    """Whether bots and lost logging strike the treatment, or the control."""
    members: Array = field(default_factory=_none)
    buckets: Array = field(default_factory=_none)
    entered: Array = field(default_factory=_none)
    is_treated: Array = field(default_factory=_none)
    is_exposed: Array = field(default_factory=_none)
    """It and the three before it have a value for each of `members`."""


class Trials:
    def __init__(self, seed: str, size: Size) -> None:
        self.size, self._choose = size, random.Random(seed)
        self._draw = draw = np.random.RandomState(self._choose.getrandbits(32))
        self.flaws = self._choose.sample(FLAWS, size.flaws)
        self._draw_members()
        self.tests = {f"T-{101 + n}": each for n, each in enumerate(sorted(self._plan(), key=lambda each: each.start))}

        shape = self.expected.shape
        self.views, self.saves = np.zeros(shape, int), np.zeros(shape, int)
        self._scripted, self._kept = np.zeros(shape), np.ones(shape)
        self._saving = np.tile(draw.uniform(0.15, 0.35, (size.members, 1)), size.weeks)
        for week in range(size.weeks):
            # A campaign goes by the figures that were logged before it.
            for trial in (each for each in self.tests.values() if each.start == week):
                self._launch(trial)
            own = draw.poisson(self.expected[:, week] * draw.gamma(size.noise**-2, size.noise**2, size.members))
            own = draw.binomial(own, self._kept[:, week])
            self.views[:, week] = own + draw.poisson(self._scripted[:, week])
            self.saves[:, week] = draw.binomial(own, self._saving[:, week].clip(max=0.9))

    def monday(self, week: int) -> date:
        return calendar.week_of(calendar.TODAY)[0] - timedelta(weeks=self.size.weeks - week)

    def has(self, trial: Trial) -> Array:
        """Who had it in each of its weeks."""
        since = np.full(self.size.members, trial.end)
        since[trial.members[trial.is_exposed]] = trial.entered[trial.is_exposed]
        return np.asarray(since[:, None] <= np.arange(trial.start, trial.end))

    def _draw_members(self) -> None:
        draw, (members, weeks) = self._draw, self.size[:2]
        sizes = np.array([each.size for each in STORES])
        self.store = draw.choice(len(STORES), members, p=sizes / sizes.sum())
        self.platform = draw.choice(len(PLATFORMS), members, p=(0.4, 0.35, 0.25))
        self._level = draw.normal(0, 0.6, members) + draw.normal(0, 0.2, len(PLATFORMS))[self.platform]
        self._level += draw.normal(0, 0.15, len(STORES))[self.store]
        self._keenness = self._spells(members, _PERSISTENCE)
        summer = np.cos([(self.monday(week).timetuple().tm_yday - 200) / 365 * 2 * np.pi for week in range(weeks)])
        self.fine_days = (3.8 + summer + 1.7 * self._spells(len(STORES), 0.6)).round().clip(0, 7).astype(int)
        local = draw.uniform(0.03, 0.06) * (self.fine_days - 4) + draw.normal(0, 0.01, self.fine_days.shape)
        season = 0.2 * summer + draw.normal(0, 0.07, weeks)
        self.expected = 11 * np.exp(
            self._level[:, None] + 1.2 * self.size.noise * self._keenness + local[self.store] + season
        )

    def _spells(self, count: int, persistence: float) -> Array:
        spells = self._draw.normal(size=(count, self.size.weeks))
        for week in range(1, self.size.weeks):
            spells[:, week] = persistence * spells[:, week - 1] + (1 - persistence**2) ** 0.5 * spells[:, week]
        return spells

    def _plan(self) -> list[Trial]:
        choose, planned = self._choose, list[Trial]()
        # One lift comes from each slice of their range, so that no seed's are all alike.
        slices = choose.sample(range(self.size.tests), self.size.tests)
        for n, place in enumerate((each + choose.random()) / self.size.tests for each in slices):
            design = _DESIGNS[n % len(_DESIGNS)]
            length = choose.randint(7, 9) if design == ROLLOUT else choose.randint(4, 6)
            start = choose.randint(_QUIET_WEEKS, self.size.weeks - length)
            flaws = [
                each for each in self.flaws if design in (SPLIT, INVITATION) and choose.random() < self.size.flawed
            ]
            trial = Trial(design, start, start + length, -0.17 + 0.45 * place, flaws, choose.randrange(len(PLATFORMS)))
            trial.aim, trial.spoiled_arm = choose.choice((-1, 1)), choose.random() < 0.7
            if design in (SPLIT, INVITATION):
                self._randomise(trial, planned)
            planned.append(trial)
        return planned

    def _randomise(self, trial: Trial, planned: list[Trial]) -> None:
        choose = self._choose
        trial.salt, trial.shares = f"{choose.getrandbits(24):06x}", [0.5]
        salts = [each.salt for each in planned]
        free = [each for each in planned if each.shares == [0.5] and salts.count(each.salt) == 1]
        if "shared salt" in trial.flaws and free:
            trial.twin = twin = choose.choice(free)
            trial.salt, trial.shares = twin.salt, [choose.choice((0.3, 0.7))]
            trial.start, trial.end = twin.start, min(twin.end + choose.randint(0, 1), self.size.weeks)
        elif "changed split" in trial.flaws:
            early, late = choose.choice(((0.1, 0.6), (0.2, 0.75), (0.7, 0.2), (0.15, 0.5)))
            trial.shares = [early, choose.choice((early, late)), late]
        is_absent = {"shared salt": trial.twin is None, "changed split": len(trial.shares) == 1}
        trial.flaws = [each for each in trial.flaws if not is_absent.get(each)]
        if "lost logging" in trial.flaws:
            first = choose.randint(trial.start, trial.end - 2)
            trial.lost = range(first, first + 2)

    def _launch(self, trial: Trial) -> None:
        draw, weeks = self._draw, slice(trial.start, trial.end)
        if trial.design == ROLLOUT:
            self._roll_out(trial)
        elif trial.design == CAMPAIGN:
            self._target(trial)
        else:
            self._assign(trial)
        has = self.has(trial)
        self.expected[:, weeks] *= 1 + trial.lift * has
        self._saving[:, weeks] *= 1 + draw.uniform(-0.2, 0.2) * has
        in_arm = trial.is_treated == trial.spoiled_arm
        if "bots" in trial.flaws:
            taken = trial.members[draw.rand(len(in_arm)) < np.where(in_arm, 0.03, 0.004)]
            self._scripted[taken, weeks] += draw.uniform(40, 200, (len(taken), 1))
        for week in trial.lost:
            struck = in_arm & (self.platform[trial.members] == trial.platform) & (trial.entered <= week)
            self._kept[trial.members[struck], week] *= draw.uniform(0.3, 0.6)

    def _roll_out(self, trial: Trial) -> None:
        since = np.full(len(STORES), trial.end)
        since[self._draw.permutation(len(STORES))[:7]] = trial.start + np.array([0, 0, 2, 2, 3, 5, 5])
        self._expose(trial, since[self.store])

    def _target(self, trial: Trial) -> None:
        recent = np.log(2 + self.views[:, trial.start - 4 : trial.start].sum(1))
        rank = trial.aim * (recent - recent.mean()) / recent.std() + 0.5 * (self.platform == trial.platform)
        is_chosen = self._draw.logistic(size=len(rank)) < self._draw.uniform(1.2, 2) * rank - 1.3
        self._expose(trial, np.where(is_chosen, trial.start, trial.end))

    def _expose(self, trial: Trial, since: Array) -> None:
        trial.members = np.flatnonzero(since < trial.end)
        trial.entered = since[trial.members]
        trial.is_treated = trial.is_exposed = np.ones(len(trial.members), bool)

    def _assign(self, trial: Trial) -> None:
        draw = self._draw
        if trial.twin:
            trial.members, trial.buckets = trial.twin.members, trial.twin.buckets
        else:
            trial.members = np.flatnonzero(draw.rand(self.size.members) < self.size.enrolled * draw.uniform(0.7, 1.3))
            trial.buckets = draw.rand(len(trial.members))
        count = len(trial.members)
        # No record shows beforehand how keen someone is about to be.
        keen = self._keenness[trial.members, trial.start : trial.end].mean(1) + self._level[trial.members]
        wave = np.digitize(draw.normal(size=count) - keen, (-0.4, 0.6)[: len(trial.shares) - 1])
        shares = np.array(trial.shares)[wave]
        if "bucketing" in trial.flaws:
            odds = shares / (1 - shares) * np.exp(trial.aim * (1.8 + 1.8 * (keen - keen.mean())))
            shares = np.where(self.platform[trial.members] == trial.platform, odds / (1 + odds), shares)
        trial.entered, trial.is_treated = trial.start + wave, trial.buckets < shares
        accepts = trial.design == SPLIT or draw.logistic(size=count) < 1.5 * keen + draw.uniform(-0.2, 0.8)
        trial.is_exposed = trial.is_treated & accepts
