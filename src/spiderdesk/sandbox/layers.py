"""Gets the layer for each recipe: from the store, from a configured registry, or by building it."""

import functools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, Protocol

from spiderdesk.errors import HostError
from spiderdesk.sandbox import host, oci, skopeo, store, transfer
from spiderdesk.sandbox.layer_tar import NoLayer
from spiderdesk.sandbox.progress import Estimate, News, Progress, silent
from spiderdesk.sandbox.recipe import Recipe, stacked
from spiderdesk.sandbox.store import Layer

# A process keeps to the layers that it first used, so that all of a run's desktops are those that it recorded.
_used: dict[tuple[Path, str], Layer] = {}


class Builder(Protocol):
    packed: bool
    """The form in which it takes layers."""

    def require_ready(self, bootstrap: bool = False) -> None:
        """Raise HostError unless this host can run it. `bootstrap` includes the very first layer's build."""

    def build(self, recipe: Recipe, below: Sequence[Layer], folder: Path, say: Callable[[str], None]) -> Layer:
        """Leave the layer in `folder`, under its name in the store. `say` gets each line of the log."""


def present(recipes: Iterable[Recipe]) -> list[Layer]:
    """Those that this machine has, of these and all below them, lowest first."""
    found: dict[str, Layer] = {}
    for recipe in stacked(recipes):
        if (not recipe.on or recipe.on.key in found) and (layer := _stored(recipe, found)):
            found[recipe.key] = layer
    return list(found.values())


def ensure(builder: Builder, recipes: Iterable[Recipe], progress: Progress | None = None) -> list[Layer]:
    """Get what is missing of these layers and those below them. Returns the stack, lowest first."""
    stack = stacked(recipes)
    found = {layer.key: layer for layer in present(stack)}
    if missing := [recipe for recipe in stack if recipe.key not in found]:
        supply = _Supply(builder, missing, progress or silent)
        for recipe in missing:
            with store.locked(recipe.key):
                found[recipe.key] = _stored(recipe, found) or supply.get(recipe, found)
            supply.estimate.finished(recipe)
    for layer in found.values():
        store.require_form(layer, builder.packed)
        _used[host.layers_folder(), layer.key] = layer
    return [found[recipe.key] for recipe in stack]


def adopt(layers: Iterable[Layer], packed: bool, blob_of: Callable[[Layer], IO[bytes]]) -> None:
    """Have this process use another machine's layers. Any that this machine has for the same recipes stay its own."""
    for layer in layers:
        with store.locked(layer.key):
            if not layer.is_here():
                try:
                    with store.staging() as folder, blob_of(layer) as blob:
                        store.admit([store.stage(layer, blob, folder, packed)])
                except NoLayer as error:
                    raise HostError(f"layer {layer.name} did not arrive whole: {error}") from None
            if not store.find(layer.key, layer.on):
                store.choose(layer)
        _used[host.layers_folder(), layer.key] = layer


def _digest_below(recipe: Recipe, found: dict[str, Layer]) -> str:
    return found[recipe.on.key].digest if recipe.on else ""


def _stored(recipe: Recipe, found: dict[str, Layer]) -> Layer | None:
    on, used = _digest_below(recipe, found), _used.get((host.layers_folder(), recipe.key))
    return used if used and used.on == on and used.is_here() else store.find(recipe.key, on)


class _Supply:
    def __init__(self, builder: Builder, missing: list[Recipe], progress: Progress) -> None:
        self._builder, self._progress = builder, progress
        self._registry = skopeo.configured()
        self._require_ready = functools.cache(builder.require_ready)
        self.estimate = Estimate(missing)

    @functools.cached_property
    def _offered(self) -> dict[str, oci.Listed]:
        try:
            return {each.layer.key: each for each in transfer.listed_by(self._registry)} if self._registry else {}
        except HostError as error:
            self._progress(News(f"building what is missing, since {error}", headline=True))
            return {}

    def get(self, recipe: Recipe, found: dict[str, Layer]) -> Layer:
        offer = self._offered.get(recipe.key)
        if self._registry and offer and offer.layer.on == _digest_below(recipe, found):
            self._require_ready(False)
            self._progress(News(f"pulling layer {recipe.name} ({offer.layer.size / 1e6:,.0f} MB)", headline=True))
            transfer.fetch(self._registry, offer, self._builder.packed)
            layer = offer.layer
        else:
            if offer:
                remedy = "`spiderdesk layers pull` takes all of them"
                unfit = f"the registry's layer {recipe.name} stands on other layers than this machine's; {remedy}"
                self._progress(News(unfit, headline=True))
            layer = self._build(recipe, [found[each.key] for each in stacked([recipe])[:-1]])
        store.choose(layer)
        return layer

    def _build(self, recipe: Recipe, below: list[Layer]) -> Layer:
        def say(text: str, headline: bool = False) -> None:
            self._progress(News(text, headline, self.estimate.seconds_left(recipe)))

        self._require_ready(not below)
        say(f"building layer {recipe.name}", headline=True)
        for layer in below:
            # A lock is taken only while that of a layer above is held, so two builds cannot block each other.
            store.require_form(layer, self._builder.packed)
        with store.staging() as folder:
            try:
                layer = self._builder.build(recipe, below, folder, lambda line: say(f"{recipe.name}: {line}"))
            except NoLayer as error:
                raise HostError(f"layer {recipe.name} cannot be stored: {error}") from None
            store.admit([folder / layer.path(self._builder.packed).name])
        return layer
