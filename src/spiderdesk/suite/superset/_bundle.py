"""An archive of dashboards, as Superset exports and imports them."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from spiderdesk.checks import Comparison, Unreadable, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.values import mismatch, verdict
from spiderdesk.tasks import Output

# As the import does, it drops each name's first folder.
_UNPACK = """
import glob, json, os, zipfile
newest = max(glob.glob("/home/user/Downloads/*.zip"), key=os.path.getmtime, default=None)
archive = zipfile.ZipFile(newest or exit("~/Downloads has no zip file"))
names = [name for name in archive.namelist() if name.endswith((".yaml", ".yml"))][:100]
print(json.dumps({name.partition("/")[2]: archive.open(name).read(1 << 16).decode() for name in names}))
"""
NEWEST = Output(shlex.join(["/usr/bin/python3", "-I", "-c", _UNPACK]), "archive.json")

_REQUIRED = {
    "dashboards": ("dashboard_title", "position"),
    "charts": ("slice_name", "viz_type", "params", "dataset_uuid"),
    "datasets": ("table_name", "columns", "database_uuid"),
    "databases": ("database_name", "sqlalchemy_uri"),
}


@judged
def compare_bundle(path: str | Path, expected: Mapping[str, list[str]]) -> Comparison:
    """It has these dashboards, each with the charts of these names, and the datasets and connections behind those."""
    try:
        files = {name: yaml.safe_load(text) for name, text in read_json(path).items()}
        if (kind := files["metadata.yaml"]["type"]) != "Dashboard":
            return verdict(mismatch("the archive's type", "Dashboard", kind), "")
        dashboards, charts, datasets, databases = (_by_uuid(files, folder) for folder in _REQUIRED)
        found = []
        for dashboard in dashboards.values():
            parts = [part for part in dashboard["position"].values() if isinstance(part, dict)]
            shown = [charts[part["meta"]["uuid"]] for part in parts if part.get("type") == "CHART"]
            if not all(datasets[chart["dataset_uuid"]]["database_uuid"] in databases for chart in shown):
                raise KeyError("a connection")
            found.append((dashboard["dashboard_title"], sorted(chart["slice_name"] for chart in shown)))
        difference = sorted(found) != sorted(expected.items())
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError, RecursionError) as fault:
        raise Unreadable(
            f"expected an archive that Superset can import, but it lacks or garbles {fault}"[:300]
        ) from None
    return verdict(mismatch("the dashboards", expected, found) if difference else None, "it has those dashboards")


def _by_uuid(files: Mapping[str, Any], folder: str) -> dict[str, dict[str, Any]]:
    own = (each for name, each in files.items() if name.startswith(f"{folder}/"))
    return {each["uuid"]: {key: each[key] for key in ("version", *_REQUIRED[folder])} for each in own}
