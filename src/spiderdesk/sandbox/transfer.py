"""Moves layers between machines, through a file or a registry."""

import contextlib
import itertools
import os
import tarfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, TypeVar

from spiderdesk.errors import HostError, UsageError
from spiderdesk.sandbox import host, oci, store
from spiderdesk.sandbox.layer_tar import NoLayer
from spiderdesk.sandbox.progress import News, Progress
from spiderdesk.sandbox.skopeo import Registry
from spiderdesk.sandbox.store import Layer
from spiderdesk.wording import counted

_MOST_FILES = 10_000
_MOST_AT_ONCE = 8

_T = TypeVar("_T")


def export(layers: Sequence[Layer], path: Path, progress: Progress) -> str:
    """Returns the digest of the whole. The file appears whole or not at all."""
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with open(unfinished, "wb") as file, store.staging() as folder:
            digest = (layout := oci.Layout()).add_index(_packed(layers, folder, progress))
            layout.write_tar(file)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return digest


def push(layers: Sequence[Layer], registry: Registry, progress: Progress) -> str:
    """Returns the digest of the whole."""
    with store.staging() as folder:
        (layout := oci.Layout()).add_index(_packed(layers, folder, progress))
        layout.write_folder(folder / "layout")
        progress(News(f"sending {counted(len(layers), 'layer')} to {registry}", headline=True))
        return registry.push(folder / "layout")


def import_file(path: Path, packed: bool, progress: Progress) -> list[Layer]:
    """All of its layers arrive, or none."""
    with _refusing(str(path)):
        open_file = _opener_of_tar(path)
        listed = {each.layer: each for each in oci.listed_in_layout(open_file)}
    missing = _missing(list(listed), packed)
    with store.staging() as folder:

        def stage(layer: Layer) -> Path:
            with _refusing(f"layer {layer.name} of {path}"), oci.blob_of(listed[layer], open_file) as blob:
                return store.stage(layer, blob, folder, packed)

        store.admit(_for_each("unpacking", missing, stage, progress).values())
    return _chosen(list(listed))


def pull(registry: Registry, keys: set[str] | None, packed: bool, progress: Progress) -> list[Layer]:
    """Each layer is kept as it arrives, so a pull that is repeated goes on where it stopped."""
    listed = {each.layer: each for each in listed_by(registry) if keys is None or each.layer.key in keys}
    _for_each("pulling", _missing(list(listed), packed), lambda layer: fetch(registry, listed[layer], packed), progress)
    return _chosen(list(listed))


def listed_by(registry: Registry) -> list[oci.Listed]:
    with _refusing(str(registry)):
        return oci.listed_in(registry.index())


def fetch(registry: Registry, listed: oci.Listed, packed: bool) -> None:
    with _refusing(f"layer {listed.layer.name} of {registry}"), store.staging() as folder:
        registry.pull(listed.manifest.digest, folder / "layout")
        with oci.blob_of(listed, lambda name: open(folder / "layout" / name, "rb")) as blob:
            store.admit([store.stage(listed.layer, blob, folder, packed)])


def _missing(layers: list[Layer], packed: bool) -> list[Layer]:
    missing = [layer for layer in layers if not layer.path(packed).exists()]
    # Packing leaves about a third.
    needed, free = sum(layer.size for layer in missing) / (2 if packed else 1), host.free_bytes()
    if needed > free:
        sizes = f"need {needed / 1e9:,.1f} GB, and {host.cache_folder()} has {free / 1e9:,.1f} GB free"
        raise HostError(f"these layers {sizes}; free some space, or set SPIDERDESK_CACHE to another disk")
    return missing


def _chosen(layers: list[Layer]) -> list[Layer]:
    # From the top, so that the machine changes over to the new ones only when all that they carry is there.
    for layer in reversed(layers):
        store.choose(layer)
    return layers


def _packed(layers: Sequence[Layer], folder: Path, progress: Progress) -> dict[Layer, Path]:
    return _for_each("packing", layers, lambda layer: store.pack(layer, folder), progress)


def _for_each(doing: str, layers: Sequence[Layer], work: Callable[[Layer], _T], progress: Progress) -> dict[Layer, _T]:
    """Side by side, the largest first. After a failure, no more are begun."""
    begun = itertools.count(1)
    failures: list[Exception] = []

    def announced(layer: Layer) -> list[_T]:
        if failures:
            return []
        facts = f"{next(begun)} of {len(layers)}, {layer.size / 1e6:,.0f} MB"
        progress(News(f"{doing} layer {layer.name} ({facts})", headline=True))
        try:
            return [work(layer)]
        except Exception as error:  # noqa: BLE001 - it is raised below
            failures.append(error)
            return []

    largest_first = sorted(layers, key=lambda layer: -layer.size)
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), _MOST_AT_ONCE)) as pool:
        results = dict(zip(largest_first, pool.map(announced, largest_first), strict=True))
    if failures:
        raise failures[0]
    return {layer: results[layer][0] for layer in layers}


def _opener_of_tar(path: Path) -> oci.Opener:
    if not path.is_file():
        raise UsageError(f"there is no file {path}; `spiderdesk layers export` writes one")
    try:
        with tarfile.open(path, "r:") as archive:
            members = {os.path.normpath(each.name): each for each in itertools.islice(archive, _MOST_FILES)}
    except (tarfile.TarError, RecursionError, MemoryError, ValueError) as error:
        raise NoLayer(f"it is cut short, compressed, or no tar file ({error})") from None

    @contextlib.contextmanager
    def open_file(name: str) -> Iterator[IO[bytes]]:
        with tarfile.open(path, "r:") as archive:
            if not (name in members and members[name].isreg() and (file := archive.extractfile(members[name]))):
                raise NoLayer(f"it lacks {name[:25]}, so it is cut short or is no OCI archive")
            yield file

    return open_file


@contextlib.contextmanager
def _refusing(what: str) -> Iterator[None]:
    try:
        yield
    except (NoLayer, tarfile.TarError) as error:
        raise HostError(f"{what} is refused: {error}") from None
