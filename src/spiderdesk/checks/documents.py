"""JSON and YAML, by structure: key order, comments, quoting and layout do not count."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spiderdesk.checks.answer_file import MIB, Unreadable, checked_path, judged, read_text
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.values import (
    TOLERANCE,
    Scalar,
    check_tolerance,
    label_key,
    mismatch,
    require,
    same_value,
    shown,
    unpaired,
    validated,
    verdict,
)

if TYPE_CHECKING:
    import yaml

MAX_JSON_BYTES = 32 * MIB
MAX_JSON_VALUES = 2_000_000
MAX_YAML_BYTES = MIB
MAX_YAML_VALUES = 200_000
MAX_YAML_DEPTH = 100
MAX_STEPS = 3_000_000

_Where = tuple[str, ...]


@judged
def compare_json(
    actual_path: str | Path,
    expected: object,
    *,
    subset: bool = False,
    ordered: bool = True,
    ignore: Sequence[str] = (),
    tolerance: float = TOLERANCE,
) -> Comparison:
    """The file contains this structure. `subset` allows more keys and more items, and `ordered` is about lists.

    `ignore` names places that may contain anything or be absent, such as `models.*.description`.
    """
    rules = _rules(expected, subset, ordered, ignore, tolerance)
    return verdict(rules.difference(read_json(actual_path), expected, ()), "the structure is as expected")


@judged
def compare_yaml(
    actual_path: str | Path,
    expected: object,
    *,
    subset: bool = False,
    ordered: bool = True,
    ignore: Sequence[str] = (),
    tolerance: float = TOLERANCE,
) -> Comparison:
    """As `compare_json`, for one YAML document. Keys are text as written, so `on` is not True."""
    rules = _rules(expected, subset, ordered, ignore, tolerance)
    return verdict(rules.difference(read_yaml(actual_path), expected, ()), "the structure is as expected")


@dataclass
class _Rules:
    subset: bool
    ordered: bool
    ignore: list[list[str]]
    tolerance: float
    steps: int = 0

    def difference(self, found: Any, expected: Any, where: _Where) -> str | None:
        fault = next(self._faults(found, expected, where), None)
        return fault and mismatch(shown(".".join(fault[0])) if fault[0] else "the document", fault[1], fault[2])

    def _ignored(self, where: _Where) -> bool:
        return any(
            len(pattern) == len(where) and all(part in ("*", step) for part, step in zip(pattern, where, strict=True))
            for pattern in self.ignore
        )

    def _faults(self, found: Any, expected: Any, where: _Where) -> Iterator[tuple[_Where, object, object]]:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise Unreadable(f"expected a document that compares within {MAX_STEPS:,} steps, found a larger one")
        if self._ignored(where):
            return
        if isinstance(expected, dict) and isinstance(found, dict):
            for key, value in expected.items():
                if key in found:
                    yield from self._faults(found[key], value, (*where, key))
                elif not self._ignored((*where, key)):
                    yield (*where, key), "this key" if value is None else value, None
            for key in () if self.subset else found:
                if key not in expected and not self._ignored((*where, key)):
                    yield (*where, key), None, "this key" if found[key] is None else found[key]
        elif isinstance(expected, list | tuple) and isinstance(found, list):
            yield from self._list_faults(found, expected, where)
        elif not self._same_scalar(found, expected):
            yield where, expected, found

    def _list_faults(
        self, found: list[Any], expected: Sequence[Any], where: _Where
    ) -> Iterator[tuple[_Where, object, object]]:
        def faults(wanted: int, index: int) -> Iterator[tuple[_Where, object, object]]:
            return self._faults(found[index], expected[wanted], (*where, str(index)))

        def fits(wanted: int, index: int) -> bool:
            return next(faults(wanted, index), None) is None

        if len(found) < len(expected) or (len(found) > len(expected) and not self.subset):
            yield where, expected, found
            return
        if self.ordered:
            remaining = iter(range(len(found)))
            lone = next((at for at in range(len(expected)) if not any(fits(at, index) for index in remaining)), None)
        else:
            if len(found) == len(expected):
                found, expected = sorted(found, key=_sort_key), sorted(expected, key=_sort_key)
            lone = unpaired(len(expected), len(found), fits)
        if lone is not None:
            if len(found) == len(expected) and (self.ordered or len(found) == 1):
                for index in range(len(found)):
                    yield from faults(index, index)
            yield (*where, "*"), expected[lone], found

    def _same_scalar(self, found: Any, expected: Any) -> bool:
        # JSON has no dates, and YAML makes one of 2024-03-01 unless it is quoted.
        if {isinstance(found, date), isinstance(expected, date)} == {True, False}:
            text, day = (found, expected) if isinstance(expected, date) else (expected, found)
            return isinstance(text, str) and label_key(text[:40].replace("T", " ")) == label_key(day)
        return same_value(found, expected, self.tolerance)


def _sort_key(item: object) -> str:
    """Brings likely partners to the same place in two lists. Only plain values count, so that depth costs nothing."""
    parts = sorted(item.items()) if isinstance(item, dict) else [("", item)]
    return repr([(key, label_key(value)) for key, value in parts if isinstance(value, Scalar)])


def _rules(expected: object, subset: bool, ordered: bool, ignore: Sequence[str], tolerance: float) -> _Rules:
    _check_plain(expected)
    check_tolerance(tolerance)
    require(not subset or expected not in ({}, []), "every document has an empty subset")
    return _Rules(subset, ordered, [place.split(".") for place in validated(ignore, list[str], "ignore")], tolerance)


def _check_plain(value: object) -> None:
    if isinstance(value, dict):
        require(all(isinstance(key, str) for key in value), "the keys in expected must be text")
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            _check_plain(item)
    else:
        require(isinstance(value, Scalar), f"expected contains a {type(value).__name__}, which a document cannot")


def text_within(path: str | Path, limit: int) -> str:
    if (size := checked_path(path).stat().st_size) > limit:
        raise Unreadable(
            f"expected {Path(path).name} to be within the limit of {limit // MIB} MiB, found {size:,} bytes"
        )
    return read_text(path)


def read_json(path: str | Path) -> Any:
    return parse_json(text_within(path, MAX_JSON_BYTES), Path(path).name)


def parse_json(text: str, name: str) -> Any:
    if sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        raise Unreadable(f"expected {name} to be within the limit of {MAX_JSON_VALUES:,} values, found more")
    try:
        return json.loads(text, object_pairs_hook=_mapping)
    except (ValueError, RecursionError) as fault:
        raise Unreadable(f"expected {name} to be JSON, found a fault: {shown(str(fault))}") from None


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Programs disagree on which of two equal keys wins, so a document with both has no one meaning."""
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key[:80]} appears twice")
        mapping[key] = value
    return mapping


def read_yaml(path: str | Path) -> Any:
    import yaml

    text = text_within(path, MAX_YAML_BYTES)
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_yaml_size(yaml.parse(text, loader))
        root = yaml.compose(text, loader)
        return None if root is None else _yaml_value(root, yaml.constructor.SafeConstructor())
    # PyYAML lets Python's own errors escape for a scalar that does not suit its tag.
    except (yaml.YAMLError, RecursionError, ValueError, ArithmeticError, LookupError, AttributeError) as fault:
        raise Unreadable(f"expected {Path(path).name} to be YAML, found a fault: {shown(str(fault))}") from None


def _check_yaml_size(events: Iterator["yaml.Event"]) -> None:
    """Count the values as they would be with every alias written out, before any is built."""
    import yaml

    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor has no size yet, and no end.
            total += sizes.get(event.anchor, MAX_YAML_VALUES)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if total > MAX_YAML_VALUES or len(opened) > MAX_YAML_DEPTH:
            raise ValueError(f"it passes the limit of {MAX_YAML_VALUES:,} values or {MAX_YAML_DEPTH} levels")


def _yaml_value(node: "yaml.Node", constructor: "yaml.constructor.SafeConstructor") -> Any:
    import yaml

    kind = node.tag.removeprefix("tag:yaml.org,2002:")
    if kind == "seq" and isinstance(node, yaml.SequenceNode):
        return [_yaml_value(item, constructor) for item in node.value]
    if kind == "map" and isinstance(node, yaml.MappingNode):
        merged: dict[str, Any] = {}
        own = []
        for key, item in node.value:
            value = _yaml_value(item, constructor)
            if key.tag.endswith(":merge"):
                for source in reversed(value if isinstance(value, list) else [value]):
                    merged.update(source.items())
            elif isinstance(key.value, str):
                own.append((key.value, value))
            else:
                raise ValueError("a key is a list or a mapping")
        return merged | _mapping(own)
    if kind not in ("str", "int", "float", "bool", "null", "timestamp") or not isinstance(node.value, str):
        raise ValueError(f"the tag {node.tag[:80]} is not plain data")
    if kind in ("int", "float") and len(node.value) > 1000:
        raise ValueError("a number is longer than the limit of 1,000 digits")
    return constructor.construct_object(node)
