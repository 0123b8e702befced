"""Help as other commands write it. Typer's own puts braces around an argument, and its Python type after it."""

from typing import Any

from typer.core import TyperArgument, TyperCommand


class PlainCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.replace("{", "").replace("}", "") for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if not (row := parameter.get_help_record(ctx)):
                continue
            if isinstance(parameter, TyperArgument):
                sections["Arguments"].append((row[0].partition(" ")[0], row[1]))
            else:
                sections["Options"].append(row)
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)
