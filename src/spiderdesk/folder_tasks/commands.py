"""An author's scripts and files as shell commands, so that the reference does its work as an agent could."""

import base64
import posixpath
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.errors import UsageError
from spiderdesk.folder_tasks.spec import POSTGRES, Script, Spec, Variant
from spiderdesk.suite.calc import resaving
from spiderdesk.tasks.collection import last_words

SECONDS = 600

_CLIENTS = {POSTGRES: "psql -Xq -v ON_ERROR_STOP=1", "duckdb": "duckdb -bail {}", "sqlite": "sqlite3 -bail {}"}
# A command line is at most 128 KiB.
_MOST_BYTES_AT_ONCE = 60_000


class Stage(NamedTuple):
    sentence: str
    commands: list[str]


def command_for(script: Script, spec: Spec) -> str:
    """It starts in the home folder, and stops at its first error."""
    text = script.text
    if script.is_sql:
        path = shlex.quote(guest_path(spec.database or ""))
        text = f"{_CLIENTS[str(spec.engine)].format(path)} {_heredoc(text)}"
    return shlex.join(["bash", "-eo", "pipefail", "-c", f"cd ~\n{text}"])


def stages_of(spec: Spec, variant: Variant | None = None, runs: bool = True) -> list[Stage]:
    """Of the solution, or of a variant of it."""
    assert spec.solution
    variant = variant or Variant()
    sources = spec.solution.files if variant.files is None else variant.files
    files = {target: path.read_bytes() for target, path in spec.files_in(sources).items()}
    script = variant.run or spec.solution.run
    if variant.replace:
        old, new = variant.replace
        if not (any(old.encode() in data for data in files.values()) or (script and old in script.text)):
            raise UsageError(f"`replace` finds no {old!r} in the solution's files or commands")
        files = {path: data.replace(old.encode(), new.encode()) for path, data in files.items()}
        script = script and script._replace(text=script.text.replace(old, new))
    stages = [Stage(f"Write {path}.", list(_writing(path, data))) for path, data in files.items()]
    if script and runs:
        sentence = "Run SQL that does the work." if script.is_sql else "Run the commands that give the result."
        stages.append(Stage(sentence, [command_for(script, spec)]))
    # A workbook that a program has written stores no values of its formulas.
    for path in dict.fromkeys(each.file for each in spec.check if each.file and each.sheet and runs and stages):
        stages.append(Stage(f"Save {path} with Calc.", [resaving(path)]))
    return stages


def run(desktop: Desktop, command: str, what: str) -> None:
    """Off screen. A failure is the author's."""
    try:
        result = desktop.run(command, timeout=SECONDS)
    except OSError as error:
        raise UsageError(f"{what} did not finish: {error}") from None
    if result.returncode:
        raise UsageError(f"{what} ended with status {result.returncode}: {last_words(result, 1500)}")


def _writing(path: str, data: bytes) -> Iterator[str]:
    quoted, folder = (shlex.quote(each) for each in (guest_path(path), posixpath.dirname(guest_path(path))))
    mode = f"\nchmod +x {quoted}" * data.startswith(b"#!")
    with suppress(UnicodeDecodeError):
        if len(data) <= _MOST_BYTES_AT_ONCE and data.endswith(b"\n") and not {0, ord("\r")} & {*data}:
            yield f"mkdir -p {folder} && cat > {quoted} {_heredoc(data.decode()[:-1])}{mode}"
            return
    yield f"mkdir -p {folder} && : > {quoted}{mode}"
    for start in range(0, len(data), _MOST_BYTES_AT_ONCE):
        yield f"base64 -d >> {quoted} <<< {base64.b64encode(data[start : start + _MOST_BYTES_AT_ONCE]).decode()}"


def _heredoc(text: str) -> str:
    end = "END"
    while end in text.split("\n"):
        end += "_"
    return f"<<'{end}'\n{text}\n{end}"
