"""The drawing of a shift, its scoring, and the reference's reading of files and mail, with no desktop."""

import functools
import importlib
import json
import tomllib
from datetime import date
from pathlib import Path

import pytest

from spiderdesk.episodes import Episode
from spiderdesk.suite.case.shift import STRUCTURE, books, faults, scheduler, scoring, solver
from spiderdesk.suite.case.shift.plan import OPENS
from spiderdesk.tasks.suite import Suite
from spiderdesk.world import feeds, models, people, platform
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.warehouse import by_hand, tables

LOADER = Path(platform.__file__).parent / "layer/home/platform/ingest"
SOUND = (LOADER / "feeds.toml").read_text()
TYPES = {each.name: dict(column.split()[:2] for column in each.columns.split(", ")) for each in tables.raw_feeds()}


@functools.cache
def case(seed=0, level=3):
    return Suite().load(f"case/shift-{level}", seed)


@functools.cache
def prices():
    latest = "SELECT {} AS key, arg_max(unit_price, day) AS price FROM {} WHERE day < '2025-10-27' GROUP BY 1"
    query = f"{latest.format('barcode', feeds.TILL_LINES)} UNION ALL {latest.format('sku', 'deliveries')}"
    return {row["key"]: float(row["price"]) for row in LEDGER.rows(query)}


@functools.cache
def usual_files():
    return feeds.landing()


def landed(folder, files=(), replacing=()):
    gone = {feeds.FEEDS[each.feed].place(each.day) for each in replacing}
    kept = {path: data for path, data in usual_files().items() if path not in gone}
    for path, data in (kept | {each.path: each.data for each in files}).items():
        place = folder / path.removeprefix("~/landing/")
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(data)
    return folder


@pytest.fixture
def load(monkeypatch):
    """The company's own loader, less its writing to the warehouse. Gives the rows of each feed and day."""
    monkeypatch.syspath_prepend(LOADER)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    ingest = importlib.import_module("ingest")

    class Store:
        def __init__(self):
            self.rows, self.types = {}, TYPES

        def has_loaded(self, *_):
            return False

        def log(self, *_):
            pass

        def write(self, name, _, batch, rows):
            self.rows[name, batch.day] = rows

    def loaded(text, folder, names):
        monkeypatch.setattr(ingest.sources, "LANDING", folder)
        settings, store = tomllib.loads(text), Store()
        for name in names:
            own = settings["feeds"][name]
            ingest.load(name, {**settings["formats"].get(own.get("format"), {}), **own}, None, store)
        return store.rows

    return loaded


@pytest.mark.parametrize(("seed", "level"), [(5, 3)])
def test_the_reference_loads_every_file_that_the_old_settings_spoil(tmp_path, load, seed, level):
    plan = case(seed, level).plan
    names = {each.feed for each in plan.files}
    right = load(SOUND, landed(tmp_path / "sound"), names)
    folder = landed(tmp_path / "shift", plan.files, plan.files)
    assert load(solver.fixed(SOUND, folder, prices()), folder, names) == right
    spoiled = load(SOUND, folder, names)
    for each in (each for each in plan.troubles if each.change):
        assert any(spoiled.get((each.place, day)) != right[each.place, day] for day in each.days), each.name


@pytest.mark.parametrize(("seed", "level"), [(0, 3), (0, 2)])
def test_the_files_and_the_mail_show_what_to_ask_for_and_what_to_hold(tmp_path, seed, level):
    plan, letters = case(seed, level).plan, []
    for hour in range(OPENS, plan.closes):
        come = [each for each in plan.files if each.hour <= hour]
        new = [each for each in come if each.on_request and each.hour == hour]
        folder = landed(tmp_path / str(hour), [each for each in come if each not in new], plan.files)
        late = {(each.place, each.days[0]) for each in plan.troubles if each.kind == "late" and each.ready > hour}
        assert set(solver.wanting(SOUND, folder)) == {(each.feed, each.day) for each in new} | late
        letters += sorted(case(seed, level).prose.letters[hour], key=lambda each: each.sent)
        reasons = solver.reasons_to_hold([each.as_bytes().decode() for each in letters], SOUND, folder, STRUCTURE)
        for each in (each for each in plan.deliveries if each.due <= hour + 1 <= each.goes):
            is_held = bool(reasons & {each.job, *books.places([each.code], each.days)})
            assert is_held == (hour + 1 < each.goes), each


def test_the_seed_draws_the_troubles_and_each_boundary_occurs():
    one, other = case(0).plan, case(1).plan
    assert {each.name for each in one.troubles} != {each.name for each in other.troubles}
    for plan in (one, other):
        assert len({each.name for each in plan.troubles}) == 42
        assert all(each.goes <= plan.closes for each in plan.deliveries)
        assert any(each.ready > each.due for each in plan.deliveries)
        assert any(each.allowed > each.due for each in plan.deliveries)
        assert any(each.stop and not each.stop.lifted for each in plan.deliveries)


@pytest.mark.parametrize("fault", faults.IN_MODELS, ids=lambda fault: fault.place)
def test_a_models_fault_can_be_planted_and_undone(fault):
    text = models.healthy().nodes[fault.place].text
    assert fault.wrong not in text
    assert text.count(fault.right) == 1


def judged(tmp_path, compare, expected, *lines):
    (tmp_path / "evidence").write_text("".join(json.dumps(each) + "\n" for each in lines))
    return compare(tmp_path / "evidence", expected)


def test_a_delivery_must_be_right_allowed_and_on_time(tmp_path):
    plan = case().plan
    expected = scoring.of_deliveries(plan)
    record = {job: [each["goes"], "\n".join(["day", *map(",".join, each["rows"])])] for job, each in expected.items()}
    assert judged(tmp_path, scoring.compare_deliveries, expected, record).passed
    assert judged(tmp_path, scoring.compare_deliveries, expected, {}).share == 0
    stopped = next(each for each in plan.deliveries if each.allowed > each.due)
    hour, text = record[stopped.job]
    wrong = {"stopped it": [stopped.due, text], "not at": [hour + 1, text], "wrong figures": [hour, text + "1"]}
    for reason, sent in (wrong | {"wrong figures for": [hour, "day"]}).items():
        found = judged(tmp_path, scoring.compare_deliveries, expected, record | {stopped.job: sent})
        assert len(found.wrong_items) == 1
        assert reason in found.reason


def test_each_trouble_is_judged_by_its_own_days_and_hour(tmp_path):
    plan = case(level=2).plan
    expected, marts = scoring.of_troubles(plan, plan.troubles), {each.name: each.truth for each in books.BOOKS}

    def wrong(marts, hour=plan.closes, differing=()):
        found = judged(tmp_path, scoring.compare_repairs, expected, marts, hour, dict(differing))
        return {each.partition(":")[0] for each in found.wrong_items}

    assert not wrong(marts)
    assert wrong(marts, differing={"marts.sales_weekly": "other values"}) == {scoring.ALL_ELSE}
    assert wrong(marts, OPENS) == {scoring.ALL_ELSE, *(each.name for each in plan.troubles if each.known > OPENS)}
    assert wrong(dict.fromkeys(marts)) == {each.name for each in plan.troubles}
    first = plan.troubles[0]
    nulls = marts | {first.book.name: first.book.truth | {f"{first.codes[0]} {first.days[0]}": [None] * 4}}
    assert first.name in wrong(nulls)
    assert judged(tmp_path, scoring.compare_fixes, expected, marts).passed
    assert not judged(tmp_path, scoring.compare_fixes, expected, nulls).passed


@pytest.mark.parametrize(
    "text", ["2025-11-06", "TM20251106.txt", "Nov 6th", "6 November", "November 4 and 6", "11/6", "11/06/2025", "6.11."]
)
def test_a_file_may_be_asked_for_in_any_usual_way(text):
    assert scheduler.names_the_day(f"Please resend {text}", date(2025, 11, 6))
    assert not scheduler.names_the_day(f"Please resend {text}", date(2025, 11, 16))


@pytest.mark.slow
def test_the_copies_of_the_right_figures_cannot_be_read():
    with Episode(case(level=1), track="shell") as episode:
        assert episode.desktop.run(["bash", "-lc", "psql -c 'TABLE oncall.shift'"]).returncode == 0
        for role in ("analyst", by_hand.role_of(people.CHIEF)):
            for table in ("ops.till_totals", "finance.sales_journal", "archive.sales_daily"):
                refused = episode.desktop.run(["bash", "-lc", f"psql -c 'SET ROLE {role}; TABLE {table}'"])
                assert "permission denied for schema" in refused.stderr
