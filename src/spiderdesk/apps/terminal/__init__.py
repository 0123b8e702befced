"""GNOME Terminal, with bash."""

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer


class Terminal(App):
    """`desktop.open(folder, app="terminal")` gives a prompt in that folder."""

    recipe = app_layer("terminal", __file__)

    def open(self, desktop: Desktop, target: str) -> None:
        desktop.run(["/opt/terminal/libexec/maximized", f"--working-directory={target}"])
        desktop.wait_for("the terminal's prompt", lambda seen: seen.find("terminal", text="*$", state="focused"))
