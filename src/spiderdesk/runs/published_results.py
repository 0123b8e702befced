"""Reads a results folder that Spider2-V's own runner wrote, by making a run folder of it for the time being."""

import contextlib
import itertools
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spiderdesk.actions import Python, parse_actions
from spiderdesk.actions.types import WORDS
from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RUN_FILE, TURNS_FILE, EpisodeResult, RunFolder, write_json
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.runs.writing import open_for_writing
from spiderdesk.tasks.suite import Suite

_SCORE, _ACTIONS = "result.txt", "trajectory.jsonl"
_MOST_BYTES = 64 << 20


@contextlib.contextmanager
def open_any_run(path: Path, clone: Path | None = None, screens: bool = False) -> Iterator[RunFolder]:
    """One of ours, or one of those. With a `clone`, its episodes have their tasks' facts and instructions."""
    files = () if (path / RUN_FILE).exists() else (*path.glob(f"*/*/{_SCORE}"), *path.glob(f"*/*/{_ACTIONS}"))
    sources = {f"{file.parent.parent.name}/{file.parent.name}": file.parent for file in sorted(files)}
    if not sources:
        yield RunFolder(path)
        return
    suite = Suite(clone) if clone else None
    tasks = {name: task for name in sources if suite and (task := suite.load(name)).only_style}
    styles: dict[str, Any] = {name: tasks[name].only_style if name in tasks else "unknown" for name in sources}
    # An agent whose actions are dictionaries could run no code, which decides the track that the run amounts to.
    space = "json" if any(map(_acts_by_dictionaries, sources.values())) else "pyautogui"
    settings = Settings.model_validate(
        {"agent": path.resolve().name, "tasks": dict.fromkeys(sources, 1), "own_styles": styles, "action_space": space}
    )
    # They ran on the original machine.
    facts: dict[str, Any] = {"templates": {name: task.summary() | {"stand_ins": []} for name, task in tasks.items()}}
    with (
        tempfile.TemporaryDirectory(prefix="spiderdesk-") as folder,
        open_for_writing(Path(folder), settings, facts | ({"published": coverage_of(suite)} if suite else {})) as run,
    ):
        for key in settings.episodes():
            run.save(_episode(sources[key.task], run, key, screens))
            if key.task in tasks:
                write_json(run.episode_folder(key) / "episode.json", {"instruction": tasks[key.task].request()})
        run.source = path
        yield run


def coverage_of(suite: Suite, network: bool = False) -> dict[str, int]:
    available = sum(not suite.load(each).obstacle(network) for each in suite.files)
    return {"tasks": len(suite.files), "available": available}


def _episode(source: Path, run: RunFolder, key: EpisodeKey, screens: bool) -> EpisodeResult:
    folder = run.fresh_episode_folder(key)
    try:
        records = [json.loads(line) for line in _text(source / _ACTIONS).splitlines() if line.strip()]
        acted = [record for record in records if "action" in record]
        turns = [list(turn) for _, turn in itertools.groupby(acted, lambda record: record["step_num"])]
        lines = [json.dumps(_turn(turn)) + "\n" for turn in turns]
        score = float(text) if (text := _text(source / _SCORE).strip()) else None
        if score is not None and not 0 <= score <= 1:
            raise ValueError(f"the score {text:.40} is not from 0 to 1")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        return EpisodeResult(**key._asdict(), error=f"{source} is damaged: {error!s:.200}")
    (folder / TURNS_FILE).write_text("".join(lines))
    pictures = [each for each in source.glob("screenshots/step_*.png") if screens and _is_plain(each)]
    for number, picture in enumerate(sorted(pictures, key=lambda each: [*map(int, re.findall(r"\d+", each.name))])):
        shutil.copyfile(picture, folder / f"{number:03}.png")
    result = EpisodeResult(**key._asdict(), turns=len(turns))
    if score is None:
        crash = next((str(record["Error"]) for record in records if "Error" in record), "it has no score")
        return result.model_copy(update={"error": crash})
    last = acted[-1]["action"] if acted else None
    word = last.get("action_type") if isinstance(last, dict) else last
    ending = word.lower() if word in ("DONE", "FAIL") else "out_of_turns"
    return result.model_copy(update={"status": "passed" if score == 1 else "failed", "score": score, "ending": ending})


def _turn(records: list[dict[str, Any]]) -> dict[str, Any]:
    actions, results = [], []
    for record in records:
        action, info = record["action"], record.get("info") or {}
        parsed = (
            WORDS.get(action, Python(action))
            if isinstance(action, str)
            else parse_actions(json.dumps(action), "json")[0]
        )
        actions.append(parsed.as_json())
        error = info.get("message") or info.get("error") or None
        results.append({"ok": not error, "error": error, "output": info.get("output", "")})
    return {"actions": actions, "results": results, "usage": None}


def _acts_by_dictionaries(source: Path) -> bool:
    try:
        return '"action": {' in _text(source / _ACTIONS)
    except UsageError:  # Its episode says so.
        return False


def _text(path: Path) -> str:
    """Empty if it is missing."""
    if not _is_plain(path):
        return ""
    if path.stat().st_size > _MOST_BYTES:
        raise UsageError(f"{path} is over the limit of {_MOST_BYTES >> 20} MiB")
    return path.read_text(errors="replace")


def _is_plain(path: Path) -> bool:
    return path.is_file() and not any(each.is_symlink() for each in (path, *path.parents[:3]))
