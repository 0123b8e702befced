"""Seeds that nobody can know beforehand, drawn from a secret that the user keeps in a file. This is format 1."""

import contextlib
import hmac
import os
import re
import secrets
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from spiderdesk.errors import UsageError

_HEADING = "spiderdesk private seeds, format 1:"
_LINE = re.compile(rf"\s*{_HEADING}\s*([0-9a-f]{{64}})\s*")
_MOST_CHARACTERS = 1000
# Twelve digits are too many to try one by one, and few enough for a spreadsheet or a browser to keep exactly.
_SEEDS = range(10**11, 10**12)


@dataclass(frozen=True)
class Secret:
    _key: bytes = field(repr=False)

    @classmethod
    def kept_in(cls, path: Path) -> "Secret":
        if not path.exists():
            _create(path)
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            found = _LINE.fullmatch(file.read(_MOST_CHARACTERS))
        if not found:
            raise UsageError(f"{path} must hold one line, “{_HEADING}” and 64 digits; for new seeds, name a new file")
        return cls(bytes.fromhex(found[1]))

    def seed_for(self, task_id: str, style: str) -> int:
        """It depends on no other task, so a part of a set gets the seeds that the whole would."""
        return _SEEDS[int.from_bytes(self._signed(f"seed {task_id} {style}")) % len(_SEEDS)]

    @property
    def digest(self) -> str:
        return self._signed("digest").hex()[:12]

    def _signed(self, text: str) -> bytes:
        return hmac.digest(self._key, text.encode(), "sha256")


def _create(path: Path) -> None:
    """Only its owner can read it. Shards that start together all get the first one's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as file, contextlib.suppress(FileExistsError):
        print(_HEADING, secrets.token_hex(32), file=file, flush=True)
        os.link(file.name, path)
        print(f"spiderdesk: made a new secret in {path}; keep it, to run on the same seeds again", file=sys.stderr)
