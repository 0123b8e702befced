"""A solution on the screen, as a TOML file of steps. This is format 1, and docs/task-folders.md describes it."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from spiderdesk.actions import Action, Shell
from spiderdesk.actions.types import Button
from spiderdesk.errors import UsageError
from spiderdesk.folder_tasks import toml_file
from spiderdesk.folder_tasks.toml_file import Names, Part
from spiderdesk.tasks import Step, Target, Work, click, drag, press, see, write


class Element(Part):
    role: str = "*"
    name: str = "*"
    text: str = "*"
    window: str = "*"
    state: str | None = None
    nth: int = 0


class Entry(Part):
    """Its parts are done in the order of these fields."""

    say: str
    see: Element | None = None
    click: Element | None = None
    count: Annotated[int, Field(ge=1, le=3)] = 1
    button: Button = "left"
    drag: tuple[Element, Element] | None = None
    actions: list[dict[str, Any]] = Field(default_factory=list)
    write: str | None = None
    press: Names = Field(default_factory=list)
    shell: str | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        try:
            if not self.step().moves:
                raise ValueError("it needs one of `see`, `click`, `drag`, `write`, `press`, `shell` and `actions`")
        except UsageError as error:
            raise ValueError(str(error)) from None
        return self

    def step(self) -> Step:
        work: list[Work] = [see(**vars(self.see))] if self.see else []
        work += [click(**vars(self.click), count=self.count, button=self.button)] if self.click else []
        work += [drag(*(Target(**vars(each)) for each in self.drag))] if self.drag else []
        work += map(Action.from_json, self.actions)
        work += [write(self.write)] if self.write else []
        return Step(self.say, work, press(*self.press), [Shell(self.shell)] if self.shell else [])


class _File(Part):
    step: Annotated[list[Entry], Field(min_length=1)]


def read_steps(path: Path) -> list[Step]:
    return [entry.step() for entry in toml_file.read(path, _File).step]
