"""JSON and YAML, key by key. A list whose members each have a `name` is keyed by that, as dbt's and Meltano's are."""

import copy
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spiderdesk.checks.documents import read_json, read_yaml
from spiderdesk.guards.changes import Change, Item, differences
from spiderdesk.guards.damage import Edit

_MAX_DEPTH = 30
_GONE = object()


def changes(before: Path, after: Path) -> Iterator[Change]:
    return differences(_keyed(_read(before)), _keyed(_read(after)))


def damage(path: Path, original: Path | None) -> Iterator[Edit]:
    document = _read(path)
    with_value = partial(partial, _with_value, document, path.suffix)
    if original:
        old = _read(original)
        for change in changes(original, path):
            if change.item and change.kind != "removed":
                value = _GONE if change.kind == "added" else _at(old, change.item)
                yield Edit("one change in the file is undone", change.item, with_value(change.item, value), True)
    for key in document if isinstance(document, dict) else ():
        yield Edit("a key is removed from the file", (key,), with_value((key,), _GONE), only_if_kept=True)


def _read(path: Path) -> Any:
    return read_json(path) if path.suffix.lower() == ".json" else read_yaml(path)


def _names(value: Any) -> list[str] | None:
    if not (isinstance(value, list) and all(isinstance(each, dict) and "name" in each for each in value)):
        return None
    names = [str(each["name"]) for each in value]
    return names if len(set(names)) == len(names) else None


def _keyed(value: Any, depth: int = 0) -> Any:
    if depth == _MAX_DEPTH:
        return value
    if (names := _names(value)) is not None:
        value = dict(zip(names, value, strict=True))
    return {key: _keyed(each, depth + 1) for key, each in value.items()} if isinstance(value, dict) else value


def _place(container: Any, part: str) -> int | str:
    return (_names(container) or []).index(part) if isinstance(container, list) else part


def _at(document: Any, item: Item) -> Any:
    for part in item:
        document = document[_place(document, part)]
    return document


def _with_value(document: Any, suffix: str, item: Item, value: object) -> bytes:
    import yaml

    document = copy.deepcopy(document)
    container = _at(document, item[:-1])
    if value is _GONE:
        del container[_place(container, item[-1])]
    else:
        container[_place(container, item[-1])] = value
    return (json.dumps(document) if suffix.lower() == ".json" else yaml.safe_dump(document, sort_keys=False)).encode()
