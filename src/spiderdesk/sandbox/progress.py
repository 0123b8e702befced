"""What is said while layers are built or moved, and how long that may still take."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from spiderdesk.sandbox.recipe import Recipe

# The seconds that each long build took on two cores. Only their proportions last, since the pace is then measured.
_SECONDS = {"debian": 25, "desktop": 65, "system": 13, "jupyter": 24, "pandas-packages": 5}
_USUAL_SECONDS, _PACKAGES_SECONDS = 3, 15
# The pace that is assumed counts as much as this many seconds of the one that is measured.
_PRIOR_SECONDS = 20


class News(NamedTuple):
    text: str
    headline: bool = False
    """Otherwise it is a line of a build's log."""
    seconds_left: float | None = None


Progress = Callable[[News], None]


def silent(news: News) -> None:
    pass


def headlines(log: Callable[[str], None]) -> Progress:
    return lambda news: log(news.text) if news.headline else None


class Estimate:
    """For builds that run one after the other."""

    def __init__(self, recipes: Iterable[Recipe]) -> None:
        self._left = {recipe.key: _seconds_of(recipe) for recipe in recipes}
        self._expected = self._taken = float(_PRIOR_SECONDS)
        self._since = time.monotonic()

    def finished(self, recipe: Recipe) -> None:
        self._expected += self._left.pop(recipe.key, 0)
        self._taken += time.monotonic() - self._since
        self._since = time.monotonic()

    def seconds_left(self, building: Recipe) -> float:
        pace, own = self._taken / self._expected, self._left.get(building.key, 0)
        return pace * sum(self._left.values()) - min(time.monotonic() - self._since, 0.9 * pace * own)


def _seconds_of(recipe: Recipe) -> float:
    installs = recipe.packages or recipe.name.endswith("-packages")
    return _SECONDS.get(recipe.name, _PACKAGES_SECONDS if installs else _USUAL_SECONDS if recipe.script else 0)
