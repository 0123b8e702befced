"""Several runs on the page, in a real Chromium."""

import json

import pytest
from report import pages
from report.browser import on_host
from report.commands import printed, serving
from report.made_runs import DONE, HOSTILE, add_episode, new_run, screens, turn
from report.pages import LAPTOPS, needs_host_chromium, upload

from spiderdesk.report.viewer.site import Site
from spiderdesk.tasks.task import CATEGORIES

browser, chromium = pages.browser, pages.chromium
TEMPLATES = {f"app/task-{n}": {"category": CATEGORIES[n % len(CATEGORIES)], "unproved": n == 7} for n in range(8)}
RANKED = ".ranking .who a"


def made(path, model, passes, cost, seeds=(0, 1), turns=1):
    """`passes` has twice the number of each task that it passes, plus the seed."""
    run = new_run(path, TEMPLATES, model=model, seeds=seeds)
    for task, seed, *_ in run.episodes():
        status = "passed" if 2 * int(task[-1]) + seed in passes else "failed"
        steps = [turn(DONE, reply=f"{model} on {task}, turn {n + 1}") for n in range(turns)]
        checks = [{"name": f"Check of {model}", "passed": status == "passed", "reason": ""}]
        files = screens(*[(9, 9, 9)] * (turns + 1)) if task == "app/task-7" else {}
        add_episode(run, task, status, steps, seed=seed, cost=cost, input_tokens=1000, checks=checks, files=files)
    return run


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    cheap = made(folder / "cheap", "cheap", [14], 0.01)
    add_episode(cheap, "app/task-0", "passed", retry=1)
    shards = [made(folder / f"best{seed}", "best", range(12), 1, [seed], turns=3) for seed in (0, 1)]
    others = [made(folder / "dear", "dear", range(4), 2), made(folder / "local", HOSTILE, range(6), None)]
    return [each.path for each in (cheap, *shards, *others)]


@pytest.fixture(scope="module")
def page(shared_desktop, folders):
    printed("view", *folders, "--reference", folders[0], "--export", folders[0].parent / "board")
    return upload(shared_desktop, folders[0].parent / "board")


def test_the_rows_are_ranked_with_the_figures_of_the_report(browser, page, folders):
    table = json.loads(printed("report", *folders, "--json"))
    rows = sorted(table["rows"], key=lambda row: -row["success_rate"])
    browser.open(page, ".ranking")
    assert browser.texts(RANKED) == ["best", HOSTILE, "dear", "cheap"]
    assert browser.texts(".success b") == ["75.0%", "37.5%", "25.0%", "6.2%"]
    assert browser.texts(".success .dim") == [
        "{:.1f} to {:.1%}".format(100 * r["interval"][0], r["interval"][1]) for r in rows
    ]
    shares = [row["categories"][name]["success_rate"] for row in rows for name in table["categories"]]
    assert browser.texts("td.category") == [f"{100 * share:.1f}" for share in shares]
    assert browser.texts("td.figure") == ["$1.00", "unknown", "$2.00", "$0.010"]
    assert browser.texts(".notes p") == table["caveats"] + table["notes"]
    assert browser.value("document.querySelectorAll('[onerror], body script').length") == 0
    for size in LAPTOPS:
        browser.resize(*size)
        assert browser.covered(".ranking a, .ranking button, .below button") == []
        assert browser.box("td.figure")["right"] <= browser.box(".ranking")["right"]


def test_the_plot_puts_each_run_at_its_cost_and_success(browser, page):
    browser.open(page, ".point")
    cheap, best, dear, local = (browser.box(f".point[data-run='{n}'] circle") for n in range(1, 5))
    assert (dear["x"] - best["x"]) / (best["x"] - cheap["x"]) == pytest.approx(0.1505, abs=0.002)
    assert (cheap["y"] - dear["y"]) / (cheap["y"] - best["y"]) == pytest.approx(3 / 11, abs=0.002)
    assert browser.box("rect.unknown")["left"] < local["x"] < browser.box("rect.unknown")["right"]
    assert browser.value("document.querySelector('polyline.best').points.length") == 2
    assert len(browser.texts(".point text")) == 4


def test_runs_of_no_known_cost_are_plotted_against_their_tokens(browser, shared_desktop, tmp_path):
    runs = [made(tmp_path / name, name, [0], None, [0]) for name in ("one", "other")]
    Site([*runs, new_run(tmp_path / "late", TEMPLATES)]).export(tmp_path / "free")
    browser.open(upload(shared_desktop, tmp_path / "free"), ".point")
    assert browser.texts(".below h2")[0] == "Success against tokens"
    browser.see(".legend", "No run has a known cost.")
    assert browser.texts(".rank") == ["1", "1", ""]
    browser.see(".who", "stopped with 8 unfinished")


def test_two_runs_lead_to_their_flips_side_by_side_and_the_address_holds_it_all(browser, page, folders):
    browser.open(page, ".point")
    browser.click("[data-name='run 2']")
    browser.click(".point[data-run='1'] circle")
    browser.click("[data-name='against turns']")
    browser.click("th.category:nth-child(4) button")
    browser.reload(".flip")
    assert browser.texts(".board [aria-pressed=true]") == [CATEGORIES[1], "B", "A", "Turns"]
    assert browser.texts(".rank") == ["1", "1", "1", "4"]
    assert browser.texts("[data-only=a] .flip") == ["app/task-7unprovedseed0"]
    assert browser.texts("[data-only=b] .flip") == [f"app/task-{n}seed01" for n in range(6)]
    browser.see(".difference", "B − A is +68.8 points over 16 pairs")
    browser.click(".flip a")
    browser.see(".half + .half", "best on app/task-7, turn 1")
    assert browser.texts("figcaption > b") == ["passedcheap", "failedbest"]
    for size in LAPTOPS:
        browser.resize(*size)
        assert browser.covered(".controls button, .timeline button, .tabs button") == []
    browser.press("ArrowRight", "ArrowRight")
    browser.wait("location.hash.includes('lead=1')")
    browser.reload(".half + .half .reply")
    assert browser.texts(".position") == ["The end state", "Turn 3 of 3"]
    browser.press("3")
    assert browser.texts(".check b") == ["Check of cheap", "Check of best"]
    # In one go, so that nothing can load between the two keys.
    key = "new KeyboardEvent('keydown', {key: 'j', bubbles: true})"
    browser.value(f"[1, 2].map(() => document.body.dispatchEvent({key}))")
    browser.see(".heading", "app/task-0seed 1 · abstract · flip 3 of 13")
    browser.press("Escape")
    browser.see(".flip", "app/task-7")
    assert browser.texts(".board [aria-pressed=true]") == [CATEGORIES[1], "B", "A", "Turns"]


def test_a_row_leads_to_its_own_run_with_the_reference(browser, page):
    browser.open(page + "#/?a=1&b=2", ".flip")
    browser.click(RANKED)
    browser.see(".lead b", "75.0%")
    browser.see("#run-name", "best0 + best1")
    browser.press("e", "End", "Enter")
    browser.see(".reply", "best on app/task-7")
    browser.press("r")
    browser.see("figcaption", "Reference, on seed 0Turn 1 of 1cheap")
    browser.press("b")
    browser.see(".flip", "app/task-7")
    browser.click("[data-run='1'] .category a")
    browser.see(".filters", "4 of 17 episodes")


@pytest.mark.slow
@needs_host_chromium
def test_the_leaderboard_follows_its_runs(tmp_path):
    runs = [made(tmp_path / name, name, [], 1, [0]) for name in ("one", "other")]
    with serving(Site(runs, live=True)) as server, on_host() as browser:
        browser.open(server.url + "#/?a=1&b=2", ".verdict")
        add_episode(runs[1], "app/task-3", "passed")
        browser.see("[data-only=b] .flip", "app/task-3")
        assert (browser.texts(RANKED), browser.complaints) == (["other", "one"], [])
