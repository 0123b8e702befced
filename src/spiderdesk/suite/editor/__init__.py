"""The text editor's driver: steps in its window, and helpers for the text that a solution types anywhere."""

from spiderdesk.suite.editor._steps import (
    append_text,
    change,
    find,
    new_file,
    open_file,
    replace_text,
    save,
    shown,
    unsaved,
)
from spiderdesk.suite.editor._text import Text, dedented, now, replaced

__all__ = [
    "Text",
    "append_text",
    "change",
    "dedented",
    "find",
    "new_file",
    "now",
    "open_file",
    "replace_text",
    "replaced",
    "save",
    "shown",
    "unsaved",
]
