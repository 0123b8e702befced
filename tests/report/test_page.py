"""The page in a real Chromium: a desktop's, which has no network, and the host's if it has one."""

import io
import re
import urllib.request
from pathlib import Path

import pytest
from PIL import Image
from report import pages
from report.browser import on_host
from report.commands import printed, serving
from report.made_runs import (
    DONE,
    HOSTILE,
    add_episode,
    command,
    element,
    large_run,
    new_run,
    png,
    python,
    run_of_cases,
    screens,
    small_run,
    turn,
)
from report.pages import LAPTOPS, needs_host_chromium, upload
from support.helpers import eventually

from spiderdesk.company import workbook
from spiderdesk.report.viewer.site import Site
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.writing import locked
from spiderdesk.serve.gym.environment import DesktopEnv

FORMAT_1 = Path(__file__).parent.parent / "runs/format1"
SUITE = Path(__file__).parent.parent / "support/suite"
FAILED = "#/episodes/calc/total/seed0-abstract-1"
TASKS = "a.row b"
browser, chromium = pages.browser, pages.chromium


@pytest.fixture(scope="module")
def page(shared_desktop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    reference = new_run(folder / "reference", {"calc/total": {}}, agent="reference", seeds=[3])
    steps = [turn({"kind": "Click", "x": 9, "y": 9}, reply=f"Step {n}.") for n in (1, 2)]
    add_episode(reference, "calc/total", "passed", [*steps, turn(DONE)], seed=3, files=screens(*[(0, 0, 0)] * 4))
    printed("view", small_run(folder / "run").path, "--reference", reference.path, "--export", folder / "small")
    return upload(shared_desktop, folder / "small")


def colour_at(browser, x, y, size=(1920, 1080)):
    """What the eye sees at a point of the agent's screen."""
    picture, box = Image.open(io.BytesIO(browser.screenshot())).convert("RGB"), browser.box(".canvas")
    return picture.getpixel((int(box["x"] + x * box["width"] / size[0]), int(box["y"] + y * box["height"] / size[1])))


def test_the_charts_show_the_splits_and_lead_to_their_episodes(browser, page):
    browser.open(page, ".tile")
    assert browser.texts(".lead b") == ["33.3%"]
    assert browser.texts("[data-split=application] .bar") == ["calc50.0%1/2", "dbt0.0%0/1", "terminal0.0%0/1"]
    track, fill = (browser.box(f"[data-split=application] .{part}") for part in ("track", "fill"))
    assert fill["width"] / track["width"] == pytest.approx(0.5, abs=0.01)
    browser.click("[data-split=application] .bar")
    browser.see(".filters", "3 of 4 episodes")
    assert browser.texts(TASKS) == ["calc/sort", "calc/total", "dbt/seed"]


def test_the_list_is_searched_sorted_and_opened_by_keyboard(browser, page):
    browser.open(page, ".tile")
    browser.press("e")
    browser.see(".filters", "4 of 4")
    browser.press("/", *"done wrongly", "Enter")
    assert browser.texts(TASKS) == ["calc/total"]
    browser.press("Escape")
    for _ in range(2):
        browser.click(".head button:nth-child(5)")
    assert browser.texts(TASKS) == ["calc/total", "calc/sort", "dbt/seed", "dbt/build"]
    browser.press("Home", "j", "Enter")
    browser.see("h1", "calc/sort")
    browser.press("j")
    browser.see("h1", "dbt/seed")
    browser.press("r", "j")
    browser.see(".panel", "=1+1")
    browser.see(".absent", "has not passed")
    browser.press("Escape")
    browser.see("a.row[aria-current]", "dbt/build")


def test_nothing_is_lost_between_a_change_of_address_and_the_browsers_word_of_it(browser, page):
    press = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'j', bubbles: true}))"
    browser.open(page + "#/episodes", "a.row")
    tasks = browser.texts(TASKS)
    browser.press("Home", "Enter")
    browser.see("h1", tasks[0])
    browser.value(f"{press}; {press}")
    browser.see("h1", tasks[2])
    browser.value(f"const before = location.hash; {press}; remember(before)")
    browser.see("h1", tasks[3])


def test_the_player_draws_clicks_drags_and_marks_where_they_were(browser, page):
    pointer, white = (255, 45, 120), (250, 250, 250)
    browser.open(page + FAILED, ".stage")
    assert (colour_at(browser, 120, 210), colour_at(browser, 600, 450)) == (pointer, white)
    browser.press("m")
    assert colour_at(browser, 1500, 900) == (200, 0, 0)
    browser.press("ArrowRight")
    browser.wait("document.querySelectorAll('.marks rect').length == 3")
    assert (colour_at(browser, 600, 450), colour_at(browser, 1500, 900)) == (pointer, white)
    browser.press("m", "z")
    assert browser.texts(".marks text") == []
    assert browser.box(".canvas")["width"] == pytest.approx(2.5 * browser.box(".screen")["width"])
    browser.wait("location.hash.endsWith('?zoom=1&turn=2')")
    browser.press(" ")
    browser.see(".position", "The end state")


def test_the_panels_show_the_record_and_all_of_it_as_text(browser, page):
    browser.open(f"{page}{FAILED}?turn=2", ".stage")
    assert browser.texts(".instruction, .reply, .output, .problem") == [HOSTILE] * 4
    browser.press("ArrowLeft", "2")
    browser.see("tr.hit", "Sort")
    browser.press("/", *"onerror", "Escape")
    browser.wait("document.querySelectorAll('.elements tbody tr').length == 1")
    assert browser.texts(".elements td") == ["2", "push-button", HOSTILE, HOSTILE]
    browser.press("3")
    assert browser.texts(".reason") == [f"expected 12.5, found {HOSTILE}"]
    assert browser.texts(".check td, .check pre") == [HOSTILE, "12.5", HOSTILE]
    browser.press("4")
    assert browser.texts(".passage > *") == [HOSTILE, f"javascript:{HOSTILE}", "Choose Data, then Sort."]
    for key, ready in [("1", ".reply"), ("e", ".rows"), ("o", ".tile")]:
        browser.press(key)
        browser.wait(f"document.querySelector('{ready}')")
        browser.see("main", "<img src=x")
        assert browser.value("document.querySelectorAll('[onerror], body script').length") == 0
    assert "owned" not in browser.value("document.title")


def test_the_reference_steps_beside_the_agent_or_alone(browser, page):
    browser.open(page + FAILED, ".stage")
    browser.press("r")
    browser.see("figcaption", "Reference, on seed 3Turn 1 of 3Step 1.")
    agent, reference = (browser.box(f".stage:nth-child({n})") for n in (1, 2))
    assert agent["right"] < reference["left"] < reference["right"] <= 1440
    browser.press("]")
    assert browser.texts(".position") == ["Turn 1 of 3", "Turn 2 of 3"]
    browser.press("ArrowRight")
    assert browser.texts(".position") == ["Turn 2 of 3", "Turn 3 of 3"]


@pytest.mark.parametrize("size", [(1280, 1440), pytest.param((2560, 720), marks=pytest.mark.slow)], ids=str)
def test_a_screen_of_any_size_fits_and_is_drawn_on_where_it_was(browser, shared_desktop, tmp_path, size):
    run = new_run(tmp_path / "run", {"a/a": {}}, track="hybrid", screen=size)
    x, y = size[0] * 3 // 4, size[1] * 3 // 4
    files = {"000.png": png((0, 0, 200), size), "000.elements.json": {"elements": [element("All", [0, 0, *size])]}}
    turns = [turn({"kind": "Click", "x": x, "y": y}), command("make", HOSTILE, status=2)]
    add_episode(run, "a/a", "passed", turns, files=files | {"episode.json": {"instruction": "Long.\n" * 9}})
    Site(run, run).export(tmp_path / f"wide{size[0]}")
    browser.open(upload(shared_desktop, tmp_path / f"wide{size[0]}"), ".tile")
    assert browser.texts(".conditions") == [f"The track is hybrid. The screen is {size[0]}x{size[1]}."]
    browser.see(".tiles", "GUI / code actions1 / 11 of 1 passed with code")
    browser.press("e")
    browser.see("a.row", "1 / 1")
    browser.press("Enter")
    browser.see(".heading", "1 GUI and 1 code action")
    screen = browser.box(".screen")
    assert screen["width"] / screen["height"] == pytest.approx(size[0] / size[1], rel=0.01)
    assert browser.box(".controls")["bottom"] <= 900
    assert (colour_at(browser, x, y, size), colour_at(browser, 300, 300, size)) == ((255, 45, 120), (0, 0, 200))
    browser.press("m")
    browser.wait("document.querySelector('.marks rect')")
    assert browser.box(".marks rect") == pytest.approx(screen, abs=2)
    browser.press("z")
    ring = browser.box(".gestures circle")
    assert ring["x"] + ring["width"] / 2 == pytest.approx(screen["x"] + screen["width"] / 2, abs=2)
    assert ring["y"] + ring["height"] / 2 == pytest.approx(screen["y"] + screen["height"] / 2, abs=2)
    browser.press("z", "r", "ArrowRight")
    browser.see("figcaption", "Reference")
    assert browser.box(".controls")["bottom"] <= browser.box("aside")["top"]
    assert browser.texts(".actions li > *") == ["$ make", HOSTILE, "Exit status 2"]


def test_the_shell_track_plays_as_a_transcript(browser, shared_desktop, tmp_path):
    def current():
        entry, whole = browser.box(".transcript [aria-current]"), browser.box(".transcript")
        assert whole["top"] - 1 <= entry["top"] < whole["bottom"] - 20
        return browser.texts(".transcript [aria-current] h3")

    run = new_run(tmp_path / "run", {"a/a": {}}, track="shell")
    turns = [command("seq 99", "1\n" * 99, reply="Count.\n```bash\nseq 99\n```"), command(HOSTILE, HOSTILE, status=127)]
    add_episode(run, "a/a", "passed", [*turns, turn(DONE)])
    Site(run).export(tmp_path / "shell")
    browser.open(upload(shared_desktop, tmp_path / "shell") + "#/episodes/a/a/seed0-abstract-1?turn=2", ".transcript")
    browser.wait("document.querySelector('.transcript').scrollTop > 0")
    assert current() == ["Turn 2"]
    assert browser.texts(".transcript [aria-current] li > *") == [f"$ {HOSTILE}", HOSTILE, "Exit status 127"]
    assert browser.texts(".transcript .prose, .exit") == ["Count.", "Exit status 0", "Exit status 127"]
    assert browser.value("document.querySelectorAll('[onerror], body script').length") == 0
    assert browser.box(".screen")["height"] == 0
    browser.press("m", "z", "Home")
    assert current() == ["Turn 1"]
    browser.click(".timeline button:last-child")
    assert current() == ["The end: passed"]
    browser.click(".transcript section:nth-child(3)")
    assert browser.texts(".position") == ["Turn 3 of 3"]
    browser.press("2")
    browser.see(".panel", "The shell track has no screen")
    browser.press("o")
    browser.see(".conditions", "The track is shell.")
    assert not {"observation", "action_space", "screen"} & set(browser.texts(".settings dt"))


@pytest.mark.parametrize("size", LAPTOPS, ids=str)
def test_every_control_can_be_reached_beside_the_reference(browser, page, size):
    browser.resize(*size)
    browser.open(page + FAILED, ".stage")
    for key, ready in [("Home", ".stage"), ("End", ".check"), ("r", ".stage + .stage"), ("Home", ".reply")]:
        browser.press(key)
        browser.wait(f"document.querySelector('{ready}')")
        assert browser.covered(".controls button, .timeline button, .tabs button") == []
        assert browser.box("aside")["height"] >= 180


def test_the_address_holds_the_filters_and_the_view_of_an_episode(browser, page):
    browser.open(page + "#/episodes", "a.row")
    browser.press("/", *"calc", "Enter", "End", "Enter")
    browser.see("h1", "calc/total")
    browser.press("r", "m", "z", "3")
    browser.see("figcaption", "Reference")
    browser.press("]")
    browser.wait("location.hash.includes('lead=1')")
    browser.reload(".stage + .stage")
    assert browser.texts("[aria-pressed=true], [aria-selected=true]") == ["Marksm", "Zoomz", "Referencer", "Checks0/1"]
    assert browser.texts(".position") == ["Turn 1 of 3", "Turn 2 of 3"]
    browser.press("Escape")
    browser.see(".filters", "2 of 4")
    browser.reload("a.row")
    browser.click("a.row")
    browser.see(".absent", "has not passed")
    browser.press("Escape")
    browser.see(".filters", "2 of 4")


def test_the_arrows_choose_an_episode_after_a_menu(browser, page):
    menu = "document.querySelector('select[aria-label=application]')"
    browser.open(page + "#/episodes", "a.row")
    browser.value(f"{menu}.focus()")
    browser.press("c", "ArrowDown")
    assert (browser.value(f"{menu}.value"), browser.texts("a.row[aria-current] b")) == ("calc", ["calc/total"])
    browser.value(f"{menu}.focus()")
    browser.press("ArrowDown")
    assert (browser.value(f"{menu}.value"), browser.texts("a.row[aria-current] b")) == ("calc", ["dbt/seed"])


def test_a_search_finds_the_rows_that_say_so_and_retries_and_unproved_tasks_are_marked(
    browser, shared_desktop, tmp_path
):
    def found(query):
        browser.press("Escape", "/", *query, "Enter")
        return [
            f"{task} {case}" for task, case in zip(*map(browser.texts, (TASKS, "a.row > :nth-child(3)")), strict=True)
        ]

    run = new_run(tmp_path / "run", {"dbt/seed": {}, "own/task-1": {"unproved": True}}, seeds=[1, 10], attempts=2)
    for seed, attempt in [(1, 1), (1, 2), (10, 1)]:
        add_episode(run, "dbt/seed", "failed", seed=seed, attempt=attempt)
    add_episode(run, "dbt/seed", "passed", seed=10, retry=1)
    add_episode(run, "own/task-1", "passed", seed=10)
    Site(run).export(tmp_path / "searched")
    browser.open(upload(shared_desktop, tmp_path / "searched"), ".tile")
    assert browser.texts(".lead b, .remark a") == [
        "Unproved tasks: 1.",
        "Failed episodes that were run again: 1, of which 1 then passed.",
        "25.0%",
    ]
    assert browser.texts("[data-split=task] .label") == ["dbt/seed", "unprovedown/task-1"]
    browser.click(".key[data-status=passed]")
    browser.see(".filters", "1 of 5")
    assert found("seed 1") == ["dbt/seed seed 1 · abstract", "dbt/seed seed 1 · abstract · attempt 2"]
    assert found("Attempt 2") == found("seed 1 · abstract · attempt 2") == found("seed1-abstract-2")
    assert found("attempt 2") == ["dbt/seed seed 1 · abstract · attempt 2"]
    assert found("retry") == ["dbt/seed seed 10 · abstract · retry 1"]
    assert browser.texts(".caution") == ["not counted"]
    assert found("unproved") == ["own/task-1 seed 10 · abstract"]
    browser.press("Enter")
    browser.see(".heading .caution", "unproved")
    browser.press("r")
    browser.see(".absent", "This task has no solution")


def test_a_stopped_run_says_so_and_how_to_resume(browser, page):
    browser.resize(*LAPTOPS[0])
    browser.open(page, ".tile")
    browser.see(".stopped", "This run has stopped, with 2 episodes unfinished. To resume it, repeat the command")
    browser.open(page + "#/episodes?status=stopped", "a.row")
    browser.press("Enter")
    browser.see(".heading .pill", "stopped")
    browser.press("End")
    browser.see(".panel", "To resume it")
    assert browser.texts("#progress") == ["Stopped: 3 of 5 finished. Repeat its command to resume."]
    assert browser.covered("#bar a:not([hidden]), #bar button") == []


def test_every_figure_is_rounded_as_the_report_rounds_it(browser, page, tmp_path):
    browser.open(page, ".tile")
    totals = [*range(1, 101), 160, 400, 2000]
    shown = browser.value(f"""{totals}
        .flatMap((total) => Array.from({{ length: total + 1 }}, (_, passed) => passed / total))
        .map((x) => [show.percent(x), show.quality(x), show.points(0 - x), show.cost(x + 1)].join())""")
    shares = (passed / total for total in totals for passed in range(total + 1))
    assert shown == [f"{x:.1%},{x:.3f},{(0 - x) * 100:+.1f},${x + 1:.2f}" for x in shares]
    assert browser.value("[10.5, 150, 8100].map(show.duration)") == ["10 s", "2 min", "2.2 h"]
    run = new_run(tmp_path / "run", {"a/a": {}}, seeds=range(16))
    for seed in range(16):
        add_episode(run, "a/a", "failed" if seed else "passed", seed=seed)
    assert re.search(r"1/16 .* (\S+%)", printed("report", run.path))[1] == browser.value("show.percent(1 / 16)")


def test_a_failed_check_shows_what_was_found_beside_what_was_expected(browser, shared_desktop, tmp_path):
    expected = [{"sku": "A", "note": HOSTILE[:-4], "price": 1.5}, {"sku": "B", "note": "red tent", "price": 2}]
    found = [expected[0], expected[1] | {"note": "blue tent"}, {"sku": "Z", "note": "a\nb", "price": 9}]
    stored = {"checks": {"Prices": {"evidence": "evidence/1/stock.xlsx", "expected": expected}}}
    run = new_run(tmp_path / "run", {"a/a": {}})
    files = {"expected.json": stored, "evidence/1/stock.xlsx": workbook({"Stock": found}), **screens((9, 9, 9))}
    add_episode(run, "a/a", "failed", files=files, checks=[{"name": "Prices", "passed": False, "reason": "no"}])
    Site(run).export(tmp_path / "marked")
    browser.open(upload(shared_desktop, tmp_path / "marked") + "#/episodes/a/a/seed0-abstract-1", ".side")
    assert browser.texts(".finding") == ["stock.xlsx: 2 rows differ."]
    assert browser.texts("mark") == ["red", "blue"]
    assert browser.texts("[data-side=found] .marked") == ["blue tent", "Z", "a↵b", "9"]
    assert browser.texts("[data-side=expected] tr")[1::2] == [f"2A{HOSTILE[:-4]}1.5", "not expected"]
    for size in LAPTOPS:
        browser.resize(*size)
        ours, theirs = (browser.box(f"[data-side={side}] tr:last-child td") for side in ("expected", "found"))
        assert ours["top"] == theirs["top"] and ours["right"] < theirs["left"]
        assert browser.covered(".controls button, .timeline button, .tabs button") == []


@pytest.mark.slow
@needs_host_chromium
def test_a_reference_that_ends_later_is_found(run, tmp_path):
    reference = new_run(tmp_path / "reference", {"calc/total": {}}, agent="reference")
    with serving(Site(run, reference, live=True)) as server, on_host() as browser:
        browser.open(f"{server.url}{FAILED}?reference=1", ".absent")
        add_episode(reference, "calc/total", "passed", [turn(DONE, reply="All done.")])
        browser.see("figcaption", "ReferenceTurn 1 of 1All done.")


@pytest.mark.slow
@needs_host_chromium
def test_a_video_is_saved_or_the_page_says_why_not(server, run, tmp_path):
    with on_host() as browser:
        browser.call(["Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)}])
        browser.open(f"{server.url}#/episodes/dbt/build/seed0-abstract-1", ".stage")
        assert browser.texts(".saves :disabled") == ["No screenshots to make a video of"]
        browser.open(server.url + FAILED, ".stage")
        browser.click(".saves button")
        eventually((saved := tmp_path / "calc-total-seed0-abstract-1.mp4").exists)
        assert (saved.read_bytes()[4:8], browser.complaints) == (b"ftyp", [])
        (run.path / FAILED[2:] / "002.png").write_bytes(b"cut short")
        browser.click(".saves button")
        browser.see(".message", "002.png is damaged")


def test_the_theme_switches_and_the_keys_are_listed(browser, page):
    browser.open(page, ".tile")
    levels = []
    for _ in range(2):
        browser.press("t")
        levels.append(Image.open(io.BytesIO(browser.screenshot())).convert("L").getpixel((3, 500)))
    assert min(levels) < 40 and max(levels) > 220
    browser.press("?")
    browser.see("dialog[open]", "The reference solution")


def test_a_run_of_format_1_plays(browser, shared_desktop, tmp_path):
    printed("view", FORMAT_1, "--export", tmp_path / "old")
    browser.open(upload(shared_desktop, tmp_path / "old") + "#/episodes", "a.row")
    browser.press("Enter")
    browser.see(".actions", 'Type "git --no-pager log --oneline"')
    browser.see(".missing:not([hidden])", "No screenshot")
    browser.press("r", "End")
    browser.see(".absent", "spiderdesk run terminal/revert-bad-prices --agent reference")
    assert browser.texts(".sign") == ["✓"] * 5


@pytest.mark.slow
def test_five_thousand_episodes_put_only_a_screenful_in_the_document(browser, shared_desktop, tmp_path):
    run = large_run(tmp_path / "run")
    Site(run).export(tmp_path / "large")
    browser.open(upload(shared_desktop, tmp_path / "large") + "#/episodes", "a.row")
    browser.see(".filters", "5,000 of 5,000")
    browser.press("End")
    browser.see("a.row[aria-current]", max(run.settings.tasks))
    assert len(browser.texts(TASKS)) < 50
    assert browser.box("a.row[aria-current]")["bottom"] <= 900


def follow_an_episode(browser, address, run, on_change):
    browser.open(f"{address}#/episodes/dbt/seed/seed0-abstract-1", ".stage")
    browser.see("#progress", "Following: 3 of 5 finished")
    browser.press("End")
    turns = [turn(python("pyautogui.click(5, 5)")), turn(DONE)]
    add_episode(run, "dbt/seed", None, turns, files=screens((9, 9, 9), (9, 9, 9), (0, 0, 200)))
    on_change()
    browser.see(".heading", "2 turns")
    assert (browser.texts(".position"), colour_at(browser, 900, 900)) == (["The screen now"], (0, 0, 200))
    add_episode(run, "dbt/seed", "passed", turns, checks=[{"name": "Seeded", "passed": True, "reason": ""}])
    on_change()
    browser.see(".check", "Seeded")
    browser.press("o")
    browser.see(".lead b", "50.0%")


def test_the_page_follows_what_a_live_server_sends(browser, shared_desktop, server, run, tmp_path):
    """The desktop cannot reach the server, so its answers are carried in."""
    episode = "episodes/dbt/seed/seed0-abstract-1"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def carry():
        pictures = [f"{episode}/{path.name}" for path in (run.path / episode).glob("*.png")]
        for name in [*pictures, f"{episode}/episode.js", "run.js", "revision.js"]:
            shared_desktop.write("/tmp/carried", direct.open(server.url + name).read())
            shared_desktop.run(["mv", "/tmp/carried", f"/tmp/live/{name}"])

    Site(run).export(tmp_path / "live")
    address = upload(shared_desktop, tmp_path / "live")
    with locked(run.path):
        carry()
        follow_an_episode(browser, address, run, carry)


@pytest.mark.slow
@needs_host_chromium
def test_a_browser_follows_the_live_server_itself(server, run):
    with on_host() as browser:
        with locked(run.path):
            follow_an_episode(browser, server.url, run, lambda: None)
        browser.see("#progress", "Stopped: 4 of 5 finished")
        assert browser.complaints == []
        server.close()
        browser.see("#progress", "The server does not answer")


@pytest.mark.slow
@needs_host_chromium
def test_a_browser_follows_a_run_from_before_its_first_episode(tmp_path):
    run = new_run(tmp_path / "run", {}, open_ended=True)
    with serving(Site(run, live=True)) as server, on_host() as browser:
        browser.open(f"{server.url}#/episodes", ".empty")
        browser.see("#progress", "Following: no episodes yet")
        browser.press("o")
        browser.see("main", "This run has no episodes yet. They will appear here as they come.")
        assert "track" not in browser.value("document.body.innerText")
        (tmp_path / "empty.png").write_bytes(browser.screenshot())
        run = new_run(run.path, {"calc/sort": {}}, open_ended=True, track="gui", screen=(1280, 720))
        add_episode(run, "calc/sort", "passed", [turn(DONE)], files=screens((9, 9, 9), (9, 9, 9)))
        browser.see(".lead b", "100.0%")
        browser.see(".conditions", "The track is gui. The screen is 1280x720.")
        browser.see("#run-name", "in the gui track")
        (tmp_path / "first.png").write_bytes(browser.screenshot())
        browser.press("e", "Enter")
        browser.see(".heading", "1 turn")
        assert browser.complaints == []


@pytest.mark.slow
@needs_host_chromium
def test_a_browser_follows_a_gymnasium_run_as_it_gains_tasks(tmp_path):
    settings = {"suite": SUITE, "track": "shell", "record": tmp_path / "run"}
    with DesktopEnv("tiny/impossible", **settings) as env, on_host() as browser:
        env.reset(seed=0)
        env.step("FAIL")
        with serving(Site(RunFolder(tmp_path / "run"), live=True)) as server:
            browser.open(f"{server.url}#/episodes", "a.row")
            browser.see("#progress", "Following: 1 of 1 finished")
            env.reset(seed=7, options={"task": "tiny/double"})
            browser.see("a.row", "tiny/double")
            browser.press("Home", "Enter")
            browser.see(".position", "The shell now")
            env.step("```bash\nseq 100; exit 3\n```")
            browser.see(".transcript", "Exit status 3")
            browser.see(".heading", "0 GUI and 1 code action")
            assert browser.box(".transcript [aria-current]")["bottom"] <= browser.box(".transcript")["bottom"] + 1
            assert browser.texts(".saves > *") == ["No screen to make a video of", "Save ATIF"]
            assert browser.complaints == []


def test_a_case_shows_its_quality_its_questions_and_its_wrong_items(browser, shared_desktop, tmp_path):
    printed("view", run_of_cases(tmp_path / "run").path, "--export", tmp_path / "cases")
    page = upload(shared_desktop, tmp_path / "cases")
    browser.open(page, ".tile")
    assert browser.texts("[data-quality=level] .bar") == ["10.850of 2", "20.250of 2"]
    assert browser.texts("[data-budget=turns] circle.success")[1].startswith("Within 7: 40.0% passed")
    browser.open(page + "#/episodes/case/forecast-2/seed0-abstract-1", ".transcript")
    browser.see(".heading", "quality 0.500")
    browser.press("5")
    assert browser.texts(".event") == [
        "The job has run",
        f"New mail from PriyaThe agent had asked: Which store? {HOSTILE}Boise. {HOSTILE}",
    ]
    browser.press("3")
    assert browser.texts(".check pre") == [f"Tents: {HOSTILE}\nMaps"]
