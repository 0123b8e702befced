"""Drafted steps as a task folder's TOML file, or as a template's method."""

import json
from collections.abc import Iterator, Sequence

from spiderdesk.folder_tasks.steps_file import Element, Entry
from spiderdesk.folder_tasks.toml_file import FORMAT

_NOTE = "A draft from one episode. Reword each sentence, since the verbose instruction lists them."
_IMPORTS = """from spiderdesk.actions import Action, Shell
from spiderdesk.tasks import Step, Target, click, drag, press, see, write"""


def as_toml(entries: Sequence[Entry]) -> str:
    tables = (entry.model_dump(exclude_defaults=True) for entry in entries)
    blocks = ["\n".join(["[[step]]", *(f"{key} = {_toml(value)}" for key, value in each.items())]) for each in tables]
    return "\n\n".join([f"# {_NOTE}\nformat = {FORMAT}", *blocks]) + "\n"


def as_python(entries: Sequence[Entry]) -> str:
    steps = "".join(f"            Step({', '.join([repr(each.say), *_calls(each)])}),\n" for each in entries)
    body = f'    return {{\n        "Do the work": [\n{steps}        ]\n    }}\n'
    return f'"""{_NOTE}"""\n\n{_IMPORTS}\n\n\ndef solution(self):\n{body}'


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    # JSON's strings are TOML's too, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _calls(entry: Entry) -> Iterator[str]:
    if entry.see:
        yield f"see({_arguments(entry.see)})"
    if entry.click:
        how = entry.model_dump(include={"count", "button"}, exclude_defaults=True)
        yield f"click({_arguments(entry.click, **how)})"
    if entry.drag:
        yield f"drag({', '.join(f'Target({_arguments(each)})' for each in entry.drag)})"
    yield from (f"Action.from_json({each!r})" for each in entry.actions)
    if entry.write:
        yield f"write({entry.write!r})"
    if entry.press:
        yield f"press({', '.join(map(repr, entry.press))})"
    if entry.shell:
        yield f"Shell({entry.shell!r})"


def _arguments(element: Element, **more: object) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in (element.model_dump(exclude_defaults=True) | more).items())
