import json
from typing import Annotated

from spiderdesk.cli.arguments import AsJson, option
from spiderdesk.cli.groups import TaskGroup, with_groups
from spiderdesk.cli.terminal import print_table


@with_groups
def tasks(
    chosen: TaskGroup,
    track: Annotated[str | None, option("NAME", "Say why a template cannot be done in gui, hybrid or shell.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the templates, incidents and cases. Each has an abstract instruction and a verbose one."""
    from spiderdesk.desktop.track import require_track
    from spiderdesk.tasks.sets import set_named
    from spiderdesk.tasks.suite import Suite

    require_track(track)
    templates = Suite(chosen.suite)
    named = set_named(chosen.set_name, templates.folder) if chosen.set_name else None
    listed = []
    for task in map(templates.load, templates.select(chosen.globs or [], chosen.set_name)):
        why = task.obstacle(chosen.network, track)
        availability = {"available": False, "reason": why} if why else {"available": True}
        in_set = {"seeds": named.seeds_of(task.id), "turns": named.templates[task.id].turns} if named else {}
        listed.append({"id": task.id, **task.summary(), "tracks": task.available_tracks(), **availability, **in_set})
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    columns = ["id", "category", "apps", "interface", "steps", "difficulty"]
    for each in listed:
        each["difficulty"] = "unproved" if each.get("unproved") else each["difficulty"]
    columns += ["reason"] * any("reason" in each for each in listed)
    rows = [[", ".join(each[name]) if name == "apps" else each.get(name, "") for name in columns] for each in listed]
    print_table(columns, rows, numeric=["steps"])
