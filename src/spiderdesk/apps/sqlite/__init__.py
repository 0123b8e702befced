"""SQLite's shell, at a locked version."""

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer


class SQLite(App):
    recipe = app_layer("sqlite", __file__, "expose sqlite3")

    def offer_to_shell(self, desktop: Desktop) -> str:
        return "The command `sqlite3` opens SQLite's files."
