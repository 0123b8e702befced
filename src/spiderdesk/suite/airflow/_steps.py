"""The steps of a solution in Airflow's pages."""

import datetime

from spiderdesk.actions import Wait
from spiderdesk.apps.airflow import DAGS
from spiderdesk.observation import Observation
from spiderdesk.suite import editor
from spiderdesk.suite.editor import Text
from spiderdesk.suite.neighbours import hit, level_with, reach, spot
from spiderdesk.tasks import Step, Target, Work, click, press, see, see_gone, write
from spiderdesk.tasks.steps import Gesture


def open_source(dag: str) -> Step:
    return editor.open_file(f"{DAGS}/{dag}.py")


def dag_list() -> Step:
    return Step("Click Dags in the side bar.", click("link", "Dags"), see("heading", "* Dag*"), see("entry", "Search*"))


def open_dag(name: str) -> Step:
    """From the list, or from the top of a run's page."""
    return Step(f"Click the Dag {name}.", click("link", name), see("heading", "Latest Dag Version"))


def tab(name: str) -> Step:
    return Step(f"Click the tab {name}.", click("link", name, nth=-1))


def admin(page: str) -> list[Step]:
    return [Step("Click Admin.", click("push-button", "Admin")), Step(f"Choose {page}.", click("menu-item", page))]


def button(name: str) -> Step:
    return Step(f"Click {name}.", click("push-button", name))


def submit(name: str = "Save") -> Step:
    """The button that closes a dialog."""
    return Step(f"Click {name}.", click("push-button", name), see_gone("push-button", name))


def fill(label: str, text: Text, sentence: str = "", role: str = "entry") -> Step:
    return Step(sentence or f"Set {label} to {text}.", click(role, label), press("ctrl+a"), write(text))


def pick(label: str, option: str) -> Step:
    chosen: Work = [click("combo-box", label), write(option), click("list-item", option)]
    return Step(f"Choose {option} as {label}.", chosen)


def set_day(label: str, day: datetime.date, field: Target) -> Step:
    typed: Work = [see("entry", label, state="focused"), press("ctrl+a"), write(f"{day:%Y/%m/%d}")]
    shown = see("static", f"{day:%b %d, %Y} *")
    return Step(f"Set {label} to {day}.", hit(field), typed, shown, press("escape"))


def set_logical_date(day: datetime.date) -> Step:
    return set_day("Logical Date", day, level_with("Logical Date", "static", "* *:*"))


def open_trigger_form() -> Step:
    return Step("Click Trigger.", click("push-button", "Trigger Dag"), see("push-button", "Advanced Options"))


def trigger(ends_in: str = "Success") -> Step:
    """The new run's page takes the form's place."""
    send = reach(click("push-button", "Trigger"), over=Target("push-button", "Advanced Options"))
    sent: Work = [send, see_gone("push-button", "Trigger")]
    return Step("Click Trigger in the form, and wait for the run to end.", sent, run_ends(ends_in))


def run_ends(state: str, run: str = "manual__*") -> Work:
    return spot(level_with(Target("heading", run), "static", state))


def reload_until(sentence: str, wanted: Target, *, loaded: Target) -> Step:
    """A page does not show by itself that Airflow has read a file again. `loaded` shows in either case."""

    def look(seen: Observation) -> Gesture:
        if found := wanted.find(seen):
            return Gesture(element=found)
        return Gesture([*press("f5"), Wait(5)], loaded(seen), again=True)

    return Step(sentence, look)


def await_task(task: str) -> Step:
    """On a Dag's page."""
    sentence = f"Reload the page until it lists the task {task}."
    return reload_until(sentence, Target("link", task), loaded=Target("static", "v[0-9]*"))


def await_dag(name: str) -> Step:
    """In the list."""
    sentence = f"Reload the page until it lists {name}."
    return reload_until(sentence, Target("link", name), loaded=Target("heading", "[0-9]* Dag*"))
