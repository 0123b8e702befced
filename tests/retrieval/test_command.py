import json
import subprocess
import sys
import time

import pytest
from retrieval.shelf import describe, sources, write
from typer.testing import CliRunner

from spiderdesk import registry
from spiderdesk.cli.docs import app
from spiderdesk.errors import UsageError


def docs(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False, color=True)


def test_add_then_search_in_the_cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path / "cache"))
    pages = {"[red]a.txt": "[bold]Zebra[/oops] :smile: \x1b]0;title\x07", "\x1b[2J.md": bytes(50)}
    added = docs("add", write(tmp_path / "[b]m", pages))
    assert "[b]m: 1 added, 0 changed, 0 unchanged, 0 removed, 1 skipped" in added.stdout
    assert "skipped [b]m/\\x1b[2J.md: it is a binary file" in added.stderr
    shown = docs("search", "zebra").stdout
    assert "[b]m/[red]a.txt" in shown
    assert "[bold]Zebra[/oops] :smile: ]0;title\n" in shown
    [passage] = json.loads(docs("search", "zebra", "--json", "--index", tmp_path / "cache" / "docs").stdout)
    assert list(passage) == ["title", "source", "text", "score"]
    assert docs("search", "okapi").stderr == "No passage matches.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "no file or folder"),
        ([""], "cannot be empty"),
        (["app:clac"], "Did you mean 'calc'"),
        (["app:panel"], "no manuals"),
        (["--pooling", "cls"], "need --model"),
    ],
)
def test_a_wrong_argument_is_refused_before_anything_is_added(tmp_path, arguments, message):
    with pytest.raises(UsageError, match=message):
        docs("add", write(tmp_path / "m", {"a.txt": "a"}), *arguments, "--index", tmp_path / "index")
    assert not (tmp_path / "index").exists()


def test_a_killed_addition_resumes_and_ends_as_a_whole_one(tmp_path):
    manual = write(tmp_path / "m", {f"{number}.md": f"# {number}\n\n" + "zebra " * 600 for number in range(300)})
    command = [sys.executable, "-c", "from spiderdesk.cli.docs import app; app()", "add", manual, "--index", tmp_path]
    with subprocess.Popen(command) as adding:
        while adding.poll() is None:
            try:
                describe(tmp_path)
                adding.kill()
            except UsageError:
                time.sleep(0.01)
    kept = describe(tmp_path)["pages"]
    assert f"{300 - kept} added, 0 changed, {kept} unchanged" in docs("add", manual, "--index", tmp_path).stdout
    docs("add", manual, "--index", tmp_path / "whole")
    assert describe(tmp_path) == describe(tmp_path / "whole")


def test_a_terminal_that_shows_only_ascii(tmp_path):
    docs("add", write(tmp_path / "m", {"a.txt": "zebra 表"}), "--index", tmp_path)
    shown = CliRunner(charset="ascii").invoke(app, ["search", "zebra", "--index", str(tmp_path)])
    assert "zebra ?" in shown.stdout


def test_help_imports_nothing_heavy():
    code = "import sys, spiderdesk.cli.docs; print(*{'lxml', 'spiderdesk.retrieval'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b"\n"


def test_every_application_has_manuals():
    applications = {name: registry.resolve("application", name, registry.APPS)() for name in registry.APPS}
    del applications["panel"]  # The panel and the window manager.
    del applications["api"]  # Its pages are a task's, and the request says what they are.
    del applications["pandas"], applications["science"]  # JupyterLab's manuals have their main libraries' pages.
    assert {name: found.documentation().name for name, found in applications.items()} == {
        name: f"{name}-docs" for name in applications
    }


@pytest.mark.slow
def test_with_no_input_the_applications_manuals_are_added(tmp_path):
    docs("add", "--index", tmp_path)
    assert describe(tmp_path)["pages"] >= 3000
    for query, source in {
        "freeze rows as headers": "calc:text/scalc/guide/line_fix.html",
        "DataFrame nlargest": "jupyter:api/pandas.DataFrame.nlargest.html",
        "JupyterLab debugger": "jupyter:guide/debugger.md",
        "git stash": "terminal:man/git-stash.html",
        "chromium incognito": "chromium:man/chromium.html",
        "thunar bulk rename": "files:man/thunar.html",
        "mousepad": "editor:man/mousepad.html",
        "refresh a materialized view without locking out readers": "postgres:sql-refreshmaterializedview.html",
        "import a CSV file into a table, delimiter and encoding dialog": "pgadmin:import_export_data.html",
        "null-safe equal": "mysql:topics/operator-3C3D3E.txt",
        "read_csv union_by_name": "duckdb:functions/read_csv.md",
        "define_asset_job selection run_tags": "dagster:api/dagster.define_asset_job.html",
        "airflow backfill create reprocess behavior": "airflow:help/airflow-backfill-create.txt",
        "superset chart for drop-off between stages": "superset:charts/funnel-chart.md",
        "snow stage copy": "snowflake:help/snow-stage-copy.txt",
        "bq load null_marker skip_leading_rows": "bigquery:help/bq-load.txt",
        "CursorPagination stop_condition": "airbyte:manifest/CursorPagination.md",
        "meltano schedule add interval": "meltano:help/meltano-schedule-add.txt",
        "request tracker query builder": "tracker:query_builder.html",
        "postgraphile watch schema option": "postgraphile:help.txt",
        "snapshot hard deletes invalidate": "dbt:global_project/macros/materializations/snapshots/strategies.sql.md",
    }.items():
        assert source in sources(tmp_path, query, k=4)
    [passage] = json.loads(docs("search", "Writing Multi-line Text", "-k", 1, "--json", "--index", tmp_path).stdout)
    assert "Ctrl+Enter" in passage["text"]
