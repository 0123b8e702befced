"""A dashboard's layout and its filters, as Superset saves them."""

from collections.abc import Sequence
from typing import Any


class Layout:
    """It begins with only ROOT_ID, which takes a grid or tabs."""

    def __init__(self) -> None:
        self._parts: dict[str, Any] = {"ROOT_ID": {"id": "ROOT_ID", "type": "ROOT", "children": [], "parents": []}}

    def place(self, kind: str, parent: str, **meta: object) -> str:
        """Returns the new part's id."""
        key = "GRID_ID" if kind == "GRID" else f"{kind}-{len(self._parts)}"
        parents = [*self._parts[parent]["parents"], parent]
        self._parts[key] = {"id": key, "type": kind, "children": [], "parents": parents, "meta": meta}
        self._parts[parent]["children"].append(key)
        return key

    def positions(self) -> dict[str, Any]:
        return {**self._parts, "DASHBOARD_VERSION_KEY": "v2"}


def value_filter(
    name: str, dataset: int, column: str, default: Sequence[str] = (), excluded: Sequence[int] = ()
) -> dict[str, Any]:
    """It applies to all charts but the `excluded` ones. The dataset and the charts are given by their ids."""
    chosen = {"filters": [{"col": column, "op": "IN", "val": list(default)}]}
    mask = {"extraFormData": chosen, "filterState": {"value": list(default)}}
    return {
        "id": f"NATIVE_FILTER-{column}",
        "type": "NATIVE_FILTER",
        "name": name,
        "filterType": "filter_select",
        "targets": [{"datasetId": dataset, "column": {"name": column}}],
        "controlValues": {"multiSelect": True, "enableEmptyFilter": False, "inverseSelection": False},
        "defaultDataMask": mask if default else {"extraFormData": {}, "filterState": {}},
        "cascadeParentIds": [],
        "scope": {"rootPath": ["ROOT_ID"], "excluded": list(excluded)},
    }


def period_filter(name: str, excluded: Sequence[int] = ()) -> dict[str, Any]:
    """Once a reader chooses a time range in it, that takes the place of each chart's own."""
    dates = {"filterType": "filter_time", "targets": [{}], "controlValues": {"enableEmptyFilter": False}}
    return value_filter(name, 0, "period", excluded=excluded) | dates
