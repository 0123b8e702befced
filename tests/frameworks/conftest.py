"""A framework's tests run in its own environment, from `make test-frameworks`."""

import importlib.util

import pytest
from frameworks.scripted import assert_idle
from support.serving import GRADED_SUITE, NOTES_SUITE, serving

_PACKAGES = {"inspect": "inspect_ai", "openenv": "openenv", "trl": "trl", "verifiers": "verifiers"}
collect_ignore = [f"test_{name}.py" for name, package in _PACKAGES.items() if not importlib.util.find_spec(package)]


@pytest.fixture(scope="module")
def _real():
    with serving() as server:
        yield server


@pytest.fixture(scope="module")
def _notes():
    with serving("--suite", NOTES_SUITE, "--track", "shell", "--jobs", 2) as server:
        yield server


@pytest.fixture
def real(_real, monkeypatch):
    """The built-in suite."""
    monkeypatch.setenv("SPIDERDESK_SERVER", _real.address)
    yield _real
    assert_idle(_real)


@pytest.fixture
def notes(_notes, monkeypatch):
    """Templates that start in a moment, in the shell track, on two desktops."""
    monkeypatch.setenv("SPIDERDESK_SERVER", _notes.address)
    yield _notes
    assert_idle(_notes)


@pytest.fixture
def graded(monkeypatch):
    """A template whose quality is the number that is written in ~/a, and whose bar is 0.5."""
    with serving("--suite", GRADED_SUITE, "--track", "shell", "--jobs", 1) as server:
        monkeypatch.setenv("SPIDERDESK_SERVER", server.address)
        yield server
