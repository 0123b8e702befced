"""Runs pgAdmin, without the part of its start that prepares thousands of routes which are never used."""

import functools
import gc
import os
import sys
from collections.abc import Callable
from typing import Any

from werkzeug.routing import Rule  # type: ignore[import-not-found]

_compile_builder = Rule._compile_builder


def _compile_on_first_use(rule: Rule, append_unknown: bool = True) -> Callable[..., Any]:
    compiled = functools.cache(lambda: _compile_builder(rule, append_unknown))
    return lambda *arguments, **values: compiled()(*arguments, **values)


gc.disable()  # Starting makes many objects and little garbage.
Rule._compile_builder = _compile_on_first_use
os.environ.update(PGADMIN_SERVER_MODE="OFF", PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring")
sys.path.insert(0, "/opt/pgadmin/pgadmin4")

import pgAdmin4  # type: ignore[import-not-found]  # noqa: E402 - importing it builds the application

gc.freeze()
gc.enable()
if "--set-up-only" not in sys.argv:
    pgAdmin4.main()
