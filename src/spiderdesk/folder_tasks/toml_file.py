"""Reads an author's TOML file into a model, and names all that is wrong with it at once."""

import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from spiderdesk.checks import Unreadable
from spiderdesk.checks.documents import text_within
from spiderdesk.errors import UsageError

FORMAT = 1
MAX_BYTES = 1 << 20

_Model = TypeVar("_Model", bound=BaseModel)

Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
"""One name, or a list of them."""


class Part(BaseModel):
    model_config: ClassVar = ConfigDict(extra="forbid", frozen=True)


def text_of(path: Path) -> str:
    """Of a script or a TOML file, with the line ends that the guest's shell needs."""
    try:
        return text_within(path.resolve(), MAX_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    except Unreadable as fault:
        raise ValueError(str(fault)) from None


def read(path: Path, model: type[_Model]) -> _Model:
    """Its validators get the file's folder as their context."""
    try:
        fields = tomllib.loads(text_of(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} cannot be read as TOML: {error}") from None
    if (stated := fields.pop("format", FORMAT)) != FORMAT:
        raise UsageError(f"{path} has the format {stated!r:.20}, and this spiderdesk reads only {FORMAT}")
    try:
        return model.model_validate(fields, context=path.parent)
    except ValidationError as error:
        raise refusal(path, [_in_words(each, model) for each in error.errors()]) from None


def refusal(path: Path, faults: list[str]) -> UsageError:
    if len(faults) == 1:
        return UsageError(f"in {path}, {faults[0]}")
    return UsageError("\n".join([f"{path} has {len(faults)} faults:", *faults]))


def _in_words(error: Any, model: type[BaseModel]) -> str:
    parts = [f" {part + 1}" if isinstance(part, int) else f".{part}" for part in error["loc"] if part != "[key]"]
    where = "".join(parts).lstrip(".")
    if error["type"] == "missing":
        return f"`{where}` is missing"
    if error["type"] != "extra_forbidden":
        return f"`{where}`: " * bool(where) + str(error["msg"]).removeprefix("Value error, ").replace(
            "Input should", "it should"
        )
    key = error["loc"][-1]
    if key in model.model_fields and len(error["loc"]) > 1:
        return f"`{key}` belongs above the first [table], and stands under `{where.rpartition('.')[0]}`"
    nearest = get_close_matches(key, set(_keys(model)) - {key}, n=1)
    return f"`{where}` is no key that belongs there" + "".join(f". Did you mean `{each}`?" for each in nearest)


def _keys(model: type[BaseModel]) -> Iterator[str]:
    schema = model.model_json_schema()
    for each in (schema, *schema.get("$defs", {}).values()):
        yield from each.get("properties", {})
