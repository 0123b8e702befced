"""The company's Request Tracker: its queues, people and rights, half a year's tickets, assets and a dashboard."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.layer import app_layer
from spiderdesk.errors import GuestError
from spiderdesk.world import calendar, people
from spiderdesk.world.helpdesk import access, filling, tickets
from spiderdesk.world.layers import generated

__all__ = ["DEFAULTS", "Helpdesk", "change", "sql_command"]

DEFAULTS = """
    SELECT Queues.Name AS queue, coalesce(CustomFields.Name, key) AS field, value
    FROM Attributes JOIN Queues ON ObjectType = 'RT::Queue' AND Queues.id = ObjectId, json_each(thawed(Content))
    LEFT JOIN CustomFields ON CustomFields.id = key WHERE Attributes.Name LIKE '%DefaultValues' AND value <> ''
"""
"""SQL for what each queue gives its new tickets."""

_DASHBOARDS = """
    SELECT board.Description, pane.key || ' ' || portlet.key,
        coalesce(search.Description, portlet.value ->> 'component')
    FROM Attributes board, json_each(thawed(board.Content), '$.Panes') pane, json_each(pane.value) portlet
    LEFT JOIN Attributes search ON search.id = portlet.value ->> 'id' WHERE board.Name = 'Dashboard'
"""
_SIDES = ["|".join(each.name for each in tickets.CHARTS if side in each.place) for side in ("left", "right")]
_FILL = f"""
    sed -i "s/'Shop'/'Larkfell'/; s/shop.example/{people.DOMAIN}/; s,'UTC','{calendar.ZONE}'," etc/RT_SiteConfig.pm
    morning={int(calendar.at(calendar.TODAY, 9).timestamp())}
    echo "export RT_MORNING=$morning PERL5OPT='-I/opt/tracker/lib -MRT::Clock'" >> etc/environment
    libexec/apply < {filling.CALLS}
    libexec/perl etc/share-dashboard.pl {shlex.join([tickets.DASHBOARD, access.STAFF, *_SIDES])}
    rm state/started
    chown -R {tracker.SERVER_USER}: state
"""


class Helpdesk(tracker.Tracker):
    """Its clock shows the company's morning. Its snapshot also has the queues' defaults and the dashboards."""

    recipe = replace(
        app_layer("tracker", __file__, _FILL, on=tracker.Tracker.recipe),
        generated=generated(filling.files, "helpdesk/*.py", "helpdesk/*.toml", "figures.py"),
    )
    may_add = (*tracker.Tracker.may_add, "dashboards/*")  # type: ignore[assignment]

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        state: dict[str, Any] = {"defaults": {}, "dashboards": {}}
        both = f"SELECT 'defaults', * FROM ({DEFAULTS}) UNION ALL SELECT 'dashboards', * FROM ({_DASHBOARDS})"
        for part, name, key, value in Inspector(desktop).state(sql_command(both), tracker.SERVER_USER):
            state[part].setdefault(name, {})[key] = value
        return {**super().snapshot(desktop), **state}


def sql_command(*statements: str) -> str:
    """To be run as the server's user. The layer's libexec/sql says what it prints."""
    return shlex.join(["/opt/tracker/libexec/sql", *statements])


def change(desktop: Desktop, *statements: str) -> Any:
    """Run SQL, which is far quicker than `tracker.apply` and leaves nothing in a history. Returns the last's rows."""
    result = desktop.run(sql_command(*statements), user=tracker.SERVER_USER)
    if result.returncode:
        raise GuestError(f"Request Tracker's database could not be changed: {result.stderr[-1000:]}")
    return json.loads(result.stdout)
