"""The company's systems on one desktop, and the ways in which a fault, or an end state, changes them off screen."""

import datetime
import shlex
from collections.abc import Iterable, Mapping

from spiderdesk.apps import api, mail, postgres
from spiderdesk.apps.reversible import literal
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.errors import GuestError
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.world import calendar, models, platform, warehouse
from spiderdesk.world.office import HANDBOOK, Office, intranet
from spiderdesk.world.services import Services
from spiderdesk.world.workbooks import Workbooks

BY_PRODUCTS = ("target", "logs", "dbt_packages", ".user.yml", ".meltano", "state", "__pycache__")
"""What the tools leave in ~/platform."""

# Only the days from `since` are built again, if the table has a column for that.
_REFILL = """
    SET work_mem = '64MB'; SET synchronous_commit = off;
    CREATE PROCEDURE pg_temp.refill(target regclass, query text, since date) LANGUAGE plpgsql AS $$
    DECLARE
        period text := (SELECT min(attname) FROM pg_attribute
            WHERE attrelid = target AND attname IN ('day', 'month', 'week'));
        recent text := CASE WHEN period IS NULL OR since IS NULL THEN 'true'
            ELSE format('%I >= %L', period, date_trunc(period, since)::date) END;
    BEGIN
        EXECUTE CASE recent WHEN 'true' THEN format('TRUNCATE %s', target)
            ELSE format('DELETE FROM %s WHERE %s', target, recent) END;
        EXECUTE format(E'INSERT INTO %s SELECT * FROM (%s\\n) AS model WHERE %s', target, query, recent);
    END $$;
"""
_BACKDATE = """
    UPDATE raw_feeds.load_log SET loaded_at = least(batch + interval '35 h', timestamptz '{today} 11:00')
    WHERE loaded_at > now() - interval '1 h' AND loaded_at <= now();
"""


class World(App):
    """The systems that every incident has. None but PostgreSQL and the mail client takes time to start."""

    recipe = Recipe("world", on=SYSTEM, script="mkdir /opt/world")
    needs = (
        warehouse.Warehouse,
        Services,
        platform.Platform,
        Office,
        Workbooks,
        "terminal",
        "editor",
        "chromium",
        "files",
    )
    memory_mb = 0


class Estate:
    """Each method acts at once, so faults that are planted one after another compose."""

    def __init__(self, desktop: Desktop) -> None:
        self.desktop = desktop

    def text(self, path: str) -> str:
        return self.desktop.read(path).decode()

    def write(self, path: str, data: bytes | str) -> None:
        self.desktop.write(path, data)

    def edit(self, path: str, old: str, new: str, *, after: str = "") -> None:
        """Replace the first `old` in a file, or the first that follows `after`."""
        before, mark, rest = ("", "", self.text(path)) if not after else self.text(path).partition(after)
        if old not in rest:
            raise ValueError(f"{path} has no {old!r}" + f" after {after!r}" * bool(after))
        self.write(path, before + mark + rest.replace(old, new, 1))

    def set_feed(self, feed: str, old: str, new: str) -> None:
        """Edit one feed's settings in feeds.toml."""
        self.edit(platform.FEEDS_FILE, old, new, after=f"[feeds.{feed}]")

    def run(self, script: str) -> str:
        """A bash script, as the user and in the home folder, once the servers answer. Returns what it prints."""
        postgres.await_server(self.desktop)
        self.desktop.await_port("api", api.PORT)
        result = self.desktop.run(["bash", "-e", "-c", script], timeout=300)
        if result.returncode:
            said = f"{result.stdout[-1000:].strip()}\n{result.stderr[-1000:].strip()}".strip()
            raise GuestError(f"a fault's script ended with status {result.returncode}: {said}")
        return result.stdout

    def sql(self, script: str, *, role: str = postgres.AGENT, database: str = warehouse.DATABASE) -> str:
        return warehouse.run_sql(self.desktop, script, role=role, database=database)

    def unload(self, table: str, feeds: Iterable[str], since: datetime.date) -> None:
        """Take these feeds' batches out of a table of raw_feeds, and out of the log."""
        named = ", ".join(map(literal, feeds))
        self.sql(f"""
            DELETE FROM raw_feeds.{table} WHERE _feed IN ({named}) AND _batch >= '{since}';
            DELETE FROM raw_feeds.load_log WHERE feed IN ({named}) AND batch >= '{since}';
        """)

    def load(self, table: str, feed: str, since: datetime.date, spoiled_since: datetime.date | None = None) -> None:
        """As the nights since that day would have gone, with the feed's files and settings as they now are.

        `spoiled_since` is for rows that are dated before their files.
        """
        self.unload(table, [feed], since)
        self.run(f"ingest {shlex.quote(feed)} || [ $? = 1 ]")
        self.sql(_BACKDATE.format(today=calendar.TODAY))
        self.rebuild(f"raw_feeds.{table}", since=spoiled_since or since)

    def rebuild(self, *names: str, since: datetime.date | None = None) -> None:
        """As dbt would build these models and seeds from their files as they now are, and all that follows from them.

        A name with its schema is a table that has been changed already, and is left so. With `since`, earlier days
        stay as they are.
        """
        files = Inspector(self.desktop).read_folder(models.PROJECT, 1 << 24, BY_PRODUCTS)
        project, script = models.Project({path: data.decode() for path, data in files.items()}), [_REFILL]
        for node in (project.nodes[name] for name in names if "." not in name):
            if node.schema == "reference":
                script.append(
                    f"TRUNCATE {node.relation}; COPY {node.relation} FROM STDIN CSV HEADER;\n{node.text}\\.\n"
                )
        for model in project.models(each for each in project.downstream(names) if each not in names):
            if not model.is_view:
                first = f"'{since}'" if since else "NULL"
                script.append(f"CALL pg_temp.refill('{model.relation}', {literal(project.sql(model))}, {first});")
            elif model.name in names:
                script.append(f"CREATE OR REPLACE VIEW {model.relation} AS ({project.sql(model)}\n);")
        self.sql("\n".join(script))

    def file_mail(self, *letters: mail.Letter) -> None:
        """Before the client starts. It numbers letters as their folder lists them, which would show the new ones."""
        # With no client to tell, they need none of `mail.deliver`'s three processes for each.
        for letter in letters:
            self.write(f"~/{letter.path}", letter.as_bytes())
        refile = f"mv cur/* tmp && mv tmp/* cur && touch -d {calendar.TODAY} cur/*"
        self.desktop.run(f"cd {mail.MAILDIR}/Inbox && {refile}")

    def add_to_handbook(self, pages: Mapping[str, intranet.Page]) -> None:
        """New pages, by their files' names without the ending. The contents list them."""
        site = intranet.site({**intranet.pages(), **pages})
        for name in ("index", *pages):
            self.write(f"{HANDBOOK}/{name}.html", site[f"{name}.html"])

    def hide_the_originals(self) -> None:
        """Each layer has the sound files that the home folder was made of, and a `diff` would find what was planted."""
        self.desktop.run("chmod 700 /opt/*/home/{platform,landing,finance,analysis,airflow} 2> /dev/null", user="root")

    def cover_tracks(self) -> None:
        """The last step of a set-up. Airflow's own files keep their times, by which it knows what it has read."""
        self.hide_the_originals()
        self.desktop.run([platform.AGE, str(calendar.TODAY), "Mail", "airflow"])
