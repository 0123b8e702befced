import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from spiderdesk.cli.arguments import option
from spiderdesk.cli.terminal import printable


def new(
    name: Annotated[str, typer.Argument(metavar="APP/NAME", help="Such as calc/overdue-invoices.")],
    suite: Annotated[Path, option("FOLDER", "Your suite's folder. [default: the current one]")] = Path(),
    kind: Annotated[
        Literal["dbt", "sql", "notebook", "workbook"] | None,
        typer.Option(help="A folder with a task.toml and no Python. [default: a Python template]"),
    ] = None,
) -> None:
    """Write a working task, for you to change into your own."""
    from spiderdesk.folder_tasks.scaffold import scaffold_folder
    from spiderdesk.tasks.scaffold import scaffold

    task_id, path = scaffold_folder(name, suite, kind) if kind else scaffold(name, suite)
    prove = shlex.join(["spiderdesk", "verify", task_id, "--suite", str(suite)])
    print(printable(f"Wrote {path}. Prove it, as it is and after each change, with:\n  {prove}"))
