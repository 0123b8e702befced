"""The app's schema in the warehouse."""

import random
from datetime import timedelta

import numpy as np

from spiderdesk.suite.case import filled
from spiderdesk.suite.case.experiments.trials import CAMPAIGN, PLATFORMS, Trial, Trials
from spiderdesk.world.ledger.constants import STORES

_CHANGES = "New|Simpler|Larger|Personalized|Reordered|Animated|Compact|Seasonal".split("|")
_PARTS = "home feed|route cards|search filters|map pins|trail reports|photo strip|nearby list|weekend picks".split("|")
_TOPICS = "Sunrise|Waterfall|Summit|Family|Dog-friendly|After-work|Lakeside|Ridge|Forest|Hut-to-hut|Canyon".split("|")
_FORMS = {1: ("challenge", "badge series", "insider picks"), -1: ("win-back series", "reminders", "starter picks")}


def script(trials: Trials, draw: random.Random) -> str:
    tests, weeks = trials.tests.items(), [str(trials.monday(week)) for week in range(trials.size.weeks)]
    ids = sorted(draw.sample(range(10_000, 10_000 + 5 * trials.size.members), trials.size.members))
    features = draw.sample([f"{change} {part}" for change in _CHANGES for part in _PARTS], len(tests))

    def name(trial: Trial) -> str:
        is_campaign = trial.design == CAMPAIGN
        return f"{draw.choice(_TOPICS)} {draw.choice(_FORMS[trial.aim])}" if is_campaign else features.pop()

    registry = (
        (key, name(each), each.design, weeks[each.start], trials.monday(each.end) - timedelta(1), each.salt)
        for key, each in tests
    )
    splits = (
        (key, weeks[each.start + n], share)
        for key, each in tests
        for n, share in enumerate(each.shares)
        if n == 0 or share != each.shares[n - 1]
    )
    assignments = (
        (key, ids[member], "treatment" if is_treated else "control", weeks[week])
        for key, each in tests
        if each.shares
        for member, is_treated, week in np.c_[each.members, each.is_treated, each.entered].tolist()
    )
    exposures = (
        (key, ids[member], weeks[week])
        for key, each in tests
        for member, week in np.c_[each.members, each.entered][each.is_exposed].tolist()
    )
    members = zip(
        ids, (STORES[n].store_code for n in trials.store), (PLATFORMS[n] for n in trials.platform), strict=True
    )
    activity = (
        (week, *row)
        for n, week in enumerate(weeks)
        for row in zip(ids, trials.views[:, n].tolist(), trials.saves[:, n].tolist(), strict=True)
    )
    weather = ((STORES[store].store_code, weeks[n], days) for (store, n), days in np.ndenumerate(trials.fine_days))
    logged = "week date, member_id integer, routes_viewed integer, routes_saved integer"
    described = "test_id text PRIMARY KEY, name text, design text, starts_on date, ends_on date, salt text"
    return f"""
        CREATE SCHEMA trails;
        {filled("trails.tests", described, registry)}
        {filled("trails.splits", "test_id text, valid_from date, treatment_share numeric", splits)}
        {filled("trails.assignments", "test_id text, member_id integer, arm text, assigned_on date", assignments)}
        {filled("trails.exposures", "test_id text, member_id integer, exposed_on date", exposures)}
        {filled("trails.members", "member_id integer PRIMARY KEY, home_store text, platform text", members)}
        {filled("trails.activity", logged, activity)}
        {filled("trails.weather", "store_code text, week date, fine_days integer", weather)}
        COMMENT ON SCHEMA trails IS 'The Trails app''s panel. See "Tests in the Trails app" in the handbook.';
        COMMENT ON COLUMN trails.tests.ends_on IS 'Its last day.';
        COMMENT ON COLUMN trails.tests.salt IS 'Hashed with the member_id, to pick the members and their buckets.';
        COMMENT ON TABLE trails.splits IS 'As configured. A share applies to those who are assigned from that day on.';
        COMMENT ON TABLE trails.exposures IS 'Who really got the change. They had it from that day to the test''s end.';
        COMMENT ON TABLE trails.activity IS 'As logged for each account, in the week from that Monday.';
        COMMENT ON TABLE trails.weather IS 'The dry, mild days around each store.';
    """
