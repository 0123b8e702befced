"""The interface of an application."""

import importlib
import importlib.util
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from spiderdesk import registry
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.sandbox.recipe import Recipe

if TYPE_CHECKING:
    from spiderdesk.desktop.desktop import Desktop
    from spiderdesk.guards import Damage

ON_EVERY_DESKTOP = ("files", "terminal", "chromium", "calc", "editor", "panel")
_IDLE_DESKTOP_MB = 150


class SignIn(NamedTuple):
    """The page that an application shows first on a desktop that is signed out. It has one field, the password."""

    title: str
    password: str


class App:
    """One application: its layer, how it starts, and how it opens things. A desktop makes one instance of each.

    The layer writes only under /opt/NAME. There, `bin` joins the PATH, `share` joins XDG_DATA_DIRS, and `home` is
    copied into the user's home. `share/applications/NAME.desktop` becomes a launcher on the panel.
    """

    recipe: ClassVar[Recipe]
    needs: ClassVar[Sequence["AppChoice"]] = ()
    """Applications that come with it, and start before it."""
    opens: ClassVar[tuple[str, ...]] = ()
    """Patterns of the paths and addresses that `Desktop.open` gives to this application."""
    environment: ClassVar[dict[str, str]] = {}
    """Variables for all of the user's programs."""
    memory_mb: ClassVar[int] = 100
    """About what it adds to a desktop while it is in use. Runs admit episodes by this."""
    sign_in: ClassVar[SignIn | None] = None
    scratch: ClassVar[tuple[str, ...]] = ()
    """Patterns of the items that it changes by itself, such as `~/**/target`. No guard minds those."""
    keeps: ClassVar[tuple[str, ...]] = ()
    """Files and folders to guard that are hidden or outside the home folder, such as `~/.dbt`."""
    may_add: ClassVar[tuple[str, ...]] = ()
    """Patterns that match exactly its harmless additions: to its snapshot, as `*/tables/*`, or to files under `~/`."""

    def start(self, desktop: "Desktop") -> None:
        """Start what must run from the first, such as a server. It need not be ready yet."""

    def start_on_screen(self, desktop: "Desktop") -> None:
        """Start what needs the screen. In the shell track, that comes only if a set-up looks at the screen."""

    def open(self, desktop: "Desktop", target: str) -> None:
        """Show a file, folder or address, and return when it is ready for input."""
        raise UsageError(f"{self.recipe.name} opens nothing")

    def is_ready(self, seen: Observation) -> object:
        """Whether what was opened takes input. A `WebApp` and an application with a `sign_in` are asked."""
        raise NotImplementedError

    def offer_to_shell(self, desktop: "Desktop") -> str:
        """In a track with a shell, after the task's set-up: leave its credentials, and wait until it answers.

        Returns a sentence or two for the instruction, which say how it is reached and hint at no task.
        """
        return ""

    def snapshot(self, desktop: "Desktop") -> Mapping[str, Any]:
        """Its state outside the guarded files, as nested mappings. It raises OSError if that cannot be read.

        It is taken after the set-up and for each verdict, when the user's processes may be paused or gone.
        """
        return {}

    def damage(self, desktop: "Desktop", state: Mapping[str, Any], /) -> Iterable["Damage"]:
        """Each way to spoil each item of a snapshot, for `verify`. Items are relative to the snapshot."""
        return ()

    def announce(self, desktop: "Desktop", text: str) -> None:
        """Show a notification of an event, if it is an application that can. With no text, take that away."""

    def await_sign_in_page(self, desktop: "Desktop") -> None:
        desktop.wait_for(f"{self.recipe.name}'s sign-in page", lambda seen: seen.find("password-text"))

    def documentation(self) -> Recipe | None:
        """A layer, never part of a desktop, that holds this application's manuals for the document warehouse.

        By default it is `RECIPE` of the `docs` module in the application's package.
        """
        for package in (sys.modules[each.__module__] for each in type(self).__mro__):
            if hasattr(package, "__path__") and importlib.util.find_spec(f"{package.__name__}.docs"):
                recipe: Recipe = importlib.import_module(f"{package.__name__}.docs").RECIPE
                return recipe
        return None


AppChoice = str | type[App]
"""One of ours by its name, any by MODULE:CLASS, or the class itself."""


def app_class(choice: AppChoice) -> type[App]:
    found = registry.resolve("application", choice, registry.APPS) if isinstance(choice, str) else choice
    if not (isinstance(found, type) and issubclass(found, App)):
        raise UsageError(f"an application is a name or a subclass of App, not {choice!r:.80}")
    if not isinstance(getattr(found, "recipe", None), Recipe):
        raise UsageError(f'{found.__name__} must set `recipe`, as in: recipe = app_layer("NAME", __file__, script)')
    return found


def memory_mb_for(choices: Sequence[AppChoice]) -> int:
    """About what a desktop takes while these applications are in use."""
    return _IDLE_DESKTOP_MB + sum(app.memory_mb for app in with_what_they_need(choices))


def load_apps(choices: Sequence[AppChoice]) -> dict[str, App]:
    """These applications, then those that every desktop has."""
    apps: dict[str, App] = {}
    for app in with_what_they_need([*choices, *ON_EVERY_DESKTOP]):
        if (other := apps.setdefault(app.recipe.name, app())).recipe.key != app.recipe.key:
            raise UsageError(f"{type(other).__name__} and {app.__name__} both have a layer named {app.recipe.name}")
    return apps


def with_what_they_need(choices: Sequence[AppChoice]) -> list[type[App]]:
    """A subclass whose layer has the same name, such as a server that is filled with data, takes its base's place."""
    apps = [each for app in map(app_class, choices) for each in (*with_what_they_need(app.needs), app)]

    def chosen(app: type[App]) -> type[App]:
        alike = (each for each in apps if issubclass(each, app) and each.recipe.name == app.recipe.name)
        return max(alike, key=lambda each: len(each.__mro__))

    return list(dict.fromkeys(map(chosen, apps)))
