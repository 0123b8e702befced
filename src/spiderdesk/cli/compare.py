import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from spiderdesk.cli.arguments import AsJson
from spiderdesk.cli.report import Format, chosen_format, print_document
from spiderdesk.cli.terminal import printable


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="A run folder: the baseline.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The run to measure against it.")],
    format: Format = None,
    as_json: AsJson = False,
) -> None:
    """Pair two runs' episodes, test the difference, and list the tasks that flipped."""
    from spiderdesk import report
    from spiderdesk.report.comparison_layout import comparison_csv, comparison_document
    from spiderdesk.runs.folder import RunFolder

    format = chosen_format(format, as_json)
    comparison = report.compare(RunFolder(a), RunFolder(b))
    if format == "json":
        print(json.dumps(comparison, indent=2))
    elif format == "csv":
        print(printable(comparison_csv(comparison)), end="")
        for warning in comparison["warnings"]:
            print(printable(f"Warning: {warning}"), file=sys.stderr)
    else:
        print_document(comparison_document(comparison), format)
