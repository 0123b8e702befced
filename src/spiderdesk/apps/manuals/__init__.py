"""Layers of manuals for the document warehouse. The other files here run inside those layers' builds."""

from pathlib import Path

from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox.recipe import Recipe

_HERE = Path(__file__).parent

TOOLS = {"/tmp/tools.sh": (_HERE / "tools.sh").read_bytes()}
"""For a recipe's `files`. Any layer can use its `unpack`."""


def manuals_layer(name: str, script: str, on: Recipe = SYSTEM, programs: tuple[str, ...] = ()) -> Recipe:
    """Runs `script` in /opt/NAME-docs, where it is to leave HTML, Markdown or text pages.

    It can call the functions of tools.sh, and finds `programs`, which are files of this package, in /tmp.
    """
    files = TOOLS | {f"/tmp/{file}": (_HERE / file).read_bytes() for file in programs}
    folder = f"/opt/{name}-docs"
    whole = f". /tmp/tools.sh\nmkdir {folder}\ncd {folder}\n{script}\nchmod -R a+rX {folder}"
    return Recipe(f"{name}-docs", on=on, files=files, script=whole)
