"""The secrets that a task takes from the environment, and keeping them out of what is stored."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

# A shorter one would also be found where it is no secret, and hiding it there would spoil the evidence.
_LEAST_CHARACTERS = 8


def lacks_among(names: Sequence[str]) -> Iterator[str]:
    for name in names:
        if not os.environ.get(name):
            yield f"it needs the environment variable {name}"
        elif len(os.environ[name]) < _LEAST_CHARACTERS:
            yield f"its secret {name} has under {_LEAST_CHARACTERS} characters, which is too few to hide"


class Secrets:
    """Each becomes HIDDEN_NAME, which is one plain word in any format."""

    def __init__(self, names: Sequence[str]) -> None:
        self.values = {name: os.environ[name] for name in names if os.environ.get(name)}
        self._masks = {form: f"HIDDEN_{name}" for name, value in self.values.items() for form in _forms(value)}
        # The longest comes first, since one secret may hold another.
        self._any = re.compile("|".join(map(re.escape, sorted(self._masks, key=len, reverse=True))))

    def hidden_in(self, value: Any) -> Any:
        """A copy of JSON data, or of a file's bytes. Those that are no text stay as they are."""
        if not self._masks:
            return value
        match value:
            case str():
                return self._any.sub(lambda found: self._masks[found[0]], value)
            case bytes() if b"\0" not in value:
                return self.hidden_in(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
            case dict():
                return {self.hidden_in(key): self.hidden_in(item) for key, item in value.items()}
            case list() | tuple():
                return [self.hidden_in(item) for item in value]
        return value

    def hide_under(self, folder: Path) -> None:
        # The deepest first, since a name may hold a secret too.
        for path in sorted(folder.rglob("*"), reverse=True) if self._masks else ():
            if path.is_file():
                path.write_bytes(self.hidden_in(path.read_bytes()))
            path.rename(path.with_name(self.hidden_in(path.name)))


def _forms(value: str) -> set[str]:
    """As it is, and as JSON, Python and addresses write it."""
    raw = os.fsencode(value)
    return {value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(raw), quote(raw, safe=""), quote_plus(raw)}
