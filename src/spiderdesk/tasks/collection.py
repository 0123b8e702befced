"""Collects evidence from the guest, and from reruns of the agent's work, into a folder on the host."""

import errno
import hashlib
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import CommandResult, guest_path
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.errors import GuestLost
from spiderdesk.guards.changes import covers
from spiderdesk.guards.files import item_of
from spiderdesk.guards.watch import Watch
from spiderdesk.tasks.evidence import Edits, File, Folder, Output, Rerun, RerunFile, Source, parts_of

MAX_EVIDENCE_BYTES = 64 << 20
# A database's latest changes may still be in its write-ahead log or journal.
_COMPANIONS = ("-wal", "-journal", ".wal")
_HELPER_SUFFIXES = (".py", ".sql", ".sh", ".awk", ".jq", ".j2", ".toml", ".ini", ".cfg", ".conf", ".yml", ".yaml")
_MOST_HELPERS, _MAX_HELPER_BYTES = 100, 1 << 20
_MOST_EDITS = 500


@dataclass(frozen=True)
class Exhibit:
    """One piece of evidence: its path in the episode's folder, or else why the agent's work gave none."""

    path: str | None = None
    problem: str | None = None


class _Missing(Exception):
    """The agent's work gives no such evidence. That fails a check, and is no error of ours."""


class Collection:
    """Gathers each source once. `from_desktop` runs while the agent is stopped, and `from_reruns` after."""

    def __init__(self, sources: Sequence[Source], folder: Path) -> None:
        self.exhibits: dict[Source, Exhibit] = {}
        self._places = {source: f"evidence/{number}" for number, source in enumerate(dict.fromkeys(sources), 1)}
        self._folder = folder
        self._carried: dict[Rerun, dict[str, bytes | None] | _Missing] = {}

    def from_desktop(self, desktop: Desktop, watch: Watch) -> None:
        inspector = Inspector(desktop)
        # Commands come last, so that nothing they run can change the files.
        for source in sorted(self._places, key=_runs_a_command):
            if not isinstance(source, RerunFile):
                self._collect(source, source, inspector)
            elif source.rerun not in self._carried:
                try:
                    helpers = _helpers(source.rerun, set(watch.new_files()) - self._outputs(source.rerun), inspector)
                    self._carried[source.rerun] = helpers | _carried_files(source.rerun, inspector, watch)
                except _Missing as missing:
                    self._carried[source.rerun] = missing

    def fingerprint(self) -> object:
        """Of all that `from_desktop` has gathered, for the reruns too. It is only to be compared with another."""
        paths = {str(path.relative_to(self._folder)): path for path in self._folder.rglob("*")}
        files = _digests({name: path.read_bytes() for name, path in paths.items() if path.is_file()})
        carried = [str(each) if isinstance(each, _Missing) else _digests(each) for each in self._carried.values()]
        return list(self.exhibits.values()), files, carried

    def from_reruns(self, fresh_desktop: Callable[[], Desktop]) -> None:
        for rerun, carried in self._carried.items():
            outputs = [source for source in self._places if isinstance(source, RerunFile) and source.rerun is rerun]
            try:
                if isinstance(carried, _Missing):
                    raise carried
                with fresh_desktop() as desktop:
                    _run(rerun, carried, desktop)
                    for source in outputs:
                        left = File(source.path) if isinstance(source.path, str) else source.path
                        self._collect(source, left, Inspector(desktop), "after a rerun on other data, ")
            except _Missing as missing:
                self.exhibits |= dict.fromkeys(outputs, Exhibit(problem=str(missing)))

    def _outputs(self, rerun: Rerun) -> set[str]:
        left = (each.path for each in self._places if isinstance(each, RerunFile) and each.rerun is rerun)
        return {guest_path(path) for path in left if isinstance(path, str)}

    def _collect(self, key: Source, source: File | Folder | Output, inspector: Inspector, context: str = "") -> None:
        name = source.name if isinstance(source, Output) else posixpath.basename(source.path.rstrip("/"))
        place = self._folder / self._places[key]
        try:
            if isinstance(source, Folder):
                (place / name).mkdir(parents=True)
                _store(place / name, _folder(source, inspector))
            elif isinstance(source, Output):
                _store(place, {name: _output(source, inspector)})
            else:
                _store(place, {name + suffix: data for suffix, data in _file(source.path, inspector).items()})
            self.exhibits[key] = Exhibit(f"{self._places[key]}/{name}")
        except _Missing as missing:
            self.exhibits[key] = Exhibit(problem=context + str(missing))


def _digests(files: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    return {name: data and hashlib.sha256(data).digest() for name, data in files.items()}


def _runs_a_command(source: Source) -> bool:
    return any(isinstance(part, Output) for part in parts_of(source))


def _file(path: str, inspector: Inspector) -> dict[str, bytes]:
    """The file's bytes under "", and those of its companions under their suffixes."""
    contents = {}
    for suffix in ("", *_COMPANIONS):
        try:
            contents[suffix] = inspector.read(path + suffix, MAX_EVIDENCE_BYTES)
        except OSError as error:
            if not suffix or error.errno == errno.EFBIG:
                raise _Missing(f"expected the file {path}{suffix}, but {_cause(error)}") from None
    return contents


def _folder(folder: Folder, inspector: Inspector) -> dict[str, bytes]:
    try:
        return inspector.read_folder(folder.path, MAX_EVIDENCE_BYTES, folder.skip)
    except OSError as error:
        raise _Missing(f"expected the folder {folder.path}, but {_cause(error)}") from None


def _output(output: Output, inspector: Inspector) -> bytes:
    command = output.about or f"`{output.command[:200]}{'…' * (len(output.command) > 200)}`"
    try:
        result = inspector.run(output.command, output.user, output.timeout)
    except OSError as error:
        raise _Missing(f"expected {command} to work, but {_cause(error)}") from None
    if result.returncode:
        raise _Missing(f"expected {command} to work, but it said: {last_words(result)}")
    return result.stdout.encode()


def _carried_files(rerun: Rerun, inspector: Inspector, watch: Watch) -> dict[str, bytes | None]:
    carried: dict[str, bytes | None] = {}
    for source in rerun.carry:
        if isinstance(source, Edits):
            carried |= _edits(source, watch, inspector)
        elif isinstance(source, Folder):
            carried |= {f"{source.path}/{name}": data for name, data in _folder(source, inspector).items()}
        elif isinstance(source, Output):
            carried[f"/tmp/{source.name}"] = _output(source, inspector)
        else:
            carried |= {source + suffix: data for suffix, data in _file(source, inspector).items()}
    return carried


def _edits(edits: Edits, watch: Watch, inspector: Inspector) -> dict[str, bytes | None]:
    """Code comes first, so that an agent's scratch data cannot crowd it out. A link stays behind."""
    edited = {
        path: is_there for path, is_there in watch.edited_files().items() if not covers(edits.skip, item_of(path))
    }
    found: dict[str, bytes | None] = {path: None for path, is_there in edited.items() if not is_there}
    bytes_left = MAX_EVIDENCE_BYTES
    written = sorted(
        edited.keys() - found, key=lambda path: (not path.endswith(_HELPER_SUFFIXES), path.count("/"), path)
    )
    for path in written[:_MOST_EDITS]:
        with suppress(OSError):
            found[path] = data = inspector.read(path, bytes_left)
            bytes_left -= len(data)
    return found


def _helpers(rerun: Rerun, new_files: Iterable[str], inspector: Inspector) -> dict[str, bytes]:
    """Data stays behind, as it is of the data that the agent saw. So does what a carried folder skips."""
    folders = tuple(f"{guest_path(each.path)}/" for each in rerun.carry if isinstance(each, Folder))
    outside = (path for path in new_files if not path.startswith(folders))
    paths = [path for path in outside if PurePosixPath(path).suffix in ("", *_HELPER_SUFFIXES)]
    helpers = {}
    for path in sorted(paths, key=lambda path: (path.count("/"), path))[:_MOST_HELPERS]:
        with suppress(OSError):
            helpers[path] = inspector.read(path, _MAX_HELPER_BYTES)
    return {path: data for path, data in helpers.items() if PurePosixPath(path).suffix or data.startswith(b"#!")}


def _run(rerun: Rerun, carried: Mapping[str, bytes | None], desktop: Desktop) -> None:
    expectation = "expected the work to run again on other data, but"
    if rerun.set_up:
        rerun.set_up(desktop)
    try:
        for path, data in {**carried, **rerun.files}.items():
            if data is None:
                desktop.run(["rm", "-f", "--", path])
            else:
                desktop.write(path, data)
        if scripts := [guest_path(path) for path, data in carried.items() if data and data.startswith(b"#!")]:
            desktop.run(["chmod", "+x", "--", *scripts])
        result = desktop.run(rerun.command, timeout=rerun.timeout)
    except OSError as error:
        raise _Missing(f"{expectation} {_cause(error)}") from None
    if result.returncode:
        raise _Missing(f"{expectation} it ended with status {result.returncode}: {last_words(result)}")
    Inspector(desktop).stop_user()


def last_words(result: CommandResult, most: int = 400) -> str:
    said = result.stderr.strip() or result.stdout
    return re.sub(r"\x1b\[[0-9;]*m", "", said[-4000:]).strip()[-most:]


def _cause(error: OSError) -> str:
    return "there is none" if error.errno == errno.ENOENT else str(error.strerror).lower()[:1] + str(error.strerror)[1:]


def _store(folder: Path, files: Mapping[str, bytes]) -> None:
    """The names come from the guest, so none may lead out of the folder."""
    for name, data in files.items():
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts or not relative.parts or "\0" in name:
            raise GuestLost(f"the guest named a file {name[:100]!r}")
        try:
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_bytes(data)
        except (OSError, RecursionError) as error:
            if getattr(error, "errno", errno.ENAMETOOLONG) != errno.ENAMETOOLONG:
                raise
            raise _Missing(f"expected ordinary file names, but found {name[:100]!r}, which is too long") from None
