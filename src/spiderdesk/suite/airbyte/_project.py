"""The folder of PyAirbyte scripts, and the steps that write and run one."""

from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite.editor import Text, dedented
from spiderdesk.suite.terminal import command, shell, write_all
from spiderdesk.tasks import Folder, Step, Task

FOLDER = "~/ingest"
SCRIPTS = Folder(FOLDER, ("__pycache__", ".cache", "*.duckdb", "*.wal"))
TABLES = "SELECT table_name FROM information_schema.tables WHERE table_name NOT LIKE '\\_airbyte%' ESCAPE '\\'"
"""SQL for the tables of the streams in a DuckDB cache."""
README = """
    # Ingestion

    Each script here is one sync, written with PyAirbyte. Run it in this folder, as `python NAME.py`.

    There is no internet. The connectors source-faker and source-file are installed, so give `get_source` one of those
    as its `local_executable`.
"""
WAREHOUSE = (
    'PostgresCache(host="127.0.0.1", port=5432, username="analyst", password="unused", database="shop", '
    'schema_name="raw")'
)


class AirbyteTask(Task):
    category, interface = "ingestion", "cli+gui"
    apps: tuple[str, ...] = ("airbyte", "terminal", "editor")

    def files(self) -> dict[str, bytes | str]:
        return {"README.md": dedented(README)}

    def set_up(self, desktop: Desktop) -> None:
        write_all(desktop, FOLDER, self.files())
        desktop.open(FOLDER, app="terminal")


def write_and_run(name: str, purpose: str, text: Text) -> list[Step]:
    """From the terminal."""
    typed = editor.new_file(f"{FOLDER}/{name}", purpose, text)
    return [windows.start_editor(), *typed, windows.to_terminal(), command("Run it with python", f"python {name}")]


def run_off_screen(desktop: Desktop, name: str, text: str) -> None:
    desktop.write(f"{FOLDER}/{name}", dedented(text))
    shell(desktop, f"cd {FOLDER}; python {name}")
