"""What is hard to bring about from a client: slow starts, lost desktops and unfit folders."""

import pytest
from serve.peers import SUITE, until
from typer.testing import CliRunner

from spiderdesk.actions import Done
from spiderdesk.agents import Reply
from spiderdesk.cli import app
from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.settings import make_settings
from spiderdesk.runs.writing import locked, open_for_writing
from spiderdesk.serve.mcp import session as module
from spiderdesk.serve.mcp.session import Session
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.tasks.suite import Suite

SETTINGS = make_settings(agent="mcp", tasks={"notes/two-words": 1}, suite=str(SUITE), observation="screenshot")


def test_a_start_that_no_client_saw_costs_no_try_but_a_lost_desktop_does(tmp_path, monkeypatch):
    log = []
    first = Session(tmp_path, SETTINGS, None, log.append)
    with monkeypatch.context() as patch, locked(tmp_path):
        patch.setattr(module, "START_SECONDS", 0)
        with pytest.raises(Refusal, match="still starting"):
            first.current()
        until(lambda: "waiting for another spiderdesk" in "".join(log))
    until(first._starting.done)
    first.close()
    assert RunFolder(tmp_path).results() == []

    second = Session(tmp_path, SETTINGS, None, log.append)
    second.current().episode.close()
    with pytest.raises(Refusal, match="ended as an error"):
        second.take_turn(Reply([Done()]))
    assert [result.status for result in RunFolder(tmp_path).results()] == ["error"]
    with pytest.raises(Refusal, match="none is given twice"):
        Session(tmp_path, SETTINGS, None, log.append).current()


def test_a_search_with_no_index_names_no_path(tmp_path):
    log = []
    with pytest.raises(Refusal, match="no index") as refusal:
        Session(tmp_path / "run", SETTINGS, tmp_path / "index", log.append).search("pivot")
    assert str(tmp_path) in log[0] and str(tmp_path) not in str(refusal.value)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["calc/monthly-total"], "Did you mean"),
        (["--instruction", "both"], "no instruction style"),
        (["--max-steps", "0"], "--max-steps 0"),
        (["--index", "nowhere"], "no documents"),
        (["--out", "."], "no run folder"),
        (["--out", "other"], "other settings"),
    ],
)
def test_wrong_options_are_refused_before_serving(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    with open_for_writing(tmp_path / "other", SETTINGS, {}), pytest.raises(UsageError, match=words):
        CliRunner().invoke(app, ["mcp", "terminal/failed-requests", *arguments], catch_exceptions=False)
    assert not (tmp_path / "runs").exists()


def test_a_command_keeps_the_folder_that_release_0_1_gave_it_so_an_upgrade_earns_no_second_try(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spiderdesk.serve.mcp.server.serve", lambda _: None)
    # Another version of a template is another task, with a folder of its own.
    monkeypatch.setattr(type(Suite().load("calc/sort-stock")), "version", 1)
    options = "--seed 3 --instruction verbose --network --observation screenshot --action-space json --max-steps 7"
    CliRunner().invoke(app, ["mcp", "calc/sort-stock", *options.split()], catch_exceptions=False)
    assert [each.name for each in (tmp_path / "runs").iterdir()] == ["mcp-calc-sort-stock-9ee128c4"]
