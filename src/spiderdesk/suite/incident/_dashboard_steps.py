"""What solutions share on Superset's dashboards."""

import glob

from spiderdesk.observation import Element, Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite import windows
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.neighbours import hit, later, spot
from spiderdesk.suite.superset import explore
from spiderdesk.tasks import Finding, Step, Target, Work, click, see, see_gone

ROWS, SIDES = ("top", "bottom"), ("left", "middle", "right")

_DRAWN = see_gone(name="Loading*")
_BESIDE = 8


def title_at(row: str, side: str) -> Finding[str]:
    """Of the chart that the colleague means. A title is level with its chart's menu."""

    def read(seen: Observation) -> str | None:
        heights = sorted({menu.box.center[1] for menu in seen.find_all("push-button", "More Options")})
        if len(heights) != len(ROWS):
            return None
        height = heights[ROWS.index(row)]
        titles: list[Element] = [each for each in seen.find_all("link") if abs(each.box.center[1] - height) < _BESIDE]
        return titles[(0, 1, -1)[SIDES.index(side)]].name if len(titles) > 1 else None

    return Finding("the chart's title", read)


def titled(name: str) -> Finding[str]:
    return Finding("the chart that is named", lambda seen: name if seen.find("link", glob.escape(name)) else None)


def visit(board: str, tab: str, title: Finding[str]) -> list[Step]:
    """From any window, while the browser has the list of dashboards."""
    opened: Work = [click("link", board), see("push-button", "More Options"), _DRAWN]
    if not tab:
        return [windows.to_browser(), Step(f"Open {board}, and look at the chart that is meant.", opened, title)]
    chosen: Work = [click("page-tab", f"{tab}*", nth=0), see("page-tab", f"{tab}*", state="selected"), _DRAWN]
    return [
        windows.to_browser(),
        Step(f"Open {board}.", opened),
        Step(f"On its tab {tab}, look at the chart that is meant.", chosen, title),
    ]


def open_chart(title: Finding[str], *findings: Work) -> Step:
    link = later(lambda: click("link", glob.escape(title.value)))
    ready = [see("push-button", "Update chart"), see("static", "Last queried at")]
    return Step("Click the chart's title, and read its settings.", link, ready, *findings)


def dataset_menu(item: str) -> list[Step]:
    return [
        Step("Open the menu beside the chart's source.", click("push-button", "more")),
        Step(f"Choose {item}.", click(name=item), see("dialog")),
    ]


def set_control(name: str, option: Text, sentence: str) -> Step:
    """A drop-down list in the chart editor, which is scrolled to."""
    box = explore.control(name, "combo-box")
    return Step(sentence, explore.in_controls(spot(box), up=-4), ui.select(box, option))


def open_filter(name: Text, sentence: str) -> list[Step]:
    tab = later(lambda: hit(Target("page-tab", f"{now(name)} delete")))
    shown = later(lambda: see("entry", "Filter name*", text=now(name)))
    return [
        Step("Click the gear above the filters.", click("push-button", "setting")),
        Step("Choose to edit the filters.", click("push-button", "*Add or edit filters and controls"), see("dialog")),
        Step(sentence, see("static", "Filter name"), tab, shown),
    ]


def edit_dashboard() -> Step:
    return Step("Click Edit dashboard.", click("push-button", "Edit dashboard"), see("push-button", "Discard"), _DRAWN)


def save_dashboard() -> Step:
    """While a notice shows, the column that holds it takes the clicks."""
    clear = see_gone("static", "Dashboard properties updated")
    return Step("Click Save.", clear, click("push-button", "Save"), see("push-button", "Edit dashboard"))
