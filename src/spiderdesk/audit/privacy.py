"""Takes the packer's paths and keys out of a run's files. No verdict depends on them."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.audit.contents import is_evidence
from spiderdesk.runs.folder import RUN_FILE, TURNS_FILE, RunFolder
from spiderdesk.tasks.secrecy import Secrets

_HIDDEN = "HIDDEN"
_KEY = r"(?:key|token|secret|password|passwd|authorization|credentials?)"
_NAMES_A_KEY = re.compile(rf"{_KEY}(?![a-z])", re.IGNORECASE)
# As in `API_KEY=x agent`, `agent --token x`, a header, or an address with a password.
_KEY_IN_A_COMMAND = re.compile(
    rf"""({_KEY}["']?[=:] ?(?:bearer )?|(?<!\w)--?[\w-]{{0,40}}{_KEY} |://[^\s/:@]{{1,99}}:(?=[^\s/]*@))"""
    r"""("[^"]*"|'[^']*'|[^\s"'@]+)""",
    re.IGNORECASE,
)
# A shorter value, such as PGPASSWORD=postgres, may be an ordinary word of the evidence.
_LEAST_KEY_CHARACTERS = 16


class Scrubber:
    """The guest's home may have the same path as the packer's, so paths change only where the host wrote them."""

    def __init__(self, runs: Sequence[RunFolder]) -> None:
        named = {run.settings.api_key_env for run in runs}
        variables = [name for name in os.environ if name in named or _NAMES_A_KEY.search(name)]
        self._secrets = Secrets([name for name in variables if _could_be_a_key(os.environ[name])])
        suites = {run.settings.suite for run in runs if run.settings.suite}
        self._short = {str(Path.home()): "~", **{suite: Path(suite).name or "suite" for suite in suites}}
        paths = sorted(self._short, key=len, reverse=True)
        self._paths = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, paths))})(?![\w.-])")

    def clean(self, name: str, content: bytes) -> bytes:
        content, file = self._secrets.hidden_in(content), "" if is_evidence(name) else name.rpartition("/")[2]
        if file == TURNS_FILE:
            return b"\n".join(self._edited(line, self._turn, None) for line in content.split(b"\n"))
        edits = {RUN_FILE: self._run, "episode.json": self._start}
        edit = self._result if re.fullmatch(r"result(\.first)?\.json", file) else edits.get(file)
        return self._edited(content, edit, 1) if edit else content

    def _edited(self, content: bytes, edit: Callable[[Any], Any], indent: int | None) -> bytes:
        with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            record = json.loads(content)
            return content if (edited := edit(record)) == record else json.dumps(edited, indent=indent).encode()
        # A damaged file is packed too, since a check must be able to name it.
        return self._without_paths(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _run(self, record: Any) -> Any:
        given = {name: _without_keys(record["settings"].get(name)) for name in ("agent_args", "extra_body")}
        settings = record["settings"] | {name: value for name, value in given.items() if value}
        return self._paths_out_of(record | {"settings": settings}, *record)

    def _start(self, record: Any) -> Any:
        return self._paths_out_of(record, "spec")

    def _result(self, record: Any) -> Any:
        return self._paths_out_of(record, "error")

    def _turn(self, record: Any) -> Any:
        return self._paths_out_of(record, "reply", "details")

    def _paths_out_of(self, record: Any, *fields: str) -> Any:
        return record | {name: _texts_changed(record[name], self._without_paths) for name in fields if name in record}

    def _without_paths(self, text: str) -> str:
        return self._paths.sub(lambda found: self._short[found[0]], text)


def _could_be_a_key(value: str) -> bool:
    return len(value) >= _LEAST_KEY_CHARACTERS and not value.startswith("/")


def _without_keys(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _without_keys(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_keys(item, name) for item in value]
    if isinstance(value, str):
        return _HIDDEN if _NAMES_A_KEY.search(name) else _KEY_IN_A_COMMAND.sub(rf"\1{_HIDDEN}", value)
    return value


def _texts_changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _texts_changed(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_texts_changed(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
