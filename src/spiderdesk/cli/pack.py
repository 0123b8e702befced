import shlex
from pathlib import Path
from typing import Annotated

from spiderdesk.cli.arguments import RunPath, flag, option
from spiderdesk.cli.terminal import printable, warn
from spiderdesk.wording import counted


def pack(
    folder: RunPath,
    out: Annotated[Path, option("FILE", "A new file, such as result.zip.")],
    screenshots: Annotated[
        bool, flag("--screenshots/--no-screenshots", "Leave them out for a small file. `check` does not use them.")
    ] = True,
) -> None:
    """Pack a run into one file that someone else can check, without your paths and keys."""
    from rich.filesize import decimal

    from spiderdesk.audit.pack import write_pack
    from spiderdesk.runs.folder import RunFolder

    run = RunFolder(folder)
    packed = write_pack(run, out, screenshots)
    if unfinished := len(set(run.planned()) - {result.key for result in run.results()}):
        warn(f"the run has {counted(unfinished, 'unfinished episode')}, which a check reports as faults")
    print(
        printable(f"Packed {counted(packed.files, 'file')} into {out}, {decimal(out.stat().st_size)}, {packed.digest}")
    )
    suite = ["--suite", Path(run.settings.suite).name] if run.settings.suite else []
    print(printable(f"To check it: {shlex.join(['spiderdesk', 'check', str(out), *suite])}"))
