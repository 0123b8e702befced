"""The layers that this machine has. Each is named by its content, and appears whole or not at all.

A layer is kept as a folder, which runc mounts, or packed as a gzipped tar, which engines load. A label says which
layer stands for a recipe on a given layer below, so one that arrives later disturbs no running desktop.
"""

import contextlib
import fcntl
import hashlib
import os
import secrets
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from spiderdesk.errors import HostError
from spiderdesk.sandbox import content, host, layer_tar
from spiderdesk.sandbox.content import DIGEST, Measure

KEY = r"[a-z][a-z0-9-]{0,199}-[0-9a-f]{12}"
PACKED = ".tar.gz"


class Layer(BaseModel):
    model_config = ConfigDict(frozen=True)

    key: Annotated[str, Field(pattern=f"^{KEY}$")]
    """Its recipe's."""
    on: Annotated[str, Field(pattern=f"^({DIGEST})?$")]
    """The digest of the layer that it was built on. It fits no other."""
    digest: Annotated[str, Field(pattern=f"^{DIGEST}$")]
    """Of its tar, which OCI calls the diff id."""
    size: Annotated[int, Field(ge=0)]

    @property
    def name(self) -> str:
        return self.key.rpartition("-")[0]

    @property
    def stem(self) -> str:
        """Its name in the store."""
        return f"{self.name}-{hashlib.sha256((self.key + self.digest).encode()).hexdigest()[:12]}"

    @property
    def measure(self) -> Measure:
        return Measure(self.digest, self.size)

    def path(self, packed: bool) -> Path:
        return host.layers_folder() / (self.stem + PACKED * packed)

    def is_here(self) -> bool:
        return self.path(False).exists() or self.path(True).exists()


def find(key: str, on: str) -> Layer | None:
    layer = read_label(_label(key, on))
    return layer if layer and layer.is_here() else None


def read_label(path: Path) -> Layer | None:
    try:
        return Layer.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def choose(layer: Layer) -> None:
    """From now on it stands for its recipe."""
    unfinished = host.layers_folder() / f"{secrets.token_hex(4)}.new"
    with open(unfinished, "w") as file:
        print(layer.model_dump_json(), file=file, flush=True)
        os.fsync(file.fileno())
    unfinished.replace(_label(layer.key, layer.on))


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    # Layers hold set-uid programs of the guest's root, which other users of the host have no business with.
    host.layers_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(host.layers_folder() / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def staging() -> Iterator[Path]:
    """A folder for what is not yet whole. One that a killed process left is removed when the next is made."""
    sweep()
    folder = host.layers_folder() / f"{secrets.token_hex(6)}.partial"
    with contextlib.ExitStack() as held:
        with locked("staging"):
            folder.mkdir()
            _try_lock(folder, held)
        try:
            yield folder
        finally:
            remove(folder)


def sweep() -> None:
    with contextlib.ExitStack() as held:
        with locked("staging"):
            abandoned = [folder for folder in host.layers_folder().glob("*.partial") if _try_lock(folder, held)]
        for folder in abandoned:
            remove(folder)


def stage(layer: Layer, blob: IO[bytes], folder: Path, packed: bool) -> Path:
    """Check a gzipped tar against the layer, and leave it in `folder` in the form asked for. Raises NoLayer."""
    staged = folder / layer.path(packed).name
    with contextlib.ExitStack() as opened:
        if packed:
            with open(staged, "wb") as copy:
                shutil.copyfileobj(blob, copy, layer_tar.CHUNK)
            blob = opened.enter_context(open(staged, "rb"))
        content.unpack(opened.enter_context(content.decompressed(blob, layer.measure)), None if packed else staged)
    return staged


def admit(staged: Iterable[Path]) -> None:
    """Move these into the store, under their own names."""
    if not (paths := list(staged)):
        return
    # A power cut must not leave a named layer whose files never reached the disk.
    script = 'sync -f "$1" && for each; do mv -T "$each" "${each##*/}" || [ -e "${each##*/}" ] || exit; done'
    words = ["sh", "-c", script, "sh", *map(str, paths)]
    words = host.privileged(*words) if any(map(Path.is_dir, paths)) else words
    moved = subprocess.run(words, cwd=host.layers_folder(), env=host.tool_environment(), capture_output=True, text=True)
    if moved.returncode:
        raise HostError(f"a layer cannot be put in {host.layers_folder()}: {moved.stderr.strip()[-400:]}")


def require_form(layer: Layer, packed: bool) -> None:
    """Make that form from the other, if it is missing."""
    if layer.path(packed).exists():
        return
    with locked(layer.key):
        if not layer.path(packed).exists():
            with staging() as folder:
                admit([pack(layer, folder) if packed else _unpack(layer, folder)])


def pack(layer: Layer, folder: Path) -> Path:
    """Its gzipped tar, in `folder`, which is one for staging."""
    target = folder / layer.path(True).name
    if layer.path(True).exists():
        target.hardlink_to(layer.path(True))
        return target
    with content.tar_of(layer.path(False)) as tar:
        found = content.compress(tar, target)
    if found != layer.measure:
        raise _changed(layer)
    return target


def read_files(layer: Layer, folder: str) -> dict[str, bytes]:
    """The plain files below a folder of the guest, by their paths in it. It reads the whole layer."""
    with contextlib.ExitStack() as opened:
        if layer.path(True).exists():
            blob = opened.enter_context(open(layer.path(True), "rb"))
            tar = opened.enter_context(content.decompressed(blob, layer.measure))
        else:
            tar = opened.enter_context(content.tar_of(layer.path(False)))
        return {
            entry.name.removeprefix(f"{folder}/"): b"".join(chunks)
            for entry, chunks in layer_tar.entries(tar)
            if entry.isreg() and entry.name.startswith(f"{folder}/")
        }


def inside(layer: Layer, path: str) -> Path:
    """Where the host finds a path of an unpacked layer. A layer's link must not lead it to the host's own files."""
    top = layer.path(False).resolve()
    if not (found := Path(os.path.realpath(top / path))).is_relative_to(top):
        raise HostError(f"/{path} of layer {layer.name} is a link that leads out of it")
    return found


def remove(path: Path) -> None:
    """Delete a file or a folder, whose files may belong to guest ids."""
    words = ["rm", "-rf", "--", str(path)]
    # A host that has only an engine has neither such files nor the means to delete them.
    if subprocess.run(words, env=host.tool_environment(), capture_output=True).returncode:
        subprocess.run(host.privileged(*words), env=host.tool_environment(), check=True)


def _label(key: str, on: str) -> Path:
    return host.layers_folder() / f"{key}.{on[-12:] or 'base'}.json"


def _try_lock(folder: Path, held: contextlib.ExitStack) -> bool:
    try:
        held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError):
        return False
    return True


def _unpack(layer: Layer, folder: Path) -> Path:
    try:
        with open(layer.path(True), "rb") as blob:
            return stage(layer, blob, folder, packed=False)
    except layer_tar.NoLayer:
        raise _changed(layer) from None


def _changed(layer: Layer) -> HostError:
    remedy = f"`spiderdesk layers {layer.stem} --free` removes it"
    return HostError(f"the files of layer {layer.name} have changed since it was made; {remedy}")
