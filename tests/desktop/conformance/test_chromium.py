import pytest
from support.editing import EDITS, keys
from support.gestures import Click, Drag, Hover, Keys, Scroll, Type

PAGE = """<title>Form</title><style>body > * {display: block; margin: 12px} #row button {visibility: hidden}
#row:hover button {visibility: visible} .box {width: 200px; height: 40px; border: solid}</style>
<h1 id=log>Ready</h1>
<textarea aria-label=Text rows=3 cols=60 style="font: 15px DejaVu Sans Mono; padding: 0"></textarea>
<input aria-label=Search
  oninput="go.disabled = true; clearTimeout(window.t); t = setTimeout(() => go.disabled = false, 250)">
<button id=go onclick="log.textContent = 'Searched'">Go</button>
<select aria-label=Region><option>North<option>South<option>West</select>
<select multiple aria-label=Sizes onchange="log.textContent = [...selectedOptions].map(o => o.text)">
<option>S<option>M<option>L<option>XL</select>
<div id=row class=box>Row <button onclick="log.textContent = 'Edited'">Edit</button></div>
<div class=box draggable=true ondragstart="event.dataTransfer.setData('text', 'Card')">Card</div>
<div class=box ondragover="return false"
  ondrop="log.textContent = 'Dropped ' + event.dataTransfer.getData('text')">Bin</div>
<div role=group aria-label=Pane style="width: 400px; height: 150px; overflow: auto"
  onscroll="log.textContent = 'Scrolled ' + [scrollLeft > 0, scrollTop > 0]">
<div style="width: 4000px; height: 4000px"></div></div>
<a href=other.html>Other</a>
<script>onresize = () => log.textContent = 'Zoom ' + Math.round(100 * devicePixelRatio)</script>"""
COLUMN = 9


@pytest.fixture(scope="module")
def browser(person):
    person.desktop.write("~/form.html", PAGE)
    person.desktop.write("~/other.html", "<title>Other</title><h1>Elsewhere</h1>")
    person.opens("~/form.html")
    return person


def heading(seen):
    return seen.find("heading").name


@pytest.mark.parametrize("edit", EDITS)
def test_chords_edit_text(browser, edit):
    gestures, text = EDITS[edit]
    assert browser.does(Click(browser.at("entry", "Text")), *gestures).find("entry", "Text").text == text


@pytest.mark.parametrize(
    ("selection", "text"),
    [
        (lambda at: [Click(at(8), 2)], "alpha X gamma"),
        (lambda at: [Click(at(8), 3)], "X"),
        (lambda at: [Click(at(2)), Click(at(13), holding="shift")], "alXmma"),
        (lambda at: [Drag(at(2), at(13))], "alXmma"),
    ],
    ids=["double click", "triple click", "shift click", "drag"],
)
def test_the_mouse_selects_text(browser, selection, text):
    box = browser.seen.find("entry", "Text").box
    chosen = selection(lambda column: (box.x + 1 + column * COLUMN, box.y + 10))
    seen = browser.does(Click(box.center), Keys("ctrl+a"), Type("alpha beta gamma"), *chosen, Type("X"))
    assert seen.find("entry", "Text").text == text


def test_a_button_works_straight_after_the_typing_that_enables_it_on_a_timer(browser):
    go = browser.at("push-button", "Go")
    assert (
        heading(browser.does(Click(browser.at("entry", "Text")), Keys("tab"), Type("sales"), Click(go))) == "Searched"
    )
    assert browser.does(Keys("shift+tab"), Type("new")).find("entry", "Search").text == "new"


def test_a_drop_down_opens_and_takes_a_choice(browser):
    seen = browser.does(Click(browser.at("combo-box", "Region")), *keys("down down enter"))
    assert seen.find("combo-box", "Region").text == "West"


def test_modifiers_select_in_a_list(browser):
    small, large = browser.at("*", "S"), browser.at("*", "L")
    assert heading(browser.does(Click(small), Click(large, holding="ctrl"))) == "S,L"
    assert heading(browser.does(Click(small), Click(large, holding="shift"))) == "S,M,L"


def test_a_button_that_shows_under_the_pointer_is_clicked_from_afar(browser):
    browser.does(Hover(browser.at("static", "Row")))
    edit = browser.at("push-button", "Edit")
    assert heading(browser.does(Hover((1500, 600)), Click(edit))) == "Edited"


def test_a_card_is_dragged_and_dropped(browser):
    assert heading(browser.does(Drag(browser.at("static", "Card"), browser.at("static", "Bin")))) == "Dropped Card"


def test_the_wheel_scrolls_both_ways(browser):
    x, y = browser.at("static", "Bin")
    over = (x + 100, y + 110)
    assert heading(browser.does(Scroll(over, "down"))) == "Scrolled false,true"
    assert heading(browser.does(Scroll(over, "right"), Scroll(over, "up"))) == "Scrolled true,false"


def test_zoom_keys_work(browser):
    assert heading(browser.does(*keys("f5 ctrl+="))) == "Zoom 110"
    assert heading(browser.does(*keys("ctrl+- ctrl+-"))) == "Zoom 90"
    assert heading(browser.does(Keys("ctrl+0"))) == "Zoom 100"


def test_links_history_and_the_toolbar_work(browser):
    assert heading(browser.does(Keys("f5"))) == "Ready"
    assert heading(browser.does(Click(browser.at("link", "Other")))) == "Elsewhere"
    assert heading(browser.does(Click(browser.at("push-button", "Back")))) == "Ready"
    assert heading(browser.does(Keys("alt+right"))) == "Elsewhere"
    assert heading(browser.does(Keys("ctrl+l"), Type("file:///home/user/form.html\n"))) == "Ready"


def test_tabs_open_switch_and_close(browser):
    browser.does(Keys("f5"))  # Opening the window, or an earlier test, has changed the heading.
    link = browser.at("link", "Other")
    in_new_tab = Click(link, holding="ctrl") if browser.dialect == "ui-tars" else Click(link, button="middle")
    assert heading(browser.does(in_new_tab, Keys("ctrl+tab"))) == "Elsewhere"
    assert heading(browser.does(Click(browser.at("page-tab", "Form*")))) == "Ready"
    assert heading(browser.does(*keys("ctrl+2 ctrl+w"))) == "Ready"
    assert heading(browser.does(Keys("ctrl+shift+t"))) == "Elsewhere"
    assert heading(browser.does(Keys("ctrl+t"), Type("file:///home/user/form.html\n"))) == "Ready"
    assert len(browser.seen.find_all("page-tab")) == 3


def test_the_context_menu_and_the_find_bar_work(browser):
    browser.does(Click(browser.at("entry", "Text")), Type("old"), Click(browser.at("entry", "Text"), button="right"))
    seen = browser.does(Click(browser.at("menu-item", "Select all*")), Type("fresh"))
    assert seen.find("entry", "Text").text == "fresh"
    assert browser.does(Keys("ctrl+f"), Type("card")).find("entry", "Find").text == "card"
