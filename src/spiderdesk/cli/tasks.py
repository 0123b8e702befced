import json

from spiderdesk.cli.arguments import AsJson, Globs, Network, SetName, SuitePath
from spiderdesk.cli.terminal import print_table


def tasks(
    globs: Globs = None,
    suite: SuitePath = None,
    set_name: SetName = None,
    network: Network = False,
    as_json: AsJson = False,
) -> None:
    """List the templates. Each is two tasks: one with the abstract instruction and one with the verbose."""
    from spiderdesk.tasks.suite import Suite

    templates = Suite(suite)
    listed = []
    for task in map(templates.load, templates.select(globs or [], set_name)):
        availability = {"available": False, "reason": why} if (why := task.obstacle(network)) else {"available": True}
        listed.append({"id": task.id, **task.summary(), **availability})
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    columns = ["id", "category", "apps", "interface", "steps", "difficulty"]
    columns += ["reason"] * any("reason" in each for each in listed)
    rows = [[", ".join(each[name]) if name == "apps" else each.get(name, "") for name in columns] for each in listed]
    print_table(columns, rows, numeric=["steps"])
