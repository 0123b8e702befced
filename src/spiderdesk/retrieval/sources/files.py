"""A file, folder or zip archive of pages, which may be laid out as Spider2-V's document warehouse is."""

import json
import os
import posixpath
import re
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from spiderdesk.errors import UsageError
from spiderdesk.retrieval.pages.decoding import Unreadable, decode
from spiderdesk.retrieval.pages.reading import FORMATS, MAX_PAGE_BYTES, TOO_LARGE, Document
from spiderdesk.retrieval.sources import Collection, Skipped
from spiderdesk.retrieval.sources.listing import File, list_archive, list_folder, on_disk

# Spider2-V publishes the same pages four times. Its Markdown keeps the most: its HTML runs words into links.
_EDITIONS = ("doc_md", "doc_html", "doc_txt", "doc_orig")
_EDITION = re.compile(rf"(?:[^/]+/){{0,2}}?({'|'.join(_EDITIONS)})(/|\.zip$)")
_TITLES = "webpage_title.json"


class Files(Collection):
    """Sources are paths inside it, after its own name. An application's are like `calc:path`, wherever they lie."""

    def __init__(self, path: Path, app: str = "") -> None:
        self._path = Path(os.path.realpath(path))
        super().__init__(f"app:{app}" if app else _shown(str(self._path)), app or _shown(str(path)))
        if not os.path.exists(self._path):
            raise UsageError(f"there is no file or folder {self.name}; a site's address starts with https://")
        self._is_page = not self._path.is_dir() and _suffix(self._path.name) != ".zip"
        if self._is_page and _suffix(self._path.name) not in FORMATS:
            raise UsageError(f"{self.name} is not a folder, a .zip or a page ({', '.join(FORMATS)})")
        self._prefix = f"{app}:" if app else "" if self._is_page else f"{self._path.name}/"

    def documents(self, database: sqlite3.Connection) -> Iterator[Document | Skipped]:
        with ExitStack() as stack:
            try:
                files = self._one_edition(self._listed(stack), stack)
                files, titles = self._titled(files)
            except (Unreadable, OSError) as reason:
                raise UsageError(f"cannot add {self.name}: {reason}") from reason
            pages = sorted(path for path in files if _suffix(path) in FORMATS)
            if others := Counter(_suffix(path) or "no suffix" for path in files if _suffix(path) not in FORMATS):
                kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(6))
                self.notes.append(f"left out files that are not HTML, Markdown or text: {_shown(kinds)}")
            self.total = len(pages)
            for path in pages:
                source = _shown(self._prefix + path)
                title = titles.get(path) or titles.get(posixpath.splitext(path)[0], "")
                try:
                    yield Document(source, FORMATS[_suffix(path)], _content(files[path]), title)
                except Unreadable as reason:
                    yield Skipped(source, str(reason))

    def _listed(self, stack: ExitStack) -> dict[str, File]:
        if self._path.is_dir():
            return list_folder(self._path, self._unlisted)
        file = on_disk(self._path, self._path.parent)
        if self._is_page:
            return {self._path.name: file}
        return list_archive(stack.enter_context(file.opener()), self.name, packed_in=self._path)

    def _unlisted(self, error: OSError) -> None:
        self.complete = False
        self.notes.append(f"cannot list {_shown(error.filename)}: {error.strerror}")

    def _one_edition(self, files: dict[str, File], stack: ExitStack) -> dict[str, File]:
        """Of Spider2-V's editions only the best, opened if it is an archive. Other files come back as they are."""
        found = {
            (_EDITIONS.index(match[1]), match[2] != "/", match[0])
            for path in files
            if path.endswith((".zip", _TITLES)) and (match := _EDITION.match(path))
        }
        if not found:
            return files
        _, is_archive, place = min(found)
        self.notes.append(f"this is laid out as Spider2-V's documents are, so only {_shown(place)} was read")
        if not is_archive:
            return {path: file for path, file in files.items() if path.startswith(place)}
        # Seeking backwards in a compressed member would unpack it again from its start.
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with files[place].opened() as stream:
            shutil.copyfileobj(stream, copy)
        return list_archive(copy, f"{_shown(place)} in {self.name}", packed_in=self._path)

    def _titled(self, files: dict[str, File]) -> tuple[dict[str, File], dict[str, str]]:
        """Beside Spider2-V's file of titles, each folder is named for a site, so a path is a source as it stands."""
        lists = [path for path in files if posixpath.basename(path) == _TITLES]
        root = lists[0].removesuffix(_TITLES) if len(lists) == 1 else None
        if root is None or any(_suffix(path) in FORMATS and not path.startswith(root) for path in files):
            return files, {}
        try:
            listed = json.loads(decode(_content(files[lists[0]]))[0])
        except (ValueError, RecursionError, Unreadable) as error:
            raise Unreadable(f"its {_TITLES} is not readable JSON: {error}") from error
        if not isinstance(listed, dict):
            raise Unreadable(f"its {_TITLES} does not map paths to titles")
        titles = {path: title for path, title in listed.items() if isinstance(title, str)}
        self._prefix = ""
        inside = {path.removeprefix(root): file for path, file in files.items() if path != lists[0]}
        return inside, {posixpath.splitext(path)[0]: title for path, title in titles.items()} | titles


def _content(file: File) -> bytes:
    if file.size > MAX_PAGE_BYTES:
        raise Unreadable(TOO_LARGE)
    with file.opened() as stream:
        return stream.read(MAX_PAGE_BYTES)


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def _shown(name: str) -> str:
    """A file's name may contain any bytes. Those that cannot be printed are spelled out, so that names stay apart."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in name)
