"""The examples in the docs run as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
from support import manual
from support.helpers import cli, report_of
from support.serving import serving

import spiderdesk
from spiderdesk.actions import Shell
from spiderdesk.cli import app
from spiderdesk.sandbox import store
from spiderdesk.tasks.suite import Suite

DOCS = Path(__file__).parent.parent / "docs"
PAGES = [DOCS.parent / "README.md", DOCS.parent / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]
RUN_ELSEWHERE = {
    "README.md": "its `make test` is CI, and hosts.md has its `make demo`",
    "frameworks.md": "tests/frameworks runs each in that framework's environment",
    "performance.md": "they take hours; give support.manual --benchmarks",
    "your-own-stack.md": "the tutorial has a test of its own",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


def run_as_written(line, folder):
    program, *arguments = shlex.split(line)
    assert program == "spiderdesk"
    result = cli(*arguments, cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr


def commands(page):
    for line in manual.commands_of(page).replace("\\\n", "").splitlines():
        if re.match(r"(\.venv/bin/)?spiderdesk [a-z]", line):
            yield shlex.split(line.partition(" > ")[0], comments=True)[1:]


def follow(page, folder):
    try:
        subprocess.run([sys.executable, "-m", "support.manual", page, folder], cwd=DOCS.parent / "tests", check=True)
    finally:
        if (folder / "d").exists():
            store.remove(folder)


@pytest.mark.parametrize("page", [*PAGES, DOCS.parent / "tests/released/examples.md"], ids=lambda page: page.name)
def test_every_command_has_real_options_and_tasks(page):
    """It is quick, and covers the commands of the last release's manual too."""
    for arguments in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command, arguments = command.commands[arguments[0]], arguments[1:]
        given = command.make_context("spiderdesk", arguments).params
        assert given.get("suite") or Suite().select(given.get("globs") or [], given.get("set_name"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [each for each in PAGES if manual.commands_of(each) and each.name not in RUN_ELSEWHERE],
    ids=lambda p: p.name,
)
def test_every_command_runs_as_written(page, tmp_path_factory):
    written = manual.commands_of(page)
    if manual.PUBLISHED in written and manual.PUBLISHED_CLONE not in os.environ:
        pytest.skip(f"{manual.PUBLISHED_CLONE} names no clone of Spider2-V")
    if re.search("--ray|docker", written) and (os.geteuid() or not shutil.which("dockerd")):
        pytest.skip("it starts Ray or Docker in namespaces of its own, which needs root and docker.io")
    # A short name leaves room for a socket's.
    follow(page, tmp_path_factory.mktemp("p"))


def test_the_custom_agent_is_short_and_runs(tmp_path):
    source = blocks("writing-an-agent.md", "python")[0]
    assert len(source.splitlines()) < 30
    (tmp_path / "my_agent.py").write_text(source)
    run_as_written(blocks("writing-an-agent.md", "sh")[0], tmp_path)
    (episode,) = report_of(tmp_path / "runs/mine")["episodes"]
    assert (episode["status"], episode["ending"]) == ("failed", "done")


def test_the_loop_of_ones_own_runs():
    printed = subprocess.check_output([sys.executable, "-c", blocks("writing-an-agent.md", "python")[1]], text=True)
    assert "Summary sheet" in printed
    assert "Typed exactly: é 数 😀" in printed


def test_the_shell_runs():
    printed = subprocess.check_output([sys.executable, "-c", blocks("tracks.md", "python")[0]], text=True)
    assert re.search(r"stock\.xlsx\n.*\(\d+, \d+\)\n 0\n$", printed, re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_leads_to_a_proved_task(tmp_path):
    follow(DOCS / "your-own-stack.md", tmp_path)
    tmp_path /= "work"
    assert not list((tmp_path / "acme/shop").rglob("*.py"))
    for run, apps in (("shop", ["dbt", "vscode", "duckdb"]), ("stock", ["stock"])):
        report = report_of(tmp_path / "runs" / run)
        assert (report["passed"], report["total"]) == (1, 1)
        (facts,) = json.loads((tmp_path / "runs" / run / "run.json").read_text())["templates"].values()
        assert facts["apps"] == apps


def test_unseen_data_from_ones_own_file_fails_a_pasted_total(tmp_path):
    (source,) = (each for each in blocks("writing-tasks.md", "python") if "self.unseen" in each)
    (tmp_path / "shop/project").mkdir(parents=True)
    (tmp_path / "shop/project/total.sh").write_text(
        "#!/bin/sh\nawk -F, '{n += $2} END {print n}' orders.csv > total.txt\n"
    )
    (tmp_path / "shop/orders.csv").write_text("id,units\n" + "".join(f"{n},{2**n}\n" for n in range(12)))
    (tmp_path / "shop/total.py").write_text(f"""
from pathlib import Path
from spiderdesk.checks import compare_text, read_table
from spiderdesk.company import csv_file
from spiderdesk.tasks import Check, Rerun, Task
{source}
class Total(Task):
    category, interface, apps, set_up, checks = "processing", "cli", ("terminal",), set_up, checks
    def request(self): return "Total the units."
""")
    with spiderdesk.Episode("shop/total", suite=tmp_path, track="shell") as episode:
        episode.step(Shell("cd shop && sh total.sh"))
        assert episode.check().passed
        episode.step(Shell("""printf '#!/bin/sh\\necho %s > total.txt' $(cat total.txt) > total.sh"""))
        assert [each.name for each in episode.finish().checks if not each.passed] == ["It is right on other data"]


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*PAGES, DOCS.parent / "CHANGELOG.md"]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (name or page.name)
            assert target.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name} links to {name}#{anchor}"


def test_the_contents_list_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)", (DOCS / "README.md").read_text()))
    assert listed == {page.name for page in DOCS.glob("*.md")} - {"README.md"}


@pytest.mark.slow
@pytest.mark.parametrize("page", ["actions.md", "observations.md"])
def test_a_pages_first_program_runs(page, tmp_path):
    subprocess.run([sys.executable, "-c", blocks(page, "python")[0]], cwd=tmp_path, check=True)


def test_the_catalogue_is_that_of_the_suite():
    generated = subprocess.check_output([sys.executable, DOCS.parent / "scripts/catalogue"], text=True)
    assert (DOCS / "tasks.md").read_text() == generated, "run `make catalogue`"


def test_the_pool_runs():
    printed = subprocess.check_output([sys.executable, "-c", blocks("scale.md", "python")[0]], text=True)
    assert [line.split()[::2] for line in printed.splitlines()] == [["0", "0.0"], ["1", "0.0"]]


def test_a_servers_clients_run(tmp_path):
    plain, grouped = blocks("serving.md", "python")
    (requests,) = (each for each in blocks("serving.md", "sh") if each.startswith("curl"))
    with serving() as served:

        def run(*command):
            environment = os.environ | {"SPIDERDESK_SERVER": served.address, "SPIDERDESK_SESSION_FILES": str(tmp_path)}
            return subprocess.check_output(command, env=environment, text=True, timeout=300)

        assert re.search(r"stock\.xlsx\n False\n0\.0\n$", run(sys.executable, "-c", plain))
        assert run(sys.executable, "-c", grouped) == "[0.0, 0.0, 0.0, 0.0]\n" * 2
        if shutil.which("curl"):
            printed = run("bash", "-ec", requests.replace("curl", "curl -s --noproxy '*'"))
            assert re.search(r'"output":"stock\.xlsx.*"status":"failed"', printed)


def test_the_study_of_ones_own_has_its_arms(tmp_path):
    (tmp_path / "mine.toml").write_text(blocks("studies.md", "toml")[0])
    said = cli("study", tmp_path / "mine.toml", "terminal", "--estimate").stdout
    assert "4 arms: large, history 0; large, history 3; small, history 0; small, history 3." in said
