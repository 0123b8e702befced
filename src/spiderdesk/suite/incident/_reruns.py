"""Shows that a fault is fixed where it arises: the agent's code is run in a fresh company, where it strikes anew."""

import datetime
from collections.abc import Callable, Iterable

from spiderdesk.desktop import Desktop
from spiderdesk.tasks import Check, Folder, Output, Rerun
from spiderdesk.world import models, platform
from spiderdesk.world.calendar import LAST_DAY
from spiderdesk.world.desk import compare_differences, differences
from spiderdesk.world.estate import BY_PRODUCTS, Estate

FIXED = "It is fixed where it arises"
CODE = Folder(platform.PLATFORM, BY_PRODUCTS)

Prepare = Callable[[Estate], object]


def on_other_data(
    command: str, relations: Iterable[str], prepare: Prepare, name: str = FIXED, carry: Iterable[Output] = ()
) -> Check:
    """`prepare` is given a sound company, with our code. Then the agent's takes its place, and `command` is run.

    The relations must then be right, so `prepare` has to take out of them what the command is to put back.
    `carry` brings work that lives in a server, as a rerun's does.
    """

    def set_up(desktop: Desktop) -> None:
        for server in ("postgres", "api"):
            desktop.apps[server].start(desktop)
        estate = Estate(desktop)
        prepare(estate)
        estate.hide_the_originals()
        platform.lend_the_parse(desktop)
        kept = " -o ".join(f"-name {each}" for each in BY_PRODUCTS)
        estate.run(rf"find {platform.PLATFORM} \( {kept} \) -prune -o -type f -exec rm {{}} +")

    rerun = Rerun(command, [CODE, *carry], timeout=300, set_up=set_up)
    return Check(name, rerun.output(differences(relations)), compare_differences, None)


def rebuilt(*names: str, since: datetime.date, prepare: Prepare = lambda _: None) -> Check:
    """That the agent's dbt project builds these models, and all that they are made of, from that day on."""
    project = models.healthy()
    built = project.models(project.upstream(names))

    def emptied(model: models.Node) -> str:
        if model.is_incremental:
            return f"DELETE FROM {model.relation} WHERE day >= '{since}';"
        return f"DROP {'VIEW' if model.is_view else 'TABLE'} IF EXISTS {model.relation} CASCADE;"

    def empty(estate: Estate) -> None:
        prepare(estate)
        estate.sql("".join(map(emptied, built)))

    selection = " ".join(f"+{name}" for name in names)
    command = f"cd {models.PROJECT} && dbt build --exclude-resource-type test --select {selection}"
    return on_other_data(command, map(project.relation, names), empty)


def reloaded(table: str, feed: str, since: datetime.date, prepare: Prepare = lambda _: None) -> Check:
    """That the agent's loader reads a feed from that day on, as `prepare` leaves its files, and all other feeds too."""

    def empty(estate: Estate) -> None:
        prepare(estate)
        estate.unload(table, [feed], since)

    tables = [each for each in models.healthy().parents if each.startswith("raw_feeds.")]
    return on_other_data(f"ingest --since {LAST_DAY - datetime.timedelta(6)}; true", tables, empty)
