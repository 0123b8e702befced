"""The company's Dagster project, which each template extends, and the evidence that it leaves."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from spiderdesk.apps.dagster import ADDRESS, PROJECT, PYTHON, instance
from spiderdesk.checks import Comparison, Unreadable, compare_json, compare_tables, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.company import Company, Order, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import write_all
from spiderdesk.tasks import Check, Folder, Output, Rerun, Task

DATA = "~/data"
FEEDS, TABLES = f"{DATA}/feeds", f"{DATA}/tables"
MATERIALIZED = "[.runs[].materialized[]]"
"""For `recorded`: what the agent's runs materialized."""
CENT = 0.0101
ANY_FILE = (f"{PROJECT}/**/*.py", "dagster/code/defs")
"""For `scratch`, where code is to change. Each definition is still guarded, in whichever file it is.

The template also yields `still_defined`, since a definition that is there may not be loaded.
"""

_FOUND, _ORIGINAL = "/tmp/found.json", "/tmp/original"
_FOLDER = Folder(PROJECT, ("__pycache__", "logs", ".git"))

_STARTER = {
    "definitions.py": '''
        """The code location `shop`: all that is defined at the top level of these modules."""

        import dagster as dg

        import assets
        import automation
        import storage

        defs = dg.load_definitions_from_modules(
            [assets, automation],
            resources={"io_manager": storage.CsvTables()},
            executor=dg.in_process_executor,
        )
    ''',
    "storage.py": '''
        from pathlib import Path

        import dagster as dg
        import pandas as pd

        DATA = Path.home() / "data"


        def read_feed(name):
            return pd.read_csv(DATA / "feeds" / f"{name}.csv")


        class CsvTables(dg.IOManager):
            """Keeps an asset's data frame as ~/data/tables/ASSET.csv, or a partition's as ASSET/KEY.csv."""

            def path(self, context):
                name = context.asset_key.path[-1]
                if context.has_asset_partitions:
                    name += f"/{context.asset_partition_key}"
                return DATA / "tables" / f"{name}.csv"

            def handle_output(self, context, table):
                if table is not None:
                    self.path(context).parent.mkdir(parents=True, exist_ok=True)
                    table.to_csv(self.path(context), index=False)

            def load_input(self, context):
                return pd.read_csv(self.path(context))
    ''',
    "automation.py": '''
        """Jobs, schedules and sensors."""

        import dagster as dg

        from storage import DATA
    ''',
}

_TRIAL = Path(__file__).with_name("_trial.py").read_text()


class DagsterTask(Task):
    """A template overrides `feeds` and `files` to add to the starter project, and `history` to give it a past."""

    category, interface = "orchestration", "gui"
    apps: tuple[str, ...] = ("dagster",)
    page = "assets"
    """Where the browser starts."""
    editing = ""
    """The project's file that is open in the editor, in front of the browser."""
    automation = ""
    """The schedule or sensor that is asked for."""

    def orders(self, company: Company) -> list[Order]:
        """A trial has more than a limit that was left in the code lets through."""
        return company.orders(1200 if company is self.unseen else 400)

    def feeds(self, company: Company) -> dict[str, Records]:
        """The CSV files that assets read. A trial gets them from the unseen company."""
        return {"orders": self.orders(company), "customers": company.customers, "products": company.products}

    def files(self) -> dict[str, str]:
        """The project's files, by path. Their common indent is removed."""
        return {**_STARTER, "assets.py": assets_file()}

    def text(self, path: str) -> str:
        """A file of the project, as the agent finds it."""
        return dedented(self.files()[path])

    def history(self, desktop: Desktop) -> None:
        """What happened in the instance before the request."""

    def set_up(self, desktop: Desktop) -> None:
        deliver(desktop, self.feeds(self.company))
        write_all(desktop, PROJECT, {path: self.text(path) for path in self.files()})
        self.history(desktop)
        instance.mark_history(desktop)
        self.show(desktop)

    def show(self, desktop: Desktop) -> None:
        desktop.open(f"{ADDRESS}/{self.page}")
        if self.editing:
            desktop.open(f"{PROJECT}/{self.editing}")

    def trial(self, script: str, files: Mapping[str, bytes | str] | None = None, before: str = "true") -> Rerun:
        """Runs Python against the agent's definitions, with an empty instance and the unseen feeds.

        The script has `shop` (the repository), `instance`, `asset`, `names`, `materialize`, `is_on`, `restart`,
        `DATA` and `found`. `before` is a command that runs first, in the project.
        """
        unseen = {f"{FEEDS}/{name}.csv": csv_file(records) for name, records in self.feeds(self.unseen).items()}
        original = {f"{_ORIGINAL}/{path}": self.text(path) for path in self.files()}
        scripts = {"/tmp/trial.py": _TRIAL, "/tmp/script.py": dedented(script)}
        carried: list[Folder | Output] = [_FOLDER, Output(instance.PRINT_RECORDS, "records.json")]
        trial = f"{PYTHON} /tmp/trial.py {_ORIGINAL} /tmp/script.py {_FOUND} {self.automation}"
        return Rerun(
            f"cd {PROJECT} && {before} && {trial}", carried, {**unseen, **(files or {}), **original, **scripts}
        )

    def edit(self, desktop: Desktop, path: str, added: str = "", changes: Mapping[str, str] | None = None) -> None:
        """Change a file of the project off screen, for a near miss or an alternative."""
        text = self.text(path)
        for old, new in (changes or {}).items():
            text = replaced(text, old, new)
        desktop.write(f"{PROJECT}/{path}", text + (appendix(added) if added else ""))


def rebuild(desktop: Desktop, *assets: str, partition: str = "") -> None:
    """Load the changed project, and materialize."""
    instance.reload(desktop)
    instance.materialize(desktop, assets, partition)


def assets_file(*feeds: str, more: str = "") -> str:
    """An assets.py with one asset for each feed, in the group `feeds`, and then `more`."""
    text = "import dagster as dg\nimport pandas as pd\n\nfrom storage import DATA, read_feed\n"
    for feed in feeds:
        text += appendix(f'@dg.asset(group_name="feeds")\ndef {feed}():\n    return read_feed("{feed}")')
    return text + (appendix(more) if more else "")


def appendix(code: str) -> str:
    """Code to follow the end of a Python file."""
    return f"\n\n{dedented(code)}"


def deliver(desktop: Desktop, feeds: Mapping[str, Records]) -> None:
    write_all(desktop, FEEDS, {f"{name}.csv": csv_file(records) for name, records in feeds.items()})


def already_built(desktop: Desktop, tables: Mapping[str, Records]) -> None:
    """Store assets' tables and report them as materialized, which is cheaper than a run."""
    for name, records in tables.items():
        desktop.write(table_path(name), csv_file(records))
        instance.report_materialized(desktop, name)


def table_path(name: str) -> str:
    return f"{TABLES}/{name}.csv"


def has_rows(name: str, table: str, records: Records, trial: Rerun | None = None, *, guard: bool = False) -> Check:
    """An asset's table has these rows, on the agent's desktop or after a trial."""
    evidence = trial.file(table_path(table)) if trial else table_path(table)
    rows = [dict(record) if isinstance(record, Mapping) else vars(record) for record in records]
    return Check(name, evidence, compare_tables, rows, guard=guard, tolerance=CENT)


def recorded(name: str, question: str, expected: object, **options: object) -> Check:
    """`question` is a jq filter on `instance.PRINT_RECORDS`."""
    evidence = Output(f"set -o pipefail; {instance.PRINT_RECORDS} | jq '{question}'", "records.json")
    return Check(name, evidence, compare_json, expected, **options)


def built(name: str, assets: Iterable[str]) -> Check:
    """The agent's runs materialized these assets, and no other."""
    return recorded(name, f"{MATERIALIZED} | map(.asset) | unique", sorted(assets))


def found(name: str, trial: Rerun, key: str, expected: object) -> Check:
    """What a trial put in its `found` under this key."""
    return Check(name, trial.file(_FOUND), _compare_found, expected, key=key)


def still_defined(trial: Rerun) -> Check:
    """The project loads all that it did, and no schedule or sensor that was not asked for."""
    name = "The other definitions are as they were"
    nothing: dict[str, list[str]] = {"lost": [], "not asked for": []}
    return Check(name, trial.file(_FOUND), _compare_found, nothing, key="definitions", guard=True)


def requested(*assets: str) -> list[str]:
    """For `may_change`: the materializations and the tables of these assets, each of which may be ASSET/PARTITION."""
    return [item for asset in assets for item in (f"dagster/materialized/{asset}", table_path(asset))]


@judged
def _compare_found(path: Path, expected: object, key: str) -> Comparison:
    report = read_json(path)
    if "error" in report and key != "definitions":
        raise Unreadable(f"expected the work to run again on other data, but it ended with: {report['error']}")
    return compare_json(path, {key: expected}, ignore=[other for other in report if other != key])
