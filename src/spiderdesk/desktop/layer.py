"""The recipe of an application whose files lie in a folder beside its code."""

from collections.abc import Sequence
from pathlib import Path

from spiderdesk.desktop import conda
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.errors import UsageError
from spiderdesk.sandbox.recipe import Recipe, files_under


def app_layer(name: str, module_file: str, script: str = "", on: Recipe = SYSTEM) -> Recipe:
    """Copies the module's `layer` folder to /opt/NAME, then runs `script` there.

    A folder or file named `dot-x` arrives as `.x`, which keeps it visible in the source tree. The packages of a
    `conda.txt` are installed first, into /opt/NAME/conda, and `expose PROGRAM...` puts some of theirs on the PATH.
    """
    files = files_under(Path(module_file).parent / "layer", f"/opt/{name}")
    renamed = {path.replace("/dot-", "/."): content for path, content in files.items()}
    if f"/opt/{name}/{conda.LOCK}" in files:
        renamed |= conda.TOOL_FILES
        script = conda.INSTALL + script
    enter = f"mkdir -p /opt/{name}\n" * (not files) + f"cd /opt/{name}"
    # What belongs to a server's own user keeps its mode.
    readable = f"find /opt/{name} -user root ! -type l -exec chmod a+rX {{}} +"
    return Recipe(name, on=on, files=renamed, script=f"{enter}\n{script}\n{readable}")


def system_layer(name: str, packages: Sequence[str] = (), script: str = "") -> Recipe:
    """Installs Debian packages, then runs `script`, which may write anywhere. A desktop takes one such layer."""
    if isinstance(packages, str):
        raise UsageError(f"`packages` is a list of names: write packages={packages.split()!r}")
    return Recipe(name, on=SYSTEM, system=True, packages=tuple(packages), script=script)


def packages_layer(name: str, module_file: str) -> Recipe:
    """Installs the requirements.txt beside the module into the virtual environment /opt/NAME-packages.

    An application's layer that is built on it can change without the packages being installed again.
    """
    lock = (Path(module_file).parent / "requirements.txt").read_bytes()
    folder = f"/opt/{name}-packages"
    return Recipe(f"{name}-packages", on=SYSTEM, files={f"{folder}/requirements.txt": lock}, script=_venv(folder))


def environments_layer(name: str, module_file: str) -> Recipe:
    """As `packages_layer`, for packages that conflict: each environments/X.txt becomes /opt/NAME-packages/X."""
    locks = sorted((Path(module_file).parent / "environments").glob("*.txt"))
    folders = {f"/opt/{name}-packages/{lock.stem}": lock.read_bytes() for lock in locks}
    files = {f"{folder}/requirements.txt": lock for folder, lock in folders.items()}
    return Recipe(f"{name}-packages", on=SYSTEM, files=files, script="".join(map(_venv, folders)))


def _venv(folder: str) -> str:
    return f"""
        cd {folder}
        uv venv --no-cache --allow-existing --python /usr/bin/python3 .
        uv pip install --no-cache --python bin/python --require-hashes --no-deps --compile-bytecode -r requirements.txt
        chmod -R a+rX .
    """
