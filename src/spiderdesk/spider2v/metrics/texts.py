"""Metrics on what a script printed, and on files of text."""

import difflib
import io
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from spiderdesk.checks import Unreadable
from spiderdesk.checks.answer_file import checked_path
from spiderdesk.checks.documents import read_json

_MOST_BYTES, _MOST_YAML_BYTES, _MOST_LINES_TO_DIFF = 16 << 20, 1 << 20, 20_000
_YAML_TESTS: dict[str, Callable[[Any, Any], object]] = {
    "match": operator.eq,
    "contain": operator.contains,
    "in": lambda found, value: found in value,
    "not_null": lambda found, _: found,
}


def check_include_exclude(text: str, rules: Mapping[str, Sequence[str]]) -> bool:
    return all(part in text for part in rules.get("include", ())) and not any(
        part in text for part in rules.get("exclude", ())
    )


def exact_match(result: object, rules: Mapping[str, object]) -> bool:
    return result == rules["expected"]


def is_expected_url_pattern_match(tab: str | Mapping[str, str], rules: Mapping[str, Sequence[str]]) -> bool:
    return all(re.search(pattern, tab if isinstance(tab, str) else tab["url"]) for pattern in rules["expected"])


def compare_csv(
    result: Path, gold: Path, strict: bool = True, ignore_case: bool = False, ignore_order: bool = False
) -> bool:
    """By lines of text: no CSV is parsed."""

    def lines(path: Path) -> list[str]:
        found = _text(path, errors="ignore").splitlines()
        found = [line if strict else line.strip() for line in found]
        found = [line.lower() if ignore_case else line for line in found]
        return sorted(found) if ignore_order else found

    return lines(result) == lines(gold)


def compare_text_file(result: Path, gold: Path, ignore_blanks: bool = False, ignore_case: bool = False) -> bool:
    def plain(path: Path) -> str:
        text = " ".join(_text(path).split()) if ignore_blanks else _text(path)
        return text.lower() if ignore_case else text

    return plain(result) == plain(gold)


def diff_text_file(result: Path, gold: Path) -> float:
    if len(lines := _text(result).splitlines()) > _MOST_LINES_TO_DIFF:
        raise Unreadable(f"it has more lines than the limit of {_MOST_LINES_TO_DIFF:,}")
    return difflib.SequenceMatcher(a=lines, b=_text(gold).splitlines()).ratio()


def compare_json_file(result: Path, gold: Path) -> bool:
    return bool(read_json(result) == read_json(gold))


def check_yaml_file(result: Path, rules: Sequence[Sequence[Any]]) -> bool:
    document = yaml.safe_load(_text(result, most=_MOST_YAML_BYTES))
    return all(_YAML_TESTS[test](_followed(document, path), value) for test, path, value in rules)


def _followed(node: Any, path: Sequence[Any]) -> Any:
    """A pair in a path picks the first item of a list that has this key and value."""
    for part in path:
        if isinstance(part, list):
            key, value = part
            if (node := next((item for item in node if item.get(key) == value), None)) is None:
                raise LookupError(f"no item has {key}: {value}")
        else:
            node = node[part]
    return node


def _text(path: Path, errors: str = "strict", most: int = _MOST_BYTES) -> str:
    """Any line ending becomes a line feed."""
    if checked_path(path).stat().st_size > most:
        raise Unreadable(f"it is over the limit of {most >> 20} MiB")
    return io.TextIOWrapper(io.BytesIO(path.read_bytes()), "utf-8", errors).read()
