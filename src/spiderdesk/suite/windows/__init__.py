"""Moving between windows, through the panel."""

from spiderdesk.observation import Observation
from spiderdesk.tasks import Step, Work, click, press, see, write
from spiderdesk.tasks.steps import Gesture, Target

_PROMPT = see("terminal", text="*$", state="focused")


def to_browser() -> Step:
    return Step("Switch to the browser in the taskbar.", bring_up("* - Chromium"))


def to_editor() -> Step:
    return Step("Switch to the editor in the taskbar.", bring_up("* - Mousepad"), see("text", state="focused"))


def to_terminal() -> Step:
    return Step("Switch to the terminal in the taskbar.", bring_up("*user@*"), _PROMPT)


def start_editor() -> Step:
    started = see("text", window="* - Mousepad", state="focused")
    return Step("Start the Text Editor from the panel.", click("push-button", "Text Editor"), started)


def start_terminal() -> Step:
    return Step("Start the Terminal from the panel.", click("push-button", "Terminal"), _PROMPT)


def go_to(address: str) -> Step:
    """In the browser, which has the keyboard. The next step waits for what it needs of the page."""
    return Step(f"Go to {address}.", press("ctrl+l"), write(address), press("delete", "enter"))


def to_tab(number: int, application: str) -> Step:
    """In the browser, which has the keyboard."""
    return Step(f"Switch to {application}'s tab with Ctrl+{number}.", press(f"ctrl+{number}"))


def bring_up(title: str, launcher: str = "") -> Work:
    """A click on the button of the window in front would minimise it. With no such window, `launcher` is clicked."""
    in_front = Target("toggle-button", title, state="checked")

    def unless_in_front(seen: Observation) -> Gesture:
        if launcher and not seen.partial and not seen.find("toggle-button", title):
            return click("push-button", launcher)(seen)
        return Gesture(element=button) if (button := in_front.find(seen)) else click("toggle-button", title)(seen)

    return [unless_in_front, see("toggle-button", title, state="checked")]
