"""What an episode changed on its desktop, and which of that was not asked for. See docs/guards.md."""

from spiderdesk.guards.changes import Change, Item, differences, digest
from spiderdesk.guards.damage import Damage, Edit

__all__ = ["Change", "Damage", "Edit", "Item", "differences", "digest"]
