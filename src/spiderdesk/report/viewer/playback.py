"""What the page is sent to play one episode."""

import codecs
import json
from pathlib import Path
from typing import Any

from spiderdesk.report.failures import is_idle_click
from spiderdesk.report.gestures import gestures_of
from spiderdesk.report.phrasing import in_words
from spiderdesk.report.stored import StoredEpisode, Turn
from spiderdesk.report.tracks import track_facts
from spiderdesk.runs.folder import RESULT_FILE
from spiderdesk.tasks.grader import EXPECTED_FILE

_PREVIEW_CHARACTERS = 6000
_PREVIEW_ROWS = 50
_FILES_OF_A_CHECK = 20


def playback(episode: StoredEpisode) -> dict[str, Any]:
    result = episode.run.result(episode.key) if episode.file(RESULT_FILE) else None
    turns = [
        {**_turn(turn), "gestures": [each._asdict() for each in gestures], "idle": is_idle_click(episode, screen)}
        for screen, (turn, gestures) in enumerate(zip(episode.turns, gestures_of(episode), strict=True))
    ]
    expected, files = expectations(episode), evidence_files(episode)
    return {
        "id": episode.id,
        "seed": episode.key.seed,
        "instruction": episode.instruction,
        "turn_limit": episode.record("episode.json").get("turn_limit"),
        "status": result.status if result else "unfinished",
        "error": result and result.error,
        "turns": turns,
        "size": track_facts(episode.run)["screen"],
        "screens": [_screen(episode, screen) for screen in range(len(turns) + 1)],
        "searches": [search for number, turn in enumerate(episode.turns, 1) for search in _searches(number, turn)],
        "checks": [
            {
                **vars(check),
                "expected": _expected(expected[check.name].get("expected")) if check.name in expected else None,
                "found": [_found(link, path) for link, path in files.get(check.name, {}).items()],
            }
            for check in (result.checks if result else [])
        ],
    }


def element_rows(episode: StoredEpisode, screen: int) -> dict[str, Any]:
    seen = episode.elements(screen)
    rows = [[each.role, each.name, each.text, each.box, each.states] for each in seen.elements]
    return {"partial": seen.partial, "rows": rows}


def evidence_files(episode: StoredEpisode) -> dict[str, dict[str, Path]]:
    """Each check's files, by the names that they are served under. No web server takes `.bin` for a page."""
    names: dict[Path, str] = {}
    return {
        check: {
            names.setdefault(path, f"evidence-{len(names) + 1}.bin"): path
            for path in episode.evidence(str(stored.get("evidence")))[:_FILES_OF_A_CHECK]
        }
        for check, stored in expectations(episode).items()
    }


def expectations(episode: StoredEpisode) -> dict[str, dict[str, Any]]:
    checks = episode.record(EXPECTED_FILE).get("checks")
    return {name: each for name, each in checks.items() if isinstance(each, dict)} if isinstance(checks, dict) else {}


def _screen(episode: StoredEpisode, screen: int) -> dict[str, str]:
    """The files that it has. Each address changes with its file, which may have been half written before."""
    stored = {"plain": "png", "marked": "marked.png", "elements": "elements.json"}
    return {
        kind: f"{screen:03}.{suffix.replace('.json', '.js')}?{found.st_mtime_ns:x}-{found.st_size:x}"
        for kind, suffix in stored.items()
        if (found := episode.status_of(f"{screen:03}.{suffix}"))
    }


def _turn(turn: Turn) -> dict[str, Any]:
    details = {name: value for name, value in turn.details.items() if value is not None}
    rest = {name: value for name, value in details.items() if name not in ("thinking", "passages", "searches")}
    return {
        "reply": turn.reply,
        "thinking": str(details.get("thinking", "")),
        "actions": [
            {
                "text": in_words(action),
                "error": result.get("error"),
                "output": result.get("output"),
                "exit_status": result.get("exit_status"),
                "ran": bool(result),
            }
            for action, result in turn.outcomes()
        ],
        "events": [{**turn.messages.get(place, {}), "notice": notice} for place, notice in enumerate(turn.events)],
        "usage": turn.usage,
        "seconds": turn.seconds,
        "details": _clipped(json.dumps(rest, indent=1, ensure_ascii=False)) if rest else "",
    }


def _searches(number: int, turn: Turn) -> list[dict[str, Any]]:
    """An agent of one's own may keep anything under these names."""
    searches = [{"passages": turn.details.get("passages")}, *_objects(turn.details.get("searches"))]
    return [
        {"turn": number, "query": each.get("query"), "passages": _objects(each.get("passages"))}
        for each in searches
        if each.get("passages") or each.get("query")
    ]


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _expected(value: Any) -> dict[str, Any]:
    """As a table if it is one, and else as text."""
    match value:
        case {"$table": [list(columns), list(rows)]} if all(isinstance(row, list) for row in rows):
            pass
        case [dict(first), *rest] if all(isinstance(row, dict) and row.keys() == first.keys() for row in rest):
            columns, rows = list(first), [[row[name] for name in first] for row in value]
        case _:
            return {"text": _clipped(_as_text(value, indent=1))}
    shown = [[_as_text(cell)[:200] for cell in row] for row in rows[:_PREVIEW_ROWS]]
    return {"columns": list(map(str, columns)), "rows": shown, "more": len(rows) - len(shown)}


def _as_text(value: Any, indent: int | None = None) -> str:
    match value:
        case str(text) | {"$date": str(text)} | {"$datetime": str(text)} | {"$decimal": str(text)}:
            return text
    return json.dumps(value, indent=indent, ensure_ascii=False)


def _found(link: str, path: Path) -> dict[str, Any]:
    with open(path, "rb") as file:
        start = file.read(4 * _PREVIEW_CHARACTERS + 4)
    try:
        text = None if b"\0" in start else _clipped(codecs.getincrementaldecoder("utf-8")().decode(start))
    except UnicodeDecodeError:
        text = None
    return {"name": path.name, "link": link, "bytes": path.stat().st_size, "text": text}


def _clipped(text: str) -> str:
    return text if len(text) <= _PREVIEW_CHARACTERS else f"{text[:_PREVIEW_CHARACTERS]}\n…"
