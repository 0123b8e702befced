"""Records a digest of each template's request and checks beside its version. Run it with `make versions`.

`make versions SAME="ID..."` accepts a comparison's new code at the old version, where it judges as it did.
"""

import dataclasses
import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Mapping, Set
from pathlib import Path

from spiderdesk.tasks.check_grader import rules_of
from spiderdesk.tasks.suite import Suite

RECORD = Path(__file__).parent.parent / "tasks/template_versions.txt"
# Most templates leave these empty, and they then decide nothing.
_ONLY_IF_SET = ("may_add", "about")


def recorded():
    rows = map(str.split, RECORD.read_text().splitlines())
    return {task_id: (int(version), meaning, code) for task_id, version, meaning, code in rows}


def current(suite, task_id):
    """The version, a digest of what is asked and expected, and one of the code of the suite's own comparisons."""
    task = suite.load(task_id)
    functions = []
    meaning = _plain([task.instruction(), task.feasible, rules_of(task), list(map(_fields, task.checks()))], functions)
    own = (each for each in functions if not each.__module__.startswith("spiderdesk.checks"))
    code = sorted({"".join(inspect.getsource(each).split()) for each in own})
    return task.version, *(hashlib.sha256(repr(part).encode()).hexdigest()[:12] for part in (meaning, code))


def _fields(check):
    """Saying that a check is a goal, or what it starts from, makes no episode pass or fail."""
    return {name: value for name, value in vars(check).items() if name not in ("goal", "share_at_start")}


def _plain(value, functions):
    """The same on every machine. It adds the functions that it meets to `functions`."""
    plain = functools.partial(_plain, functions=functions)
    if isinstance(value, functools.partial):
        return plain([value.func, value.args, value.keywords])
    if inspect.isroutine(value):
        functions += [value] * (not inspect.isbuiltin(value) and not inspect.ismethoddescriptor(value))
        return value.__name__
    if isinstance(value, bytes) and b"\0" in value:
        return "a binary file, whose bytes depend on the library that wrote it"
    if isinstance(value, float):
        return f"{value:.9g}"
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return plain({name: each for name, each in fields.items() if each or name not in _ONLY_IF_SET})
    if isinstance(value, Mapping):
        return [[plain(key), plain(item)] for key, item in value.items()]
    if isinstance(value, Set):
        return sorted(map(repr, map(plain, value)))
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return re.sub(" at 0x[0-9a-f]+", "", repr(value))


def main(same):
    suite, before = Suite(), recorded()
    now = {task_id: current(suite, task_id) for task_id in suite.select()}
    for task_id, (version, meaning, code) in now.items():
        old_version, old_meaning, old_code = before.get(task_id, (0, "", ""))
        changed = meaning != old_meaning or (code != old_code and task_id not in same)
        if version < old_version + changed:
            sys.exit(f"{task_id} has another request or other checks: set its `version` to {old_version + 1}")
    RECORD.write_text("".join(" ".join(map(str, (task_id, *row))) + "\n" for task_id, row in now.items()))


if __name__ == "__main__":
    main(sys.argv[1:])
