"""From a template's file to its class. A suite is imported as a package, so its files can import each other."""

import functools
import hashlib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from spiderdesk.actions.types import TRACKS
from spiderdesk.errors import UsageError, account_of
from spiderdesk.sandbox.limits import Limits
from spiderdesk.tasks.task import CATEGORIES, INTERFACES, Task

BUILT_IN = Path(__file__).resolve().parent.parent / "suite"


@functools.cache
def template_in(path: Path) -> type[Task]:
    if "." in path.stem + path.parent.name:
        raise UsageError(f"{path} cannot be a template: its name and its folder's may hold no dot")
    try:
        area = importlib.import_module(f"{_package_for(path.parent.parent)}.{path.parent.name}")
        # An import would also put it in its package, where it could hide a function of the same name.
        module = _execute(f"{area.__name__}.{path.stem}", path)
    except Exception as error:
        raise UsageError(f"{path} does not load: {account_of(error)}") from error
    found = [each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Task)]
    templates = [each for each in found if each.__module__ == module.__name__]
    if len(templates) != 1:
        raise UsageError(f"{path} must define one subclass of Task, not {len(templates)}")
    template: type[Task] = templates[0]
    if faults := list(_faults_of(template)):
        raise UsageError("\n".join(f"{path} must set {fault}" for fault in faults))
    return template


def _faults_of(template: type[Task]) -> Iterator[str]:
    for attribute, allowed in (("category", CATEGORIES), ("interface", INTERFACES)):
        if getattr(template, attribute, None) not in allowed:
            yield f"`{attribute}` to one of {', '.join(allowed)}"
    for attribute, example in (("apps", "calc"), ("secrets", "WAREHOUSE_PASSWORD")):
        if not isinstance(getattr(template, attribute, None), tuple | list):
            yield f'`{attribute}` to a tuple, such as ("{example}",) with its comma'
    if not isinstance(template.desktop_limits, Limits):
        yield "`desktop_limits` to such as spiderdesk.Limits(memory_mb=8192)"
    if not (isinstance(template.unavailable_in, dict) and template.unavailable_in.keys() <= set(TRACKS)):
        yield f"`unavailable_in` to reasons by track, which are {', '.join(TRACKS)}"


def _package_for(folder: Path) -> str:
    if folder == BUILT_IN:
        return "spiderdesk.suite"
    name = f"spiderdesk_suite_{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}"
    if name in sys.modules:
        return name
    if (folder / "__init__.py").is_file():
        _execute(name, folder / "__init__.py")
    else:
        sys.modules[name] = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
        sys.modules[name].__path__ = [str(folder)]
    return name


def _execute(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
