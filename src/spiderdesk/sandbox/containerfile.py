"""Writes a stack of recipes out as a Containerfile and its context."""

from collections.abc import Sequence
from pathlib import Path

from spiderdesk.sandbox import build_inputs
from spiderdesk.sandbox.recipe import Recipe

# The host's settings and CA bundle come as secrets, which no image keeps. Scripts are data, never part of a command.
_RUN = (
    "RUN --mount=type=bind,source={key},target=/mnt --mount=type=tmpfs,target=/tmp"
    " --mount=type=secret,id=settings,target=/run/settings.sh"
    f" --mount=type=secret,id=certificates,target={build_inputs.CERTIFICATES},mode=0444"
    " . /run/settings.sh && chmod 1777 /tmp && tar -xf /mnt/files.tar -C / --no-overwrite-dir && sh -e /mnt/build.sh"
)


def write_context(stack: Sequence[Recipe], base_image: str, folder: Path) -> None:
    """Each layer is a stage. The image is the system's stages, one on another, with each application's folder."""
    lines, top = [], ""
    for recipe in stack:
        if recipe.on is None:
            lines += [f"FROM {base_image} AS {recipe.key}", ""]
        else:
            (folder / recipe.key).mkdir()
            (folder / recipe.key / "build.sh").write_text(build_inputs.script_of(recipe))
            with open(folder / recipe.key / "files.tar", "wb") as archive:
                build_inputs.write_archive(recipe.all_files(), archive)
            lines += [
                f"FROM {top if recipe.system else recipe.on.key} AS {recipe.key}",
                _RUN.format(key=recipe.key),
                "",
            ]
        top = recipe.key if recipe.system else top
    lines.append(f"FROM {top}")
    last_writers = {place: app.key for app in stack if not app.system for place in app.folders}
    lines += [f"COPY --from={key} {place} {place}" for place, key in last_writers.items()]
    (folder / "Containerfile").write_text("\n".join(lines) + "\n")
