"""Episodes in the Agent Trajectory Interchange Format, which Harbor reads."""

import json
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spiderdesk.report.output import new_path
from spiderdesk.report.stored import OnDamage, StoredEpisode, Turn, export_each
from spiderdesk.report.tracks import settings_used, track_facts, with_counts

# The first version with images, so the one that most readers take.
_VERSION = "ATIF-v1.6"
_METRICS = {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens", "cost": "cost_usd"}


def write_trajectories(
    episodes: Sequence[StoredEpisode], out: Path, on_damage: OnDamage = lambda _: None
) -> list[StoredEpisode]:
    """Each gets ID/trajectory.json, with any screenshots in ID/images. Returns those that were written."""
    with new_path(out, folder=True) as draft:
        return export_each(episodes, lambda episode: _write(episode, draft / episode.id), on_damage)


def _write(episode: StoredEpisode, folder: Path) -> None:
    trajectory = json.dumps(_trajectory(episode), indent=1)
    folder.mkdir(parents=True)
    (folder / "trajectory.json").write_text(trajectory)
    for screen in range(len(episode.turns) + 1):
        if screenshot := episode.file(f"{screen:03}.png"):
            (folder / "images").mkdir(exist_ok=True)
            shutil.copyfile(screenshot, folder / "images" / screenshot.name)


def _trajectory(episode: StoredEpisode) -> dict[str, Any]:
    run, result = episode.run, episode.run.result(episode.key)
    outcome = with_counts(episode, result).model_dump() if result else {}
    opening = {"source": "user", "message": [{"type": "text", "text": episode.instruction}, *_screen(episode, 0)]}
    steps = [opening, *(_step(episode, number, turn) for number, turn in enumerate(episode.turns, 1))]
    settings = settings_used(run)
    return {
        "schema_version": _VERSION,
        "session_id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{run.record.get('started')} {settings} {episode.id}")),
        "agent": _without_gaps(
            name=run.settings.agent,
            version=run.record.get("versions", {}).get("spiderdesk", "unknown"),
            model_name=run.settings.model,
            extra=settings,
        ),
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": _metrics(outcome, "total_") | {"total_steps": len(steps)},
        "extra": {"template_version": run.settings.tasks[episode.key.task], **track_facts(run), "result": outcome},
    }


def _step(episode: StoredEpisode, number: int, turn: Turn) -> dict[str, Any]:
    calls, results, statuses = [], [], {}
    for place, (action, result) in enumerate(turn.outcomes(), 1):
        call_id = f"turn{number}-action{place}"
        arguments = {name: value for name, value in action.items() if name != "kind"}
        calls.append({"tool_call_id": call_id, "function_name": str(action.get("kind")), "arguments": arguments})
        if result:
            said = [result.get("output"), result.get("error") and f"Error: {result['error']}"]
            results.append({"source_call_id": call_id, "content": "\n".join(map(str, filter(None, said)))})
        if "exit_status" in result:
            statuses[call_id] = result["exit_status"]
    after: list[dict[str, Any]] = [{"content": screen}] if (screen := _screen(episode, number)) else []
    details = dict(turn.details)
    thinking = details.pop("thinking", None)
    return _without_gaps(
        source="agent",
        message=turn.reply,
        reasoning_content=thinking and str(thinking),
        tool_calls=calls or None,
        observation={"results": [*results, *after]},
        metrics=turn.usage and _metrics(turn.usage),
        extra=_without_gaps(seconds=turn.seconds, details=details, exit_statuses=statuses or None),
    )


def _metrics(usage: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    named = {theirs: usage.get(ours) for ours, theirs in _METRICS.items()}
    named["cached_tokens"] = usage.get("cache_read_tokens") or None
    extra = {prefix + name: usage[name] for name in ("reasoning_tokens", "cache_write_tokens") if usage.get(name)}
    return _without_gaps(**{prefix + name: value for name, value in named.items()}, extra=extra or None)


def _screen(episode: StoredEpisode, screen: int) -> list[dict[str, Any]]:
    source = {"media_type": "image/png", "path": f"images/{screen:03}.png"}
    return [{"type": "image", "source": source}] if episode.file(f"{screen:03}.png") else []


def _without_gaps(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
