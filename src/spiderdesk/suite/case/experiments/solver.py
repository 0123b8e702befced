"""Runs in the guest, and reads nothing else: solver.py naive|ordinary|reference"""

import io
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from spiderdesk.suite.case._warehouse import psql

MONTHS = "January February March April May June July August September October November December".split()
SWEEPS = 6


class Panel:
    """Its arrays' axes are member and week."""

    def __init__(self, read: Callable[[str], Any]) -> None:
        members, activity = read("members").set_index("member_id").sort_index(), read("activity")
        wide = activity.pivot(index="member_id", columns="week")
        self.views, self.saves = wide.routes_viewed.to_numpy(), wide.routes_saved.to_numpy()
        self.weeks, self.platform = wide.routes_viewed.columns, members.platform.to_numpy(str)
        self.store = pd.factorize(members.home_store, sort=True)[0]
        self.fine_days = read("weather").pivot(index="store_code", columns="week", values="fine_days").to_numpy()
        tables = [read(name).groupby("test_id") for name in ("exposures", "assignments", "splits")]
        self.tests = {row.test_id: Test(row, self.weeks, members.index, *tables) for row in read("tests").itertuples()}


class Test:
    def __init__(self, row: Any, weeks: Any, members: Any, exposures: Any, assignments: Any, splits: Any) -> None:
        self.design, (self.start, self.end) = row.design, weeks.searchsorted([row.starts_on, row.ends_on])
        self.weeks, exposed = slice(self.start, self.end), exposures.get_group(row.test_id)
        since = np.full(len(members), self.end)
        since[members.get_indexer(exposed.member_id)] = weeks.get_indexer(exposed.exposed_on)
        self.has, self.is_exposed = since[:, None] <= np.arange(self.start, self.end), since < self.end
        self.rows, self.arm = np.arange(len(members)), self.is_exposed
        self.entered, self.shares = np.full(len(members), self.start), None
        if row.test_id in assignments.groups:
            assigned, split = assignments.get_group(row.test_id), splits.get_group(row.test_id)
            self.rows, self.arm = members.get_indexer(assigned.member_id), (assigned.arm == "treatment").to_numpy()
            self.entered = weeks.get_indexer(assigned.assigned_on)
            in_force = weeks.get_indexer(split.valid_from).searchsorted(self.entered, "right") - 1
            self.shares = split.treatment_share.to_numpy()[in_force]


def naive(panel: Panel, test: Test) -> float:
    views = panel.views[:, test.weeks]
    return float(views[test.has].mean() / views[~test.has].mean() - 1)


def ordinary(panel: Panel, test: Test) -> float:
    """Each test alone: a regression on the arm and the weeks before, scaled by the take-up, with outliers capped."""
    keep = well_bucketed(panel, test)
    rows, arm, entered = test.rows[keep], test.arm[keep], test.entered[keep]
    views = np.minimum(panel.views, np.quantile(panel.views, 0.97))[rows]
    before, during = views[:, test.start - 4 : test.start].mean(1), views[:, test.weeks].mean(1)
    columns = np.c_[arm, entered[:, None] == np.unique(entered), before, before**2]
    gain = np.linalg.lstsq(columns, during, rcond=None)[0][0] * arm.sum()
    return float(np.clip(gain / ((views[:, test.weeks] * test.has[rows]).mean(1).sum() - gain), -0.3, 0.3))


def trusted(panel: Panel, letters: Iterable[str]) -> Any:
    """Not the weeks of a scraper, nor those that a letter casts doubt on."""
    is_sound, is_small = np.ones(panel.views.shape, bool), panel.views <= 30
    usual = ((panel.saves * is_small).sum(1) + 8) / ((panel.views * is_small).sum(1) + 40)
    for first in range(len(panel.weeks) - 3):
        spell = slice(first, first + 4)
        busy = np.flatnonzero(~is_small[:, spell].any(1))
        chance = binom.cdf(panel.saves[busy, spell].sum(1), panel.views[busy, spell].sum(1), 0.75 * usual[busy])
        is_sound[busy[chance < 0.01], spell] = False
    for text in (" ".join(each.split()) for each in letters):
        key, platform = re.search(r"\bT-\d{3}\b", text), re.search(r"\b(iOS|Android|web)\b", text)
        days = re.findall(rf"({'|'.join(MONTHS)}) (\d\d?)\b", text)
        is_harmless = re.search("all arrived|replayed since|warehouse was right|version number", text)
        if key and platform and len(days) == 2 and key[0] in panel.tests and not is_harmless:
            first, last = panel.weeks.searchsorted([f"2025-{MONTHS.index(m) + 1:02}-{int(d):02}" for m, d in days])
            test = panel.tests[key[0]]
            is_struck = (panel.platform[test.rows] == platform[0]) & (test.arm == ("treatment" in text))
            is_sound[test.rows[is_struck], first:last] = False
    return is_sound


def well_bucketed(panel: Panel, test: Test) -> Any:
    """Not the members on a platform whose arms are far from their planned sizes."""
    keep, platforms = np.ones(len(test.rows), bool), panel.platform[test.rows]
    for platform in np.unique(platforms) if test.shares is not None else ():
        on, shares = platforms == platform, np.asarray(test.shares)
        keep[on] = (test.arm - shares)[on].sum() ** 2 < 3.3**2 * (shares * (1 - shares))[on].sum()
    return keep


def by_member(panel: Panel, test: Test, plain: Any, is_sound: Any) -> float:
    """What is left of the test's log lift in `plain`. Other weeks are covariates."""
    week = np.arange(plain.shape[1])
    inside = (week >= test.start) & (week < test.end)
    away = np.maximum(test.start - 1 - week, week - test.end).clip(0)
    near = [side * fading**away for side in (week < test.start, week >= test.end) for fading in (0.3, 0.7)]
    windows = np.array([~inside, *near]).T
    sums, counts = (plain * is_sound) @ windows, is_sound @ windows
    logs = np.log(1 + (sums + 0.5 * (sums[:, :1] + 5) / (counts[:, :1] + 0.5)) / (counts + 0.5))
    recent = np.log(2 + panel.views[:, test.start - 4 : test.start].sum(1))
    covariates = np.c_[logs, logs[:, 0] ** 2, recent, recent**2, panel.platform[:, None] == np.unique(panel.platform)]

    sound = is_sound[:, test.weeks]
    keep, shares = sound.any(1), sound / sound.sum(1, keepdims=True).clip(1)
    instruments = np.c_[instrument(panel, test, covariates), covariates][keep]
    covariates, parts, has = covariates[keep], (plain[:, test.weeks] * shares)[keep], test.has[keep]
    columns = np.c_[(has * shares[keep]).sum(1), covariates]
    fit = np.r_[0, np.linalg.lstsq(covariates, np.log(parts.sum(1) + 1), rcond=None)[0]]
    for _ in range(4):
        expected = np.exp(covariates @ fit[1:])
        ratio = (parts * np.exp(-fit[0] * has)).sum(1) / expected
        weighted = instruments.T / (0.05 + (0.09 + 1 / expected) / inside.sum())
        fit += np.linalg.lstsq(weighted @ columns, weighted @ (ratio - 1), rcond=1e-12)[0]
    return float(fit[0])


def instrument(panel: Panel, test: Test, covariates: Any) -> Any:
    """How much of each member's exposure was decided by lot.

    Enrolment is by lot too, so it serves where the buckets are faulty, and those who were left out are controls.
    """
    exposure = test.has.mean(1)
    if test.shares is None:
        return exposure

    def predicted(values: Any, among: Any) -> Any:
        return covariates @ np.linalg.lstsq(covariates[among], values[among], rcond=None)[0]

    is_enrolled = np.isin(np.arange(len(exposure)), test.rows)
    by_lot = (is_enrolled - is_enrolled.mean()) * predicted(exposure, is_enrolled)
    take_up = predicted(test.is_exposed.astype(float), test.rows[test.arm])[test.rows]
    part = (test.end - test.entered) / (test.end - test.start)
    by_lot[test.rows] += well_bucketed(panel, test) * (test.arm - test.shares) * take_up * part
    return by_lot


def by_store(panel: Panel, rollouts: list[Test], plain: Any, is_sound: Any) -> tuple[Any, Any]:
    """What is left in `plain` of the roll-outs' log lifts, and of the season and the weather at each store."""
    usual = ((plain * is_sound).sum(1) / is_sound.sum(1))[:, None]
    belongs, weights = panel.store == np.arange(len(panel.fine_days))[:, None], is_sound / (1 + 0.2 * usual)
    totals = belongs @ (usual * weights)
    stores, weeks = np.indices(totals.shape).reshape(2, -1)
    live = np.zeros((len(rollouts), *totals.shape))
    for each, test in zip(live, rollouts, strict=True):
        each[:, test.weeks] = belongs @ test.has
    common = np.c_[panel.fine_days.ravel() - 4, weeks[:, None] == np.unique(weeks)]
    columns = np.c_[live.reshape(len(live), -1).T, common, stores[:, None] == np.unique(stores)[1:]]
    root, logs = totals.ravel() ** 0.4, np.log(belongs @ (plain * weights) / totals).ravel()
    fit = np.linalg.lstsq(columns * root[:, None], logs * root, rcond=None)[0]
    return fit[: len(live)], (common @ fit[len(live) : len(live) + common.shape[1]]).reshape(totals.shape)


def reference(panel: Panel, letters: Iterable[str]) -> dict[str, float]:
    """Takes each effect out of the views in turn, so that tests which overlap are estimated together."""
    plain, is_sound = panel.views.astype(float), trusted(panel, letters)
    tests = list(panel.tests.values())
    lifts, rollouts = dict.fromkeys(tests, 0.0), [each for each in tests if each.design == "roll-out"]

    def take_out(test: Test, more: float) -> None:
        lifts[test] += more
        plain[:, test.weeks] *= np.exp(-more * test.has)

    for _ in range(SWEEPS):
        found, local = by_store(panel, rollouts, plain, is_sound)
        plain *= np.exp(-local)[panel.store]
        for test, more in zip(rollouts, found, strict=True):
            take_out(test, more)
        for test in tests:
            if test not in rollouts:
                take_out(test, by_member(panel, test, plain, is_sound))
    return {key: np.expm1(lifts[test]) for key, test in panel.tests.items()}


def estimates(method: str, panel: Panel, letters: Iterable[str]) -> dict[str, float]:
    if method == "reference":
        return reference(panel, letters)
    return {key: (naive if method == "naive" else ordinary)(panel, test) for key, test in panel.tests.items()}


if __name__ == "__main__":
    known = Panel(lambda name: pd.read_csv(io.StringIO(psql(f"COPY trails.{name} TO STDOUT CSV HEADER"))))
    inbox = (path.read_text() for path in Path.home().glob("Mail/Inbox/*/*"))
    lines = (f"{key},{100 * lift:.4f}\n" for key, lift in estimates(sys.argv[1], known, inbox).items())
    making = "CREATE TABLE trails.lifts (test_id text, lift_percent numeric)"
    psql(making, "COPY trails.lifts FROM STDIN CSV", data="".join(lines))
