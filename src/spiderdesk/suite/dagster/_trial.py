"""Runs in a fresh sandbox: loads the agent's definitions, and runs a template's script against them."""

# mypy: disable-error-code="import-not-found"
import json
import multiprocessing
import os
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.definitions.reconstruct import CodePointer, initialize_repository_def_from_pointer

DATA = Path.home() / "data"


def load(project: str) -> Any:
    os.chdir(project)
    return initialize_repository_def_from_pointer(CodePointer.from_python_file("definitions.py", "defs", project))


def restart() -> Any:
    """Loads the project anew, as when the server restarts, so that its modules forget what they kept in memory."""
    project = os.getcwd()
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(f"{project}/"):
            del sys.modules[name]
    return load(project)


def names(keys: Any) -> list[str]:
    return sorted(key.to_user_string() for key in keys)


def facts(shop: Any) -> set[str]:
    """What is defined, wherever its code is."""
    found = set()
    for node in shop.asset_graph.asset_nodes:
        asset = f"the asset {node.key.to_user_string()}"
        found |= {f"{asset} in {node.group_name}", *(f"{asset} after {parent}" for parent in names(node.parent_keys))}
    found |= {f"the check {key.name}" for key in shop.asset_graph.asset_check_keys}
    found |= {f"the resource {name}" for name in shop.get_top_level_resources()}
    found |= {f"the job {name}" for name in shop.job_names if not name.startswith("__")}
    return found | {f"the automation {each.name}" for each in (*shop.schedule_defs, *shop.sensor_defs)}


def facts_of(project: str) -> set[str]:
    return facts(load(project))


def asset(name: str) -> Any:
    return shop.asset_graph.get(dg.AssetKey(name))


def materialize(*assets: str, **options: Any) -> Any:
    selection = [dg.AssetKey(name) for name in assets] or None
    job = shop.get_implicit_global_asset_job_def()
    return job.execute_in_process(instance=instance, asset_selection=selection, **options)


def is_on(automation: Any) -> bool:
    stored = json.loads(Path("/tmp/records.json").read_text())["automations"].get(automation.name)
    return bool((stored if stored in ("RUNNING", "STOPPED") else automation.default_status.name) == "RUNNING")


warnings.simplefilter("ignore")
original, script, report, *asked_for = sys.argv[1:]
# Both projects have modules of the same names.
with multiprocessing.get_context("fork").Pool(1) as fork:
    before = fork.apply(facts_of, [original])
shop, instance = load(os.getcwd()), dg.DagsterInstance.ephemeral()
after = facts(shop)
added = [each for each in after - before if each.startswith("the automation ") and each.split()[-1] not in asked_for]
found: dict[str, Any] = {"definitions": {"lost": sorted(before - after), "not asked for": sorted(added)}}
try:
    exec(Path(script).read_text())
except Exception:  # noqa: BLE001 - it is the agent's code that fails, and the checks say so
    found["error"] = traceback.format_exc().strip()[-400:]
Path(report).write_text(json.dumps(found))
