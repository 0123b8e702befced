"""Metrics on notebooks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.checks.documents import read_json

_PIP_SAYS = ("Requirement already satisfied", "Successfully installed")


def compare_notebook_cells(result: Path, gold: Path) -> bool:
    ours, theirs = ([(cell["cell_type"], "".join(cell["source"])) for cell in _cells(each)] for each in (result, gold))
    return ours == theirs


def compare_notebook_outputs(result: Path, gold: Path) -> bool:
    """The code is not looked at, nor errors or pictures."""
    ours = [(cell["cell_type"], _printed(cell, _PIP_SAYS)) for cell in _cells(result)]
    return ours == [(cell["cell_type"], _printed(cell)) for cell in _cells(gold)]


def compare_ipynb_files(result: Path, gold: Path) -> bool:
    """The top-level entries are paired by their place, as far as the shorter file goes."""
    pairs = zip(read_json(result).items(), read_json(gold).items(), strict=False)
    return all(ours[0] == theirs[0] and (ours[0] == "metadata" or ours[1] == theirs[1]) for ours, theirs in pairs)


def is_jupyter_cell_executed(result: Path, rules: Mapping[str, Sequence[int]]) -> bool:
    return _code_cells(result, counted=False) == rules["expected"]


def are_jupyter_outputs_cleared(result: Path, rules: Mapping[str, Sequence[int]]) -> bool:
    """By the execution counts alone."""
    return _code_cells(result, counted=True) == rules["expected"]


def _cells(path: Path) -> list[dict[str, Any]]:
    return list(read_json(path)["cells"])


def _code_cells(path: Path, counted: bool) -> list[int]:
    return [
        index
        for index, cell in enumerate(_cells(path))
        if cell["cell_type"] == "code" and (cell["execution_count"] is not None) == counted
    ]


def _printed(cell: dict[str, Any], dropped: Sequence[str] = ()) -> list[str]:
    chunks = []
    for output in cell.get("outputs", []):
        if output.get("name") == "stdout":
            if not any(sign in "".join(output["text"]) for sign in dropped):
                chunks.append("".join(output["text"]))
        elif "text/plain" in output.get("data", {}):
            chunks.append("".join(output["data"]["text/plain"]))
    return chunks
