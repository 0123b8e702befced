"""Plain text, and files and folders that were to be left alone."""

import fnmatch
import os
import stat
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from spiderdesk.checks.answer_file import MIB, Unreadable, checked_path, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.documents import text_within
from spiderdesk.checks.values import composed, mismatch, require, shown, validated, verdict
from spiderdesk.wording import counted

MAX_TEXT_BYTES = 16 * MIB
MAX_FOLDER_ENTRIES = 100_000


@judged
def compare_text(
    actual_path: str | Path, expected: str, *, subset: bool = False, ordered: bool = True, ignore_case: bool = False
) -> Comparison:
    """The file has these lines. Encoding, line ends, spaces that end a line, and blank lines at the ends do not count.

    `subset` allows other lines among them. With it, or without `ordered`, no blank line counts.
    """

    def lines(text: str) -> list[str]:
        text = composed(text.casefold() if ignore_case else text).replace("\r\n", "\n").replace("\r", "\n")
        tidy = "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
        return [line for line in tidy.split("\n") if line or (tidy and ordered and not subset)]

    wanted = lines(validated(expected, str))
    require(wanted or not subset, "every text has an empty subset")
    found = lines(text_within(actual_path, MAX_TEXT_BYTES))
    return verdict(next(_line_differences(found, wanted, subset, ordered), None), "the text is as expected")


def _line_differences(found: list[str], wanted: list[str], subset: bool, ordered: bool) -> Iterator[str]:
    if ordered and not subset:
        for number, (goal, line) in enumerate(zip_longest(wanted, found), 1):
            if goal != line:
                yield mismatch(f"line {number}", goal, line)
        return
    for line in Counter(wanted) - Counter(found):
        yield f"expected the line {shown(line)}, found it missing from {shown(found)}"
    if not subset:
        for line in Counter(found) - Counter(wanted):
            yield f"expected no other lines, found {shown(line)}"
    elif ordered:
        remaining = iter(found)
        for line in wanted:
            if line not in remaining:
                yield f"expected the lines in order, found {shown(line)} too early"


@judged
def compare_file_unchanged(actual_path: str | Path, expected: bytes) -> Comparison:
    """The file has exactly its original bytes."""
    path = Path(actual_path)
    return verdict(_file_difference(path, path.name, validated(expected, bytes)), f"{path.name} did not change")


@judged
def compare_folder_unchanged(
    actual_path: str | Path, expected: Mapping[str, bytes], *, may_change: Sequence[str] = (), new_files: bool = False
) -> Comparison:
    """The folder has these files, by relative path, with these bytes, and unless `new_files` no others.

    What matches `may_change` (`models/*.sql`, or a folder such as `target`) may be edited, added or removed.
    """
    originals: dict[str, bytes] = validated(expected, dict[str, bytes])
    patterns = [pattern.rstrip("/") for pattern in validated(may_change, list[str], "may_change")]
    for name in originals:
        path = PurePosixPath(name)
        plain = path.parts and str(path) == name and not path.is_absolute() and ".." not in path.parts
        require(plain, f"{name!r} in expected is not a plain relative path")

    def free(name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, each) or fnmatch.fnmatchcase(name, f"{each}/*") for each in patterns)

    root = Path(actual_path)
    kept = {name: data for name, data in originals.items() if not free(name)}
    require(kept or not new_files, "no file is left to check")
    present = {name for name in _entries(root) if not free(name)}

    def differences() -> Iterator[str | None]:
        for name, data in kept.items():
            if name not in present:
                yield f"expected the file {shown(name)}, found that it is missing"
            yield _file_difference(root / name, shown(name), data)
        if not new_files and (added := sorted(present - kept.keys())):
            yield f"expected no new files, found {shown(added)}"

    return verdict(next(filter(None, differences()), None), f"{counted(len(kept), 'file')} did not change")


def _file_difference(path: Path, name: str, original: bytes) -> str | None:
    size = checked_path(path).stat().st_size
    if size != len(original):
        return f"expected {name} to keep its {len(original):,} bytes, found {size:,}"
    return None if path.read_bytes() == original else f"expected {name} to stay as it was, found other content"


def _entries(root: Path) -> Iterator[str]:
    """The relative path of everything but folders. A link is listed, and never followed."""
    try:
        if not stat.S_ISDIR(root.lstat().st_mode):
            raise Unreadable(f"expected {root.name} to be a folder, found a file or a link")
        waiting, count = [""], 0
        while waiting:
            prefix = waiting.pop()
            with os.scandir(root / prefix) as entries:
                for entry in entries:
                    if (count := count + 1) > MAX_FOLDER_ENTRIES:
                        raise Unreadable(
                            f"expected a folder within the limit of {MAX_FOLDER_ENTRIES:,} entries, found more"
                        )
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(f"{prefix}{entry.name}/")
                    else:
                        yield prefix + entry.name
    except OSError as fault:
        raise Unreadable(f"expected the folder {root.name}, found that it cannot be read: {fault.strerror}") from None
