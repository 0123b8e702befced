"""Spider2-V's metrics take their rules, gold files and paths from the evidence. So those are checked first."""

import json
from collections.abc import Iterator
from pathlib import Path

from spiderdesk.spider2v.format import Evaluator, Getter
from spiderdesk.tasks import plain_data
from spiderdesk.tasks.grader import EXPECTED_FILE

_GIVE_FILES = ("vm_file", "local_file", "dbt_profiles")


def unlike_the_clones(evaluator: Evaluator, clone: Path, folder: Path) -> Iterator[str]:
    """The checks whose stored rules or gold are not the task's own."""
    stored = json.loads((folder / EXPECTED_FILE).read_bytes())["checks"]
    for number, check in enumerate(evaluator.conditions(), 1):
        if (name := f"{number}. {check.metric}") not in stored:
            continue
        record = stored[name]
        is_right_form = not record["evidence"] or record["is_file"] == (check.result.type in _GIVE_FILES)
        if not (is_right_form and _is_expected(check.expected, record, clone, folder)):
            yield name


def _is_expected(getter: Getter | None, record: dict[str, object], clone: Path, folder: Path) -> bool:
    gold = (folder / str(record["gold"])).resolve() if "gold" in record else None
    if gold and not (getter and getter.type in _GIVE_FILES and gold.is_relative_to(folder.resolve())):
        return False
    if not getter:
        return record["expected"] is None
    if getter.type == "rule":
        return bool(record["expected"] == plain_data.encode(getter.parameters["rules"]))
    if getter.type == "local_file":
        return bool(gold and gold.read_bytes() == (clone / getter.parameters["path"]).read_bytes())
    # It came from the guest, so only a replay can test it.
    return getter.type not in _GIVE_FILES or bool(gold) or record["expected"] is None
