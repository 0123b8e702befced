"""Copies of layers whose owners are ids that nobody on the host has, for an engine that maps no ids itself."""

from spiderdesk.sandbox import content, host, layer_tar, store
from spiderdesk.sandbox.store import Layer


def find(layer: Layer) -> Layer | None:
    return store.find(_key(layer), layer.digest)


def ensure(layer: Layer) -> Layer:
    with store.locked(_key(layer)):
        if not (copy := find(layer)):
            store.choose(copy := _make(layer))
    return copy


def _key(layer: Layer) -> str:
    return f"{layer.name}-shifted-{layer.key[-12:]}"


def _make(layer: Layer) -> Layer:
    with store.staging() as folder:
        with (
            open(layer.path(packed=True), "rb") as blob,
            content.decompressed(blob, layer.measure) as source,
            open(folder / "tar", "w+b") as tar,
        ):
            layer_tar.shift(source, host.FIRST_ID_UNDER_ROOT, tar)
            tar.seek(0)
            measure = content.compress(tar, folder / "blob")
        copy = Layer(key=_key(layer), on=layer.digest, **measure._asdict())
        store.admit([(folder / "blob").rename(folder / copy.path(packed=True).name)])
    return copy
