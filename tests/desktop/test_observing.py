import io

import pytest
from PIL import Image, ImageChops
from support.helpers import click_on, eventually

from spiderdesk.actions import Move, Press, Python, Write


def screen(desktop):
    return Image.open(io.BytesIO(desktop.observe(elements=False).screenshot))


def test_the_screenshot_is_the_screen_with_the_cursor(desktop):
    desktop.open("~", app="terminal")
    desktop.act(Move(700, 600))
    ours = screen(desktop)
    # The X server leaves the cursor out of what it sends to a client.
    desktop.act(Python("pyautogui.screenshot('/tmp/by-x.png')"))
    left, top, right, bottom = ImageChops.difference(
        ours, Image.open(io.BytesIO(desktop.read("/tmp/by-x.png")))
    ).getbbox()
    assert ours.size == (1920, 1080)
    assert 670 < left <= 700 <= right < 730
    assert 570 < top <= 600 <= bottom < 630


@pytest.mark.parametrize(
    ("launcher", "sign"),
    [
        ("Files", {"role": "table-cell", "name": "Documents"}),
        ("Terminal", {"role": "terminal"}),
        ("Chromium", {"name": "Address and search bar"}),
        ("LibreOffice Calc", {"role": "table-cell", "name": "A1"}),
        ("Text Editor", {"role": "text", "window": "*Mousepad"}),
    ],
)
def test_the_panel_launches(desktop, launcher, sign):
    click_on(desktop, "push-button", launcher)
    assert desktop.wait_for(launcher, lambda seen: seen.find(**sign), timeout=60)


def test_the_panel_switches_and_what_is_covered_is_not_listed(desktop):
    desktop.write("~/Documents/plan.txt", "")
    desktop.open("~/Documents")
    assert desktop.observe().find("table-cell", "plan.txt")
    desktop.open("~", app="terminal")
    assert not desktop.observe().find("table-cell", "plan.txt")
    click_on(desktop, "toggle-button", "Documents*")
    assert desktop.wait_for("the folder", lambda seen: seen.find("table-cell", "plan.txt"), timeout=30)


def test_a_menus_items_are_listed_only_while_it_is_open(desktop):
    desktop.open("~", app="terminal")
    assert not desktop.observe().find("menu-item")
    click_on(desktop, "menu", "File")
    assert desktop.observe().find("menu-item", "New Tab")
    desktop.act(Press(("esc",)))
    assert not desktop.observe().find("menu-item")


def test_an_observation_waits_for_work_that_draws_late(desktop):
    desktop.open("~", app="terminal")
    desktop.act(Write("python3 -c 'print(sum(range(20_000_000)))'\n"))
    assert "199999990000000" in desktop.observe().find("terminal").text


def test_a_screen_that_never_rests_is_still_observed(desktop):
    desktop.open("~", app="terminal")
    desktop.act(Write("while :; do echo $RANDOM; done\n"))
    assert desktop.observe().screenshot.startswith(b"\x89PNG")


def test_a_hung_application_gives_a_partial_tree_and_then_recovers(desktop):
    desktop.open("~", app="terminal")
    desktop.run("pkill -STOP -f '^/usr/libexec/gnome-terminal-server'")
    seen = desktop.observe()
    assert seen.partial
    assert "partial" in seen.table()
    assert seen.find("push-button", "Files")
    assert not seen.find("terminal")
    desktop.run("pkill -CONT -f '^/usr/libexec/gnome-terminal-server'")
    seen = desktop.observe()
    assert seen.find("terminal")
    assert not seen.partial


def test_the_screen_is_still_seen_when_the_agent_has_killed_its_session(desktop):
    desktop.act(Python("import os; os.kill(-1, 9)"))
    seen = desktop.observe()
    assert seen.partial
    assert seen.screenshot
    assert desktop.act(Move(5, 5)).ok


def test_a_page_lists_what_shows_with_its_state(desktop):
    page = (
        """<h1>Stock</h1><label><input type=checkbox checked>Active</label><button disabled>Off</button>
        <select aria-label=Region><option>North<option selected>South</select><p hidden>Hidden</p>
        <textarea readonly aria-label=Log>It failed</textarea>
        <pre>"""
        + "<b>a</b><span style='color:red'>b</span>" * 9
        + "</pre><p style='margin-top:3000px'>Far below</p>"
    )
    desktop.write("~/page.html", page)
    desktop.open("~/page.html")
    seen = desktop.wait_for("the page", lambda seen: seen.find("heading", "Stock") and seen)
    assert seen.find("check-box", "Active").states == ("checked",)
    assert seen.find("combo-box", "Region").text == "South"
    assert seen.find("static", text="ab" * 9)
    assert seen.find("entry", "Log").text == "It failed"
    assert not {"Hidden", "Far below"} & {element.name for element in seen.elements}
    assert not seen.find(name="Off")


@pytest.fixture(scope="module")
def form(shared_desktop):
    page = """<h1>Form</h1><p><select disabled aria-label=Region><option>North<option selected>South</select>
        <button disabled>Send</button> <input disabled aria-label=Owner value=Ann>
        <p><select aria-label=Size><option>S<optgroup label=Big><option>M<option selected>L</select>
        <p><input type=range aria-label=Share value=30> <input type=date value=2024-03-05>
        <div><span>City</span> <input value=Oslo></div> <div><input type=checkbox> <span>Urgent</span></div>
        <div><span role=combobox tabindex=0><span role=combobox tabindex=0>less than</span></span> <input value=9></div>
        <p><input type=file aria-label=Attachment>"""
    shared_desktop.write("~/Documents/plan.txt", "")
    shared_desktop.write("~/form.html", page)
    shared_desktop.open("~/form.html")
    shared_desktop.wait_for("the page", lambda seen: seen.find("heading", "Form"))
    return shared_desktop


def test_a_disabled_control_is_listed_with_its_state_and_value(form):
    disabled = {(each.role, each.name, each.text) for each in form.observe().elements if "disabled" in each.states}
    assert disabled >= {("combo-box", "Region", "South"), ("push-button", "Send", ""), ("entry", "Owner", "Ann")}


def test_a_field_has_its_caption_and_its_value(form):
    seen = form.observe()
    assert [seen.find(name=name).text for name in ("Size", "Share", "Year")] == ["L", "30", "2024"]
    assert seen.find("entry", "City", text="Oslo")
    assert seen.find("check-box", "Urgent")
    assert len(seen.find_all("combo-box", text="less than")) == 1
    assert seen.find("entry", text="9").name == ""


def test_chromiums_file_dialog_can_be_worked_by_its_elements(form):
    click_on(form, "push-button", "Attachment*")
    click_on(form, "label", "Documents", window="Open File")
    click_on(form, "table-cell", "plan.txt")
    click_on(form, "push-button", "Open")
    assert form.wait_for("the choice", lambda seen: seen.find(name="*plan.txt", window="*Chromium"), timeout=30)
    assert not form.observe().find(window="Open File")


def test_opening_a_second_page_waits_for_that_page(desktop):
    for name in ("first", "second"):
        desktop.write(f"~/{name}.html", f"<h1>{name}</h1>")
        desktop.open(f"~/{name}.html")
        assert desktop.observe().find("heading").name == name


def test_a_folder_of_many_files_lists_those_on_the_screen(desktop):
    desktop.run("mkdir many && cd many && touch $(seq -f file-%04g 3000)")
    desktop.open("~/many")
    seen = desktop.wait_for("the files", lambda seen: seen.find("table-cell", "file-*") and seen, timeout=30)
    names = [cell.name for cell in seen.find_all("table-cell", "file-*")]
    assert 15 < len(names) < 40
    first = int(names[0][5:])
    assert names == [f"file-{number:04}" for number in range(first, first + len(names))]


def test_a_still_screen_is_not_read_again_and_a_changed_one_is(desktop):
    desktop.open("~", app="terminal")
    desktop.act(Write("mkfifo go; cat go\n"))
    desktop.launch("late", ["bash", "-c", "until [ -e /tmp/now ]; do sleep 1; done; echo arrived > go"])
    still = eventually(lambda: (seen := desktop.observe()) is desktop.observe() and seen)
    assert not still.find("terminal", text="*arrived*")
    # Past the desktop's own methods, as when an application changes the screen by itself.
    desktop.connection.sandbox.call("write", 60, path="/tmp/now")
    assert eventually(lambda: desktop.observe().find("terminal", text="*arrived*"))


def test_an_empty_desktop_has_its_wallpaper(desktop):
    assert eventually(lambda: screen(desktop).getpixel((1000, 0)) == (0x16, 0x32, 0x4F))


def test_of_two_windows_with_one_title_and_box_only_the_front_one_is_listed(desktop):
    for word in ("back", "front"):
        desktop.act(Press(("ctrl", "alt", "t")))
        desktop.wait_for("a new terminal", lambda seen: seen.find("terminal", text="user@desktop:~$", state="focused"))
        desktop.act(Write(f"echo {word}\n"))
    for word in ("front", "back"):
        assert [word in each.text for each in desktop.observe().find_all("terminal")] == [True]
        desktop.act(Press(("alt", "tab")))


def test_work_that_a_late_timer_starts_is_in_the_observation(desktop):
    delays = [250, 300, 320, 340, 350]
    desktop.write(
        "~/late.html",
        f"""<h1 id=said>Ready</h1><script>
        const delays = {delays};
        onkeydown = () => {{
            const delay = delays.shift();
            said.textContent = "Waiting";
            setTimeout(() => {{
                for (const end = Date.now() + 200; Date.now() < end; );
                said.textContent = `After ${{delay}}`;
            }}, delay);
        }};</script>""",
    )
    desktop.open("~/late.html")
    for delay in delays:
        desktop.act(Press(("x",)))
        assert desktop.observe().find("heading").name == f"After {delay}"
