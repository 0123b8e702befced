"""The rows and sentences that a summary, a comparison and a table of several runs share."""

from collections.abc import Callable, Iterator
from typing import Any

from spiderdesk.desktop.screen import DEFAULT_SCREEN, Screen
from spiderdesk.report.splits import SPLITS

Figures = dict[str, Any]


def track_in_words(run: Figures) -> str:
    """With the screen, unless it is the default."""
    is_unusual = run["screen"] and Screen(*run["screen"]) != DEFAULT_SCREEN
    screen = f" The screen is {screen_in_words(run)}." if is_unusual else ""
    if run["track_given"]:
        return f"The track is {run['track']}.{screen}"
    return (
        "No track was given, so every application was on the panel. "
        f"The actions that were allowed amount to the {run['track']} track.{screen}"
    )


def stand_ins_of(summary: Figures, episode: Figures) -> list[str]:
    return list(summary.get("published", {}).get("stand_ins", {}).get(episode["task"], ()))


def quality_columns(estimate: Figures | None) -> Figures:
    values = [estimate["value"], *estimate["interval"]] if estimate else [None] * 3
    return dict(zip(("quality", "quality_low", "quality_high"), values, strict=True))


def split_rows(report: Figures, cells: Callable[[Figures], list[object]]) -> list[list[object]]:
    """A split with one group would only repeat the overall row."""
    rows = [
        ["" if place else SPLITS[split], label, *cells(figures)]
        for split, groups in report["by"].items()
        if len(groups) > 1 or split == "task"
        for place, (label, figures) in enumerate(groups.items())
    ]
    return [*rows, ["overall", "", *cells(report)]]


def flattened(report: Figures) -> Iterator[Figures]:
    for split, groups in {"overall": {"": report}, **report["by"]}.items():
        for label, figures in groups.items():
            low, high = figures["interval"]
            yield {**figures, "split": split, "group": label, "low": low, "high": high}


def who(run: Figures) -> str:
    return " ".join(filter(None, (run["agent"], run["model"])))


def set_in_words(run: Figures) -> str:
    return f"The set is {run['set']}." if run["set"] else "These tasks are no named set."


def screen_in_words(run: Figures) -> str:
    return str(Screen(*run["screen"])) if run["screen"] else ""


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
