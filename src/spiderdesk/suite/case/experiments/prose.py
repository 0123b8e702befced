"""The handbook's page on the tests, and what colleagues have written about them."""

import random
from collections.abc import Iterator
from datetime import date, timedelta

from spiderdesk.apps import mail
from spiderdesk.suite.case.experiments.trials import PLATFORMS, Trial, Trials
from spiderdesk.world import calendar, people
from spiderdesk.world.office import letter
from spiderdesk.world.office.intranet import Page

TARGETING = (
    "The campaign tool draws its audience by lot, with odds that it sets from each member's platform and their logged "
    "views in the four weeks before. It knows nothing else of them, and keeps no holdout."
)
BUCKETING = "Each platform's app does the bucketing in its own code, and sends its own logs."
SCRIPTS = "Scrapers sometimes get hold of members' accounts. They fetch a great many routes, and save none."

PAGE = Page(
    f"""
Trails is our free app for finding walks and rides. We try changes on a fixed panel of its members, whose records are in
the warehouse's schema `trails`. Several tests run at once, each from a Monday to a Sunday.

## What we measure

The measure is the routes that members themselves really viewed. A test's **lift** is the percentage by which it changed
that, for those who got the change and in the weeks when they had it, against what they would have viewed without it.

We take a change to multiply the views of everyone who has it by one factor, whatever else they have, and to do nothing
before it reaches them or after it ends. We have never seen otherwise. A change may also make people more or less apt
to save a route, which we do not report.

## The designs

| Design | Who gets the change |
|---|---|
| A/B test | The treatment arm. Members are put in an arm by their bucket, when they enter the test. |
| Invitation | Those in the treatment arm who switch it on. The offer itself does nothing, and the control gets none. |
| Campaign | {TARGETING} |
| Roll-out | All members of a store, from when its staff have put in their local routes. The order is drawn by lot. |

## The records

{BUCKETING} {SCRIPTS} Nothing is corrected after it is logged. Dmitri and Kavya write to the data desk when they notice
something.
""",
    "Tests in the Trails app",
    "Definitions",
    people.ONLINE.name,
    date(2025, 1, 6),
)

_OPENINGS = (
    "A note for whoever reads out {key}.",
    "I was going through {key} for something else, and came on this.",
    "For the record, on {key}:",
    "This came up in the review of {key}.",
    "Before I forget, about {key}.",
    "Someone asked about {key}, so here is what I know.",
)
_LOSSES = (
    "From {first} to {last}, the {arm} build on {platform} dropped a good part of its events before sending them.",
    "The {platform} app's log queue overflowed in the {arm} arm between {first} and {last}. Those views are gone.",
    "We undercounted the {arm} arm on {platform} from {first} through {last}. People saw their routes as usual.",
    "A bad release on {platform} went out on {first} and was pulled on the night of {last}. In the {arm} arm, many "
    "views never reached us.",
)
_HARMLESS = (
    "From {first} to {last}, the {arm} build on {platform} dropped its crash reports. Its other events all arrived.",
    "The {platform} app's log queue backed up in the {arm} arm between {first} and {last}. It was all replayed since.",
    "The live dashboard undercounted the {arm} arm on {platform} from {first} through {last}. The warehouse was right.",
    "A release on {platform} went out on {first} and was pulled on the night of {last}. In the {arm} arm, it only had "
    "the wrong version number.",
    "I suspected the hashing on {platform}, but I have replayed it, and everyone is in the bucket that they should be.",
)
_BUCKETS = (
    "On {platform}, the bucket call raced with the first screen, so the arm depended on how people used the app.",
    "The {platform} app fell back on a cached arm when the flag service was slow. I would not call that random.",
    "I suspected the hashing on {platform}, and I have replayed it. Many there are not in the bucket they should be.",
)
_CLOSINGS = ("", "", "The other platforms were fine.", "Nothing more to do on our side.", "Sorry for the late word.")
_SUBJECTS = ("{key}", "Note on {key}", "{key} on {platform}", "About {key}", "Trails: {key}", "FYI, {key}")


def letters(trials: Trials, draw: random.Random) -> Iterator[mail.Letter]:
    """Every loss of logs is told of. A fault in the buckets may not be, since the arms' sizes show it."""

    def note(key: str, trial: Trial, forms: tuple[str, ...], platform: int, is_treated: bool, week: int) -> mail.Letter:
        first, last = trials.monday(week), trials.monday(week + 2) - timedelta(1)
        words = {"key": key, "platform": PLATFORMS[platform], "arm": "treatment" if is_treated else "control"}
        words |= {"first": f"{first:%B} {first.day}", "last": f"{last:%B} {last.day}"}
        text = " ".join(map(draw.choice, (_OPENINGS, forms, _CLOSINGS))).strip()
        day = min(trials.monday(trial.end) + timedelta(draw.randint(0, 4)), calendar.LAST_DAY)
        by = draw.choice((people.SHOP_ENGINEER, people.ANALYST))
        return letter(by, draw.choice(_SUBJECTS).format(**words), text.format(**words), day)

    for key, trial in trials.tests.items():
        if trial.lost:
            yield note(key, trial, _LOSSES, trial.platform, trial.spoiled_arm, trial.lost[0])
        if "bucketing" in trial.flaws and draw.random() < 0.6:
            yield note(key, trial, _BUCKETS, trial.platform, True, trial.start)
        if trial.shares and not trial.lost and "bucketing" not in trial.flaws and draw.random() < 0.6:
            week = draw.randint(trial.start, trial.end - 2)
            yield note(key, trial, _HARMLESS, trial.platform, trial.spoiled_arm, week)
