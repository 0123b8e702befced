"""The company's systems are filled once, in layers, so that a reset only plants what is wrong."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

from spiderdesk.sandbox.recipe import Generated
from spiderdesk.world.ledger import LEDGER

_WORLD = Path(__file__).parent


def generated(make: Callable[[], Mapping[str, bytes]], *sources: str) -> Generated:
    """`sources` are patterns of the files in this package that `make` uses, other than the ledger's.

    One that is left out would leave a stale layer in use, so name a whole folder where in doubt.
    """
    digest = hashlib.sha256(LEDGER.digest.encode())
    for pattern in sources:
        paths = sorted(path for path in _WORLD.glob(pattern) if path.is_file() and "__pycache__" not in path.parts)
        if not paths:
            raise ValueError(f"no file of the world matches {pattern}")
        for path in paths:
            digest.update(path.name.encode() + path.read_bytes())
    return Generated(digest.hexdigest(), make)


def in_home(layer: str, files: Mapping[str, bytes | str]) -> dict[str, bytes]:
    """A layer's files, of those that are named from the home folder, with or without `~/`."""
    return {
        f"/opt/{layer}/home/{path.removeprefix('~/')}": data.encode() if isinstance(data, str) else data
        for path, data in files.items()
    }
