"""Writes the help of a Click program and of each of its commands: python click_pages.py dbt dbt.cli.main:cli

One process does them all, since each start of such a program takes seconds.
"""

import pkgutil
import sys
from pathlib import Path
from typing import Any

import click


def write(command: Any, name: str, parent: click.Context | None = None) -> None:
    context = click.Context(command, parent, info_name=name, terminal_width=110)
    page = f"{context.command_path} --help\n\n{command.get_help(context)}\n"
    Path("help", context.command_path.replace(" ", "-") + ".txt").write_text(page)
    for each_name, each in getattr(command, "commands", {}).items():
        if not each.hidden:
            write(each, each_name, context)


if __name__ == "__main__":
    Path("help").mkdir(exist_ok=True)
    write(pkgutil.resolve_name(sys.argv[2]), sys.argv[1])
