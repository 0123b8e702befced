"""What solutions share in VS Code. A step's purpose says what to write, and the text is never quoted."""

import glob
import posixpath
import re

from spiderdesk.observation import Observation
from spiderdesk.suite.editor import Text, dedented, now
from spiderdesk.tasks import Finding, Step, Target, Work, click, press, see, see_gone, write

_TERMINAL = Target("entry", "Terminal 1*")
_UNSAVED = "Explorer * unsaved file*"


def editing(path: Text) -> Work:
    """Wait until a file's editor has the keyboard."""
    return _see_file("entry", path, "focused")


def open_file(path: Text, sentence: str = "") -> Step:
    """By its path in the project. A path that has to be found out needs a sentence."""
    choose = [press("ctrl+p"), write(path), _see_file("list-item", path, "selected"), press("enter")]
    return Step(sentence or f"Open {path} with Ctrl+P.", choose, editing(path))


def new_file(path: str) -> list[Step]:
    """Its folders are made too. The first of them must be in the explorer already."""
    folder, name = path.split("/", 1)
    asked = see("entry", "Type file name*", state="focused")
    return [
        Step(f"Right-click {folder} in the Explorer.", click("tree-item", folder, button="right")),
        Step("Choose New File.", click("menu-item", "New File*"), asked),
        Step(f"Name it {name}.", write(name), press("enter"), editing(path)),
    ]


def replace_text(purpose: str, text: Text) -> Step:
    """Type the open file anew."""
    return Step(f"{purpose}.", press("ctrl+a"), _typed(text), see("section", _UNSAVED))


def append_text(purpose: str, text: Text) -> Step:
    """Type at the end of the open file. The text is typed as it is, with its indents."""
    return Step(f"{purpose}.", press("ctrl+end"), write(text), see("section", _UNSAVED))


def change(sentence: str, old: Text, new: Text) -> Step:
    """Find the first `old` in the open file, and type `new` over it."""
    find = [press("ctrl+home", "ctrl+f", "ctrl+a"), write(old), see(name="1 of *")]
    return Step(sentence, find, press("escape"), write(new), see("section", _UNSAVED))


def add_file(path: str, purpose: str, text: Text) -> list[Step]:
    return [*new_file(path), replace_text(purpose, text), save()]


def save() -> Step:
    return Step("Save with Ctrl+S.", press("ctrl+s"), see_gone("section", _UNSAVED))


def open_terminal() -> Step:
    return Step("Open the terminal with Ctrl+`.", press("ctrl+`"), Finding("the terminal's prompt", _prompt))


def start(line: Text) -> Work:
    """Type a command into the open terminal, and leave it running."""
    return [click("entry", _TERMINAL.name), write(line), press("enter")]


def enter(line: Text) -> Work:
    """Type a command into the open terminal, and wait for the next prompt."""
    before = Finding("the terminal", _terminal_text)
    after = Finding("the next prompt", lambda seen: _prompt(seen) if _terminal_text(seen) != before.value else None)
    return [before, start(line), after]


def command(purpose: str, line: str) -> Step:
    return Step(f"{purpose}, in the terminal.", enter(line))


def printed(what: str, pattern: str) -> Finding[str]:
    """The pattern's group where it last matches in the terminal's panel."""
    return Finding(what, lambda seen: _last_match(pattern, _terminal_text(seen)))


def _see_file(role: str, path: Text, state: str) -> Work:
    return lambda seen: see(role, glob.escape(posixpath.basename(now(path))) + "*", state=state)(seen)


def _last_match(pattern: str, text: str) -> str | None:
    matches: list[str] = re.findall(pattern, text, re.MULTILINE)
    return matches[-1] if matches else None


def _terminal_text(seen: Observation) -> str:
    """The rows from the panel's top down to the caret."""
    tab, caret = seen.find("page-tab", "Terminal (*"), _TERMINAL.find(seen)
    if not (tab and caret):
        return ""
    top, bottom = tab.box.y + tab.box.height, caret.box.y + caret.box.height
    rows = (each for each in seen.find_all("static") if top <= each.box.y < bottom and each.box.x > tab.box.x - 170)
    return "\n".join(row.text or row.name for row in rows)


def _prompt(seen: Observation) -> str | None:
    return _last_match(r"user@desktop:\S*\$\Z", _terminal_text(seen))


def _typed(text: Text) -> Work:
    return write(dedented(text) if isinstance(text, str) else lambda: dedented(text()))
