"""A suite's named sets, which its sets.toml defines. See docs/running.md."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, NonNegativeInt, PositiveInt, ValidationError, model_validator

from spiderdesk import registry
from spiderdesk.actions.types import Track
from spiderdesk.desktop.screen import Screen, screen_of
from spiderdesk.errors import UsageError
from spiderdesk.seeds import Seeds
from spiderdesk.tasks.task import Style

FILE = "sets.toml"


class Member(BaseModel, extra="forbid"):
    version: PositiveInt
    turns: PositiveInt
    seeds: dict[Style, NonNegativeInt] | None = None
    """Its own seed for each style, in a set that has no seeds for all."""


class TaskSet(BaseModel, extra="forbid"):
    seeds: Seeds = ()
    instructions: tuple[Style, ...]
    templates: dict[str, Member]
    track: Track | None = None
    screen: Annotated[Screen, BeforeValidator(screen_of)] | None = None

    @model_validator(mode="after")
    def _each_task_has_seeds(self) -> Self:
        for task_id, member in self.templates.items():
            if self.seeds and member.seeds:
                raise ValueError(f"both the set and {task_id} have seeds; remove one of them")
            if not self.seeds and not (member.seeds and member.seeds.keys() >= set(self.instructions)):
                raise ValueError(f"give the set `seeds`, or give {task_id} a seed for each of its instruction styles")
        return self

    def seeds_of(self, task_id: str) -> tuple[int, ...]:
        return self.seeds or tuple(self.own_seeds(task_id, self.instructions).values())

    def own_seeds(self, task_id: str, styles: Iterable[Style]) -> dict[Style, int]:
        """By style, or nothing if the set has seeds for all. A style with no seed takes the template's first."""
        own = self.templates[task_id].seeds or {}
        return {style: own.get(style, next(iter(own.values()))) for style in styles if own}


def sets_in(folder: Path) -> dict[str, TaskSet]:
    """A set that is `within` an earlier one lists its templates by id, and takes their entries from that one."""
    path = folder / FILE
    sets: dict[str, TaskSet] = {}
    try:
        for name, fields in tomllib.loads(path.read_text("utf-8-sig") if path.exists() else "").items():
            if "within" in fields:
                whole = sets[fields.pop("within")].templates
                fields["templates"] = {task_id: whole[task_id] for task_id in fields["templates"]}
            sets[name] = TaskSet.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"{path}: {'.'.join(map(str, (name, *fault['loc'])))}: {cause}") from None
    except KeyError as error:
        raise UsageError(f"{path}: the set {name} needs {error}, which is not defined before it") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} does not define sets: {error}") from None
    return sets


def set_named(name: str, folder: Path) -> TaskSet:
    if not (sets := sets_in(folder)):
        raise UsageError(f"{folder} names no sets: it has no {FILE}")
    if name not in sets:
        raise registry.unknown("set", name, sets)
    return sets[name]
