"""Finance's workbooks, in ~/finance."""

from spiderdesk.desktop import App
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.world.layers import generated, in_home
from spiderdesk.world.workbooks.books import ARCHIVE, BOOKS
from spiderdesk.world.workbooks.contents import contents
from spiderdesk.world.workbooks.xlsx import saved

__all__ = ["ARCHIVE", "BOOKS", "Workbooks"]


def _files() -> dict[str, bytes]:
    return in_home("finance", {book.path: saved(contents(book)) for book in (*BOOKS, *ARCHIVE)})


class Workbooks(App):
    recipe = Recipe("finance", on=SYSTEM, generated=generated(_files, "workbooks/*.py"))
    memory_mb = 0
