"""A dbt project on the PostgreSQL warehouse, whose sources are in the schema raw."""

from collections.abc import Mapping

from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import dedented
from spiderdesk.suite.terminal import shell, write_all
from spiderdesk.tasks import Folder

ANALYTICS = "~/analytics"
FOLDER = Folder(ANALYTICS, ("target", "logs", ".user.yml"))
BUILD = f"(cd {ANALYTICS} && dbt build)"


def target(name: str, user: str, password: str, schema: str) -> str:
    """An entry of the profile's outputs."""
    settings = {"type": "postgres", "host": "127.0.0.1", "port": 5432, "dbname": "shop"}
    settings |= {"user": user, "password": password, "schema": schema}
    return f"    {name}:\n" + "".join(f"      {key}: {value}\n" for key, value in settings.items())


def project(sources: tuple[str, ...], files: Mapping[str, str], schema: str = "public") -> dict[str, str]:
    tables = "".join(f"      - name: {table}\n" for table in sources)
    return {
        "dbt_project.yml": "name: analytics\nprofile: analytics\nmodels:\n  +materialized: table\n",
        "profiles.yml": "analytics:\n  target: dev\n  outputs:\n" + target("dev", "analyst", "unused", schema),
        "models/sources.yml": f"sources:\n  - name: raw\n    tables:\n{tables}",
        **{path: dedented(text) for path, text in files.items()},
    }


def build(desktop: Desktop, files: Mapping[str, str]) -> None:
    write_all(desktop, ANALYTICS, files)
    shell(desktop, BUILD)
