"""How long the company takes to make, and an incident's reset against that of its applications with nothing in them."""

import secrets
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import urlsplit

from spiderdesk.apps import postgres
from spiderdesk.bench.figures import Figure, spread, timed
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.app import with_what_they_need
from spiderdesk.desktop.desktop import Opened
from spiderdesk.episodes import Episode
from spiderdesk.sandbox import runtime
from spiderdesk.tasks import Task
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import recipes_of
from spiderdesk.world.ledger import Ledger

_MOST = 1.5
_SAMPLES_A_SEED = 10
_MOST_SECONDS = 10


def measure(samples: int) -> Iterator[Figure]:
    drawn = [timed(lambda: _draw(Ledger(secrets.token_hex(4)))) for _ in range(2)]
    result = f"{max(drawn):.1f} s"
    yield Figure("Drawing a ledger", spread(drawn), "", result, f"under {_MOST_SECONDS} s", max(drawn) < _MOST_SECONDS)
    suite, groups = Suite(), defaultdict[str, list[tuple[float, float, str]]](list)
    incidents = suite.select(["incident"])
    runtime.current().ensure(recipes_of(map(suite.load, incidents)))
    for task_id in incidents:
        tasks = (suite.load(task_id, seed) for seed in range(100))
        planted = (task for task in tasks if not task.seed_twist())
        pairs = [_pair(next(planted)) for _ in range(max(1, samples // _SAMPLES_A_SEED))]
        ours, alone = statistics.median(each[0] for each in pairs), statistics.median(each[1] for each in pairs)
        groups[pairs[0][2]].append((ours, alone, task_id))
    for windows, members in sorted(groups.items()):
        # Twice, since a percentile needs two values.
        mine, theirs = [each[0] for each in members] * 2, [each[1] for each in members] * 2
        usual = statistics.median(theirs)
        worst, _, slowest = max(members)
        result = f"{statistics.median(mine) / usual:.2f}×; at most {worst / usual:.2f}×, {slowest}"
        name = f"Reset of {len(members)} incidents against their applications alone, {windows}"
        yield Figure(name, spread(mine), spread(theirs), result, f"{_MOST}×", worst / usual <= _MOST)


def _draw(ledger: Ledger) -> None:
    ledger.value("SELECT count(*) FROM orders")
    ledger.path.unlink()


def _pair(task: Task) -> tuple[float, float, str]:
    """The seconds to the first observation, with the company and without, and the applications that are opened."""
    started = time.perf_counter()
    with Episode(task) as episode:
        episode.observe()
        seconds, opened = time.perf_counter() - started, list(dict.fromkeys(episode.desktop.opened))
        documents = {
            target: episode.desktop.read(target) for app, target in opened if app != "mail" and "://" not in target
        }
    apps = [_empty(app) for app in with_what_they_need(task.apps)]
    return (
        seconds,
        _alone([app for app in apps if app is not App], opened, documents),
        ", ".join(sorted({each.app for each in opened})),
    )


def _empty(app: type[App]) -> type[App]:
    """The application as it is without the company."""
    return next(each for each in app.__mro__ if not each.__module__.startswith("spiderdesk.world"))


def _alone(apps: Sequence[type[App]], opened: Sequence[Opened], documents: Mapping[str, bytes]) -> float:
    """A web application opens at its first page, and a file's opens the same file."""
    started = time.perf_counter()
    with Desktop(apps) as desktop:
        for app, target in opened:
            if target in documents:
                desktop.write(target, documents[target])
            address = urlsplit(target)
            desktop.open(f"http://{address.netloc}/" if address.netloc else target, app=app)
        postgres.await_server(desktop)
        desktop.observe()
        return time.perf_counter() - started
