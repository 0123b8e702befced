"""What lies in the home folder besides code: the landing folder, the handbook and the mailbox."""

from spiderdesk.desktop import App
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.world import feeds
from spiderdesk.world.layers import generated, in_home
from spiderdesk.world.office import intranet, mailbox
from spiderdesk.world.office.voices import letter

__all__ = ["HANDBOOK", "Office", "letter"]

HANDBOOK = "~/handbook"

_SOURCES = ("office/**/*", "feeds.py", "figures.py", "people.py", "../apps/mail/letter.py")


def _files() -> dict[str, bytes]:
    handbook = {f"{HANDBOOK}/{name}": text for name, text in intranet.site(intranet.pages()).items()}
    return in_home("office", {**feeds.landing(), **handbook, **mailbox.files()})


class Office(App):
    recipe = Recipe("office", on=SYSTEM, generated=generated(_files, *_SOURCES))
    needs = ("mail",)
    memory_mb = 0
