"""What solutions share in the text editor. A step's purpose says what to write, and the text is never quoted."""

import glob
import posixpath
import re

from spiderdesk.observation import Observation
from spiderdesk.suite.editor._text import Text, dedented, now
from spiderdesk.tasks import Finding, Step, Work, press, see, write

_SAVED, _UNSAVED = "[!*]* - Mousepad", "[*]* - Mousepad"


def open_file(path: Text, sentence: str = "") -> Step:
    """By its whole path, which may start with `~`. A path that has to be found out needs a sentence."""
    typed: Work = [press("ctrl+o"), see("file-chooser", "Open File"), press("ctrl+l"), write(path)]
    return Step(sentence or f"Open {path} with Ctrl+O.", typed, _accept(path))


def new_file(path: str, purpose: str, text: Text) -> list[Step]:
    """Type a file and save it, in a folder that exists."""
    empty = see("text", text="", window="Untitled * - Mousepad", state="focused")
    named: Work = [press("ctrl+s"), see("file-chooser", "Save As"), press("ctrl+a"), write(path)]
    return [
        Step("Start a new file with Ctrl+N.", press("ctrl+n"), empty),
        replace_text(purpose, text),
        Step(f"Save it as {path} with Ctrl+S.", named, _accept(path)),
    ]


def replace_text(purpose: str, text: Text) -> Step:
    """Type the open file anew, less the text's common indent."""
    typed = write(lambda: dedented(now(text))) if callable(text) else write(dedented(text))
    return Step(f"{purpose}.", press("ctrl+a"), typed, unsaved())


def append_text(purpose: str, text: Text) -> Step:
    """Type at the end of the open file. The text is typed as it is, with its indents."""
    return Step(f"{purpose}.", press("ctrl+end"), write(text), unsaved())


def change(sentence: str, old: Text, new: Text) -> Step:
    """Find the first `old` in the open file, in any case and within one line, and type `new` over it."""
    return Step(sentence, press("ctrl+home"), find(old), write(new), unsaved())


def find(text: Text) -> Work:
    """Select its next occurrence in the open file."""
    return [press("ctrl+f", "ctrl+a"), write(text), press("enter"), see("label", "[1-9]* occurrence*"), press("escape")]


def unsaved() -> Work:
    """Wait until the open file has a change."""
    return _shown(_UNSAVED)


def save() -> Step:
    return Step("Save with Ctrl+S.", press("ctrl+s"), _shown(_SAVED))


def shown(what: str, pattern: str) -> Finding[re.Match[str]]:
    """The pattern's first match in the open file. `^` and `$` match at each line."""

    def read(seen: Observation) -> re.Match[str] | None:
        file = seen.find("text", window="* - Mousepad", state="focused")
        return re.search(pattern, file.text, re.MULTILINE) if file else None

    return Finding(what, read)


def _accept(path: Text) -> Work:
    """With Enter, since a click would only close the list of completions."""
    return [
        lambda seen: see("text", text=glob.escape(now(path)), state="focused")(seen),
        press("enter"),
        lambda seen: see("text", window=f"[!*]*{glob.escape(posixpath.basename(now(path)))} - Mousepad")(seen),
    ]


def _shown(title: str) -> Work:
    return see("text", window=title, state="focused")
