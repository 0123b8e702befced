"""What every build does, whichever program runs it: it keeps a log, and its files become a layer."""

import os
import re
import subprocess
import tarfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO

from spiderdesk.errors import HostError
from spiderdesk.sandbox import content, host, layer_tar, store
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.sandbox.store import Layer

# As apt, pip, uv, npm, rattler and the container engines say it.
_NO_NETWORK = re.compile(
    r"Temporary failure (resolving|in name resolution)|Could not (resolve|connect to)|Name or service not known"
    r"|Network is unreachable|Cannot connect to proxy|Failed to establish a new connection|(dns|tcp connect) error"
    r"|\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|dial tcp",
    re.IGNORECASE,
)


def follow(recipe: Recipe, start: Callable[[IO[bytes]], "subprocess.Popen[bytes]"], say: Callable[[str], None]) -> None:
    """Start a build, log and report each line that it prints, and raise if it fails."""
    log_path = host.layers_folder() / f"{recipe.key}.log"
    read_end, write_end = os.pipe()
    with open(read_end, errors="replace") as output, open(log_path, "w", buffering=1) as log:
        with open(write_end, "wb") as pipe:
            process = start(pipe)
        try:
            for line in output:
                log.write(line)
                if line.strip():
                    say(line.strip())
        except BaseException:
            process.terminate()
            raise
        finally:
            process.wait()
    if process.returncode:
        raise HostError(_account_of_failure(recipe, log_path))


def layer_of(recipe: Recipe, below: Sequence[Layer], measure: content.Measure) -> Layer:
    return Layer(key=recipe.key, on=below[-1].digest if below else "", **measure._asdict())


def from_tar(
    recipe: Recipe, below: Sequence[Layer], made: tarfile.TarFile, left_out: Iterable[str], folder: Path, packed: bool
) -> Layer:
    """Stage the layer that another program's tar holds."""
    with open(folder / "layer.tar", "w+b") as tar:
        layer_tar.normalise(made, left_out, tar)
        tar.seek(0)
        refuse_stray_files(recipe, (f"/{entry.name}" for entry, _ in layer_tar.entries(tar) if not entry.isdir()))
        tar.seek(0)
        layer = layer_of(recipe, below, content.compress(tar, folder / "blob"))
    with open(folder / "blob", "rb") as blob:
        store.stage(layer, blob, folder, packed)
    return layer


def refuse_stray_files(recipe: Recipe, written: Iterable[str]) -> None:
    own = tuple(f"{folder}/" for folder in recipe.folders)
    if not recipe.system and (stray := [path for path in written if not path.startswith(own)]):
        allowed = " and ".join(recipe.folders)
        raise HostError(f"layer {recipe.name} may write only under {allowed}, but it wrote {', '.join(stray[:5])}")


def _account_of_failure(recipe: Recipe, log_path: Path) -> str:
    lines = log_path.read_text().splitlines()
    # Only near the end, since a build may have recovered from an earlier fault of the network.
    if unreached := [line.strip() for line in lines[-100:] if _NO_NETWORK.search(line)]:
        return (
            f"layer {recipe.name} did not build, because its packages could not be fetched over the network: "
            f"{unreached[-1][:300]}\nConnect this machine, or set http_proxy and https_proxy, and try again. "
            f"Or bring it layers with `spiderdesk layers import`. The log is {log_path}"
        )
    return "\n".join([f"layer {recipe.name} did not build. Its log, {log_path}, ends:", *lines[-12:]])
