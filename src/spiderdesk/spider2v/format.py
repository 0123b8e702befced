"""A task's JSON file, validated."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from spiderdesk.errors import UsageError

MAX_BYTES = 1 << 20
_PARALLEL = ("func", "result", "expected", "options")

Fields = dict[str, Any]


class SetUpStep(BaseModel):
    type: str
    parameters: Fields = {}


class Getter(BaseModel, extra="allow"):
    type: str

    @property
    def parameters(self) -> Fields:
        return dict(self.model_extra or {})


class Condition(NamedTuple):
    """One of a task's checks."""

    metric: str
    result: Getter
    expected: Getter | None
    options: Fields


class Evaluator(BaseModel):
    """Where the file has one check and no lists, each of these has one entry."""

    func: list[str]
    result: list[Getter]
    expected: list[Getter | None] = []
    options: list[Fields | None] = []
    conj: Literal["and", "or"] = "and"
    postconfig: list[SetUpStep] = []

    def conditions(self) -> list[Condition]:
        nothing = [None] * len(self.func)
        parts = zip(self.func, self.result, self.expected or nothing, self.options or nothing, strict=True)
        return [Condition(metric, result, expected, options or {}) for metric, result, expected, options in parts]


class TaskFile(BaseModel):
    id: str
    instruction: str
    action_number: int = 1
    related_apps: list[str] = []
    tags: list[str] = []
    config: list[SetUpStep] = []
    evaluator: Evaluator

    def calls(self) -> Iterator[tuple[str, SetUpStep | Getter]]:
        """Each step and getter, with its place in the file."""
        places: dict[str, list[Any]] = {
            "config": self.config,
            **{f"evaluator.{name}": getattr(self.evaluator, name) for name in ("postconfig", "result", "expected")},
        }
        return ((f"{place}.{n}", call) for place, calls in places.items() for n, call in enumerate(calls) if call)

    def host_paths(self) -> Iterator[tuple[str, Any]]:
        """Each path on the host that it names, with its place in the file."""
        for place, call in self.calls():
            name = "path" if call.type == "local_file" else "src"
            if name in call.parameters and call.type != "copyfile_from_guest_to_host":
                yield f"{place}.{name}", call.parameters[name]


def read_task(path: Path, clone: Path) -> TaskFile:
    if not path.resolve().is_relative_to(clone):
        raise UsageError(f"{path} is a link that leads out of {clone}")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a task")
        fields = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is no JSON file that can be read: {error}") from None
    return parse_task(fields, clone, str(path))


def parse_task(fields: Any, clone: Path, name: str) -> TaskFile:
    """`name` stands for the task in errors."""
    if isinstance(fields, dict) and isinstance(evaluator := fields.get("evaluator"), dict):
        parts = {key: evaluator[key] for key in _PARALLEL if evaluator.get(key)}
        listed = {key: part if isinstance(part, list) else [part] for key, part in parts.items()}
        others = {key: value for key, value in evaluator.items() if key not in _PARALLEL}
        # An empty entry stands for none.
        fields = {**fields, "evaluator": others | {key: [each or None for each in listed[key]] for key in listed}}
    try:
        task = TaskFile.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{name}: {'.'.join(map(str, fault['loc'])) or 'the task'}: {fault['msg']}") from None
    for key in ("result", "expected", "options"):
        if len(entries := getattr(task.evaluator, key)) not in (0, count := len(task.evaluator.func)):
            raise UsageError(f"{name}: evaluator.{key}: it has {len(entries)} entries, and evaluator.func has {count}")
    for place, path in task.host_paths():
        if not isinstance(path, str) or "\0" in path or not (clone / path).resolve().is_relative_to(clone):
            raise UsageError(f"{name}: {place}: {path!r:.200} is no path inside {clone}")
    return task
