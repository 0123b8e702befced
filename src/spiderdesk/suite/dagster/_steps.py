"""The steps of a solution in Dagster's pages."""

import json
import re
from collections.abc import Mapping

from spiderdesk.apps.dagster import PROJECT
from spiderdesk.observation import Observation
from spiderdesk.suite import editor, windows
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.neighbours import after, hit, later, level_with, lose, page_text, reach, spot
from spiderdesk.tasks import Finding, Step, Target, Work, click, press, see, see_gone, write
from spiderdesk.tasks.steps import Gesture, Look

_NARROW_PAGE = 1500


def open_source(name: str) -> Step:
    return editor.open_file(f"{PROJECT}/{name}")


def load_changes() -> list[Step]:
    """From the editor, while the browser shows a page that has the button."""
    reloaded: Work = [click("push-button", "*Reload definitions"), see("static", "Definitions reloaded*")]
    return [windows.to_browser(), Step("Click Reload definitions.", reloaded)]


def section(name: str) -> Step:
    """An icon's name comes first in the name of each link."""
    return Step(f"Click {name} in the side bar.", click("link", f"* {name}"))


def open_job(name: str) -> Step:
    return Step(f"Click the job {name}.", click("link", f"job {name}"))


def open_asset(name: str) -> Step:
    """From the catalogue."""
    return Step(f"Click the asset {name}.", click("link", f"{name} {name}"), see("page-tab", "Events"))


def tab(name: str) -> Step:
    return Step(f"Click the tab {name}.", click("page-tab", f"{name}*"))


def switch(sentence: str, row: Text, *, on: bool) -> Step:
    """On the page Automation. `row` is a pattern for the text of a schedule's or a sensor's row."""

    def toggle(state: str | None = None) -> Target:
        return level_with(Target("link", f"*{now(row)}*"), "check-box", nth=-1, state=state)

    return Step(sentence, later(lambda: hit(toggle())), later(lambda: (spot if on else lose)(toggle("checked"))))


def turn_on(name: str) -> list[Step]:
    return [section("Automation"), switch(f"Turn on the switch of {name}.", f" {name} ", on=True)]


def select_assets(selection: str, count: int) -> Step:
    """In the lineage. The selection has taken effect once the groups' figures add up to `count`."""

    def applied(seen: Observation) -> bool | None:
        return sum(int(each.name) for each in seen.find_all("static") if each.name.isdigit()) == count or None

    def make_room(seen: Observation) -> Gesture:
        """A graph that has been shrunk to fit beside the list of groups loses its figures."""
        is_narrow = Target("document-web")(seen).box.width < _NARROW_PAGE
        return click("push-button", "panel_show_right")(seen) if is_narrow else Gesture()

    field = Target("static", "Search and filter assets")
    typed: Work = [spot(field), make_room, hit(field), write(selection), press("enter")]
    return Step(f"Type `{selection}` into the search field.", typed, Finding(f"{count} assets", applied))


def materialize() -> list[Step]:
    """What the page shows: an asset, a job or a selection."""
    return [Step("Click Materialize.", click("push-button", "materialization Materialize*")), view_run()]


def launch_with(config: Mapping[str, object], shown: str, purpose: str) -> list[Step]:
    """On a job's page. `shown` is a key that the Launchpad's editor starts with."""
    text, arrow = json.dumps(config), after(Target("push-button", "*Materialize*"), "push-button", "arrow_drop_down")
    typed: Work = [click("static", shown), press("ctrl+a"), write(text)]
    launch = click("push-button", "open_in_new Materialize")
    return [
        Step("Click the arrow beside Materialize.", hit(arrow)),
        Step("Choose Open launchpad.", click("*", "*Open launchpad")),
        Step(f"In the configuration, {purpose}.", typed, see("static", "*No errors*")),
        Step("Click Materialize, and wait for the run to end.", launch, run_ends("Success")),
    ]


def view_run(ends_in: str = "Success") -> Step:
    return Step("Click View in the notice, and wait for the run to end.", click("link", "View"), run_ends(ends_in))


def run_ends(status: str) -> Work:
    return see("document-web", f"Runs | * ?{status.upper()}?")


def open_last_run() -> Step:
    return Step("Open the last run.", click("link", "run *"))


def in_log(finding: Look) -> Look:
    """On a run's page, whose log starts at its end."""
    return reach(finding, over=Target("link", "*:*:*.* ?M", nth=1), up=1)


def missing_key() -> Finding[str]:
    """What a KeyError in a run's log names."""

    def read(seen: Observation) -> str | None:
        match = re.search(r"KeyError: '(.+?)'", page_text(seen))
        return match[1] if match else None

    return Finding("a KeyError", read)


def read_error(finding: Work) -> list[Step]:
    """On a failed run's page, whose log shows only the start of an error."""
    whole = click("push-button", "*View full message", nth=-1)
    return [
        Step("Click View full message, and read the cause.", whole, finding),
        Step("Click Done.", click("push-button", "Done")),
    ]


def reexecute_from_failure(ends_in: str) -> list[Step]:
    """On a failed run's page. The new run's page takes its place."""
    failed = Finding(
        "the run's page", lambda seen: page.name if (page := seen.find("document-web", "Runs | *")) else None
    )
    arrow = after(Target("push-button", "Re-execute*"), "push-button", "arrow_drop_down")
    replaced = later(lambda: see_gone("document-web", f"{failed.value.partition(' [')[0]}*"))
    return [
        Step("Click the arrow beside Re-execute.", failed, hit(arrow)),
        Step(
            "Choose From failure, and wait for the run to end.",
            click("*", "*From failure"),
            replaced,
            run_ends(ends_in),
        ),
    ]
