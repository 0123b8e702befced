import shlex
from pathlib import Path
from typing import Annotated

import typer

from spiderdesk.cli.arguments import option
from spiderdesk.cli.terminal import printable


def new(
    name: Annotated[str, typer.Argument(metavar="APP/NAME", help="Such as calc/overdue-invoices.")],
    suite: Annotated[Path, option("FOLDER", "Your suite's folder. [default: the current one]")] = Path(),
) -> None:
    """Write a working template, for you to change into your own."""
    from spiderdesk.tasks.scaffold import scaffold

    task_id, path = scaffold(name, suite)
    prove = shlex.join(["spiderdesk", "verify", task_id, "--suite", str(suite)])
    print(printable(f"Wrote {path}. Prove it, as it is and after each change, with:\n  {prove}"))
