"""Layers as OCI content: an index that lists one image for each layer, so that any of them can be had alone."""

import contextlib
import hashlib
import json
import shutil
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, Field, ValidationError

from spiderdesk.sandbox import content
from spiderdesk.sandbox.content import DIGEST, Measure
from spiderdesk.sandbox.layer_tar import NoLayer
from spiderdesk.sandbox.store import Layer

FORMAT = 1
MOST_JSON_BYTES = 4 << 20

_TYPE = "application/vnd.oci.image.{}"
_INDEX, _MANIFEST, _CONFIG = (_TYPE.format(f"{kind}.v1+json") for kind in ("index", "manifest", "config"))
_BLOB = _TYPE.format("layer.v1.tar+gzip")
_PLATFORM = {"architecture": "amd64", "os": "linux"}
_OURS = "spiderdesk."
_NAME = "org.opencontainers.image.ref.name"

_Model = TypeVar("_Model", bound=BaseModel)
Opener = Callable[[str], contextlib.AbstractContextManager[IO[bytes]]]
"""Opens a file of an OCI layout by its path there."""


class Descriptor(BaseModel):
    digest: Annotated[str, Field(pattern=f"^{DIGEST}$")]
    size: int
    annotations: dict[str, str] = {}


class Listed(NamedTuple):
    layer: Layer
    manifest: Descriptor


class _Index(BaseModel):
    manifests: list[Descriptor]
    annotations: dict[str, str] = {}


class _Manifest(BaseModel):
    config: Descriptor
    layers: Annotated[list[Descriptor], Field(min_length=1, max_length=1)]


class Layout:
    """An OCI image layout in the making. `files` has the content of each path, or the file that holds it."""

    def __init__(self) -> None:
        self.files: dict[str, bytes | Path] = {"oci-layout": b'{"imageLayoutVersion":"1.0.0"}'}

    def add_index(self, blobs: dict[Layer, Path]) -> str:
        """Returns its digest."""
        listed = [
            self._image({layer: blob})[0]
            | {"platform": _PLATFORM, "annotations": {_OURS + name: str(value) for name, value in layer}}
            for layer, blob in blobs.items()
        ]
        index = self._json(_INDEX, _document(_INDEX, manifests=listed, annotations={f"{_OURS}format": str(FORMAT)}))
        self._name(index, {_NAME: "latest"})
        return str(index["digest"])

    def add_image(self, blobs: dict[Layer, Path], name: str) -> None:
        """One image of them all, with the listing that Docker needs before version 25."""
        image, manifest = self._image(blobs)
        self._name(image, {_NAME: name, "io.containerd.image.name": name})
        config, *layers = (_path(each["digest"]) for each in (manifest["config"], *manifest["layers"]))
        self.files["manifest.json"] = json.dumps([{"Config": config, "RepoTags": [name], "Layers": layers}]).encode()

    def write_tar(self, target: IO[bytes]) -> None:
        for path, held in self.files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(held) if isinstance(held, bytes) else held.stat().st_size
            target.write(entry.tobuf())
            if isinstance(held, bytes):
                target.write(held)
            else:
                with open(held, "rb") as file:
                    shutil.copyfileobj(file, target)
            target.write(bytes(-entry.size % tarfile.BLOCKSIZE))
        target.write(bytes(2 * tarfile.BLOCKSIZE))

    def write_folder(self, folder: Path) -> None:
        (folder / "blobs/sha256").mkdir(parents=True)
        for path, held in self.files.items():
            if isinstance(held, bytes):
                (folder / path).write_bytes(held)
            else:
                (folder / path).hardlink_to(held)

    def _image(self, blobs: dict[Layer, Path]) -> tuple[dict[str, Any], dict[str, Any]]:
        rootfs = {"type": "layers", "diff_ids": [layer.digest for layer in blobs]}
        history = [{"created_by": layer.key} for layer in blobs]
        config = self._json(_CONFIG, {**_PLATFORM, "config": {}, "rootfs": rootfs, "history": history})
        manifest = _document(_MANIFEST, config=config, layers=[self._blob(blob) for blob in blobs.values()])
        return self._json(_MANIFEST, manifest), manifest

    def _blob(self, path: Path) -> dict[str, Any]:
        with open(path, "rb") as file:
            found = content.measure(file)
        self.files[_path(found.digest)] = path
        return {"mediaType": _BLOB, **found._asdict()}

    def _json(self, kind: str, document: dict[str, Any]) -> dict[str, Any]:
        data = json.dumps(document).encode()
        self.files[_path(digest := f"sha256:{hashlib.sha256(data).hexdigest()}")] = data
        return {"mediaType": kind, "digest": digest, "size": len(data)}

    def _name(self, top: dict[str, Any], names: dict[str, str]) -> None:
        self.files["index.json"] = json.dumps(_document(_INDEX, manifests=[top | {"annotations": names}])).encode()


def listed_in_layout(open_file: Opener) -> list[Listed]:
    with open_file("index.json") as file:
        tops = _parsed(_Index, file.read(MOST_JSON_BYTES)).manifests
    if len(tops) != 1:
        raise NoLayer(f"it holds {len(tops)} images, and not one index of layers")
    return listed_in(_read(open_file, tops[0]))


def listed_in(index_json: bytes) -> list[Listed]:
    index = _parsed(_Index, index_json)
    if not (version := index.annotations.get(f"{_OURS}format")):
        raise NoLayer("it is another program's image")
    if version != str(FORMAT):
        raise NoLayer(f"it has format {version[:20]!r}, which needs a newer release of spiderdesk")
    listed = []
    for each in index.manifests:
        facts = {name.removeprefix(_OURS): value for name, value in each.annotations.items()}
        listed.append(Listed(_parsed(Layer, json.dumps(facts).encode()), each))
    if len({each.layer.key for each in listed}) < len(listed):
        raise NoLayer("it lists a layer twice")
    return listed


@contextlib.contextmanager
def blob_of(listed: Listed, open_file: Opener) -> Iterator[IO[bytes]]:
    """Its gzipped tar, which raises as it ends if it is not the one that the manifest names."""
    manifest = _parsed(_Manifest, _read(open_file, listed.manifest))
    if listed.layer.digest.encode() not in _read(open_file, manifest.config):
        raise NoLayer("its image has other content than the index says")
    (blob,) = manifest.layers
    with open_file(_path(blob.digest)) as file:
        yield content.checked(file, Measure(blob.digest, blob.size))


def _document(kind: str, **fields: object) -> dict[str, Any]:
    return {"schemaVersion": 2, "mediaType": kind, **fields}


def _path(digest: str) -> str:
    return f"blobs/{digest.replace(':', '/')}"


def _read(open_file: Opener, descriptor: Descriptor) -> bytes:
    if descriptor.size > MOST_JSON_BYTES:
        raise NoLayer(f"it has a listing of over {MOST_JSON_BYTES >> 20} MiB")
    with open_file(_path(descriptor.digest)) as file:
        return content.checked(file, Measure(descriptor.digest, descriptor.size)).read()


def _parsed(model: type[_Model], data: bytes) -> _Model:
    try:
        return model.model_validate_json(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))[:80] or "the whole"
        raise NoLayer(f"its listing is not one of spiderdesk's layers ({where}: {fault['msg']})") from None
