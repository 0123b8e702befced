"""What a layer is made from."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spiderdesk.errors import UsageError

# Raise this when the builder itself changes what ends up in a layer.
_BUILDER_VERSION = 2


class Generated(NamedTuple):
    """Files that take too long to make each time that a layer's key is needed."""

    sources: str
    """A digest of all that they are made from, which stands for them in the key."""
    make: Callable[[], Mapping[str, bytes]]


@dataclass(frozen=True, eq=False)
class Recipe:
    """One layer: install `packages`, add `files`, then run `script` as the guest's root, with the network.

    An application's layer may write only under /opt/NAME, so that any set of them stacks. Only a `system` layer may
    write elsewhere, and so only a system layer can install Debian packages or add users.
    """

    name: str
    on: "Recipe | None"
    """The layer that this one is built on. None bootstraps Debian."""
    packages: tuple[str, ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Contents by absolute guest path. A script or a program among them is executable."""
    script: str = ""
    system: bool = False
    generated: Generated | None = None
    fills: tuple[str, ...] = ()
    """Layers below it, by name, in whose folders it may write too."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]*", self.name):
            raise UsageError(f"a layer's name is lower-case letters, digits and hyphens, not {self.name!r}")
        if self.packages and not self.system:
            raise UsageError(f"layer {self.name} lists Debian packages, which only a system layer may install")

    @cached_property
    def key(self) -> str:
        """Its name and a hash, which changes whenever this recipe or one below it does."""
        below = self.on.key if self.on else None
        parts = (_BUILDER_VERSION, below, self.packages, sorted(self.files.items()), self.script, self.system)
        sources = self.generated.sources if self.generated else ""
        return f"{self.name}-{hashlib.sha256((repr(parts) + sources).encode()).hexdigest()[:12]}"

    @property
    def folders(self) -> list[str]:
        """Where an application's layer may write."""
        return [f"/opt/{name}" for name in (self.name, *self.fills)]

    def all_files(self) -> dict[str, bytes]:
        return {**self.files, **(self.generated.make() if self.generated else {})}


def stacked(recipes: Iterable[Recipe]) -> list[Recipe]:
    """These layers and all that they are built on, lowest first."""
    ordered: dict[str, Recipe] = {}
    for recipe in recipes:
        for layer in [*(stacked([recipe.on]) if recipe.on else []), recipe]:
            ordered.setdefault(layer.key, layer)
    return list(ordered.values())


def files_under(folder: Path, guest_folder: str) -> dict[str, bytes]:
    """A host folder's files, as a recipe's `files` below `guest_folder`."""
    return {
        f"{guest_folder}/{path.relative_to(folder)}": path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
