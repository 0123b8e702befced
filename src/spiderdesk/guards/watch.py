"""A desktop's state after its set-up, against which any later state is compared."""

from collections.abc import Iterator
from dataclasses import replace

from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError
from spiderdesk.guards.changes import Change, covers, differences, names
from spiderdesk.guards.damage import Damage
from spiderdesk.guards.files import Files


class Watch:
    """The first snapshot stays on the host, where the agent cannot reach it."""

    def __init__(self, desktop: Desktop) -> None:
        self._desktop = desktop
        self._scratch = [pattern for app in desktop.apps.values() for pattern in app.scratch]
        self._states = {name: app.snapshot(desktop) for name, app in desktop.apps.items()}
        self._files = Files(desktop)

    def changes(self) -> list[Change]:
        """All but those of the applications' own scratch items."""
        in_files = [each for app in self._desktop.apps.values() for each in app.may_add if each.startswith("~/")]
        found = [
            replace(change, harmless=True) if change.kind == "added" and names(in_files, change.item) else change
            for change in self._files.changes(self._scratch)
        ]
        for name, app in self._desktop.apps.items():
            try:
                after = app.snapshot(self._desktop)
            except (OSError, GuestError) as error:
                found.append(Change((name,), "changed", f"it can no longer be read: {error}"))
            else:
                found += (each.under(name) for each in differences(self._states[name], after, app.may_add))
        return [change for change in found if not covers(self._scratch, change.item)]

    def new_files(self) -> list[str]:
        """Their paths in the guest."""
        return self._files.added(self._scratch)

    def edited_files(self) -> dict[str, bool]:
        """By path, whether each file that is new, differs or was removed is there now."""
        return self._files.edited(self._scratch)

    def damage(self) -> Iterator[Damage]:
        """Each way to spoil the desktop as it is now."""
        ways = list(self._files.damage(self._scratch))
        for name, app in self._desktop.apps.items():
            own = app.damage(self._desktop, app.snapshot(self._desktop))
            ways += (replace(each, kind=f"{name}: {each.kind}", item=(name, *each.item)) for each in own)
        return (each for each in ways if not covers(self._scratch, each.item))
