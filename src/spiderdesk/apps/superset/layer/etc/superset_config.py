"""Superset's settings that differ from its defaults."""

# mypy: disable-error-code="import-not-found"
import logging
import os
from pathlib import Path
from typing import Any

import desktop_access
import query_limit
from superset import config as defaults

_HOME = Path(os.environ["SUPERSET_HOME"])


def _install(app: Any) -> None:
    desktop_access.install(app)
    query_limit.install()


SECRET_KEY = (_HOME / "secret_key").read_text().strip()
SQLALCHEMY_DATABASE_URI = f"sqlite:///{_HOME}/superset.db?check_same_thread=false&timeout=30"
UPLOAD_FOLDER = f"{_HOME}/uploads/"
LOG_LEVEL = logging.WARNING

CUSTOM_SECURITY_MANAGER = desktop_access.SecurityManager
EVENT_LOGGER = desktop_access.EventLogger()
FLASK_APP_MUTATOR = _install

# The browser is on the same machine.
COMPRESS_REGISTER = False

# Nothing is animated, so that the screen is stable at once.
_STILL = {"motion": False, "transitionTiming": 0}
THEME_DEFAULT, THEME_DARK = (
    {**theme, "token": theme["token"] | _STILL, "echartsOptionsOverrides": {"animation": False}}
    for theme in (defaults.THEME_DEFAULT, defaults.THEME_DARK)
)

# Its checker is a program that is not installed.
SQL_VALIDATORS_BY_ENGINE: dict[str, str] = {}
