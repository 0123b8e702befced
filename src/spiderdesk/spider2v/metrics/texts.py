"""Metrics on what a script printed, and on files of text."""

import difflib
import io
import operator
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from spiderdesk.checks import Comparison, Unreadable
from spiderdesk.checks.answer_file import checked_path
from spiderdesk.checks.documents import read_json
from spiderdesk.spider2v.metrics.differences import PASSED, failure, first_failure, numbered, same

_MOST_BYTES, _MOST_YAML_BYTES, _MOST_LINES_TO_DIFF = 16 << 20, 1 << 20, 20_000
_YAML_TESTS: dict[str, Callable[[Any, Any], object]] = {
    "match": operator.eq,
    "contain": operator.contains,
    "in": lambda found, value: found in value,
    "not_null": lambda found, _: found,
}


def check_include_exclude(text: str, rules: Mapping[str, Sequence[str]]) -> Comparison:
    for part in rules.get("exclude", ()):
        if part in text:
            start = text.rfind("\n", 0, text.index(part)) + 1
            return failure("exclude", repr(text[max(start, text.index(part) - 100) :]), f"no {part!r}")
    missing = (part for part in rules.get("include", ()) if part not in text)
    return first_failure(failure("include", repr(text[-200:]), repr(part)) for part in missing)


def exact_match(result: object, rules: Mapping[str, object]) -> Comparison:
    return same("the result", result, rules["expected"])


def is_expected_url_pattern_match(tab: str | Mapping[str, str], rules: Mapping[str, Sequence[str]]) -> Comparison:
    url = tab if isinstance(tab, str) else tab["url"]
    unmatched = (pattern for pattern in rules["expected"] if not re.search(pattern, url))
    return first_failure(failure("the address", url, f"a match of {pattern}") for pattern in unmatched)


def compare_csv(
    result: Path, gold: Path, strict: bool = True, ignore_case: bool = False, ignore_order: bool = False
) -> Comparison:
    """By lines of text: no CSV is parsed."""

    def lines(path: Path) -> list[str]:
        found = _text(path, errors="ignore").splitlines()
        found = [line if strict else line.strip() for line in found]
        found = [line.lower() if ignore_case else line for line in found]
        return sorted(found) if ignore_order else found

    return same("the file", numbered("line", lines(result)), numbered("line", lines(gold)))


def compare_text_file(result: Path, gold: Path, ignore_blanks: bool = False, ignore_case: bool = False) -> Comparison:
    def plain(path: Path) -> str:
        text = " ".join(_text(path).split()) if ignore_blanks else _text(path)
        return text.lower() if ignore_case else text

    return same("the text", plain(result), plain(gold))


def diff_text_file(result: Path, gold: Path) -> Comparison:
    if len(lines := _text(result).splitlines()) > _MOST_LINES_TO_DIFF:
        raise Unreadable(f"it has more lines than the limit of {_MOST_LINES_TO_DIFF:,}")
    wanted = _text(gold).splitlines()
    likeness = difflib.SequenceMatcher(a=lines, b=wanted).ratio()
    return replace(same("the file", numbered("line", lines), numbered("line", wanted)), share=likeness)


def compare_json_file(result: Path, gold: Path) -> Comparison:
    return same("the document", read_json(result), read_json(gold))


def check_yaml_file(result: Path, rules: Sequence[Sequence[Any]]) -> Comparison:
    document = yaml.safe_load(_text(result, most=_MOST_YAML_BYTES))
    for test, path, value in rules:
        rule, expected = f"{test} at {path}", "a value" if test == "not_null" else repr(value)
        try:
            found = _followed(document, path)
        except (LookupError, TypeError, AttributeError):
            return failure(rule, "no such path", expected)
        if not _YAML_TESTS[test](found, value):
            # Aliases can make a small file's value vast.
            return failure(rule, reprlib.repr(found), expected)
    return PASSED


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
